"""The platform's JSON bodies, and reading one within limits on its size, its depth and its time to arrive."""

import asyncio
import json
from typing import Any, TypeVar

from pydantic import BaseModel, Field, ValidationError
from starlette.requests import ClientDisconnect, Request

from glee_mcp.arena.errors import RequestRefused
from glee_mcp.games import FAMILIES

MAX_BODY_BYTES = 64 * 1024
"""The longest legal message takes 24 KB when every character is an escaped surrogate pair."""
MAX_NESTING = 16
"""A move needs 2. The rest is room for the extra keys that the platform ignores."""
BODY_SECONDS = 10.0
_TOO_DEEP = f"Malformed body: it is nested more than {MAX_NESTING} deep"

Body = TypeVar("Body", bound=BaseModel)


class JoinRequest(BaseModel, title="Join"):
    game_family: str = Field(examples=list(FAMILIES))


class MoveRequest(BaseModel, title="Move"):
    action: dict[Any, Any] = Field(examples=[{"decision": "accept"}, {"product_price": 100}])
    round: int | None = Field(None, strict=True, description="The round that the move is meant for.")
    phase: str | None = Field(None, description="The phase that the move is meant for.")


async def read_body(request: Request, shape: type[Body]) -> Body:
    """The body as `shape`, whatever its Content-Type says. NaN gets through, for the referee to refuse."""
    body = await _bounded(request)
    try:
        value = json.loads(body)
    except RecursionError:
        raise RequestRefused(400, _TOO_DEEP) from None
    except ValueError:
        raise RequestRefused(400, "Malformed body: it is not JSON") from None
    if not isinstance(value, dict):
        raise RequestRefused(400, "Malformed body: it must be a JSON object")
    if _nested_too_deep(value):
        raise RequestRefused(400, _TOO_DEEP)
    try:
        return shape.model_validate(value)
    except ValidationError as error:
        problem = error.errors(include_input=False)[0]
        raise RequestRefused(400, f"Malformed body: {'.'.join(map(str, problem['loc']))}: {problem['msg']}") from None


async def _bounded(request: Request) -> bytearray:
    too_large = RequestRefused(413, f"The body is over the limit of {MAX_BODY_BYTES} bytes")
    declared = request.headers.get("content-length", "")
    if declared.isdecimal() and float(declared) > MAX_BODY_BYTES:
        raise too_large
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_SECONDS):
            async for chunk in request.stream():  # a chunked body declares no length
                body += chunk
                if len(body) > MAX_BODY_BYTES:
                    raise too_large
    except (TimeoutError, ClientDisconnect):
        detail = f"The body did not arrive in {BODY_SECONDS:g} seconds"
        raise RequestRefused(408, detail, {"Connection": "close"}) from None
    return body


def _nested_too_deep(value: object) -> bool:
    level = [value]
    for _ in range(MAX_NESTING + 1):
        boxes = [each for each in level if isinstance(each, dict | list)]
        if not boxes:
            return False
        level = [inner for box in boxes for inner in (box.values() if isinstance(box, dict) else box)]
    return True
