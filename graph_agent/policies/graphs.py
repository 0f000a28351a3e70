"""A compiled LangGraph graph as a policy. Each game is a thread of its own."""

from functools import partial
from typing import Any

from langchain_core.messages import HumanMessage

from glee_mcp.errors import UsageError
from glee_mcp.games import MAX_MESSAGE_LENGTH, Json, PendingGame
from graph_agent.models.errors import PolicyError, ProviderError
from graph_agent.models.failures import RequestFailure
from graph_agent.models.graphs import UserGraph, as_plain, reply_in
from graph_agent.models.parsing import strip_thinking
from graph_agent.models.responses import Reply, Response, classify
from graph_agent.models.usage import Usage
from graph_agent.policies.base import Decision
from graph_agent.policies.functions import FunctionPolicy
from graph_agent.policies.llm.questions import MoveQuestion, refusal_in_words


def graph_policy(compiled: Any, name: str) -> FunctionPolicy:
    graph = UserGraph(compiled)
    if "game" in graph.takes and "move" in compiled.output_channels:
        graph.check_start(["game"])
        return FunctionPolicy(partial(_move_of, graph), name)
    if "messages" in graph.takes:
        graph.check_start(["messages"])
        return ChatGraphPolicy(graph, name)
    has = "no `move` in its output" if "game" in graph.takes else "neither `game` nor `messages` in its input"
    raise UsageError(
        f"The graph {name} has {has}. Give its state one of two forms: `game: dict` and `move: dict`, to get the "
        "pending game and return the move; or `messages`, as in MessagesState or create_agent, to get the turn's "
        "prompt and answer in its last message."
    )


async def _run_turn(graph: UserGraph, given: Json, game: PendingGame) -> Json:
    opening = len(game["game_state"].get("history", ())) < 2
    return await graph.run(given, game["game_id"], opening=opening)


async def _move_of(graph: UserGraph, game: PendingGame) -> object:
    output = await _run_turn(graph, {"game": game}, game)
    if "__interrupt__" in output:
        raise PolicyError("stopped at an interrupt, which nobody is there to answer.")
    return as_plain(output.get("move"))


class ChatGraphPolicy(FunctionPolicy):
    """A graph of `messages`. It counts as a model, but gets no system prompt and no help."""

    def __init__(self, graph: UserGraph, name: str) -> None:
        self.name, self.kind, self._graph = name, "model", graph

    async def decide(self, game: PendingGame) -> Decision:
        return await self._ask(game, game["prompt"])

    async def repair(self, game: PendingGame, refused: Decision, reason: str) -> Decision:
        return await self._ask(game, game["prompt"] + refusal_in_words(refused, reason))

    async def _ask(self, game: PendingGame, prompt: str) -> Decision:
        given = {"messages": [HumanMessage(prompt)]}
        try:
            message = reply_in(await _run_turn(self._graph, given, game), given)
        except Exception as error:
            _raise_if_outage(error)
            raise
        reply = classify(Response(message=message))
        if isinstance(reply, RequestFailure):
            reply = Reply(strip_thinking(message.text), Usage())
        return MoveQuestion(game, MAX_MESSAGE_LENGTH).read(reply)


def _raise_if_outage(error: Exception) -> None:
    """A provider's failure is no fault of the graph's play."""
    response = Response()
    response.add_error(error)
    failure = classify(response)
    if isinstance(failure, RequestFailure) and (response.status >= 400 or failure.kind in ("unreachable", "silent")):
        raise ProviderError(f"The graph's model failed ({failure.detail}).", failure) from error
