"""Flat JSON schemas from types: inline, with one plain type a property, since hosts refuse or mangle anything more."""

from functools import cache

from pydantic import BaseModel, TypeAdapter

from glee_mcp.games import Json

_KEYWORDS = ("type", "description", "enum", "minimum", "maximum", "items", "properties", "required")


@cache
def input_schema(arguments: type[BaseModel]) -> Json:
    """The schema of a tool's arguments. Its only descriptions are those of the fields."""
    return _flat(arguments.model_json_schema(), {})


@cache
def output_schema(reply: type) -> Json:
    """The schema of a reply's TypedDict."""
    schema = TypeAdapter(reply).json_schema()
    return _flat(schema, schema.get("$defs", {}))


def _flat(schema: Json, definitions: Json) -> Json:
    if "$ref" in schema:
        return _flat(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    if "anyOf" in schema:  # `T | None`, where a host leaves the property out instead
        schema = schema["anyOf"][0] | schema
    flat = {keyword: schema[keyword] for keyword in _KEYWORDS if keyword in schema}
    if "items" in flat:
        flat["items"] = _flat(flat["items"], definitions)
    if "properties" in flat:
        flat.pop("description", None)  # the class's docstring, which is for programmers
        flat["properties"] = {name: _flat(each, definitions) for name, each in flat["properties"].items()}
    return flat
