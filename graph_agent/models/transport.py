"""The HTTP under the providers' clients: it follows the proxy rule, adds request fields and keeps each reply."""

import json
import threading
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from typing import Any

from graph_agent.models.failures import decoded
from graph_agent.models.responses import Response


class RecordingTransport:
    """A transport for a client of httpx or httpx2. A client that has one reads no proxy variable itself."""

    def __init__(self, proxy: str | None, fields: Mapping[str, object]) -> None:
        self.proxy, self.fields = proxy, fields
        self._thread = threading.local()

    def record(self) -> Response:
        """An empty response, which this thread's next request fills."""
        self._thread.response = response = Response()
        return response

    def handle_request(self, request: Any) -> Any:
        if self.fields and request.method == "POST":
            headers = {name: value for name, value in request.headers.items() if name != "content-length"}
            body = self.with_fields(request.read())
            request = type(request)("POST", request.url, headers=headers, content=body, extensions=request.extensions)
        reply = _connections(type(request).__module__.partition(".")[0], self.proxy).handle_request(request)
        try:
            reply.read()
        finally:
            reply.close()
        response = self._thread.response
        response.status, response.headers, response.body = reply.status_code, reply.headers, decoded(reply.text)
        return reply

    def with_fields(self, body: bytes) -> bytes:
        """A request's JSON body with the further fields."""
        return json.dumps(merged(json.loads(body), self.fields)).encode()

    def close(self) -> None:
        """Nothing: the connections are shared."""

    async def aclose(self) -> None:
        """Nothing: each provider's async client is built, but never used."""


def merged(base: Mapping[str, object], changes: Mapping[str, object]) -> dict[str, object]:
    """`base` with `changes`. Tables are merged key by key, so that one change keeps the rest of its table."""
    result = dict(base)
    for name, new in changes.items():
        old = result.get(name)
        result[name] = merged(old, new) if isinstance(old, dict) and isinstance(new, dict) else new
    return result


@cache
def _connections(library: str, proxy: str | None) -> Any:
    http = import_module(library)
    return http.HTTPTransport(proxy=proxy, limits=http.Limits(max_connections=None, max_keepalive_connections=100))
