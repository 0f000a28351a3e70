"""The policies of a run, each under a name of its own, and how a worker process gets hold of them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import cloudpickle

from glee_mcp.errors import UsageError
from glee_mcp.settings import Sources
from glee_mcp.text import one_line
from graph_agent.evaluation.sources import fresh_imports
from graph_agent.policies import FunctionPolicy, ModelOptions, Policy, Strategy, load_policy
from graph_agent.usage import Usage

PolicySpec = str | Strategy | Policy
Parcel = str | bytes
"""A policy on its way to a worker: the name that loads it, or else its pickle."""

MAX_NAME_LENGTH = 80


@dataclass(frozen=True)
class Entrant:
    name: str
    policy: Policy
    spec: str | None = None
    """What loads it, if it was given by name."""
    usage_at_start: Usage = field(default_factory=Usage)

    @property
    def is_model(self) -> bool:
        return any(kind.__module__.startswith("graph_agent.policies.llm") for kind in type(self.policy).__mro__)

    def settings_elsewhere(self) -> list[str | None]:
        """What decides how it plays without being part of it: the address that a model's provider is set to."""
        if not self.is_model:
            return []
        from graph_agent.models.spec import PROVIDERS

        provider, found = PROVIDERS.get(getattr(self.policy, "provider", "")), Sources()
        return [found.get(name) for name in provider.url_variables] if provider else []

    def parcel(self) -> Parcel | None:
        """None if it must play in this process: a model's spending is counted here, and not all else pickles."""
        if not isinstance(self.policy, FunctionPolicy):
            return None
        try:
            return self.spec or bytes(cloudpickle.dumps(self.policy))
        except Exception:  # pickling runs the object's own code, which can raise anything
            return None


def load_entrants(specs: Sequence[PolicySpec], model: ModelOptions) -> list[Entrant]:
    if not specs:
        raise UsageError("Name at least one policy, such as advisor or my_agent.py:strategy.")
    with fresh_imports():
        policies = [load_policy(spec, model) for spec in specs]
    given = [spec if isinstance(spec, str) else None for spec in specs]
    names = _distinct([one_line(policy.name, MAX_NAME_LENGTH) or "policy" for policy in policies], given)
    return [
        Entrant(name, policy, spec, policy.usage) for name, policy, spec in zip(names, policies, given, strict=True)
    ]


def unpack(names: Sequence[str], parcels: Sequence[Parcel]) -> list[Entrant]:
    with fresh_imports():
        policies = [load_policy(each) if isinstance(each, str) else cloudpickle.loads(each) for each in parcels]
    return [Entrant(name, policy) for name, policy in zip(names, policies, strict=True)]


def _distinct(names: list[str], specs: list[str | None]) -> list[str]:
    """Namesakes are told apart by what the user typed, such as their folders, or else by a number."""
    typed = Counter(name for name, _ in set(zip(names, specs, strict=True)))
    distinct: list[str] = []
    for name, spec in zip(names, specs, strict=True):
        base = one_line(spec) if spec and typed[name] > 1 else name
        chosen, copy = base, 1
        while chosen in distinct:
            copy += 1
            chosen = f"{base} #{copy}"
        distinct.append(chosen)
    return distinct
