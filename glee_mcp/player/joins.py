"""Keeping count of joins on a platform that never says that one was matched."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field


@dataclass(eq=False)
class Join:
    """One entry in a family's queue, from the request until its game shows."""

    family: str
    since: float
    by_model: bool = False
    """Whether a chat's model is to play its game as itself."""
    game_id: str | None = None
    """The game that came of it, once that shows."""
    lost: bool = False
    """Whether the reply to it was lost."""
    unseen_since: float | None = None
    """When a count of the open games first failed to rule its game out."""
    overdue: bool = False
    """Whether its game should have shown long ago. It still explains the platform's count, but is not waited for."""
    contested_by: "Join | None" = None
    """An unseen game that was given a new game which may be this join's. Leaving the queue tells which."""


@dataclass
class JoinTracker:
    """The joins that are still queued, and those whose games have not shown yet."""

    open: dict[str, Join] = field(default_factory=dict)
    unseen: list[Join] = field(default_factory=list)
    """Games that may have begun without showing yet. The family is "" where it is not known."""
    counted_at: float | None = None
    """When the platform's count of open games was read; None if `unseen` has grown since."""
    inherited: set[str] = field(default_factory=set)
    """The ids of the games that began without a join of ours."""
    _unexplained: int = 0
    """How many of the platform's last count are not known to be games of ours."""
    _unconfirmed: set[str] = field(default_factory=set)
    """The known games that have not been seen open since that count."""

    def __iter__(self) -> Iterator[Join]:
        """The joins whose games are waited for."""
        return iter([*self.open.values(), *self.expected])

    def __len__(self) -> int:
        return len(self.open) + len(self.expected)

    @property
    def expected(self) -> list[Join]:
        """The unseen games that are not overdue."""
        return [join for join in self.unseen if not join.overdue]

    def awaited(self, family: str) -> Join | None:
        """A join in this family whose game may still show."""
        return next((join for join in self if join.family == family), None)

    def settle(self, game_id: str, family: str) -> Join | None:
        """Account for a new game, and give the join that it came from, if any."""
        # An unseen game is settled before an open join: a wrong guess then forgets no queue entry.
        candidates = (each for each in self.unseen if each.family in (family, ""))
        join = min(candidates, key=lambda each: (each.overdue, not each.family), default=None)
        if join:
            self.unseen.remove(join)
            self._unexplained -= 1
            if not join.family:
                self.inherited.add(game_id)
            if family in self.open:
                self.open[family].contested_by = join
        else:
            join = self.open.pop(family, None)
        if join:
            join.game_id = game_id
        return join

    def left(self, join: Join, *, removed: bool) -> None:
        """Account for `DELETE /queue`. If it removed nothing, the join may have been matched."""
        if self.open.get(join.family) is join:
            del self.open[join.family]
            if removed:
                return
            if other := join.contested_by:  # the game was this join's, and the other is as unseen as before
                join.game_id, other.game_id = other.game_id, None
                self.inherited.discard(join.game_id or "")
                self.unseen.insert(0, other)
            else:
                self.unseen.append(join)
            self.counted_at = None

    def count(self, active: int, known: Iterable[str], at: float, *, at_least: int) -> None:
        """Take the platform's count of open games, of which `at_least` are certainly none that we know or await.

        A game that we know may have ended unnoticed, hiding an unseen one in the count. So it explains one of
        the count only once it is confirmed to be open after `at`.
        """
        self.unseen += [Join("", at) for _ in range(at_least - len(self.unseen))]
        self.counted_at, self._unexplained, self._unconfirmed = at, active, set(known)
        self._drop_impossible()

    def mark_overdue(self, at: float, after: float) -> int:
        """Stop waiting for the games that counts have shown as unseen for `after` seconds, and say how many."""
        for join in (expected := self.expected):
            join.unseen_since = join.unseen_since or at
            join.overdue = at - join.unseen_since >= after
        return sum(join.overdue for join in expected)

    def confirm(self, game_id: str, at: float) -> None:
        """Note that a known game was open at `at`."""
        if self.counted_at is not None and at >= self.counted_at and game_id in self._unconfirmed:
            self._unconfirmed.remove(game_id)
            self._unexplained -= 1
            self._drop_impossible()

    def _drop_impossible(self) -> None:
        excess = len(self.unseen) - max(self._unexplained, 0)
        if excess > 0:
            del self.unseen[:excess]
