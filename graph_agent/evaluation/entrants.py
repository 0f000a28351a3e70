"""The policies of a run, each under a name of its own."""

import inspect
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Self

from glee_mcp.errors import GleeError, UsageError
from glee_mcp.text import one_line, redact
from graph_agent.evaluation.plan import Plan
from graph_agent.models.recorder import Account, Recorder
from graph_agent.models.usage import Spending
from graph_agent.plumbing.threads import result_of, run_blocking, start_thread
from graph_agent.policies.base import ModelOptions, Policy, check_policy
from graph_agent.policies.loading import PolicySpec, gets_process, load_policy

MAX_NAME_LENGTH = 80
MOST_PROCESSES = 16
"""Of policies, at once. In a run with more, each is started again for its turn."""
MOST_LOADING = 8
"""Processes that start at once, if there are as many cores."""


class Entries(ExitStack):
    """A run's policies, loaded on entering and closed on leaving.

    The plan's rival comes last. With `skip_broken`, any other policy that does not load within a turn or fails `check`
    goes into `skipped`, as long as enough are left.
    """

    def __init__(
        self, specs: Sequence[PolicySpec], plan: Plan, model: ModelOptions, spending: Spending, skip_broken: bool
    ) -> None:
        super().__init__()
        self._given, self._plan, self._model, self._skips = specs, plan, model, skip_broken
        self._loaded: dict[int, tuple[Policy, Account]] = {}
        self.recorder = Recorder(spending)
        self.skipped: dict[int, tuple[str, str]] = {}
        """The name and the cause, by the place where it was given."""

    def __enter__(self) -> Self:
        try:
            self._load()
            if self._skips:  # who plays must be settled before the plan
                self._check()
        except BaseException:
            self.close()
            raise
        given = [self._given[place] for place in self._loaded]
        self.policies = [policy for policy, _ in self._loaded.values()]
        self.accounts = [account for _, account in self._loaded.values()]
        self.specs = [spec if isinstance(spec, str) else None for spec in given]
        """What loads each policy, if it was given by name."""
        names = [one_line(redact(policy.name), MAX_NAME_LENGTH) or "policy" for policy in self.policies]
        self.names = _distinct(names, list(map(_as_given, given)))
        self.skipped = dict(sorted(self.skipped.items()))
        return self

    def check(self) -> None:
        """Run each policy's start-up check, unless entering has. A model's costs a call."""
        if not self._skips:
            self._check()

    def _check(self) -> None:
        for place, (policy, account) in list(self._loaded.items()):
            with self._skipping(place):
                run_blocking(check_policy(policy, account, self.recorder.spending, self._plan.unassisted))
            self._rest(policy)

    def _load(self) -> None:
        """Files load side by side, each in its process. All else loads here, in turn."""
        width, starting = min(os.cpu_count() or 1, MOST_LOADING), dict[int, Future[Policy]]()
        load = partial(load_policy, model=self._model, seconds=self._plan.turn_seconds if self._skips else None)
        for place, spec in enumerate(self._given):
            for later, name in enumerate(self._given[place + 1 : place + width], place + 1):
                if later not in starting and _is_file_or_module(name):
                    starting[later] = start_thread(load, name)
                    self.callback(starting[later].add_done_callback, _close_if_loaded)
            with self._skipping(place):
                if place in starting:
                    policy = result_of(starting[place])
                else:
                    policy = load(spec)
                    self.callback(policy.close)
                self._loaded[place] = policy, Account(self.recorder)
                self._rest(policy)

    def _rest(self, policy: Policy) -> None:
        if len(self._given) > MOST_PROCESSES:
            policy.close()

    @contextmanager
    def _skipping(self, place: int) -> Iterator[None]:
        try:
            yield
        except GleeError as error:
            tested, fewest = len(self._given) - self._plan.has_rival, 2 if self._plan.round_robin else 1
            if place >= tested or (tested == fewest and not self._skips):
                raise
            if not self._skips:
                error.args = (f"{str(error).rstrip('.')}. To leave that policy out instead, add --skip-broken.",)
                raise
            spec, cause = self._given[place], one_line(redact(str(error)), 1000)
            name = one_line(redact(spec if isinstance(spec, str) else getattr(spec, "name", None) or repr(spec)))
            self._loaded.pop(place, None)
            self.skipped[place] = name, cause
            if tested - len(self.skipped) < fewest:
                first, cause = self.skipped[min(self.skipped)]
                raise UsageError(
                    f"Too few policies are left: {len(self.skipped)} of {tested} are broken, and this run needs "
                    f"{fewest} that work{'s' * (fewest == 1)}. Mend them, first {first}: {cause}"
                ) from None


def _is_file_or_module(spec: PolicySpec) -> bool:
    """A name that cannot be read is left for `load_policy` to refuse."""
    try:
        return gets_process(spec)
    except GleeError:
        return False


def _close_if_loaded(loading: Future[Policy]) -> None:
    if not loading.exception():
        loading.result().close()


def _as_given(spec: PolicySpec) -> str | None:
    """A name as it was typed, or a function with the numbers and words bound to it, such as `strategy(share=0.6)`."""
    function, bound = (spec.func, spec.keywords) if isinstance(spec, partial) else (spec, {})
    if not inspect.isfunction(function):
        return spec if isinstance(spec, str) else None
    defaults = {name: each.default for name, each in inspect.signature(function).parameters.items()}
    with suppress(ValueError):  # a variable that is not assigned yet
        bound = {**inspect.getclosurevars(function).nonlocals, **defaults, **bound}
    shown = [
        f"{name}={value}"
        for name, value in bound.items()
        if isinstance(value, int | float) or (isinstance(value, str) and value.isalpha() and len(value) < 20)
    ]
    return f"{function.__name__}({', '.join(shown)})" if shown else None


def _distinct(names: list[str], specs: list[str | None]) -> list[str]:
    """Namesakes are told apart by how they were given, such as their folders, or else by a number."""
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
