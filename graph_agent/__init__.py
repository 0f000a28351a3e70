"""A LangGraph agent that plays GLEE unattended through the MCP tools, and can be measured and trained."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from graph_agent.analysis.types import EvalSummary as EvalSummary
    from graph_agent.pettingzoo import pettingzoo_env as pettingzoo_env
    from graph_agent.policies.llm.agent import LangChainNegotiationAgent as LangChainNegotiationAgent
    from graph_agent.runtime.load_tools import load_tools as load_tools
    from graph_agent.runtime.playing import arun as arun
    from graph_agent.runtime.playing import run as run
    from graph_agent.state import RunSummary as RunSummary
    from graph_agent.studies.evaluating import evaluate as evaluate
    from graph_agent.studies.frames import load_run as load_run

_HOMES = {
    "EvalSummary": "analysis.types",
    "RunSummary": "state",
    "LangChainNegotiationAgent": "policies.llm.agent",
    "arun": "runtime.playing",
    "evaluate": "studies.evaluating",
    "load_run": "studies.frames",
    "load_tools": "runtime.load_tools",
    "pettingzoo_env": "pettingzoo",
    "run": "runtime.playing",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    # Loaded on first use: LangGraph and the MCP library take seconds to import, and `eval` needs neither.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
