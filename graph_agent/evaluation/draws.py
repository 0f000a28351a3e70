"""What chance settles before a game. Every policy gets the same, which makes comparisons paired."""

import hashlib
import random
from collections.abc import Sequence
from typing import NamedTuple

from glee_mcp.games import PLAYERS, GameSettings, Player, Scenario

_NO_SETTINGS = GameSettings()
_SEED_BITS = 48  # at most 15 digits, which a spreadsheet keeps exactly


class Draw(NamedTuple):
    """Draw `number` of a family under the run's `seed`."""

    seed: int
    number: int
    conditions: Sequence[Scenario]
    """Its scenario under each condition of the run. They differ only in their configurations."""

    @property
    def scenario(self) -> Scenario:
        return self.conditions[0]

    @property
    def family(self) -> str:
        return self.conditions[0].family

    def game_id(self, seat: str) -> str:
        """An id in the platform's form that tells nothing about the scenario, and differs for every `seat`."""
        text = f"id/{self.seed}/{self.family}/{self.number}/{seat}"
        code = hashlib.blake2b(text.encode(errors="backslashreplace"), digest_size=16).hexdigest()
        return f"{code[:8]}-{code[8:12]}-4{code[13:16]}-a{code[17:20]}-{code[20:]}"


def draw_game(
    seed: int,
    family: str,
    number: int,
    settings: GameSettings = _NO_SETTINGS,
    seats: Sequence[Player] = PLAYERS,
    opponent_kind: str | None = None,
) -> Draw:
    """Draw `number` of a family, counted from 0. It does not depend on any other draw; `seats` alternate."""
    rng = random.Random(f"{seed}/{family}/{number}")
    configs = settings.draw(family, rng)
    opponent_seed, chance_seed = rng.getrandbits(_SEED_BITS), rng.getrandbits(_SEED_BITS)
    player = seats[number % len(seats)]
    return Draw(
        seed, number, [Scenario(family, each, player, chance_seed, opponent_seed, opponent_kind) for each in configs]
    )
