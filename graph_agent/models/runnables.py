"""Calling a user's runnable, function or chat model in place of a provider."""

import asyncio
import uuid
from typing import Any

from graph_agent.models.graphs import UserGraph, as_text, is_graph, reply_in
from graph_agent.models.responses import Response


def call_runnable(runnable: Any, system: str, user: str) -> tuple[Response, list[Response]]:
    """What the runnable gave, and the reply of each model that it called through LangChain."""
    from langchain_core.callbacks import BaseCallbackHandler
    from langchain_core.messages import AIMessage, BaseMessage
    from langchain_core.outputs import ChatGeneration, LLMResult

    messages: list[BaseMessage] = []

    class Listener(BaseCallbackHandler):
        def on_llm_end(self, response: LLMResult, **_: Any) -> None:
            firsts = [choices[0] for choices in response.generations if choices]
            messages.extend(first.message for first in firsts if isinstance(first, ChatGeneration))

    result = Response()
    try:
        output = _invoke(runnable, system, user, Listener())
        if isinstance(output, BaseMessage):
            result.message = output
        elif messages and _was_parsed_from(output, messages[-1].text):  # so that message says how it ended
            result.message = messages[-1].model_copy(update={"content": as_text(output)})
        else:
            result.message = AIMessage(as_text(output))
    except Exception as error:
        result.add_error(error)
    return result, [Response(message=message) for message in messages]


def _invoke(runnable: Any, system: str, user: str, listener: Any) -> object:
    from langchain_core.language_models import BaseLanguageModel
    from langchain_core.messages import HumanMessage, SystemMessage
    from langchain_core.runnables import RunnableBinding, RunnableConfig, RunnableLambda
    from langchain_core.runnables.base import coerce_to_runnable

    if is_graph(runnable):
        graph, texts = UserGraph(runnable), {"system": system, "user": user}
        messages = [kind(text) for kind, text in ((SystemMessage, system), (HumanMessage, user)) if text]
        state: Any = {"messages": messages} if "messages" in graph.takes and "user" not in graph.takes else texts
        return reply_in(asyncio.run(graph.run(state, uuid.uuid4().hex, [listener])), state)
    if not callable(runnable) and hasattr(runnable, "invoke") and not hasattr(runnable, "with_config"):
        runnable = runnable.invoke
    runnable = coerce_to_runnable(runnable)
    config = RunnableConfig(callbacks=[listener])
    given: Any = {"system": system, "user": user}
    if isinstance(runnable.bound if isinstance(runnable, RunnableBinding) else runnable, BaseLanguageModel):
        given = [(role, text) for role, text in given.items() if text]  # a model takes messages, and no dict
    if isinstance(runnable, RunnableLambda) and not hasattr(runnable, "func"):
        return asyncio.run(runnable.ainvoke(given, config))
    return runnable.invoke(given, config)


def _was_parsed_from(output: object, text: str) -> bool:
    """Whether LangChain's text or JSON parser makes `output` of `text`. The second completes JSON that is cut off."""
    from langchain_core.utils.json import parse_json_markdown

    try:
        return bool(output == text or (isinstance(output, dict) and output == parse_json_markdown(text)))
    except ValueError:
        return False
