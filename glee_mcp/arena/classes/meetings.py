"""Who has met whom in an exercise and in which seats, and so who should meet next. None stands for the house."""

import random
from collections import Counter
from collections.abc import Iterable, Sequence

from glee_mcp.games import Player

JUST_MET, MET_BEFORE, SAME_SEAT_OWED = 10_000, 10, 1
"""What each adds to the cost of a pair."""

Pair = tuple[int, int | None]


class Meetings:
    def __init__(self, games: Iterable[tuple[str, int | None, int | None]]) -> None:
        self._met: Counter[tuple[int | None, int | None]] = Counter()
        self._last_rival: dict[int, int] = {}
        self._leads: Counter[tuple[str, int | None]] = Counter()
        """By family and account: the games as player_1 minus those as player_2."""
        for game in games:
            self.note(*game)

    def note(self, family: str, first: int | None, second: int | None) -> None:
        for account, rival, lead in ((first, second, 1), (second, first, -1)):
            self._met[account, rival] += 1
            if account is not None:
                self._leads[family, account] += lead
                if rival is not None:
                    self._last_rival[account] = rival

    def times(self, account: int, rival: int) -> int:
        return self._met[account, rival]

    def just_met(self, account: int, rival: int) -> bool:
        """Whether one was the other's last classmate. A game against the house in between changes nothing."""
        return self._last_rival.get(account) == rival or self._last_rival.get(rival) == account

    def cost(self, family: str, account: int, rival: int | None) -> int:
        cost = MET_BEFORE * self._met[account, rival]
        if rival is not None and self.just_met(account, rival):
            cost += JUST_MET
        if self._leads[family, account] * self._leads[family, rival] > 0:
            cost += SAME_SEAT_OWED
        return cost

    def seat(self, family: str, account: int, rival: int | None, drawn: Player) -> Player:
        """The seat of `account`, which is the one `drawn` if neither side is owed one."""
        lead = self._leads[family, account] - self._leads[family, rival]
        return drawn if not lead else "player_1" if lead < 0 else "player_2"

    def pair_up(self, family: str, accounts: Sequence[int], rng: random.Random) -> list[Pair]:
        """Everyone in a pair, and the odd one out with the house. Drawn pairs swap partners while that costs less."""
        order = rng.sample(accounts, len(accounts))
        pairs: list[Pair] = list(zip(order[::2], [*order[1::2], None], strict=False))
        while sum(self._improve(family, pairs, place) for place in range(len(pairs))):
            pass
        return pairs

    def _improve(self, family: str, pairs: list[Pair], place: int) -> bool:
        """Let the pair at `place` swap partners with the first with which both together cost less."""
        one, two = pairs[place]
        if not (own := self.cost(family, one, two)):
            return False
        for other, (three, four) in enumerate(pairs):
            if other == place:
                continue
            swaps: list[tuple[Pair, Pair]] = [((one, four), (three, two))]
            if two is not None:
                swaps.append(((one, three), (two, four)))
            elif four is not None:
                swaps.append(((one, three), (four, two)))
            for swapped in swaps:
                if sum(self.cost(family, *pair) for pair in swapped) < own + self.cost(family, three, four):
                    pairs[place], pairs[other] = swapped
                    return True
        return False
