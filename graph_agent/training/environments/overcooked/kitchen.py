"""The kitchen's rules, and how a skill is carried out. In a step a cook moves one cell, or uses a tile beside it."""

import random
from dataclasses import dataclass

from graph_agent.training.environments.overcooked.floor_plan import Cell, Goal, Layout, Tile, floor_plan, next_places

ONIONS_PER_SOUP = 3
COOKING_STEPS = 20
SOUP_REWARD = 20
WAIT_STEPS = 5
"""How long `wait` lasts, and a skill that cannot be done: it bounds the model calls that a stuck cook makes."""
SKILLS = ("fetch_onion", "fetch_dish", "fill_pot", "plate", "deliver", "put_down", "wait")
RULES = (
    f"Two cooks make onion soup. A cook holds one item. {ONIONS_PER_SOUP} onions in a pot cook for {COOKING_STEPS} "
    f"steps; the soup is plated with a dish, and each one delivered earns the team {SOUP_REWARD}. The skills: "
    "fetch_onion and fetch_dish (from the supply or a counter), fill_pot (with the onion in hand), plate (with a "
    "dish in hand; waits at a pot that is still cooking), deliver (the soup in hand, or one from a counter), "
    f"put_down (on a counter, one that both cooks reach if it is free), wait ({WAIT_STEPS} steps)."
)


@dataclass
class Cook:
    place: Cell
    holds: str | None = None
    skill: str | None = None
    """None while the cook has to choose."""
    waits_until: int = 0
    report: str = ""
    """What came of its last skill."""


@dataclass
class Pot:
    onions: int = 0
    ready_at: int | None = None

    def status(self, time: int) -> str:
        if self.ready_at is None:
            return f"{self.onions} of {ONIONS_PER_SOUP} onions"
        return f"cooking, {self.ready_at - time} steps left" if self.ready_at > time else "soup ready"


class Kitchen:
    def __init__(self, layout: Layout, seed: int) -> None:
        self.floor = floor_plan(layout)
        self.time = self.soups = 0
        self.counters: dict[Cell, str] = {}
        self.pots = {cell: Pot() for cell, tile in self.floor.tiles.items() if tile == Tile.POT}
        rng = random.Random(seed)
        self.cooks: list[Cook] = []
        for start in self.floor.starts:
            free = sorted(self.floor.distance[start].keys() - {cook.place for cook in self.cooks})
            self.cooks.append(Cook(rng.choice(free)))

    def partner(self, cook: Cook) -> Cook:
        return self.cooks[cook is self.cooks[0]]

    def reaches(self, cook: Cook, tile: Cell) -> bool:
        return tile in self.floor.within_reach[cook.place]

    def possible(self, cook: Cook) -> list[str]:
        return [skill for skill in SKILLS if skill == "wait" or self._targets(cook, skill)]

    def choose(self, cook: Cook, skill: str | None) -> str | None:
        """Start a skill. If it cannot be done the cook waits, and the reason is returned."""
        problem = None
        if skill not in self.possible(cook):
            problem = f"{skill} was not possible" if skill else "the reply named no skill"
        cook.skill = "wait" if problem else skill
        cook.waits_until = self.time + WAIT_STEPS
        cook.report = f"{problem}, so you waited" if problem else f"{skill} is done"
        return problem

    def advance(self) -> None:
        """One step of time."""
        first, second = self.cooks
        goals = (self._goal(first), self._goal(second))
        places = next_places(self.floor, (first.place, second.place), goals)
        for cook, goal, place in zip(self.cooks, goals, places, strict=True):
            if goal and place == cook.place and place in goal:
                self._work(cook)
            cook.place = place
        self.time += 1
        for cook in self.cooks:
            if cook.skill == "wait":
                cook.skill = "wait" if self.time < cook.waits_until else None
            elif cook.skill and not self._targets(cook, cook.skill):
                cook.skill, cook.report = None, f"{cook.skill} could no longer be done"

    def _goal(self, cook: Cook) -> Goal:
        tiles = self._targets(cook, cook.skill)
        return frozenset(cell for tile in tiles for cell in self.floor.beside(tile, cook.place)) or None

    def _targets(self, cook: Cook, skill: str | None) -> list[Cell]:
        """The tiles that would serve equally well for the next part of a skill."""
        near = self.floor.within_reach[cook.place]
        pots = {cell: pot for cell, pot in self.pots.items() if cell in near}
        match skill, cook.holds:
            case "fetch_onion", None:
                return [cell for cell in near if near[cell] == Tile.ONIONS or self.counters.get(cell) == "onion"]
            case "fetch_dish", None:
                return [cell for cell in near if near[cell] == Tile.DISHES or self.counters.get(cell) == "dish"]
            case "fill_pot", "onion":
                return _best({cell: -pot.onions for cell, pot in pots.items() if pot.ready_at is None})
            case "plate", "dish":
                return _best({c: max(pot.ready_at, self.time) for c, pot in pots.items() if pot.ready_at is not None})
            case "deliver", "soup":
                return [cell for cell in near if near[cell] == Tile.WINDOW]
            case "deliver", None if Tile.WINDOW in near.values():
                return [cell for cell in near if self.counters.get(cell) == "soup"]
            case "put_down", str():
                free = (cell for cell in near if near[cell] == Tile.COUNTER and cell not in self.counters)
                return _best({cell: not self.reaches(self.partner(cook), cell) for cell in free})
        return []

    def _work(self, cook: Cook) -> None:
        # Looked up again, since the partner may have taken it earlier in this step.
        tiles = self._targets(cook, cook.skill)
        tile = next((tile for tile in tiles if cook.place in self.floor.beside(tile, cook.place)), None)
        if tile is None:
            return
        match cook.skill, cook.holds:
            case "deliver", None:
                cook.holds = self.counters.pop(tile)
                return
            case "deliver", _:
                cook.holds = None
                self.soups += 1
            case "fill_pot", _:
                pot, cook.holds = self.pots[tile], None
                pot.onions += 1
                if pot.onions == ONIONS_PER_SOUP:
                    pot.ready_at = self.time + 1 + COOKING_STEPS
            case "plate", _:
                if self.time < (self.pots[tile].ready_at or 0):
                    return
                self.pots[tile], cook.holds = Pot(), "soup"
            case "put_down", str(item):
                self.counters[tile], cook.holds = item, None
            case _:
                cook.holds = self.counters.pop(tile, "onion" if cook.skill == "fetch_onion" else "dish")
        cook.skill = None


def _best(ranks: dict[Cell, int]) -> list[Cell]:
    best = min(ranks.values(), default=0)
    return [cell for cell, rank in ranks.items() if rank == best]
