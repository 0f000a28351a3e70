"""The policies of a run, each under a name of its own."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from glee_mcp.text import one_line, redact
from graph_agent.policies import ModelOptions, Policy, PolicySpec, load_policy
from graph_agent.usage import Usage

MAX_NAME_LENGTH = 80


class Entrant(NamedTuple):
    """A policy that is entered in a run."""

    name: str
    policy: Policy
    spec: str | None
    """What loads it, if it was given by name."""
    usage_at_start: Usage


@contextmanager
def loaded_entrants(specs: Sequence[PolicySpec], model: ModelOptions) -> Iterator[list[Entrant]]:
    with ExitStack() as loaded:
        policies = []
        for spec in specs:
            policies.append(load_policy(spec, model))
            loaded.callback(policies[-1].close)
        given = [spec if isinstance(spec, str) else None for spec in specs]
        names = _distinct([one_line(redact(policy.name), MAX_NAME_LENGTH) or "policy" for policy in policies], given)
        yield [Entrant(*each, each[1].usage) for each in zip(names, policies, given, strict=True)]


def _distinct(names: list[str], specs: list[str | None]) -> list[str]:
    """Namesakes are told apart by what the user typed, such as their folders, or else by a number."""
    specs = [f"{spec}:strategy" if spec and spec.endswith(".py") else spec for spec in specs]
    typed = Counter(name for name, _ in set(zip(names, specs, strict=True)))
    distinct: list[str] = []
    for name, spec in zip(names, specs, strict=True):
        base = one_line(redact(spec)) if spec and typed[name] > 1 else name
        chosen, copy = base, 1
        while chosen in distinct:
            copy += 1
            chosen = f"{base} #{copy}"
        distinct.append(chosen)
    return distinct
