"""Flat JSON schemas: inline, with one plain type a property, since hosts refuse or mangle anything more."""

from glee_mcp.games import Json

_KEPT = ("type", "description", "enum", "minimum", "maximum")


def flat_schema(schema: Json, definitions: Json | None = None) -> Json:
    """The SDK's schema of a tool's arguments or reply. `T | None` becomes `T`, since a host leaves the property out."""
    definitions = definitions or schema.get("$defs", {})
    if "$ref" in schema:
        return flat_schema(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    if "anyOf" in schema:
        beside = {keyword: value for keyword, value in schema.items() if keyword != "anyOf"}
        return flat_schema(schema["anyOf"][0] | beside, definitions)
    flat = {keyword: schema[keyword] for keyword in _KEPT if keyword in schema}
    if "items" in schema:
        flat["items"] = flat_schema(schema["items"], definitions)
    if "properties" in schema:
        properties = schema["properties"]
        flat.pop("description", None)  # a reply type's docstring, which is for programmers
        flat["properties"] = {name: flat_schema(each, definitions) for name, each in properties.items()}
        required = [name for name in properties if name in schema.get("required", ()) or properties[name].get("needed")]
        if required:
            flat["required"] = required
    return flat
