"""The kitchen, told in words."""

from collections import Counter
from typing import Any, Literal

from pydantic import Field

from glee_mcp.games import Json
from graph_agent.training.config import BaseConfig
from graph_agent.training.environment import numbered
from graph_agent.training.environments.overcooked.floor import DISHES, ONIONS, POT, WINDOW
from graph_agent.training.environments.overcooked.kitchen import (
    COOKING_STEPS,
    ONIONS_PER_SOUP,
    SKILLS,
    SOUP_REWARD,
    WAIT_STEPS,
    Cook,
    Kitchen,
    Pot,
)
from graph_agent.training.environments.turns import Episode, TurnEnvironment, chosen_word

COOKS = numbered("cook", 2)
RULES = (
    f"Two cooks make onion soup. A cook holds one item. {ONIONS_PER_SOUP} onions in a pot cook for {COOKING_STEPS} "
    f"steps; the soup is plated with a dish, and each one delivered earns the team {SOUP_REWARD}. The skills: "
    "fetch_onion and fetch_dish (from the supply or a counter), fill_pot (with the onion in hand), plate (with a "
    "dish in hand; waits at a pot that is still cooking), deliver (the soup in hand, or one from a counter), "
    f"put_down (on a counter, one that both cooks reach if it is free), wait ({WAIT_STEPS} steps)."
)
_STATIONS = {ONIONS: "onions", DISHES: "dishes", POT: "a pot", WINDOW: "the serving window"}


class OvercookedConfig(BaseConfig):
    env: str | None = "overcooked"
    num_agents: Literal[2] = 2
    layout: Literal[
        "cramped_room", "asymmetric_advantages", "coordination_ring", "forced_coordination", "counter_circuit"
    ] = "cramped_room"
    episode_horizon: int = Field(400, ge=1, le=10_000)


class OvercookedEnvironment(TurnEnvironment):
    config_class = OvercookedConfig
    description = RULES

    def __init__(self, config: OvercookedConfig) -> None:
        super().__init__(config)
        self.config = config

    def initial_policies(self) -> dict[str, str]:
        return {cook: f"You are {cook}. {RULES} Reply with the name of one skill." for cook in COOKS}

    def begin(self, task: Json) -> Episode:
        return _Shift(Kitchen(self.config.layout, task["seed"]), self.config.episode_horizon)


class _Shift(Episode):
    def __init__(self, kitchen: Kitchen, horizon: int) -> None:
        self.kitchen, self.horizon = kitchen, horizon
        self.cooks = dict(zip(COOKS, kitchen.cooks, strict=True))

    def waiting(self) -> list[str]:
        # One at a time, so that the second to choose knows what the first is about to do.
        idle = [name for name, cook in self.cooks.items() if cook.skill is None]
        return idle[:1] if self.kitchen.time < self.horizon else []

    def observe(self, agent: str) -> str:
        kitchen, me = self.kitchen, self.cooks[agent]
        partner = kitchen.partner(me)
        lying = Counter(item for cell, item in kitchen.counters.items() if kitchen.reaches(me, cell))
        lines = [
            f"Step {kitchen.time} of {self.horizon}. Soups delivered: {kitchen.soups}.",
            f"You hold: {me.holds or 'nothing'}." + (f" Last skill: {me.report}." if me.report else ""),
            f"Your partner holds: {partner.holds or 'nothing'}, and is doing: {partner.skill or 'nothing yet'}.",
            f"Pots: {'; '.join(self._pot(pot) for pot in kitchen.pots.values())}.",
            f"On counters that you reach: {', '.join(f'{item} x{n}' for item, n in lying.items()) or 'nothing'}.",
            f"You reach: {self._stations(me)}.",
            f"Your partner reaches: {self._stations(partner)}.",
            f"Reply with one of: {', '.join(kitchen.possible(me))}.",
        ]
        return "\n".join(lines)

    def act(self, agent: str, reply: Any) -> Json:
        problem = self.kitchen.choose(self.cooks[agent], chosen_word(reply, SKILLS))
        while not self.waiting() and self.kitchen.time < self.horizon:
            self.kitchen.advance()
        self.reward = float(SOUP_REWARD * self.kitchen.soups)
        return {"problem": problem} if problem else {}

    def outcome(self) -> Json:
        return {"soups_delivered": self.kitchen.soups, "steps": self.kitchen.time}

    def _pot(self, pot: Pot) -> str:
        if pot.ready_at is None:
            return f"{pot.onions} of {ONIONS_PER_SOUP} onions"
        left = pot.ready_at - self.kitchen.time
        return f"cooking, {left} steps left" if left > 0 else "soup ready"

    def _stations(self, cook: Cook) -> str:
        floor, found = self.kitchen.floor, []
        for kind, name in _STATIONS.items():
            sides = (floor.beside(cell, cook.place) for cell, tile in floor.tiles.items() if tile == kind)
            if goal := frozenset().union(*sides):
                found.append(f"{name} ({floor.steps_to(cook.place, goal)} steps)")
        return ", ".join(found)
