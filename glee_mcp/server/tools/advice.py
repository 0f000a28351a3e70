"""The tools that explain: `advise` and `help`."""

from typing import Annotated

from pydantic import WithJsonSchema

from glee_mcp.games import AdviceReply, HelpReply
from glee_mcp.server.arguments import Text, about, with_move_arguments
from glee_mcp.server.toolbox import Toolbox

TOPIC_HELP = "A game family (its rules), scoring, opponents or leaderboard."


def add_tools(box: Toolbox) -> None:
    @box.tool("Ask the advisor", read_only=True)
    @with_move_arguments(described=False)
    async def advise(game_id: Text, **parts: object) -> AdviceReply:
        """A strong player's move for your turn, ready to pass to move, with its reasons and odds. Plays nothing. Add
        a move's arguments to have that move weighed too."""
        from glee_mcp.player.advice import advise_on

        proposed = {key: value for key, value in parts.items() if value not in (None, "")}
        return advise_on(box.player(), await box.player().game(game_id), proposed)

    @box.tool("Help", read_only=True)
    async def help(topic: Annotated[object, WithJsonSchema({"type": "string"}), about(TOPIC_HELP)] = None) -> HelpReply:
        """With no topic: what can be done here, and the commands for what a chat cannot do, such as testing a
        strategy file."""
        from glee_mcp.server.help import help_on

        return await help_on(box.player(), str(topic or ""))
