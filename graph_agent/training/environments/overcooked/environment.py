"""The kitchen as an environment, with observations and actions as text."""

from collections import Counter
from typing import Any, Literal

from pydantic import Field

from glee_mcp.games import Json
from graph_agent.training.config import BaseConfig
from graph_agent.training.environment import numbered
from graph_agent.training.environments.overcooked.floor_plan import Layout, Tile
from graph_agent.training.environments.overcooked.kitchen import RULES, SKILLS, SOUP_REWARD, Cook, Kitchen
from graph_agent.training.environments.turns import Episode, TurnEnvironment, chosen_word

COOKS = numbered("cook", 2)
_STATIONS = {Tile.ONIONS: "onions", Tile.DISHES: "dishes", Tile.POT: "a pot", Tile.WINDOW: "the serving window"}


class OvercookedConfig(BaseConfig):
    """The settings of the `overcooked` environment."""

    env: str | None = Field(default="overcooked", description="The environment's name.")
    num_agents: Literal[2] = Field(default=2, description="There are always two cooks.")
    layout: Layout = Field(default="cramped_room", description="The kitchen's floor plan.")
    episode_horizon: int = Field(default=400, ge=1, le=10_000, description="The steps in an episode.")


class OvercookedEnvironment(TurnEnvironment):
    config_class = OvercookedConfig
    description = RULES

    def __init__(self, config: OvercookedConfig) -> None:
        super().__init__(config)
        self.config = config

    def initial_policies(self) -> dict[str, str]:
        return {cook: f"You are {cook}. {RULES} Reply with the name of one skill." for cook in COOKS}

    def begin(self, task: Json) -> Episode:
        return _OvercookedEpisode(Kitchen(self.config.layout, task["seed"]), self.config.episode_horizon)


class _OvercookedEpisode(Episode):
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
            f"Pots: {'; '.join(pot.status(kitchen.time) for pot in kitchen.pots.values())}.",
            f"On counters that you reach: {', '.join(f'{item} x{n}' for item, n in lying.items()) or 'nothing'}.",
            f"You reach: {self._stations(me)}.",
            f"Your partner reaches: {self._stations(partner)}.",
            f"Reply with one of: {', '.join(kitchen.possible(me))}.",
        ]
        return "\n".join(lines)

    def act(self, agent: str, reply: Any) -> Json:
        skill = chosen_word(reply, SKILLS)
        problem = self.kitchen.choose(self.cooks[agent], skill)
        while not self.waiting() and self.kitchen.time < self.horizon:
            self.kitchen.advance()
        self.reward = float(SOUP_REWARD * self.kitchen.soups)
        return ({"problem": problem} if problem else {}) | ({} if skill else {"no_move": True})

    def outcome(self) -> Json:
        return {"soups_delivered": self.kitchen.soups, "steps": self.kitchen.time}

    def _stations(self, cook: Cook) -> str:
        floor, found = self.kitchen.floor, []
        for kind, name in _STATIONS.items():
            sides = (floor.beside(cell, cook.place) for cell, tile in floor.tiles.items() if tile == kind)
            if goal := frozenset().union(*sides):
                found.append(f"{name} ({floor.steps_to(cook.place, goal)} steps)")
        return ", ".join(found)
