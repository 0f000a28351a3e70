"""The three sets of tasks: to learn from, to accept rewrites on, and to report on."""

import json
import random
from collections.abc import Sequence
from typing import NamedTuple

from glee_mcp.games import Json
from graph_agent.training.config import BaseConfig

SETS = ("train", "validation", "test")


class NamedTask(NamedTuple):
    """A task with its set and its place there as its name, such as `test/3`."""

    name: str
    task: Json


def set_sizes(config: BaseConfig) -> list[int]:
    return [config.num_train_tasks, config.num_validation_tasks, config.num_test_tasks]


def split(tasks: Sequence[Json], sizes: Sequence[int]) -> dict[str, list[Json]]:
    """Deal the tasks into disjoint sets. Too few are shared out in proportion; fewer than three are repeated."""
    distinct = list({_content(task): task for task in tasks}.values())
    if len(distinct) < len(SETS):
        return {name: [distinct[i % len(distinct)] for i in range(n)] for name, n in zip(SETS, sizes, strict=True)}
    shares = [1] * len(SETS)
    for _ in range(min(len(distinct), sum(sizes)) - len(SETS)):
        shares[min(range(len(SETS)), key=lambda index: shares[index] / sizes[index])] += 1
    rest = iter(distinct)
    return {name: [next(rest) for _ in range(share)] for name, share in zip(SETS, shares, strict=True)}


def is_held_out(sets: dict[str, list[Json]]) -> bool:
    return not {*map(_content, sets["test"])} & {*map(_content, sets["train"] + sets["validation"])}


def batch(groups: Sequence[Sequence[int]], iteration: int, size: int, seed: int) -> list[int]:
    """The training tasks of an iteration, counted from 0. It depends on nothing else, so a resumed run agrees.

    A group holds the tasks that have the same agents, and the groups take turns: a rewrite then wins or loses
    alone, and a good one for the seller cannot carry a harmful one for the buyer.
    """
    visit, turn = divmod(iteration, len(groups))
    order = random.Random(f"{seed}/{turn}").sample(groups[turn], len(groups[turn]))
    return [order[(visit * size + offset) % len(order)] for offset in range(min(size, len(order)))]


def _content(task: Json) -> str:
    return json.dumps(task, sort_keys=True)
