"""A graph whose every run has a session: opened before the first step, and closed however the run ends."""

import asyncio
from abc import abstractmethod
from collections.abc import AsyncIterator
from contextlib import aclosing, suppress
from typing import Any

from langchain_core.runnables import RunnableConfig, ensure_config
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import get_runtime

from glee_mcp.errors import UsageError
from graph_agent.context import Context
from graph_agent.session import Session
from graph_agent.threads import in_thread

_unfinished: dict[object, Session] = {}
"""The sessions of runs that stopped at a breakpoint or were cancelled, by their LangGraph thread."""


class GraphWithSession(CompiledStateGraph[Any, Any, Any, Any]):
    """Its caller gives a `Context` (or a ready `Session`), and its nodes get the `Session` as their context.

    No node runs when a run is cancelled or meets a breakpoint, so only `astream`, which every way of running a graph
    passes through, can clean up.
    """

    @abstractmethod
    def on_start(self, session: Session) -> None:
        """Called before the first step of a run, also of one that is resumed."""

    @abstractmethod
    async def on_breakpoint(self, session: Session) -> None:
        """Called before the session of a paused run is closed."""

    async def astream(
        self, input: Any, config: RunnableConfig | None = None, *, context: Any = None, **options: Any
    ) -> AsyncIterator[Any]:
        thread = ensure_config(config)["configurable"].get("thread_id")
        session = _unfinished.pop(thread, None)
        if isinstance(input, dict) or isinstance(context, Session):
            session = context if isinstance(context, Session) else await in_thread(Session.load, _plan(context))
        elif session is None:
            raise UsageError(
                "There is no run to resume: it is over, or its server was restarted. Start a new one, with the input "
                "{}; it takes up any open games."
            )
        try:
            session.open()
            self.on_start(session)
            async with aclosing(super().astream(input, config, context=session, **options)) as chunks:  # type: ignore[type-var]
                async for chunk in chunks:
                    yield chunk
            if session.summary is None:
                await self.on_breakpoint(session)
        finally:
            if session.summary is None and thread is not None:
                _unfinished[thread] = session
            closing = asyncio.create_task(session.close())
            while not closing.done():  # the next run needs the key, so a second cancellation must not cut this short
                with suppress(asyncio.CancelledError):
                    await asyncio.shield(closing)


def _plan(context: Any) -> Context:
    if context is None:
        with suppress(RuntimeError, AttributeError):  # as a subgraph, it has its parent's
            context = get_runtime().context
    return context if isinstance(context, Context) else Context(**context or {})
