"""A house rating from a chat's own games, beside the advisor's on the same games."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from glee_mcp.games import Json, counted, game_rating
from glee_mcp.journal.writer import FinishedRecord
from glee_mcp.statistics import Mean


class Record(NamedTuple):
    """The house rating of a person, or of their model."""

    games: int
    house_rating: int
    interval: tuple[int, int]
    """At 95%. It is the whole scale until there are games enough to show their spread."""
    advisor_rating: int | None
    """None if some game cannot be played again, as on an arena with another field."""

    @classmethod
    def of(cls, games: Sequence[FinishedRecord]) -> "Record":
        mean = Mean.of([game.percentile or 0.0 for game in games])
        low, high = mean.interval or (0.0, 1.0)
        advisors = [game.review["advisor_percentile"] for game in games if "advisor_percentile" in game.review]
        advisor_rating = _rating(fmean(advisors)) if len(advisors) == len(games) else None
        return cls(len(games), _rating(mean.mean), (_rating(max(low, 0)), _rating(min(high, 1))), advisor_rating)

    def as_json(self) -> Json:
        fields = self._asdict() | {"interval": list(self.interval)}
        return {name: value for name, value in fields.items() if value is not None}

    def in_words(self) -> str:
        """To follow "Your"."""
        low, high = self.interval
        is_whole_scale = self.interval == (_rating(0), _rating(1))
        spread = "too few for an interval" if is_whole_scale else f"95% interval {low} to {high}"
        words = (
            f"house rating is {self.house_rating} over {counted(self.games, 'game')} ({spread}), where 2000 is typical."
        )
        if self.advisor_rating is None:
            return words
        return f"{words} With the same opponents and luck, the advisor rates {self.advisor_rating}."


def is_against_house(game: FinishedRecord) -> bool:
    """Whether the game was ranked, and its opponent drawn from the house."""
    opponent = game.review.get("opponent") or {}
    is_house = opponent.get("type", "house") == "house"
    return game.percentile is not None and is_house and not game.review.get("handpicked")


def _rating(percentile: float) -> int:
    return round(game_rating(percentile))
