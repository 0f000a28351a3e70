"""The server object: it lists and calls the tools, and closes the player with its last client."""

import asyncio
import base64
import sqlite3
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import anyio
from mcp.server import MCPServer
from mcp.server.apps import client_supports_apps
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, Icon, InputRequiredResult, Tool
from pydantic import ValidationError

from glee_mcp.errors import GleeError
from glee_mcp.server.arguments import read_arguments, refusal
from glee_mcp.server.instructions import DESCRIPTION, instructions
from glee_mcp.server.prompts import add_prompts
from glee_mcp.server.resources import add_resources, board_extension
from glee_mcp.server.toolbox import BOARD_ONLY, Toolbox
from glee_mcp.server.tools import advice, board, lobby, record, turns
from glee_mcp.settings import Settings, load_settings
from glee_mcp.storage import store_error

PROGRESS_SECONDS = 1.0
REOPEN_SECONDS = 0.3
"""The handshake and the tool list come first."""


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
        self._box = Toolbox(settings, player_options)
        for module in (lobby, turns, advice, record, board):
            module.add_tools(self._box)
        super().__init__(
            "glee",
            title="GLEE",
            description=DESCRIPTION,
            icons=[_icon()],
            version=version("glee-mcp"),
            instructions=instructions(settings),
            tools=list(self._box.tools.values()),
            log_level=None,
            extensions=[board_extension()],
            middleware=[self._listing_board_tools],
            lifespan=lambda _: self._lifespan(),
        )
        self.player = self._box.player
        self._closing: asyncio.Task[None] | None = None
        self._clients = 0
        add_prompts(self, settings)
        add_resources(self, self._box)

    async def close(self) -> None:
        if player := self._box.take_player():
            self._closing = asyncio.create_task(player.close())
        if self._closing and not self._closing.done():
            with anyio.CancelScope(shield=True):
                await asyncio.shield(self._closing)

    async def list_tools(self) -> list[Tool]:
        """The tools that a model may call."""
        return [tool for tool in await super().list_tools() if tool.meta != BOARD_ONLY]

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[None, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        tool = self._box.tools.get(name)
        if tool is None:  # a program may add tools of its own
            return await super().call_tool(name, arguments, context)
        if tool.meta == BOARD_ONLY and not (context and client_supports_apps(context)):
            raise ToolError(f"Unknown tool: {name}")
        progress = asyncio.create_task(_report_progress(context)) if context else None
        try:
            arguments = read_arguments(tool, arguments)
            return await super().call_tool(name, arguments, context)
        except GleeError as error:
            return self._box.result(tool, error)
        except ToolError as error:
            match cause := error.__cause__:
                case GleeError():
                    return self._box.result(tool, cause)
                case sqlite3.Error():
                    return self._box.result(tool, store_error(self._box.settings.home, cause))
                case ValidationError() if type(error) is ToolError:
                    return self._box.result(tool, refusal(tool, str(cause.errors()[0]["loc"][0]), arguments))
            raise
        finally:
            if progress:
                progress.cancel()

    async def _listing_board_tools(self, ctx: ServerRequestContext[Any, Any], call_next: CallNext) -> HandlerResult:
        """A tool's `visibility` is only a mark, and a host without MCP Apps would show the board's to its model."""
        result = await call_next(ctx)
        if ctx.method == "tools/list" and isinstance(result, dict) and client_supports_apps(ctx):
            tools = [tool for tool in await super().list_tools() if tool.meta == BOARD_ONLY]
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
            if self._box.settings.local and self._box.settings.page_marker.exists():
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
