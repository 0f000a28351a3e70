"""What chance settles before a game. Every policy gets the same, which makes comparisons paired."""

import hashlib
import random
from typing import NamedTuple

from glee_mcp.games import FAMILIES, PLAYERS, Json, Player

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

    def game_id(self, seat: str) -> str:
        """An id in the platform's form that tells nothing about the scenario, and differs for every `seat`."""
        text = f"id/{self.seed}/{self.family}/{self.number}/{seat}"
        code = hashlib.blake2b(text.encode(errors="backslashreplace"), digest_size=16).hexdigest()
        return f"{code[:8]}-{code[8:12]}-4{code[13:16]}-a{code[17:20]}-{code[20:]}"


def draw_scenario(seed: int, family: str, number: int) -> Scenario:
    """Scenario `number` of a family, counted from 0. It does not depend on any other scenario; the seats alternate."""
    rng = random.Random(f"{seed}/{family}/{number}")
    config = FAMILIES[family].draw(rng)
    seeds = rng.getrandbits(_SEED_BITS), rng.getrandbits(_SEED_BITS)
    return Scenario(seed, family, number, config, PLAYERS[number % 2], *seeds)
