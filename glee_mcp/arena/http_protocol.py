"""The served arena's HTTP connection: uvicorn's fast one, with what only its slow one has."""

import httptools
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

MAX_HEAD_BYTES = 16 * 1024
"""How much of an unfinished request line, headers or trailers is kept, as in uvicorn's `h11` protocol."""


class BoundedHttpProtocol(HttpToolsProtocol):
    """It bounds a request's head, requires `Host`, and reads the body of a request that offers an upgrade.

    Java's client offers HTTP/2 with every request, and httptools alone would drop each body.
    """

    _unparsed_bytes = 0

    def data_received(self, data: bytes) -> None:
        self._unset_keepalive_if_required()
        self._unparsed_bytes += len(data)
        try:
            while data:
                data = self._parse(data)
            if self._unparsed_bytes > MAX_HEAD_BYTES:
                raise httptools.HttpParserError("the head is too long")
        except httptools.HttpParserError:
            self.send_400_response("Invalid HTTP request received.")

    def on_headers_complete(self) -> None:
        self._unparsed_bytes = 0
        hosts = [name for name, _ in self.headers].count(b"host")
        if hosts > 1 or (not hosts and self.parser.get_http_version() == "1.1"):
            raise httptools.HttpParserError("a request needs one Host")
        if not self.parser.should_upgrade():
            super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._unparsed_bytes = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._unparsed_bytes = 0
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
            lines = [b"%b: %b" % header for header in self.headers if header[0] != b"upgrade"]
            self.parser = httptools.HttpRequestParser(self)
            return b"\r\n".join([b"%b %b HTTP/%b" % (method, self.url, version), *lines, b"", data[upgrade.args[0] :]])
        return b""
