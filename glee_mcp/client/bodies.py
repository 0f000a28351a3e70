"""Reading a reply's body within a limit on its size."""

import zlib
from typing import cast

import httpx

from glee_mcp.client.errors import BadReplyError

MAX_REPLY_BYTES = 32_000_000
"""Over twice what 30 pending games take, each with 99 rounds of the longest messages."""
ACCEPTED_ENCODING = "gzip"
_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS


async def read_body(response: httpx.Response) -> bytes:
    """The unpacked body of a streamed response, or a `BadReplyError` as soon as it passes the limit.

    httpx would unpack each chunk whole, and a small one can hold gigabytes.
    """
    body = bytearray()
    async for chunk in cast(httpx.AsyncByteStream, response.stream):
        body += chunk
        _refuse_if_too_large(body, response)
    if response.headers.get("Content-Encoding", "").lower() not in ("gzip", "deflate"):
        return bytes(body)
    try:
        unpacked = zlib.decompressobj(_GZIP_OR_ZLIB).decompress(body, MAX_REPLY_BYTES + 1)
    except zlib.error as error:
        raise httpx.DecodingError(str(error)) from None
    _refuse_if_too_large(unpacked, response)
    return unpacked


def _refuse_if_too_large(body: bytes | bytearray, response: httpx.Response) -> None:
    if len(body) > MAX_REPLY_BYTES:
        raise BadReplyError(response.status_code, f"it is larger than the limit of {MAX_REPLY_BYTES / 1e6:g} MB")
