"""What chance settles before a game. Every policy gets the same, which makes comparisons paired."""

import hashlib
import random
from collections.abc import Sequence
from typing import NamedTuple

from glee_mcp.games import PLAYERS, GameSettings, Json, Player

_NO_SETTINGS = GameSettings()
_SEED_BITS = 48  # at most 15 digits, which a spreadsheet keeps exactly


class Scenario(NamedTuple):
    """A game's configuration, seat and seeds. Checkpoints store these fields in this order."""

    seed: int
    family: str
    number: int
    config: Json
    player: Player
    """The policy's seat against the field."""
    opponent_seed: int
    chance_seed: int
    opponent_kind: str | None = None
    """The kind of the house opponent, where it is not drawn."""
    conditions: Sequence[Json] = ()
    """If it is played under several conditions, the configuration under each. `config` is the first."""

    def under(self, condition: int) -> "Scenario":
        """The same scenario, with the configuration of one of its conditions."""
        return self._replace(config=self.conditions[condition]) if self.conditions else self

    def game_id(self, seat: str) -> str:
        """An id in the platform's form that tells nothing about the scenario, and differs for every `seat`."""
        text = f"id/{self.seed}/{self.family}/{self.number}/{seat}"
        code = hashlib.blake2b(text.encode(errors="backslashreplace"), digest_size=16).hexdigest()
        return f"{code[:8]}-{code[8:12]}-4{code[13:16]}-a{code[17:20]}-{code[20:]}"


def draw_scenario(
    seed: int,
    family: str,
    number: int,
    settings: GameSettings = _NO_SETTINGS,
    seats: Sequence[Player] = PLAYERS,
    opponent_kind: str | None = None,
) -> Scenario:
    """Scenario `number` of a family, counted from 0. It does not depend on any other scenario; `seats` alternate."""
    rng = random.Random(f"{seed}/{family}/{number}")
    configs = settings.draw(family, rng)
    seeds = rng.getrandbits(_SEED_BITS), rng.getrandbits(_SEED_BITS)
    player = seats[number % len(seats)]
    return Scenario(seed, family, number, configs[0], player, *seeds, opponent_kind, configs if configs[1:] else ())
