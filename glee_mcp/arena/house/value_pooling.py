"""Ranking where values are private and continuous: among games in which one's own value was about the same."""

import random
from collections.abc import Callable
from dataclasses import dataclass

from glee_mcp.arena.house.pooling import PoolingRule
from glee_mcp.games import PLAYERS, Json, Match, Player
from glee_mcp.games.private_values import BANDS, TOP, draw_value

_WIDTH = TOP / BANDS
_DIGITS = 4
"""A cent is at least a ten-thousandth of any stake, so no gain rounds to nothing."""


@dataclass(frozen=True)
class ValueBandPooling(PoolingRule):
    """A pool holds one band of a seat's own value, against opponents of every value.

    Payoffs count as fractions of the stake, so that the lucky end of a band has next to no edge over the other.
    """

    stake: Callable[[float], float]
    """The most that a player with this value can gain."""

    def seen_by(self, config: Json, player: Player) -> Json:
        return {**config, **{f"{each}_value": config[f"{player}_value"] for each in PLAYERS}}

    def key(self, config: Json) -> str:
        return f"{_band_start(config):g}|{config['max_rounds']}"

    def scale(self, config: Json) -> float:
        return max(self.stake(config["player_1_value"]), 0.01)

    def config_to_play(self, config: Json, rng: random.Random) -> Json:
        return {**config, **{f"{each}_value": draw_value(rng) for each in PLAYERS}}

    def sample(self, config: Json, rng: random.Random, play: Callable[[Json, int], Match]) -> list[float]:
        low, fractions = _band_start(config), []
        for player in PLAYERS:
            played = {**self.config_to_play(config, rng), f"{player}_value": draw_value(rng, low, low + _WIDTH)}
            payoff = play(played, rng.getrandbits(63)).payoff(player)
            fractions.append(round(payoff / self.scale(self.seen_by(played, player)), _DIGITS))
        return fractions


def _band_start(config: Json) -> float:
    return float(min(config["player_1_value"] // _WIDTH, BANDS - 1) * _WIDTH)


ULTIMATUM_POOLING = ValueBandPooling(lambda value: TOP - value)
AUCTION_POOLING = ValueBandPooling(lambda value: value)
