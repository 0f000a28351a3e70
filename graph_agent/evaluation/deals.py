"""What chance settles before a game. Every policy is dealt the same, which makes comparisons paired."""

import hashlib
import random
from typing import NamedTuple

from glee_mcp.games import FAMILIES, PLAYERS, Json, Player

_SEED_BITS = 48  # at most 15 digits, which a spreadsheet keeps exactly


class Deal(NamedTuple):
    seed: int
    family: str
    number: int
    config: Json
    player: Player
    """The policy's seat against the field."""
    opponent_seed: int
    chance_seed: int

    def game_id(self, seat: str) -> str:
        """An id in the platform's form that tells nothing about the deal, and differs for every `seat`."""
        text = f"id/{self.seed}/{self.family}/{self.number}/{seat}"
        code = hashlib.blake2b(text.encode(errors="backslashreplace"), digest_size=16).hexdigest()
        return f"{code[:8]}-{code[8:12]}-4{code[13:16]}-a{code[17:20]}-{code[20:]}"


def deal(seed: int, family: str, number: int) -> Deal:
    """Deal `number` of a family, counted from 0. It does not depend on any other deal; the seats alternate."""
    rng = random.Random(f"{seed}/{family}/{number}")
    config = FAMILIES[family].draw(rng)
    seeds = rng.getrandbits(_SEED_BITS), rng.getrandbits(_SEED_BITS)
    return Deal(seed, family, number, config, PLAYERS[number % 2], *seeds)
