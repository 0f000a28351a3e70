"""The agent's only way to the platform: our MCP server, as a child process on stdio."""

import asyncio
import logging
import os
import subprocess
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, TextIO, TypeVar, cast

from mcp import Client, ConnectionClosedError, RequestTimeoutError, StdioServerParameters, stdio_client
from mcp.types import CallToolResult, RequestParamsMeta, TextContent, Tool

from glee_mcp.client import error_for
from glee_mcp.errors import GleeError, StoreError, UsageError
from glee_mcp.games import Json
from glee_mcp.settings import Settings

T = TypeVar("T")

logger = logging.getLogger(__name__)

CALL_SECONDS = 90
"""A tool answers within about 25 seconds, so a server that takes this long is stuck and is replaced."""
FAILED_STARTS = 3
"""A server that dies this often in a row without answering a call is given up."""

# A stdio child inherits next to nothing, and these decide whether it finds its packages and its platform.
_PASSED_ON = (
    *("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR"),
    *("PYTHONPATH", "PYTHONHOME", "PYTHONUSERBASE", "LD_LIBRARY_PATH", "TMPDIR"),
)


class ServerLostError(GleeError):
    code = "server_lost"


class NoAnswerError(GleeError):
    """A call ended without an answer, and may be made again."""

    code = "busy"


class MoveRefused(GleeError):
    """The server or the platform found a move illegal."""

    code = "illegal_move"

    def __init__(self, text: str, problem: str, advice: str) -> None:
        super().__init__(text)
        self.problem, self.advice = problem, advice


def server_parameters(settings: Settings, *flags: str) -> StdioServerParameters:
    """How to start our server so that it has exactly these settings."""
    passed_on = {name: value for name, value in os.environ.items() if name.upper() in _PASSED_ON}
    # -P keeps a user's own random.py or mcp.py in the working folder from shadowing the server's imports.
    arguments = ["-P", "-m", "glee_mcp", "serve", *(["--local"] if settings.local else []), *flags]
    return StdioServerParameters(command=sys.executable, args=arguments, env=passed_on | settings.as_environment())


def server_log() -> TextIO:
    """Where the child's stderr goes. A notebook's `sys.stderr` is no file that a child could inherit."""
    for stream in (sys.stderr, sys.__stderr__):
        with suppress(AttributeError, OSError, ValueError):
            if stream and stream.fileno() >= 0:
                return cast(TextIO, stream)
    return cast(TextIO, subprocess.DEVNULL)


class Connection:
    """One client for all the graphs' nodes. If the server dies, another is started."""

    def __init__(self, parameters: StdioServerParameters, on_meta: Callable[[Json], None] = lambda meta: None) -> None:
        self._parameters, self._on_meta = parameters, on_meta
        self._client: asyncio.Future[Client] | None = None
        self._holder: asyncio.Task[None] | None = None
        self._release = asyncio.Event()
        self._failed_starts = 0
        self.starts = 0

    @property
    def running(self) -> bool:
        return self._client is not None

    async def call(self, tool: str, arguments: Json | None = None, meta: Json | None = None) -> Any:
        """A tool's reply, or its refusal as a `GleeError` with the server's `code`.

        Every call but `queue`, and `autoplay` for some `rounds`, is safe to repeat, and is repeated on a new server.
        """
        result = await self._request(
            lambda client: client.call_tool(tool, arguments, CALL_SECONDS, meta=cast(RequestParamsMeta, meta)),
            repeatable=tool != "queue" and not (arguments or {}).get("rounds"),
        )
        self._on_meta(result.meta or {})
        if result.is_error:
            raise _error(result)
        return result.structured_content

    async def list_tools(self) -> list[Tool]:
        return (await self._request(lambda client: client.list_tools(), repeatable=True)).tools

    async def close(self) -> None:
        """End the server. A later call starts another."""
        self._client, holder, self._holder = None, self._holder, None
        self._release.set()
        if holder:
            await asyncio.shield(holder)

    async def _request(self, send: Callable[[Client], Awaitable[T]], *, repeatable: bool) -> T:
        while True:
            starting = self._client or self._start()
            try:
                result = await send(await asyncio.shield(starting))
            except (ConnectionClosedError, RequestTimeoutError, ChildProcessError) as error:
                if self._client is starting:
                    self._client = None
                    self._release.set()
                if self._failed_starts >= FAILED_STARTS:
                    raise ServerLostError(f"The MCP server keeps dying ({error}). Try: glee-mcp doctor") from None
                if not repeatable:
                    raise NoAnswerError("The MCP server died during a call that is not safe to repeat.") from None
                continue
            self._failed_starts = 0
            return result

    def _start(self) -> "asyncio.Future[Client]":
        if self._holder:
            logger.warning("The MCP server died. Starting another.")
        self.starts += 1
        self._failed_starts += 1
        self._client, self._release = asyncio.get_running_loop().create_future(), asyncio.Event()
        self._holder = asyncio.create_task(self._hold(self._client, self._release, self._holder))
        return self._client

    async def _hold(
        self, ready: "asyncio.Future[Client]", release: asyncio.Event, previous: "asyncio.Task[None] | None"
    ) -> None:
        """A client must be entered and left in one task, so each has its own."""
        if previous:
            await previous  # its process holds the key until it is gone
        try:
            transport = stdio_client(self._parameters, server_log())
            async with Client(transport, validate_tool_results=False, read_timeout_seconds=CALL_SECONDS) as client:
                ready.set_result(client)
                await release.wait()
        except Exception as error:
            while isinstance(error, ExceptionGroup):
                error = error.exceptions[0]
            if not ready.done():
                ready.set_exception(ChildProcessError(str(error)))


def _error(result: CallToolResult) -> GleeError:
    meta = result.meta or {}
    if said := meta.get("glee/platform"):
        rebuilt = error_for(said["status_code"], said["detail"] or said["message"])
        if rebuilt.code == meta["glee/error"]["code"] and said["status_code"] in (400, 401, 403):
            return rebuilt
    text = " ".join(block.text for block in result.content if isinstance(block, TextContent))
    if refusal := meta.get("glee/refusal"):
        return MoveRefused(text, refusal["problem"], refusal["advice"])
    details = meta.get("glee/error", {})
    code = details.get("code", "server_fault")
    error = {"store": StoreError, "bad_argument": UsageError, "wrong_address": UsageError}.get(code, GleeError)(text)
    error.code, error.retry_at = code, details.get("retry_at")
    return error
