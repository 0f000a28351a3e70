"""Flat JSON schemas from types: inline, with one plain type a property, since hosts refuse or mangle anything more.

They are read straight from the annotations. Pydantic's generator would first build every validator, which delays the
server's start, and its output would still have to be flattened.
"""

from functools import cache
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel, WithJsonSchema
from typing_extensions import get_type_hints, is_typeddict

from glee_mcp.games import Json

_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", dict: "object"}
_BOUNDS = {"ge": "minimum", "le": "maximum"}


@cache
def input_schema(arguments: type[BaseModel]) -> Json:
    """The schema of a tool's arguments, without the fields that are marked `exclude`."""
    fields = {name: field for name, field in arguments.model_fields.items() if not field.exclude}
    properties = {}
    for name, field in fields.items():
        schema: Json = {"type": None, "description": field.description, **flat_schema(field.annotation)}
        for extra in field.metadata:
            if isinstance(extra, WithJsonSchema):
                schema |= extra.json_schema or {}
            schema |= {keyword: getattr(extra, key) for key, keyword in _BOUNDS.items() if hasattr(extra, key)}
        properties[name] = {keyword: value for keyword, value in schema.items() if value is not None}
    return _object(properties, [name for name, field in fields.items() if field.is_required()])


def flat_schema(kind: Any) -> Json:
    """The schema of a type, such as a reply's TypedDict. `T | None` is `T`, since a host leaves the property out."""
    origin, inner = get_origin(kind), get_args(kind)
    if origin in (Annotated, Union, UnionType):
        return flat_schema(inner[0])
    if origin is Literal:
        return {"type": "string", "enum": list(inner)}
    if origin is list:
        return {"type": "array", "items": flat_schema(inner[0])}
    if is_typeddict(kind):
        properties = {name: flat_schema(hint) for name, hint in get_type_hints(kind).items()}
        return _object(properties, [name for name in properties if name in kind.__required_keys__])
    return {} if kind is object else {"type": _TYPES[origin or kind]}


def _object(properties: Json, required: list[str]) -> Json:
    return {"type": "object", "properties": properties, **({"required": required} if required else {})}
