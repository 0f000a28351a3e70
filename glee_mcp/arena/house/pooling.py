"""Which configurations are ranked together.

Every opponent thinks in fractions of the game's scale and ignores the messages that ride on offers, so games that
differ only in those two ways go the same way, move for move, and share a pool.
"""

import random
from abc import ABC, abstractmethod
from collections.abc import Callable

from glee_mcp.games import PLAYERS, Json, Match, Player
from glee_mcp.games.negotiation.state import scale_of

FINEST_SCALE = 1_000_000
"""Pools are played at the largest scale, where rounding to cents loses the least."""


class PoolingRule(ABC):
    """Says which of a family's configurations share a pool of payoffs, and in what unit."""

    @abstractmethod
    def key(self, config: Json) -> str:
        """The name of the configuration's pool."""

    @abstractmethod
    def scale(self, config: Json) -> float:
        """The amount of money that the pool's payoffs are fractions of."""

    @abstractmethod
    def config_to_play(self, config: Json, rng: random.Random) -> Json:
        """A configuration to play for this pool. Whatever varies within a pool, such as a value, is drawn here."""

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


class BargainingPooling(PoolingRule):
    def key(self, config: Json) -> str:
        return f"{config['delta_1']:g}|{config['delta_2']:g}|{_setting(config)}"

    def scale(self, config: Json) -> float:
        return float(config["money_to_divide"])

    def config_to_play(self, config: Json, rng: random.Random) -> Json:
        return {**config, "money_to_divide": FINEST_SCALE, "messages_allowed": False}


class NegotiationPooling(PoolingRule):
    def key(self, config: Json) -> str:
        scale = self.scale(config)
        return f"{config['player_1_value'] / scale:g}|{config['player_2_value'] / scale:g}|{_setting(config)}"

    def scale(self, config: Json) -> float:
        return scale_of(config["player_2_value"])

    def config_to_play(self, config: Json, rng: random.Random) -> Json:
        factor = FINEST_SCALE / self.scale(config)
        values = {key: config[key] * factor for key in ("player_1_value", "player_2_value")}
        return {**config, **values, "messages_allowed": False}


class PersuasionPooling(PoolingRule):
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
