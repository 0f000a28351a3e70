"""The tools of one server, and the player that they share."""

from collections.abc import Awaitable, Callable, Mapping
from functools import wraps
from typing import TYPE_CHECKING, Any

from mcp.server.mcpserver.tools import Tool
from mcp.types import CallToolResult, InputRequiredResult, ToolAnnotations

from glee_mcp.errors import GleeError
from glee_mcp.games import Json
from glee_mcp.server.instructions import families
from glee_mcp.server.results import failure, success
from glee_mcp.server.schemas import flat_schema
from glee_mcp.settings import Settings

if TYPE_CHECKING:
    from glee_mcp.player.player import PlatformPlayer
    from glee_mcp.server.reporter import Reporter

BOARD_URI = "ui://glee/board.html"
BOARD_ONLY = {"ui": {"visibility": ["app"]}}
"""The `meta` of a tool that is listed and answered only for a client that declares MCP Apps."""
OPENS_BOARD = {"ui": {"resourceUri": BOARD_URI}, "ui/resourceUri": BOARD_URI}
"""That of one for each of whose calls such a host draws a board. Hosts of the first draft read the flat key."""

ToolFunction = Callable[..., Awaitable[Mapping[str, Any] | CallToolResult | InputRequiredResult]]


class Toolbox:
    """Gives each tool a flat schema, and each of its results the news that the model has not heard yet."""

    def __init__(self, settings: Settings, player_options: Json) -> None:
        self.settings, self._player_options = settings, player_options
        self.tools: dict[str, Tool] = {}
        self._reporter: Reporter | None = None

    def player(self) -> "PlatformPlayer":
        return self.reporter().player

    def reporter(self) -> "Reporter":
        # Made at the first call: hosts start servers that they never use, and want the tool list at once.
        if self._reporter is None:
            from glee_mcp.player.player import PlatformPlayer
            from glee_mcp.server.reporter import Reporter

            self._reporter = Reporter(PlatformPlayer(self.settings, **self._player_options))
        return self._reporter

    def take_player(self) -> "PlatformPlayer | None":
        """Give up the player, to be closed. The next call makes a new one."""
        reporter, self._reporter = self._reporter, None
        return reporter.player if reporter else None

    def tool(
        self,
        title: str,
        meta: Json | None = None,
        *,
        read_only: bool = False,
        irreversible: bool = False,
        idempotent: bool = True,
    ) -> Callable[[ToolFunction], None]:
        """Declare a function as a tool. It returns its reply, or raises a `GleeError`.

        On a platform, one that is `irreversible` can end a game or give up a place. In the local arena nothing is lost.
        """
        hints = ToolAnnotations(
            read_only_hint=read_only,
            destructive_hint=irreversible and not self.settings.local,
            idempotent_hint=idempotent,
            open_world_hint=not self.settings.local,
        )

        def declare(function: ToolFunction) -> None:
            @wraps(function)
            async def answer(**arguments: object) -> CallToolResult | InputRequiredResult:
                reply = await function(**arguments)
                return self.result(tool, reply) if isinstance(reply, Mapping) else reply

            text = " ".join((function.__doc__ or "").split())
            tool = Tool.from_function(answer, title=title, description=text, annotations=hints, meta=meta)
            tool.parameters = flat_schema(tool.parameters)
            tool.output_schema = tool.output_schema and flat_schema(tool.output_schema)
            if family := tool.parameters["properties"].get("game_family"):
                family["enum"] = list(families(self.settings))
            self.tools[tool.name] = tool

        return declare

    def result(self, tool: Tool, outcome: Mapping[str, Any] | GleeError) -> CallToolResult:
        notes, meta = self._reporter.news() if self._reporter and tool.meta != BOARD_ONLY else ([], {})
        private = self._reporter is not None and self._reporter.has_secrets()
        if isinstance(outcome, GleeError):
            return failure(outcome, notes, meta, private=private)
        reply = {**outcome, "notes": [*notes, *outcome.get("notes", ())]} if notes else outcome
        return success(reply, meta, private=private)
