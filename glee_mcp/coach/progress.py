"""Whether a person is getting better, what their weakness is, and how their model rates beside them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean

from glee_mcp.arena.ratings import trend_of
from glee_mcp.coach.mistakes import KINDS
from glee_mcp.coach.records import Record, is_against_house
from glee_mcp.coach.review import coach
from glee_mcp.games import FAMILIES, Json
from glee_mcp.games.settings import settings_of_kind
from glee_mcp.games.wording import counted, percentile_in_words
from glee_mcp.journal.writer import FinishedRecord, Journal
from glee_mcp.statistics import Mean

GAMES_READ = 500
"""The newest own games that are looked at, so that the answer is quick however many there are."""
TREND_GAMES, LEAST_FOR_TREND = 100, 10
HABIT_GAMES = 20
"""The newest own games whose mistakes are counted. Older habits may be gone."""
LEAST_FOR_FAMILY = 5
_NOT_AVERAGED = "A game is in no average if you chose its opponent, had played it before, or got no percentile."


class OwnGames:
    """A seat's own games, newest first, and what they show."""

    def __init__(self, journal: Journal) -> None:
        self._journal, self._games = journal, journal.own_games(GAMES_READ)
        self._models_games = journal.own_games(GAMES_READ, by_model=True)
        rated = {
            player: [*filter(is_against_house, games)][:TREND_GAMES]
            for player, games in (("person", self._games), ("model", self._models_games))
        }
        for record in [*self._games[:HABIT_GAMES], *rated["person"], *rated["model"]]:
            if "advisor_payoff" not in record.review:  # an earlier release reviewed it, or its end was never shown
                game = journal.finished_game(record.game_id)
                record.review.update(coach(game, game["result"] or {}, journal.turns(record.game_id), record.review))
                journal.reviewed(record.game_id, record.review)
        self._records = {player: Record.of(games) for player, games in rated.items() if games}

    def records(self) -> Json:
        """The house ratings of the `person` and the `model`, each if it has a game."""
        return {player: record.as_json() for player, record in self._records.items()}

    def rated_trend(self, family: str) -> float | None:
        """The arena's trend of a family, but from the own rated games alone."""
        return trend_of(
            _percentiles(game for game in self._games if game.family == family and game.review.get("rated"))
        )

    def summary(self) -> str:
        models = self._models_summary()
        return f"{models} To the person: {self._persons_summary()}" if models else self._persons_summary()

    def drill(self) -> Json | None:
        """The arguments of `queue` for a fresh game in the seat and the setup where the commonest mistake is made."""
        games = [game for game in self._with_commonest_mistake() if "config" in game.review]
        if not games:
            return None
        [(seat, _)] = Counter((game.family, game.player) for game in games).most_common(1)
        newest = next(game for game in games if (game.family, game.player) == seat)
        first_turn, *_ = self._journal.turns(newest.game_id).values()
        settings = settings_of_kind(newest.family, first_turn.game["game_state"])
        role = FAMILIES[newest.family].role(newest.player)
        return {"game_family": newest.family, "role": role, "settings": str(settings)}

    def _models_summary(self) -> str:
        finished, record = self._journal.count_finished(by_model=True), self._records.get("model")
        if not finished:
            return ""
        words = f"The model's {record.in_words()}" if record else "The model has no house rating yet."
        if len(self._models_games) < TREND_GAMES and (others := finished - (record.games if record else 0)):
            words += (
                f" This leaves out {counted(others, 'game')} in which it had help, went back, or had no randomly drawn "
                "simulated opponent."
            )
        return words

    def _persons_summary(self) -> str:
        ranked = [game for game in self._games if game.percentile is not None and not game.review.get("handpicked")]
        sentences = [
            f"Your {self._records['person'].in_words()}" if "person" in self._records else "",
            self._level(ranked),
            trend_in_words(ranked[:TREND_GAMES]),
            _weakest(ranked[:TREND_GAMES]),
            self._habit(),
        ]
        if len(self._games) < GAMES_READ and (others := self._journal.count_finished() - len(self._games)):
            sentences.append(
                f"This leaves out {counted(others, 'game')} in which you went back, let the advisor or a model choose, "
                "or took the advisor's move on most turns."
            )
        return " ".join(filter(None, sentences))

    def _level(self, ranked: Sequence[FinishedRecord]) -> str:
        if not self._games:
            return "You have not finished a game on your own yet."
        played = f"You have played {'at least ' * (len(self._games) == GAMES_READ)}{counted(len(self._games), 'game')}"
        if not ranked:
            return f"{played} on your own. {_NOT_AVERAGED}"
        newest = _percentiles(ranked[:TREND_GAMES])
        over = f" over {counted(len(newest), 'game')}" * (len(newest) < len(self._games))
        level = f"Your average{over} is {percentile_in_words(fmean(newest))}, where 50 is typical."
        return f"{played} on your own. {level}" + f" {_NOT_AVERAGED}" * (len(ranked) < len(self._games))

    def _with_commonest_mistake(self) -> list[FinishedRecord]:
        games = [game for game in self._games[:HABIT_GAMES] if game.review["mistake"] in KINDS]
        commonest = [kind for kind, _ in Counter(game.review["mistake"] for game in games).most_common(1)]
        return [game for game in games if game.review["mistake"] in commonest]

    def _habit(self) -> str:
        games, looked_at = self._with_commonest_mistake(), len(self._games[:HABIT_GAMES])
        if not games:
            return f"The advisor finds no costly mistake in your last {counted(looked_at, 'game')}." * bool(looked_at)
        habit, tip = KINDS[games[0].review["mistake"]]
        words = f"Your commonest costly mistake is {habit}, in {len(games)} of your last {looked_at} games. {tip}"
        if len(games) == 1:
            words = f"No mistake has become a habit. The last one that cost you was this: {habit}. {tip}"
        if drill := self.drill():
            words += f" The drill for it is a fresh {drill['game_family']} game, in the role of {drill['role']}."
        return words


def trend_in_words(ranked: Sequence[FinishedRecord]) -> str:
    """Compares the later half of each family's games with its earlier half, so that a change of family shows none."""
    later: list[float] = []
    earlier: list[float] = []
    for percentiles in _by_family(ranked).values():
        half = len(percentiles) // 2
        later += percentiles[:half]
        earlier += percentiles[len(percentiles) - half :]
    if len(later) + len(earlier) < LEAST_FOR_TREND:
        return "That is too few to tell whether you are getting better."
    change = Mean.of(later).minus(Mean.of(earlier))
    figures = f"your later games average {percentile_in_words(fmean(later))} and your earlier ones"
    figures += f" {percentile_in_words(fmean(earlier))}"
    if not change.differs_from_zero():
        return f"There is no clear change yet: {figures}, and luck could explain that."
    return f"You are {'getting better' if change.mean > 0 else 'doing worse'}: {figures}, more than luck would explain."


def _weakest(ranked: Sequence[FinishedRecord]) -> str:
    means = [(fmean(each), family) for family, each in _by_family(ranked).items() if len(each) >= LEAST_FOR_FAMILY]
    if len(means) < 2:
        return ""
    mean, family = min(means)
    return f"Your lowest average is in {family}: {percentile_in_words(mean)}."


def _by_family(ranked: Iterable[FinishedRecord]) -> dict[str, list[float]]:
    percentiles = defaultdict(list)
    for game in ranked:
        percentiles[game.family].append(game.percentile or 0.0)
    return percentiles


def _percentiles(games: Iterable[FinishedRecord]) -> list[float]:
    return [game.percentile for game in games if game.percentile is not None]
