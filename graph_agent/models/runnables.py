"""Calling a user's runnable, function or chat model in place of a provider."""

import asyncio
import uuid
from typing import Any

from glee_mcp.errors import UsageError
from graph_agent.models.graphs import UserGraph, as_text, is_graph, reply_in
from graph_agent.models.responses import Response


def check_runnable(runnable: Any) -> None:
    if runnable is not None and not callable(runnable) and not hasattr(runnable, "invoke"):
        raise UsageError('runnable must be a LangChain runnable or a function, taking {"system", "user"}.')
    if is_graph(runnable):
        graph = UserGraph(runnable)
        if "game" in graph.takes:
            raise UsageError("A graph that takes `game` is a policy itself. Give it in place of this agent.")
        graph.check_start(graph.keys_as_model)


def call_runnable(runnable: Any, system: str, user: str, messages: list[Any]) -> Response:
    """What the runnable gave. Meanwhile `messages` gets the reply of each model that it calls through LangChain."""
    from langchain_core.messages import AIMessage, BaseMessage

    result = Response()
    try:
        output = _invoke(runnable, system, user)
        if isinstance(output, BaseMessage):
            result.message = output
        elif messages and _was_parsed_from(output, messages[-1].text):  # so that message says how it ended
            result.message = messages[-1].model_copy(update={"content": as_text(output)})
        else:
            result.message = AIMessage(as_text(output))
    except Exception as error:
        result.add_error(error)
    return result


def _invoke(runnable: Any, system: str, user: str) -> object:
    from langchain_core.language_models import BaseLanguageModel
    from langchain_core.messages import HumanMessage, SystemMessage
    from langchain_core.runnables import RunnableBinding, RunnableLambda
    from langchain_core.runnables.base import coerce_to_runnable

    if is_graph(runnable):
        graph, texts = UserGraph(runnable), {"system": system, "user": user}
        messages = [kind(text) for kind, text in ((SystemMessage, system), (HumanMessage, user)) if text]
        state: Any = {"messages": messages} if graph.keys_as_model == ("messages",) else texts
        return reply_in(asyncio.run(graph.run(state, uuid.uuid4().hex)), state)
    if not callable(runnable) and hasattr(runnable, "invoke") and not hasattr(runnable, "with_config"):
        runnable = runnable.invoke
    runnable = coerce_to_runnable(runnable)
    given: Any = {"system": system, "user": user}
    if isinstance(runnable.bound if isinstance(runnable, RunnableBinding) else runnable, BaseLanguageModel):
        given = [(role, text) for role, text in given.items() if text]  # a model takes messages, and no dict
    if isinstance(runnable, RunnableLambda) and not hasattr(runnable, "func"):
        return asyncio.run(runnable.ainvoke(given))
    return runnable.invoke(given)


def _was_parsed_from(output: object, text: str) -> bool:
    """Whether LangChain's text or JSON parser makes `output` of `text`. The second completes JSON that is cut off."""
    from langchain_core.utils.json import parse_json_markdown

    try:
        return bool(output == text or (isinstance(output, dict) and output == parse_json_markdown(text)))
    except ValueError:
        return False
