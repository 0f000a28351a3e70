"""The server object: it holds the player, and gives each tool a flat schema, a lenient reading and readable errors."""

import asyncio
import base64
import inspect
import sqlite3
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from functools import wraps
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

import anyio
from mcp.server import MCPServer
from mcp.server.apps import client_supports_apps
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, Icon, InputRequiredResult, Tool, ToolAnnotations
from pydantic import ValidationError

from glee_mcp.errors import GleeError
from glee_mcp.games import Json
from glee_mcp.server.arguments import read_arguments, refusal
from glee_mcp.server.instructions import DESCRIPTION, families, instructions
from glee_mcp.server.prompts import add_prompts
from glee_mcp.server.resources import BOARD_URI, add_resources, board_extension
from glee_mcp.server.results import failure, success
from glee_mcp.server.schemas import flat_schema
from glee_mcp.server.tools import add_tools
from glee_mcp.settings import Settings, load_settings
from glee_mcp.settings.page_marker import page_marker
from glee_mcp.storage import store_error

if TYPE_CHECKING:
    from glee_mcp.player.player import PlatformPlayer
    from glee_mcp.server.reporter import Reporter

PROGRESS_SECONDS = 1.0
REOPEN_SECONDS = 0.3
"""The handshake and the tool list come first."""

ToolFunction = Callable[..., Awaitable[Mapping[str, Any] | CallToolResult | InputRequiredResult]]


def create_server(*, local: bool = False) -> MCPServer[None]:
    """The GLEE MCP server, with the settings of the environment and `.env`.

    It opens no store and sends nothing until a tool is called, unless a game against the person is open, whose page it
    then serves. It leaves its queues when its last client does.

    Args:
        local: Play in the embedded arena, whatever key and URL are set.

    Raises:
        ValueError: A setting is wrong. The message names it.
    """
    return GleeServer(load_settings(local=local))


class GleeServer(MCPServer[None]):
    """The MCP server of one seat. All its clients share one `PlatformPlayer`, which gets the `player_options`."""

    def __init__(self, settings: Settings, **player_options: Any) -> None:
        super().__init__(
            "glee",
            title="GLEE",
            description=DESCRIPTION,
            icons=[_icon()],
            version=version("glee-mcp"),
            instructions=instructions(settings),
            log_level=None,
            extensions=[board_extension()],
            middleware=[self._listing_board_tools],
            lifespan=lambda _: self._lifespan(),
        )
        self.glee, self._player_options = settings, player_options
        self._reporter: Reporter | None = None
        self._closing: asyncio.Task[None] | None = None
        self._clients = 0
        self._parameters: dict[str, Mapping[str, inspect.Parameter]] = {}
        """Of each of our tools. A program may add tools of its own, which are left to the SDK."""
        self._board_tools: set[str] = set()
        self._flat_tools: dict[str, Tool] = {}
        add_tools(self)
        add_prompts(self, settings)
        add_resources(self, settings, self.player)

    def player(self) -> "PlatformPlayer":
        return self.reporter().player

    def reporter(self) -> "Reporter":
        # Made at the first call: hosts start servers that they never use, and want the tool list at once.
        if self._reporter is None:
            from glee_mcp.player.player import PlatformPlayer
            from glee_mcp.server.reporter import Reporter

            self._reporter = Reporter(PlatformPlayer(self.glee, **self._player_options))
        return self._reporter

    async def close(self) -> None:
        reporter, self._reporter = self._reporter, None
        if reporter:
            self._closing = asyncio.create_task(reporter.player.close())
        if self._closing and not self._closing.done():
            with anyio.CancelScope(shield=True):
                await asyncio.shield(self._closing)

    def game_tool(
        self,
        title: str,
        *,
        read_only: bool = False,
        irreversible: bool = False,
        idempotent: bool = True,
        opens_board: bool = False,
        board_only: bool = False,
    ) -> Callable[[ToolFunction], None]:
        """Declare a function as a tool, as `tool` does. It returns its reply, or raises a `GleeError`.

        Args:
            irreversible: On a platform it can end a game or give up a place. In the local arena nothing is lost.
            opens_board: A host with MCP Apps draws a new board for each call.
            board_only: It is listed and answered only for a client that declares MCP Apps.
        """
        annotations = ToolAnnotations(
            read_only_hint=read_only,
            destructive_hint=irreversible and not self.glee.local,
            idempotent_hint=idempotent,
            open_world_hint=not self.glee.local,
        )
        meta: Json | None = {"ui": {"visibility": ["app"]}} if board_only else None
        if opens_board:  # the flat key is the one that hosts of the extension's first draft read
            meta = {"ui": {"resourceUri": BOARD_URI}, "ui/resourceUri": BOARD_URI}

        def declare(tool: ToolFunction) -> None:
            @wraps(tool)
            async def answer(**arguments: object) -> CallToolResult | InputRequiredResult:
                reply = await tool(**arguments)
                return self._result(reply, to_model=not board_only) if isinstance(reply, Mapping) else reply

            text = " ".join((tool.__doc__ or "").split())
            self.add_tool(answer, title=title, description=text, annotations=annotations, meta=meta)
            self._parameters[tool.__name__] = inspect.signature(tool).parameters
            if board_only:
                self._board_tools.add(tool.__name__)

        return declare

    async def list_tools(self) -> list[Tool]:
        """The tools that a model may call."""
        return [tool for tool in await self._all_tools() if tool.name not in self._board_tools]

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[None, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        if name not in self._parameters:
            return await super().call_tool(name, arguments, context)
        if name in self._board_tools and not (context and client_supports_apps(context)):
            raise ToolError(f"Unknown tool: {name}")
        progress = asyncio.create_task(_report_progress(context)) if context else None
        try:
            return await self._call_leniently(name, arguments, context)
        except GleeError as error:
            return self._result(error, to_model=name not in self._board_tools)
        finally:
            if progress:
                progress.cancel()

    async def _call_leniently(
        self, name: str, given: Json, context: Context[None, Any] | None
    ) -> CallToolResult | InputRequiredResult:
        if name not in self._flat_tools:
            await self._all_tools()
        schema = self._flat_tools[name].input_schema
        arguments = read_arguments(name, schema, self._parameters[name].keys() - {"context"}, given)
        try:
            return await super().call_tool(name, arguments, context)
        except ToolError as error:
            match cause := error.__cause__:
                case GleeError():
                    raise cause from None
                case sqlite3.Error():
                    raise store_error(self.glee.home, cause) from None
                case ValidationError() if type(error) is ToolError:
                    raise refusal(name, schema, str(cause.errors()[0]["loc"][0]), arguments) from None
            raise

    def _result(self, outcome: Mapping[str, Any] | GleeError, *, to_model: bool) -> CallToolResult:
        notes, meta = self._reporter.news() if self._reporter and to_model else ([], {})
        private = self._reporter is not None and self._reporter.has_secrets()
        if isinstance(outcome, GleeError):
            return failure(outcome, notes, meta, private=private)
        reply = {**outcome, "notes": [*notes, *outcome.get("notes", ())]} if notes else outcome
        return success(reply, meta, private=private)

    async def _all_tools(self) -> list[Tool]:
        tools = await super().list_tools()
        for tool in tools:
            if tool.name in self._parameters and tool.name not in self._flat_tools:
                tool.input_schema = flat_schema(tool.input_schema)
                tool.output_schema = tool.output_schema and flat_schema(tool.output_schema)
                if family := tool.input_schema["properties"].get("game_family"):
                    family["enum"] = list(families(self.glee))
                self._flat_tools[tool.name] = tool
        return [self._flat_tools.get(tool.name, tool) for tool in tools]

    async def _listing_board_tools(self, ctx: ServerRequestContext[Any, Any], call_next: CallNext) -> HandlerResult:
        """A tool's `visibility` is only a mark, and a host without MCP Apps would show the board's to its model."""
        result = await call_next(ctx)
        if ctx.method == "tools/list" and isinstance(result, dict) and client_supports_apps(ctx):
            tools = [self._flat_tools[name] for name in sorted(self._board_tools)]
            result["tools"] += [tool.model_dump(mode="json", by_alias=True, exclude_none=True) for tool in tools]
        return result

    @asynccontextmanager
    async def _lifespan(self) -> AsyncIterator[None]:
        self._clients += 1
        reopening = asyncio.get_running_loop().call_later(REOPEN_SECONDS, self._reopen_page)
        try:
            yield
        finally:
            reopening.cancel()
            self._clients -= 1
            if not self._clients:
                await self.close()

    def _reopen_page(self) -> None:
        """Make the link of an open game work again, since its person may come back before the model calls a tool."""
        with suppress(GleeError, OSError, sqlite3.Error):  # the next tool call tells of it
            if self.glee.local and page_marker(self.glee).exists():
                self.player().person.page()


def _icon() -> Icon:
    """A pot split in two. It is tiny, because the newest protocol repeats the server's info in every reply."""
    png = base64.b64encode(Path(__file__).with_name("icon.png").read_bytes()).decode()
    return Icon(src=f"data:image/png;base64,{png}", mime_type="image/png", sizes=["48x48"])


async def _report_progress(context: Context[None, Any]) -> None:
    waited = 0.0
    with suppress(anyio.ClosedResourceError, anyio.BrokenResourceError):
        while True:
            await asyncio.sleep(PROGRESS_SECONDS)
            waited += PROGRESS_SECONDS
            await context.report_progress(waited, message=f"Waiting for an opponent or a turn ({waited:.0f} s)")
