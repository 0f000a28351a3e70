"""The served arena's HTTP connection: uvicorn's, with a short path for the usual requests."""

import asyncio
import logging
from typing import Any

import httptools
from uvicorn.protocols.http.httptools_impl import STATUS_LINE, HttpToolsProtocol

from glee_mcp.arena.direct_routes import DirectRoutes, Reply
from glee_mcp.arena.request_body import MAX_BODY_BYTES

log = logging.getLogger(__name__)

MAX_HEAD_BYTES = 16 * 1024
"""How much of an unfinished request line, headers or trailers is kept, as in uvicorn's `h11` protocol."""
HOLD_SECONDS = 0.05
"""How long a request waits for its body before the app takes it. Many clients send the body apart from the head."""

_FOR_THE_APP = frozenset((b"expect", b"transfer-encoding"))


class ArenaHttpProtocol(HttpToolsProtocol):
    """Holds a plain request until it is whole, and answers it from `routes` if they can. Uvicorn gets all others.

    It also does what uvicorn does only with its slow parser: it bounds a request's head, requires `Host`, and reads
    the body of a request that offers an upgrade, as each request of Java's client does.
    """

    def __init__(self, routes: DirectRoutes | None, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._routes = routes
        self._unparsed_bytes = 0
        self._last_heard = 0.0
        self._hold_timer: asyncio.TimerHandle | None = None
        self.on_message_begin()
        self._held = False

    def data_received(self, data: bytes) -> None:
        self._last_heard = self.loop.time()
        self._unparsed_bytes += len(data)
        try:
            while data:
                data = self._parse(data)
            if self._unparsed_bytes > MAX_HEAD_BYTES:
                raise httptools.HttpParserError("the head is too long")
        except httptools.HttpParserError:
            self._held = False
            self.send_400_response("Invalid HTTP request received.")
        if self._held and not self._hold_timer:
            self._hold_timer = self.loop.call_later(HOLD_SECONDS, self._stop_holding)

    def timeout_keep_alive_handler(self) -> None:
        """The timer runs on through direct requests, since setting it anew for each is dear."""
        if (left := self._last_heard + self.timeout_keep_alive - self.loop.time()) > 0:
            self.timeout_keep_alive_task = self.loop.call_later(left, self.timeout_keep_alive_handler)
        else:
            super().timeout_keep_alive_handler()

    # The parser's callbacks

    def on_message_begin(self) -> None:
        self._target = self._body = b""
        self._head: list[tuple[bytes, bytes]] = []

    def on_url(self, url: bytes) -> None:
        self._target += url

    def on_header(self, name: bytes, value: bytes) -> None:
        self._head.append((name.lower(), value))

    def on_headers_complete(self) -> None:
        self._unparsed_bytes, parser = 0, self.parser
        fields = self._fields = dict(self._head)
        is_current, has_repeats = parser.get_http_version() == "1.1", len(fields) < len(self._head)
        hosts = sum(name == b"host" for name, _ in self._head) if has_repeats else b"host" in fields
        if hosts > 1 or (is_current and not hosts):
            raise httptools.HttpParserError("a request needs one Host")
        if parser.should_upgrade():
            return
        self._held = (
            is_current
            and not has_repeats
            and parser.should_keep_alive()
            and _FOR_THE_APP.isdisjoint(fields)
            and float(fields.get(b"content-length", 0)) <= MAX_BODY_BYTES
            and (self.cycle is None or self.cycle.response_complete)  # replies go out in order
            and not self.flow.write_paused
        )
        if not self._held:
            self._hand_to_app()

    def on_body(self, body: bytes) -> None:
        self._unparsed_bytes = 0
        if self._held:
            self._body += body
        else:
            super().on_body(body)

    def on_message_complete(self) -> None:
        self._unparsed_bytes = 0
        if self._held:
            self._held = False
            if self._hold_timer:
                self._hold_timer.cancel()
                self._hold_timer = None
            if self._answer_directly():
                return
            self._hand_to_app()
        if not self.parser.should_upgrade():
            super().on_message_complete()

    def _parse(self, data: bytes) -> bytes:
        """Parse `data`, and return what is left to parse: after an offer to upgrade, that request without the offer."""
        try:
            self.parser.feed_data(data)
        except httptools.HttpParserUpgrade as upgrade:
            method, version = self.parser.get_method(), self.parser.get_http_version().encode()
            if method == b"CONNECT":
                raise httptools.HttpParserError("the arena is no proxy") from None
            lines = [b"%b: %b" % header for header in self._head if header[0] != b"upgrade"]
            self.parser = httptools.HttpRequestParser(self)
            start = b"%b %b HTTP/%b" % (method, self._target, version)
            return b"\r\n".join([start, *lines, b"", data[upgrade.args[0] :]])
        return b""

    def _answer_directly(self) -> bool:
        if not self._routes or self.transport.is_closing():
            return False
        method_and_path = b"%b %b" % (self.parser.get_method(), self._target)
        try:
            reply = self._routes.answer(method_and_path, self._fields.get(b"authorization", b""), self._body)
        except Exception:
            log.exception("The arena could not answer a request")
            self._send((500, {"connection": "close"}, "Internal Server Error"), b"text/plain; charset=utf-8")
            self.transport.close()
            return True
        if reply:
            self._send(reply)
        return reply is not None

    def _send(self, reply: Reply, media_type: bytes = b"application/json") -> None:
        status, headers, text = reply
        lines = [STATUS_LINE[status], *map(b"%b: %b\r\n".__mod__, self.server_state.default_headers)]
        if headers:
            lines += [f"{name.lower()}: {value}\r\n".encode() for name, value in headers.items()]
        body = text.encode()
        lines.append(b"content-length: %d\r\ncontent-type: %b\r\n\r\n%b" % (len(body), media_type, body))
        self.transport.write(b"".join(lines))
        if not self.timeout_keep_alive_task:
            self.timeout_keep_alive_handler()

    def _stop_holding(self) -> None:
        self._hold_timer = None
        if self._held and not self.transport.is_closing():
            self._held = False
            self._hand_to_app()

    def _hand_to_app(self) -> None:
        """Give uvicorn what has come of the request."""
        self._unset_keepalive_if_required()
        super().on_message_begin()
        super().on_url(self._target)
        for name, value in self._head:
            super().on_header(name, value)
        super().on_headers_complete()
        if self._body:
            super().on_body(self._body)
