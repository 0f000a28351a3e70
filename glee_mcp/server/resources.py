"""What a host can read: the board's page, the rules, the scoring, the house opponents and each game."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

from mcp import MCPError
from mcp.server import MCPServer
from mcp.server.apps import APP_MIME_TYPE, Apps
from mcp.server.mcpserver.exceptions import ResourceError, ResourceNotFoundError
from mcp.server.mcpserver.resources import FunctionResource, TextResource
from mcp.types import INVALID_PARAMS, Completion, CompletionArgument, PromptReference, ResourceTemplateReference

from glee_mcp.errors import GleeError
from glee_mcp.games import FAMILIES
from glee_mcp.server.help_texts import SCORING
from glee_mcp.server.instructions import families
from glee_mcp.server.toolbox import BOARD_URI, Toolbox
from glee_mcp.text import one_line

GAME_TEMPLATE = "glee://games/{game_id}"


def board_extension() -> Apps:
    """The board, an MCP App. Its page is put together when it is first read."""

    def html() -> str:
        from glee_mcp.web.pages import page

        return page("board").html

    apps, look = Apps(), {"ui": {"prefersBorder": True}}
    apps.add_resource(
        FunctionResource(
            uri=BOARD_URI, name="board", title="The game board", mime_type=APP_MIME_TYPE, meta=look, fn=html
        )
    )
    return apps


def add_resources(server: MCPServer[None], box: Toolbox) -> None:
    settings, player = box.settings, box.player
    for name in families(settings):
        uri, title = f"glee://rules/{name}", f"The rules of {name}"
        server.add_resource(TextResource(uri=uri, name=f"rules-{name}", title=title, text=FAMILIES[name].rules))
    server.add_resource(TextResource(uri="glee://scoring", name="scoring", title="How games are rated", text=SCORING))

    @server.resource("glee://opponents", title="House opponents", mime_type="application/json")
    async def opponents() -> str:
        """The opponents that a practice game can name, by family and by their role."""
        with _as_resource_errors():
            info = await player().ask_if_possible(player().connection.arena_info)
            return json.dumps(info["opponents"] if info else {})

    @server.resource(GAME_TEMPLATE, title="A game", mime_type="application/json")
    async def game(game_id: str) -> str:
        """One of your games with its whole history, and who chose each of your moves."""
        with _as_resource_errors():
            return json.dumps(await box.reporter().record(await player().game(game_id, whole=True)))

    @server.completion()  # type: ignore[no-untyped-call, untyped-decorator]
    async def complete(
        reference: PromptReference | ResourceTemplateReference, argument: CompletionArgument, context: object
    ) -> Completion | None:
        if argument.name not in await _arguments_of(server, reference):
            return None
        if argument.name == "game_family":
            return Completion(values=[name for name in families(settings) if name.startswith(argument.value.lower())])
        return Completion(values=player().tracker.journal.game_ids(argument.value, 50))


async def _arguments_of(server: MCPServer[None], reference: PromptReference | ResourceTemplateReference) -> list[str]:
    """The argument names of a prompt or a resource. One that does not exist is refused."""
    if isinstance(reference, PromptReference):
        prompts = await server.list_prompts()
        name, known = reference.name, {each.name: [arg.name for arg in each.arguments or ()] for each in prompts}
    else:
        resources = await server.list_resources()
        name, known = reference.uri, {GAME_TEMPLATE: ["game_id"], **{str(each.uri): [] for each in resources}}
    if name not in known:
        raise MCPError(
            INVALID_PARAMS, f"There is no '{one_line(name, 60)}' to complete. There are: {', '.join(known)}."
        )
    return known[name]


@contextmanager
def _as_resource_errors() -> Iterator[None]:
    try:
        yield
    except GleeError as error:
        raise (ResourceNotFoundError if error.code == "unknown_game" else ResourceError)(str(error)) from None
