"""Calling a user's compiled LangGraph graph, with its own context, checkpointer and store."""

import inspect
import json
import sys
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import is_dataclass
from functools import partial
from typing import Any, Protocol

from glee_mcp.errors import UsageError
from glee_mcp.games import Json
from graph_agent.models.calls import current_scope
from graph_agent.plumbing.threads import in_thread


class CompiledGraph(Protocol):
    async def ainvoke(self, input: Any) -> Any: ...


def is_graph(found: object) -> bool:
    """Without importing LangGraph, which a user who has a graph has done."""
    return isinstance(found, getattr(sys.modules.get("langgraph.pregel"), "Pregel", ()))


class UserGraph:
    """`takes` has the keys of its input, and `keys_as_model` those that it is given in a model's place."""

    def __init__(self, graph: Any) -> None:
        self._graph, self._is_async = graph, True
        self._begun: set[str] = set()
        builder = getattr(graph, "builder", None)  # the functional API has none
        self.takes: list[str] = list(builder.schemas[builder.input_schema]) if builder else []
        is_chat = "messages" in self.takes and "user" not in self.takes
        self.keys_as_model = ("messages",) if is_chat else ("system", "user")

    def check_start(self, given: Collection[str]) -> None:
        """Refuse it if its first step builds a pydantic model or a dataclass that needs more than the keys `given`."""
        if not self.takes:
            return
        builder = self._graph.builder
        first = [builder.nodes[end] for start, end in builder.edges if start == "__start__" and end in builder.nodes]
        empty = {name for name, channel in builder.channels.items() if not channel.is_available()} - {*given}
        for schema in (builder.input_schema, *(node.input_schema for node in first)):
            is_built = is_dataclass(schema) or hasattr(schema, "model_fields")
            fields = inspect.signature(schema).parameters.values() if is_built else ()
            if missing := [f"`{each.name}`" for each in fields if each.default is each.empty and each.name in empty]:
                raise UsageError(
                    f"The graph's state {schema.__name__} requires {' and '.join(missing)}, but a turn gives it only "
                    f"`{'` and `'.join(given)}`. Give each other field a default."
                )

    async def run(self, given: Json, thread_id: str, *, opening: bool = False) -> Json:
        """Its output. A graph with a part that cannot be awaited, such as `SqliteSaver`, runs on a thread.

        `eval` repeats its ids with its seed. So a game's `opening` turn forks from the thread's empty start, which
        leaves an earlier run's checkpoints as they are, and out of this game.
        """
        config, context = {"configurable": {"thread_id": thread_id}}, None
        if opening and hasattr(self._graph.checkpointer, "list") and thread_id not in self._begun:
            self._begun.add(thread_id)
            with suppress(NotImplementedError):
                newest_first = await in_thread(lambda: list(self._graph.checkpointer.list(config)))
                config = newest_first[-1].config if newest_first else config
        with suppress(TypeError, ValueError):  # it has no schema, or one with a field that has no default
            context = self._graph.context_schema()
        if self._is_async:
            with suppress(NotImplementedError):
                return dict(await self._graph.ainvoke(given, config, context=context) or {})
        output = await in_thread(current_scope().run, partial(self._graph.invoke, given, config, context=context))
        self._is_async = False
        return dict(output or {})


def reply_in(output: Json, given: Json) -> Any:
    """The message that a graph answered with: its structured response, its last message, or all that it has added."""
    from langchain_core.messages import AIMessage, convert_to_messages

    if output.get("structured_response") is not None:
        return AIMessage(as_text(output["structured_response"]))
    if output.get("messages"):
        [last] = convert_to_messages(output["messages"][-1:])
        is_the_question = any(last.text == asked.text for asked in given.get("messages", ()))
        return AIMessage("") if is_the_question else last
    return AIMessage("\n".join(as_text(value) for key, value in output.items() if key not in given))


def as_plain(value: Any) -> Any:
    """A pydantic model as a dict, and anything else as it is."""
    return value.model_dump() if hasattr(value, "model_dump") and not isinstance(value, Mapping) else value


def as_text(value: object) -> str:
    return str(value) if isinstance(value, str) else json.dumps(as_plain(value), default=str)
