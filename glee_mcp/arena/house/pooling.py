"""Which configurations are ranked together.

Every opponent thinks in fractions of the game's scale and ignores the messages that ride on offers, so games that
differ only in those two ways go the same way, move for move, and share a pool.
"""

import json
import random
from collections.abc import Callable

from glee_mcp.games import FAMILIES, PLAYERS, Json, Match, Player
from glee_mcp.games.own_values import BANDS, TOP, draw_value

FINEST_SCALE = 1_000_000
"""Pools are played at the largest scale, where rounding to cents loses the least."""
_WIDTH = TOP / BANDS
_DIGITS = 4
"""A cent is at least a ten-thousandth of any stake, so no gain rounds to nothing."""


class PoolingRule:
    """Says which of a family's configurations share a pool of payoffs, and in what unit. By default none do."""

    def __init__(self, family: str) -> None:
        self.family = FAMILIES[family]

    def key(self, config: Json) -> str:
        """The name of the configuration's pool."""
        return json.dumps(config, sort_keys=True)

    def scale(self, config: Json) -> float:
        """The amount of money that the pool's payoffs are fractions of."""
        return self.family.scale(config)

    def config_to_play(self, config: Json, rng: random.Random) -> Json:
        """A configuration to play for this pool. Whatever varies within a pool, such as a value, is drawn here."""
        return config

    def seen_by(self, config: Json, player: Player) -> Json:
        """The configuration whose key and scale rank `player`'s payoff."""
        return config

    def sample(self, config: Json, rng: random.Random, play: Callable[[Json, int], Match]) -> list[float]:
        """One more payoff for each seat's pool. `play` takes a configuration and a seed to a finished game."""
        played = self.config_to_play(config, rng)
        match = play(played, rng.getrandbits(63))
        return [match.payoff(player) / self.scale(played) for player in PLAYERS]


def _setting(config: Json) -> str:
    return f"{config.get('max_rounds', 'open')}|{'visible' if config['complete_information'] else 'hidden'}"


class _BargainingPooling(PoolingRule):
    def key(self, config: Json) -> str:
        return f"{config['delta_1']:g}|{config['delta_2']:g}|{_setting(config)}"

    def config_to_play(self, config: Json, rng: random.Random) -> Json:
        return {**config, "money_to_divide": FINEST_SCALE, "messages_allowed": False}


class _NegotiationPooling(PoolingRule):
    def key(self, config: Json) -> str:
        scale = self.scale(config)
        return f"{config['player_1_value'] / scale:g}|{config['player_2_value'] / scale:g}|{_setting(config)}"

    def config_to_play(self, config: Json, rng: random.Random) -> Json:
        factor = FINEST_SCALE / self.scale(config)
        values = {key: config[key] * factor for key in ("player_1_value", "player_2_value")}
        return {**config, **values, "messages_allowed": False}


class _PersuasionPooling(PoolingRule):
    def key(self, config: Json) -> str:
        price = config["product_price"]
        return (
            f"{config['p']:.4g}|{config['v'] / price:g}|{config['u'] / price:g}|{config['total_rounds']}|"
            f"{config['seller_message_type']}|{'visible' if config['is_seller_know_cv'] else 'hidden'}"
            f"{'' if config.get('is_buyer_know_p', True) else '|p hidden'}"
        )

    def scale(self, config: Json) -> float:
        return float(config["product_price"])

    def config_to_play(self, config: Json, rng: random.Random) -> Json:
        factor = FINEST_SCALE / config["product_price"]
        return {**config, "product_price": FINEST_SCALE, "v": config["v"] * factor, "u": config["u"] * factor}


class _ValueBandPooling(PoolingRule):
    """Where values are private and continuous, a pool holds one band of a seat's own value, against every other value.

    Payoffs count as fractions of the stake, which is the most that the value lets one gain. So the lucky end of a band
    has next to no edge over the other.
    """

    def seen_by(self, config: Json, player: Player) -> Json:
        return {**config, **{f"{each}_value": config[f"{player}_value"] for each in PLAYERS}}

    def key(self, config: Json) -> str:
        return f"{_band_start(config):g}|{config['max_rounds']}"

    def scale(self, config: Json) -> float:
        return float(max(config["player_1_value"], 0.01))

    def config_to_play(self, config: Json, rng: random.Random) -> Json:
        return {**config, **{f"{each}_value": draw_value(rng) for each in PLAYERS}}

    def sample(self, config: Json, rng: random.Random, play: Callable[[Json, int], Match]) -> list[float]:
        low, fractions = _band_start(config), []
        for player in PLAYERS:
            played = {**self.config_to_play(config, rng), f"{player}_value": draw_value(rng, low, low + _WIDTH)}
            payoff = play(played, rng.getrandbits(63)).payoff(player)
            fractions.append(round(payoff / self.scale(self.seen_by(played, player)), _DIGITS))
        return fractions


class _UltimatumPooling(_ValueBandPooling):
    def scale(self, config: Json) -> float:
        return float(max(TOP - config["player_1_value"], 0.01))


def _band_start(config: Json) -> float:
    return float(min(config["player_1_value"] // _WIDTH, BANDS - 1) * _WIDTH)


_RULES = {
    "bargaining": _BargainingPooling,
    "negotiation": _NegotiationPooling,
    "persuasion": _PersuasionPooling,
    "ultimatum": _UltimatumPooling,
    "first-price-auction": _ValueBandPooling,
}


def pooling_of(family: str) -> PoolingRule:
    return _RULES.get(family, PoolingRule)(family)
