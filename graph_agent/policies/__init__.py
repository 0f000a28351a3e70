"""Who chooses the moves: the advisor, a user's function or a language model."""

import inspect
from pathlib import Path

from glee_mcp.errors import UsageError
from glee_mcp.text import one_line
from graph_agent.policies.base import Decision, ModelOptions, Policy, PolicyError, ProviderError
from graph_agent.policies.functions import AdvisorPolicy, FunctionPolicy, RandomPolicy, Strategy
from graph_agent.policies.user_code import import_object

__all__ = [
    "AdvisorPolicy",
    "Decision",
    "FunctionPolicy",
    "ModelOptions",
    "Policy",
    "PolicyError",
    "ProviderError",
    "Strategy",
    "load_policy",
]


def load_policy(spec: str | Strategy | Policy, model: ModelOptions | None = None) -> Policy:
    """The policy that a command line names, or that a program hands over."""
    if not isinstance(spec, str):
        return _as_policy(spec, getattr(spec, "__name__", type(spec).__name__))
    if spec in ("advisor", "random"):
        return AdvisorPolicy() if spec == "advisor" else RandomPolicy()
    if spec.startswith(("llm:", "hybrid:")) or spec.lower().endswith(".toml"):
        from graph_agent.policies.llm import load_model_policy

        return load_model_policy(spec, model or ModelOptions())
    source, _, name = spec.rpartition(":")
    if not source or not name.removesuffix("()").replace(".", "").isidentifier():
        hint = f"Name the function too, as in {spec}:strategy" if spec.endswith(".py") else None
        forms = "Use advisor, random, file.py:function, module:function, llm:PROVIDER/MODEL or a .toml file"
        raise UsageError(f"'{one_line(spec, 80)}' is no policy. {hint or forms}.")
    return _as_policy(import_object(spec), f"{Path(source).name.removesuffix('.py')}:{name}")


def _as_policy(found: object, name: str) -> Policy:
    if isinstance(found, Policy):
        return found
    if not callable(found):
        raise UsageError(f"The policy {name} is a {type(found).__name__}. Give a function of the pending game.")
    if isinstance(found, type):
        raise UsageError(f"The policy {name} is a class. Give an instance of it, as in {name}().")
    try:
        inspect.signature(found, follow_wrapped=False).bind({})
    except TypeError as error:
        raise UsageError(
            f"The policy {name} must take one argument, the pending game ({error}). For a factory, write {name}()."
        ) from None
    except ValueError:
        pass  # some built-in callables do not tell their signature
    return FunctionPolicy(found, name)
