"""The environment's observation and action spaces."""

import json
import random
import string
from collections.abc import Callable, Mapping

import numpy
from gymnasium.spaces import Text

from glee_mcp.games import PendingGame, menu_of, random_move
from graph_agent.models.parsing import MAX_REPLY_LENGTH

MAX_OBSERVATION_LENGTH = 4_000_000
"""Characters. A game has up to 198 messages of 2,000, and escaping can make each six times as long."""


class Observation(str):
    """Text with the `dtype` of its space, which PettingZoo's `api_test` asks of every observation."""

    dtype = numpy.dtype(str)


class UnicodeText(Text):  # type: ignore[misc]
    """A text space that holds any character, as a message may. Its samples are ASCII."""

    def __init__(self, max_length: int = MAX_OBSERVATION_LENGTH) -> None:
        super().__init__(max_length, min_length=0, charset=string.printable)

    def contains(self, x: object) -> bool:
        return isinstance(x, str) and len(x) <= self.max_length

    @property
    def is_np_flattenable(self) -> bool:
        return False

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.max_length})"


class MoveSpace(UnicodeText):
    """Replies and dicts. `turn` gives its agent's pending game, or None while that agent is not on turn."""

    def __init__(self, turn: Callable[[], PendingGame | None]) -> None:
        super().__init__(MAX_REPLY_LENGTH)
        self._turn = turn

    def contains(self, x: object) -> bool:
        return isinstance(x, Mapping) or super().contains(x)

    def sample(self, mask: None = None, probability: None = None) -> str:
        """A random legal move as JSON, since random text would never be one. Off turn, an empty object."""
        game, rng = self._turn(), random.Random(int(self.np_random.integers(2**63)))
        return json.dumps(random_move(menu, game["game_state"], rng) if game and (menu := menu_of(game)) else {})
