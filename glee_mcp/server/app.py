"""The server object: it lists the tools, checks their arguments, and turns refusals into errors a model can read."""

import asyncio
import base64
import json
import sqlite3
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

import anyio
from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.types import CallToolResult, Icon, InputRequiredResult, TextContent, Tool, ToolAnnotations

from glee_mcp.errors import GleeError
from glee_mcp.games import Json
from glee_mcp.server.board import board_extension, board_meta, board_reply, is_from_board
from glee_mcp.server.catalogue import DESCRIPTION, ToolSpec, instructions, tool_specs
from glee_mcp.server.person_board import PersonBoard
from glee_mcp.server.prompts import add_prompts
from glee_mcp.server.resources import add_resources
from glee_mcp.server.schemas import flat_schema, input_schema
from glee_mcp.settings import Settings, load_settings
from glee_mcp.settings.page_marker import page_marker
from glee_mcp.storage import store_error

if TYPE_CHECKING:
    from glee_mcp.player.player import PlatformPlayer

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
    """The MCP server of one seat. All its clients share one player."""

    def __init__(
        self,
        settings: Settings,
        *,
        unattended: bool = False,
        poll_interval: float | None = None,
        page_port: int | None = None,
    ) -> None:
        super().__init__(
            "glee",
            title="GLEE",
            description=DESCRIPTION,
            icons=[_icon()],
            version=version("glee-mcp"),
            instructions=instructions(settings),
            log_level=None,
            extensions=[board_extension()],
            lifespan=lambda _: self._lifespan(),
        )
        self._glee, self._unattended, self._poll_interval = settings, unattended, poll_interval
        self._page_port, self._person_board = page_port, PersonBoard()
        self._specs = {spec.name: spec for spec in tool_specs(settings)}
        self._player: PlatformPlayer | None = None
        self._closing: asyncio.Task[None] | None = None
        self._clients = 0
        add_prompts(self, settings)
        add_resources(self, settings, self.player)

    def player(self) -> "PlatformPlayer":
        # Made at the first call: hosts start servers that they never use, and want the tool list at once.
        if self._player is None:
            from glee_mcp.player.player import PlatformPlayer

            self._player = PlatformPlayer(
                self._glee, unattended=self._unattended, poll_interval=self._poll_interval, page_port=self._page_port
            )
        return self._player

    async def close(self) -> None:
        player, self._player = self._player, None
        if player:
            self._closing = asyncio.create_task(player.close())
        if self._closing and not self._closing.done():
            with anyio.CancelScope(shield=True):
                await asyncio.shield(self._closing)

    async def list_tools(self) -> list[Tool]:
        return [*map(self._listed, self._specs.values()), *await super().list_tools()]

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[None, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        if name not in self._specs:
            return await super().call_tool(name, arguments, context)
        from glee_mcp.server.rendering import render_guard_notes
        from glee_mcp.server.tools import HANDLERS

        meta: Json = dict(context.request_context.meta or {}) if context else {}
        progress = asyncio.create_task(_report_progress(context)) if context else None
        from_board = is_from_board(name, arguments)
        outcome: Json | GleeError
        seat_meta: Json = {}
        try:
            if from_board and (for_seat := await self._person_board.answer(self.player(), name, arguments)):
                outcome, seat_meta = for_seat
            elif from_board:
                outcome = await board_reply(self.player(), name, arguments)
            else:
                given = self._specs[name].arguments.read(name, arguments)
                outcome = dict(await HANDLERS[name](self.player(), given, meta))
        except GleeError as error:
            outcome = error
        except sqlite3.Error as error:
            outcome = store_error(self._glee.home, error)
        finally:
            if progress:
                progress.cancel()
        guard_moves = self._player.guard.take_moves() if self._player and not from_board else []
        told = {"glee/guard": guard_moves, "glee/limits": self._player and self._player.connection.limits, **seat_meta}
        notes, result_meta = render_guard_notes(guard_moves), {key: value for key, value in told.items() if value}
        if isinstance(outcome, GleeError):
            return _failure(outcome, notes, result_meta)
        return _success(outcome, notes, result_meta)

    def _listed(self, spec: ToolSpec) -> Tool:
        return Tool(
            name=spec.name,
            title=spec.title,
            description=spec.description,
            input_schema=input_schema(spec.arguments),
            output_schema=flat_schema(spec.reply),
            _meta=board_meta(spec.name),
            annotations=ToolAnnotations(
                read_only_hint=spec.read_only,
                destructive_hint=spec.destructive,
                idempotent_hint=spec.idempotent,
                open_world_hint=not self._glee.local,
            ),
        )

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
            if self._glee.local and page_marker(self._glee).exists():
                self.player().person.page()


def _icon() -> Icon:
    """A pot split in two. It is tiny, because the newest protocol repeats the server's info in every reply."""
    png = base64.b64encode(Path(__file__).with_name("icon.png").read_bytes()).decode()
    return Icon(src=f"data:image/png;base64,{png}", mime_type="image/png", sizes=["48x48"])


def _failure(error: GleeError, notes: list[str], meta: Json) -> CallToolResult:
    """An error as text for a model, and as `_meta` for a program."""
    from glee_mcp.client import GleeAPIError
    from glee_mcp.player.errors import IllegalMoveError, with_notes

    meta = {"glee/error": {"code": error.code, "retry_at": error.retry_at}, **meta}
    if isinstance(error, GleeAPIError):
        meta["glee/platform"] = {"status_code": error.status_code, "message": error.message, "detail": error.detail}
    if isinstance(error, IllegalMoveError):
        meta["glee/refusal"] = {"problem": _encodable(error.problem), "advice": error.advice}
    text = " ".join([with_notes(error), *notes])
    return CallToolResult(content=[TextContent(text=_encodable(text))], is_error=True, _meta=meta)


def _success(reply: Json, notes: list[str], meta: Json) -> CallToolResult:
    if notes:
        reply["notes"] = [*notes, *reply.get("notes", ())]
    # Some hosts show a model only the text and others only the structure, so each is complete.
    text = json.dumps(reply, separators=(",", ":"), ensure_ascii=False)
    if (safe := _encodable(text)) != text:
        text, reply = safe, json.loads(safe)
    return CallToolResult(content=[TextContent(text=text)], structured_content=reply, _meta=meta or None)


def _encodable(text: str) -> str:
    """Half a surrogate pair from an opponent would otherwise end the transport."""
    return text.encode(errors="replace").decode()


async def _report_progress(context: Context[None, Any]) -> None:
    waited = 0.0
    with suppress(anyio.ClosedResourceError, anyio.BrokenResourceError):
        while True:
            await asyncio.sleep(PROGRESS_SECONDS)
            waited += PROGRESS_SECONDS
            await context.report_progress(waited, message=f"Waiting for an opponent or a turn ({waited:.0f} s)")
