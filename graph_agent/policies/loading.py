"""From what a user names or hands over to a policy, and to the place where its code runs."""

import inspect

from graph_agent.models.graphs import CompiledGraph, is_graph
from graph_agent.policies.base import ModelOptions, Policy
from graph_agent.policies.functions import AdvisorPolicy, FunctionPolicy, RandomPolicy, Strategy
from graph_agent.policies.identity import identity_of
from graph_agent.policies.process import ProcessPolicy
from graph_agent.policies.user_code import as_policy, import_policy, parse_name
from graph_agent.policies.workers import Worker

PolicySpec = str | Strategy | Policy | CompiledGraph
_BUILT_IN = ("advisor", "random")


class CommandLineName(str):
    """A policy's name as it was typed in a command. There, `module:function` gets a process of its own too."""


def load_policy(
    spec: PolicySpec, model: ModelOptions | None = None, *, in_process: bool = False, seconds: float | None = None
) -> Policy:
    """The policy that a name stands for, or that a program hands over. The caller closes it.

    With `in_process`, a file is imported here, and gets no process of its own. `seconds` limits the loading in one.
    """
    if isinstance(spec, Policy):
        return spec
    if not isinstance(spec, str):
        name, module = getattr(spec, "__name__", type(spec).__name__), inspect.getmodule(spec)
        name = getattr(spec, "name", name) if is_graph(spec) else name
        policy = as_policy(spec, name, module if getattr(module, name, None) is spec else None)
        policy.loaded_from = identity_of(spec)
        return policy
    if not in_process and gets_process(spec):
        return ProcessPolicy(spec, seconds)
    if spec in _BUILT_IN:
        return AdvisorPolicy() if spec == "advisor" else RandomPolicy()
    if _is_model(spec):
        from graph_agent.policies.llm.player_files import load_model_policy

        return load_model_policy(spec, model or ModelOptions())
    return import_policy(spec)


def gets_process(spec: PolicySpec) -> bool:
    """Whether it names a user's code that is loaded in a process of its own."""
    if not isinstance(spec, str) or spec in _BUILT_IN or _is_model(spec):
        return False
    return parse_name(spec).is_file or isinstance(spec, CommandLineName)


def _is_model(spec: str) -> bool:
    return spec.startswith(("llm:", "hybrid:")) or spec.lower().endswith(".toml")


def worker_for(policy: Policy, in_process: Worker | None) -> Worker | None:
    """Where a policy's code runs: in its own process, in the given worker if it is a function, or else right here."""
    if isinstance(policy, ProcessPolicy):
        return policy.worker
    return in_process if isinstance(policy, FunctionPolicy) else None
