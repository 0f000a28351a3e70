"""The server object: it lists the tools, checks their arguments, and turns refusals into errors a model can read."""

import asyncio
import json
import sqlite3
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

import anyio
from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.types import CallToolResult, InputRequiredResult, TextContent, Tool, ToolAnnotations

from glee_mcp.errors import GleeError
from glee_mcp.games import GuardMove, Json
from glee_mcp.server.arguments import Argument, input_schema, read_arguments
from glee_mcp.server.board import board_extension, board_meta, board_reply, is_from_board
from glee_mcp.server.catalogue import ROUND, ToolSpec, instructions, tool_specs
from glee_mcp.server.prompts import add_prompts
from glee_mcp.server.resources import add_resources
from glee_mcp.settings import Settings, load_settings
from glee_mcp.storage import store_error

if TYPE_CHECKING:
    from glee_mcp.player.player import PlatformPlayer

PROGRESS_SECONDS = 1.0
GUARD_NOTES = 10


def create_server(*, local: bool = False) -> MCPServer[None]:
    """The GLEE MCP server, with the settings of the environment and `.env`. `local` ignores the key and the URL.

    It opens no file and sends nothing until a tool is called, and it leaves its queues when its last client does.
    """
    return GleeServer(load_settings(local=local))


class GleeServer(MCPServer[None]):
    def __init__(self, settings: Settings, *, unattended: bool = False, poll_interval: float | None = None) -> None:
        super().__init__(
            "glee",
            title="GLEE",
            version=version("glee-mcp"),
            instructions=instructions(settings),
            log_level=None,
            extensions=[board_extension()],
            lifespan=lambda _: self._lifespan(),
        )
        self._glee, self._unattended, self._poll_interval = settings, unattended, poll_interval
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

            self._player = PlatformPlayer(self._glee, unattended=self._unattended, poll_interval=self._poll_interval)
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
        from glee_mcp.server.tools import HANDLERS

        meta: Json = dict(context.request_context.meta or {}) if context else {}
        progress = asyncio.create_task(_report_progress(context)) if context else None
        try:
            if is_from_board(name, arguments):
                return _success(await board_reply(self.player(), name, arguments))
            given = read_arguments(name, _accepted(self._specs[name], arguments), arguments)
            player = self.player()
            reply = await HANDLERS[name](player, given, meta)
        except GleeError as error:
            return self._refusal(error)
        except sqlite3.Error as error:
            return self._refusal(store_error(self._glee.home, error))
        finally:
            if progress:
                progress.cancel()
        if guard_moves := player.guard.take_moves():
            reply["notes"] = [*_guard_notes(guard_moves), *reply.get("notes", ())]
        return _success(reply, {"glee/guard": guard_moves} if guard_moves else None)

    def _listed(self, spec: ToolSpec) -> Tool:
        return Tool(
            name=spec.name,
            title=spec.title,
            description=spec.description,
            input_schema=input_schema(spec.arguments),
            output_schema=spec.output,
            _meta=board_meta(spec.name),
            annotations=ToolAnnotations(
                read_only_hint=spec.read_only,
                destructive_hint=False,
                idempotent_hint=spec.idempotent,
                open_world_hint=not self._glee.local,
            ),
        )

    def _refusal(self, error: GleeError) -> CallToolResult:
        from glee_mcp.player.errors import IllegalMoveError

        meta: Json = {"glee/error": {"code": error.code, "retry_at": error.retry_at}}
        if hasattr(error, "status_code"):
            meta["glee/platform"] = {key: getattr(error, key) for key in ("status_code", "message", "detail")}
        if isinstance(error, IllegalMoveError):
            meta["glee/refusal"] = {"problem": _encodable(error.problem), "advice": error.advice}
        if guard_moves := self._player.guard.take_moves() if self._player else []:
            meta["glee/guard"] = guard_moves
        text = " ".join([str(error), *_guard_notes(guard_moves)])
        return CallToolResult(content=[TextContent(text=_encodable(text))], is_error=True, _meta=meta)

    @asynccontextmanager
    async def _lifespan(self) -> AsyncIterator[None]:
        self._clients += 1
        try:
            yield
        finally:
            self._clients -= 1
            if not self._clients:
                await self.close()


def _accepted(spec: ToolSpec, given: Json) -> list[Argument]:
    """`move` also takes the SDK's form, `game_id` and `action`, which the schema does not advertise."""
    if spec.name != "move" or "action" not in given:
        return list(spec.arguments)
    if given["action"] in (None, ""):
        del given["action"]
        return list(spec.arguments)
    optional = [replace(argument, required=False) if argument is ROUND else argument for argument in spec.arguments]
    return [*optional, Argument("action", "string", as_given=True)]


def _guard_notes(moves: list[GuardMove]) -> list[str]:
    by_game: dict[str, list[int]] = {}
    for move in moves:
        by_game.setdefault(move["game_id"], []).append(move["round"])
    return [
        f"Time was running out in game {game_id}, so the advisor moved for you in "
        + (f"round {rounds[0]}." if len(rounds) == 1 else f"{len(rounds)} rounds, {rounds[0]} to {rounds[-1]}.")
        for game_id, rounds in list(by_game.items())[-GUARD_NOTES:]
    ]


def _success(reply: Json, meta: Json | None = None) -> CallToolResult:
    # Some hosts show a model only the text and others only the structure, so each is complete.
    text = json.dumps(reply, separators=(",", ":"), ensure_ascii=False)
    if (safe := _encodable(text)) != text:
        text, reply = safe, json.loads(safe)
    return CallToolResult(content=[TextContent(text=text)], structured_content=reply, _meta=meta)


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
