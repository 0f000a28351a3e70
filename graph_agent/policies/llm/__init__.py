"""A language model as a policy: alone (`llm:`), or choosing among the advisor's moves (`hybrid:`)."""

from graph_agent.policies.llm.agent import LangChainNegotiationAgent
from graph_agent.policies.llm.player_files import load_model_policy

__all__ = ["LangChainNegotiationAgent", "load_model_policy"]
