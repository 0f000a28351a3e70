"""What a run plays."""

import dataclasses
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

from glee_mcp.arena.house import FIELDS, Field
from glee_mcp.games import GameSettings, Player, Scenario
from glee_mcp.text import one_line
from graph_agent.evaluation.draws import Draw, draw_game
from graph_agent.evaluation.seating import seats_for


class Lineup(NamedTuple):
    """One game of a draw: who plays, by their places in the plan, and under which of its conditions."""

    policies: tuple[int, ...]
    """One policy against the field; a policy and the run's rival; or in a round robin, player_1 and player_2."""
    condition: int = 0


@dataclass(frozen=True)
class Plan:
    """Which games a run plays."""

    names: tuple[str, ...]
    """One for each policy, all different. Everything else knows a policy by its place here."""
    families: tuple[str, ...]
    games: int
    field: str
    field_version: str
    round_robin: bool
    seed: int
    turn_seconds: float
    settings: GameSettings = dataclasses.field(default_factory=GameSettings)
    role: str | None = None
    opponent_kind: str | None = None
    has_rival: bool = False
    """Whether the last of `names` is not under test, but is the opponent of all the others."""
    unassisted: bool = False
    """Whether the policies' turns are `as_unassisted`."""
    keeps_moves: bool = False
    """Whether every game keeps its record, and the run its folder when it has ended."""
    dataset: str | None = None
    """Names the source of games that were imported. Each is a draw of its own, with no seeds and no pairing."""
    learners: tuple[str, ...] = ()
    """The names of the policies that learn, whose games depend on each other."""
    chosen: tuple[tuple[int, float], ...] = ()
    """With `--until-clear`, the only draws to be played: each one's place among all, and its weight."""

    def identity(self) -> list[object]:
        """What an interrupted run is found by. A plan that format 1 could hold keeps the name that it had there."""
        first = [self.names, self.families, self.games, self.field, self.field_version, self.round_robin, self.seed]
        later = [str(self.settings), self.role, self.opponent_kind, self.has_rival]
        return [
            *first,
            self.turn_seconds,
            *(later if any(later) else ()),
            *["unassisted"] * self.unassisted,
            *["until clear"] * bool(self.chosen),
        ]

    def options(self) -> dict[str, str]:
        """Each part of `identity`, in the words of a command."""
        values = {
            "the policies": " ".join(self.names[: len(self.tested)]),
            "--family": " ".join(self.families),
            "--games": str(self.games),
            "--field": f"{self.field} (version {self.field_version})",
            "--round-robin": self.round_robin,
            "--seed": str(self.seed),
            "GLEE_TURN_SECONDS": f"{self.turn_seconds:g}",
            "--set": str(self.settings),
            "--role": self.role,
            "--opponent": " ".join(self.names[len(self.tested) :]) or self.opponent_kind,
            "--unassisted": self.unassisted,
            "--until-clear": bool(self.chosen),
        }
        return {
            name: name if value is True else f"{name} {value}" if value else f"no {name}"
            for name, value in values.items()
        }

    def differences(self, other: "Plan") -> str:
        """Those of its `options` that the other has not; empty if they play the same games."""
        theirs = other.options()
        return one_line(", ".join(words for name, words in self.options().items() if theirs[name] != words), 400)

    @property
    def meets_house(self) -> bool:
        return not (self.dataset or self.round_robin or self.has_rival)

    @property
    def house(self) -> Field | None:
        """Its field, if this release has that version of it."""
        found = FIELDS.get(self.field)
        return found if found and found.version == self.field_version else None

    @property
    def tested(self) -> range:
        """The places of the policies that are under test."""
        return range(len(self.names) - self.has_rival)

    @cached_property
    def lineups(self) -> Mapping[str, Sequence[Lineup]]:
        """By family, the games of one draw."""
        if self.round_robin:
            players: list[tuple[int, ...]] = [seated for pair in self.pairs() for seated in (pair, pair[::-1])]
        else:
            players = [(policy, len(self.tested)) if self.has_rival else (policy,) for policy in self.tested]
        conditions = {family: range(len(self.settings.conditions(family))) for family in self.families}
        return {
            family: [Lineup(policies, condition) for condition in conditions[family] for policies in players]
            for family in self.families
        }

    @cached_property
    def _seats(self) -> Mapping[str, Sequence[Player]]:
        house = FIELDS[self.field]
        return {family: seats_for(family, house, self.role, self.opponent_kind) for family in self.families}

    @property
    def draws(self) -> int:
        """In a round robin each pair plays a draw twice, with the seats swapped."""
        return len(self.chosen) or len(self.families) * ((self.games + 1) // 2 if self.round_robin else self.games)

    def family_at(self, position: int) -> str:
        """The families take turns, so that a run that stops early has played them all."""
        return self.families[self._place(position) % len(self.families)]

    def position_of(self, family: str, number: int) -> int:
        place = number * len(self.families) + self.families.index(family)
        return bisect_left(self.chosen, (place,)) if self.chosen else place

    def _place(self, position: int) -> int:
        return self.chosen[position][0] if self.chosen else position

    def draw(self, position: int) -> Draw:
        family, number = self.family_at(position), self._place(position) // len(self.families)
        return draw_game(self.seed, family, number, self.settings, self._seats[family], self.opponent_kind)

    def scenario_of(self, draw: Draw, condition: int) -> Scenario:
        """As a game's record has it: with an opponent's seed only if the house played."""
        scenario = draw.conditions[condition]
        return scenario if self.meets_house else scenario._replace(opponent_seed=None)

    def games_in(self, draws: int) -> int:
        """In the first so many."""
        rounds, more = divmod(draws, len(self.families))
        return sum(len(games) * (rounds + (place < more)) for place, games in enumerate(self.lineups.values()))

    def pairs(self) -> Iterator[tuple[int, int]]:
        return combinations(self.tested, 2)
