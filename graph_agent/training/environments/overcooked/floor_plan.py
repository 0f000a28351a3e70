"""The kitchens' floor plans, and the path finder that moves both cooks without a collision."""

import heapq
from enum import StrEnum
from functools import cache, lru_cache
from itertools import product
from typing import Literal

Cell = tuple[int, int]
Goal = frozenset[Cell] | None
"""The cells from which a cook can do its job; None for a cook with no job, who only makes way."""
Pair = tuple[Cell, Cell]
Layout = Literal["cramped_room", "asymmetric_advantages", "coordination_ring", "forced_coordination", "counter_circuit"]

# The five floor plans of Carroll et al., "On the Utility of Learning about Humans for Human-AI Coordination" (2019).
LAYOUTS: dict[Layout, tuple[str, ...]] = {
    "cramped_room": ("XXPXX", "O  2O", "X1  X", "XDXSX"),
    "asymmetric_advantages": ("XXXXXXXXX", "O XSXOX S", "X   P 1 X", "X2  P   X", "XXXDXDXXX"),
    "coordination_ring": ("XXXPX", "X 1 P", "D2X X", "O   X", "XOSXX"),
    "forced_coordination": ("XXXPX", "O X1P", "O2X X", "D X X", "XXXSX"),
    "counter_circuit": ("XXXPPXXX", "X  2   X", "D XXXX S", "X  1   X", "XXXOOXXX"),
}

_STEP_COST = 100
"""One cook's step of time, where a move costs 1: moves only break ties, so that nobody paces about."""


class Tile(StrEnum):
    COUNTER, ONIONS, DISHES, POT, WINDOW = "XODPS"


class FloorPlan:
    """A layout's tiles, the cooks' starting cells, and from each floor cell the distances and the tiles in reach."""

    def __init__(self, layout: Layout) -> None:
        marks = {(x, y): mark for y, row in enumerate(LAYOUTS[layout]) for x, mark in enumerate(row)}
        cells = {cell for cell, mark in marks.items() if mark in " 12"}
        self.tiles = {cell: Tile(mark) for cell, mark in marks.items() if cell not in cells}
        self.starts = [cell for cook in "12" for cell in cells if marks[cell] == cook]
        self.distance = {cell: _distances(cell, cells) for cell in cells}
        self.within_reach = {
            cook: {cell: tile for cell, tile in self.tiles.items() if self.beside(cell, cook)} for cook in cells
        }

    def beside(self, tile: Cell, cook: Cell) -> frozenset[Cell]:
        """The cells next to `tile` that a cook at `cook` can walk to."""
        return frozenset(cell for cell in _around(tile) if cell in self.distance[cook])

    def steps_to(self, cook: Cell, goal: frozenset[Cell]) -> int:
        return min(self.distance[cook][cell] for cell in goal)


floor_plan = cache(FloorPlan)


@lru_cache(maxsize=20_000)
def next_places(floor: FloorPlan, places: Pair, goals: tuple[Goal, Goal]) -> Pair:
    """Where the cooks stand after one step of the plan that ends both jobs soonest. One that stays on its goal works.

    It is an A* search over both cooks at once: two that each dodge the other can dance in a corridor for ever.
    """
    busy = tuple(goal is not None for goal in goals)
    frontier: list[tuple[int, int, Pair, tuple[bool, ...], Pair]] = [(0, 0, places, busy, places)]
    seen = set()
    while frontier:
        _, cost, now, busy, first = heapq.heappop(frontier)
        if not any(busy):
            return first
        if (now, busy) in seen:
            continue
        seen.add((now, busy))
        options = ([cell, *(near for near in _around(cell) if near in floor.distance)] for cell in now)
        for one, other in product(*options):
            if one == other or (other, one) == now:
                continue
            then = (one, other)
            left = [
                goal if working and goal and not (new == old and new in goal) else None
                for goal, working, old, new in zip(goals, busy, now, then, strict=True)
            ]
            spent = cost + _STEP_COST * sum(busy) + (one != now[0]) + (other != now[1])
            ahead = sum(floor.steps_to(cell, goal) + 1 for cell, goal in zip(then, left, strict=True) if goal)
            entry = (spent + _STEP_COST * ahead, spent, then, tuple(map(bool, left)), first if cost else then)
            heapq.heappush(frontier, entry)
    return places


def _around(cell: Cell) -> list[Cell]:
    x, y = cell
    return [(x, y - 1), (x - 1, y), (x + 1, y), (x, y + 1)]


def _distances(start: Cell, cells: set[Cell]) -> dict[Cell, int]:
    found, queue = {start: 0}, [start]
    for cell in queue:
        for near in _around(cell):
            if near in cells and near not in found:
                found[near] = found[cell] + 1
                queue.append(near)
    return found
