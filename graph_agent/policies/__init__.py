"""Who chooses the moves (the advisor, a user's code or a language model), and the runner that asks them."""

from graph_agent.errors import PolicyError, ProviderError
from graph_agent.policies.base import Decision, ModelOptions, Policy
from graph_agent.policies.functions import AdvisorPolicy, FunctionPolicy, RandomPolicy, Strategy
from graph_agent.policies.loading import CommandLineName, PolicySpec, load_policy, worker_for

__all__ = [
    "AdvisorPolicy",
    "CommandLineName",
    "Decision",
    "FunctionPolicy",
    "ModelOptions",
    "Policy",
    "PolicyError",
    "PolicySpec",
    "ProviderError",
    "RandomPolicy",
    "Strategy",
    "load_policy",
    "worker_for",
]
