"""Playing a plan into its checkpoint: resuming, spending limits, and the choice of where to play."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple

from graph_agent.evaluation.checkpoint import Checkpoint
from graph_agent.evaluation.entrants import Entrant
from graph_agent.evaluation.fingerprint import fingerprint
from graph_agent.evaluation.hall import Hall
from graph_agent.evaluation.plan import Outcome, Plan
from graph_agent.evaluation.progress import Meter
from graph_agent.evaluation.sources import Sources
from graph_agent.evaluation.workers import WorkersCannotLoad, spread, worker_count
from graph_agent.policies import ProviderError
from graph_agent.usage import Spending, Usage

RESUME = "The finished games are kept, and the same command resumes."


class Run:
    def __init__(
        self,
        plan: Plan,
        entrants: Sequence[Entrant],
        spending: Spending,
        checkpoint: Checkpoint,
        sources: Sources,
        meter: Meter,
    ) -> None:
        self.plan, self.entrants, self.spending = plan, entrants, spending
        self.checkpoint, self.sources, self.meter = checkpoint, sources, meter
        self.done = 0
        """Deals, those of an earlier sitting too."""
        self._earlier = [Usage()] * len(entrants)

    def resume(self, digest: str) -> None:
        """Take over the games of an interrupted run, unless anything that they depend on has changed."""
        stored, change = self.checkpoint.count(), self.checkpoint.change_since(digest)
        if change:
            self.checkpoint.clear()
        if stored and change:
            self.meter.say(f"Starting over: {change} since this run was interrupted.")
        elif stored:
            self.done = stored
            self.meter.start_at(self._games(stored))
            self.meter.say(f"Resuming: {self._games(stored):,} of {self._games(self.plan.deals):,} games are played.")
        self._earlier = [self.checkpoint.usage(policy) for policy in range(len(self.entrants))]
        self.checkpoint.accept(digest)
        self._save([], {})

    def play(self, jobs: int | None, concurrency: int) -> str | None:
        """Returns why the run stopped short, if a spending limit stopped it."""
        try:
            if worker_count(jobs) > 1:
                self._play_in_workers(jobs, concurrency)
            if self.done < self.plan.deals:
                self._play_here(concurrency)
        except ProviderError as error:
            raise ProviderError(f"{str(error).rstrip('.')}. {RESUME}") from None
        except KeyboardInterrupt:
            self.meter.say(f"Interrupted after {self._games(self.checkpoint.count()):,} games. {RESUME}")
            raise
        finally:
            if self.done < self.plan.deals:
                # What a policy remembers of these very games is no change to it.
                self.checkpoint.accept(fingerprint(self.entrants))
        if self.done == self.plan.deals:
            return None
        stopped = self.spending.reached(self._spent())
        assert stopped  # nothing else lets a hall end with deals left
        self.meter.say(f"Stopped after {self._games(self.done):,} games: {stopped}. A higher limit resumes the run.")
        return stopped

    def usage(self) -> list[Usage]:
        """Each policy's, over all sittings of this run. An object that is entered twice is charged once."""
        usage, charged = list(self._earlier), set()
        for place, entrant in enumerate(self.entrants):
            if id(entrant.policy) not in charged:
                charged.add(id(entrant.policy))
                usage[place] += entrant.policy.usage + _times(entrant.usage_at_start, -1)
        return usage

    def _play_in_workers(self, jobs: int | None, concurrency: int) -> None:
        parcels = []
        for entrant in self.entrants:
            parcel = entrant.parcel()
            if parcel is None:
                why = "is a model" if entrant.is_model else "cannot be sent to a worker (give it as file.py:function)"
                self.meter.say(f"Playing in this process alone: {entrant.name} {why}.")
                return
            parcels.append(parcel)
        try:
            spread(self.plan, parcels, self.checkpoint.missing(), jobs, concurrency, self._save)
        except WorkersCannotLoad as error:
            self.meter.say(f"Playing in this process alone, since a worker cannot load a policy: {error}")

    def _play_here(self, concurrency: int) -> None:
        hall = Hall(self.plan, self.entrants, concurrency)

        def on_tick() -> None:
            outcomes = hall.finished[:]
            self._save(outcomes, {})
            del hall.finished[: len(outcomes)]  # only now, so that an interruption above loses none
            while hall.retries:
                cause = hall.retries.popleft()
                self.meter.say(f"Trying again, unscored. {cause}", once=cause[:60])
            self._project_cost(hall.in_play)

        try:
            hall.play(self.checkpoint.missing(), on_tick, self._admit if self.spending != Spending() else None)
        finally:
            self._save(hall.finished[:], {})

    def _admit(self, in_play: int, finished: int) -> bool:
        """A started deal is played out, so deals overlap only while the limit leaves room for them all."""
        spent = self._spent()
        if in_play and finished < len(self.plan.families):
            return False
        return not self.spending.reached(_times(spent, 1 + in_play / max(self.done, finished, 1)))

    def _project_cost(self, in_play: int) -> None:
        spent = self._spent()
        # Once when every family has been played, and again at a tenth of the run, when the figure has settled.
        stage = "settled" if self.done >= self.plan.deals / 10 else "first"
        if spent.calls and len(self.plan.families) <= self.done <= self.plan.deals / 2:
            whole = _times(spent, self.plan.deals / (self.done + in_play / 2))
            rough = "Projected cost" if stage == "settled" else "Projected cost, roughly"
            games = f"{self._games(self.plan.deals):,} games, from the first {self._games(self.done):,}"
            self.meter.say(f"{rough}: {whole}, for {games}.", once=stage)

    def _save(self, outcomes: list[Outcome], stamps: Mapping[str, str]) -> None:
        self.checkpoint.save(outcomes, {**self.sources.stamps(), **stamps}, self.usage())
        self.done += len(outcomes)
        self.meter.show(self._games(self.done))
        for outcome in outcomes:
            for row in outcome.rows:
                if row.forfeited:
                    name = self.plan.names[row.policy]
                    self.meter.say(f"{name} forfeited a game: {row.faults[-1][2]}", once=f"forfeit of {name}")

    def _spent(self) -> Usage:
        return sum(self.usage(), Usage())

    def _games(self, deals: int) -> int:
        return deals * len(self.plan.lineups)


def _times(usage: Usage, factor: float) -> Usage:
    calls, input_tokens, output_tokens = (round(count * factor) for count in astuple(usage)[:3])
    return Usage(calls, input_tokens, output_tokens, None if usage.cost is None else usage.cost * factor)
