"""An exercise's results for the arena's page: what was offered and taken in each family, beside theory."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from glee_mcp.arena.classes.theory import Prediction, predict
from glee_mcp.arena.store import ArenaStore
from glee_mcp.arena.store.stored_game import StoredGame
from glee_mcp.games import Json, Player, settings_of

MOST_GAMES = 500
"""An exercise's picture shows this many of its newest games, which take about 0.1 s to read."""


class Offer(NamedTuple):
    """An offer or a bid that was answered, at its place in the picture."""

    x: float
    y: float
    taken: bool
    by: Player


class _ChartedGame(NamedTuple):
    number: int
    family: str
    config: Json
    prediction: Prediction
    offers: list[Offer]
    """Without the house's. In persuasion, a unit is an offer whose `y` is 1 if it was good."""


class ClassCharts:
    """Draws from finished games alone, so it shows nothing that is not public. It reads each game once."""

    def __init__(self, store: ArenaStore) -> None:
        self._store = store
        self._known: dict[str, tuple[list[_ChartedGame], list[Json]]] = {}

    def for_the_page(self, label: str) -> Json | None:
        """Every label, and the pictures of `label` or else of the latest. None if there is no exercise."""
        if not (labels := self._store.exercises.labels()):
            return None
        label = label if label in labels else labels[0]
        return {"labels": labels, "label": label, "pictures": self._pictures(label)}

    def _pictures(self, label: str) -> list[Json]:
        games, pictures = self._known.get(label, ([], []))
        rows = self._store.finished.newest_of_exercise(label, games[0].number if games else 0, MOST_GAMES)
        if rows:
            games = [*(_read(row.number, row.game()) for row in rows), *games][:MOST_GAMES]
            families = sorted({game.family for game in games})
            pictures = [_picture(name, [game for game in games if game.family == name]) for name in families]
            self._known[label] = games, pictures
        return pictures


def _read(number: int, game: StoredGame) -> _ChartedGame:
    family, config = game.match.family.name, game.setup["config"]
    offers = [offer for offer in _OFFERS[family](game.match.state) if game.agents[offer.by] is not None]
    return _ChartedGame(number, family, config, predict(family, config), offers)


def _picture(family: str, games: Sequence[_ChartedGame]) -> Json:
    settings = [settings_of(family, game.config) for game in games]
    varied = [key for key in settings[0] if len({each[key] for each in settings}) > 1]
    prediction, config = games[0].prediction, games[0].config
    if any(game.prediction != prediction for game in games):
        words = f"These games differ in {', '.join(varied)}, and so does what theory says. To see its prediction, "
        prediction = Prediction(words + "give the next exercise one value of each with --set.")
    offers = [offer for game in games for offer in game.offers]
    picture: Json = {"x": "Round", "unit": "share", "series": ["Accepted", "Refused"], "guides": []}
    if family == "bargaining":
        picture["y"] = "Alice's part of the pot, in each offer"
    elif family == "negotiation" and {"player_1_value", "player_2_value"}.isdisjoint(varied):
        guides = [["Seller's value", config["player_1_value"]], ["Buyer's value", config["player_2_value"]]]
        picture |= {"y": "The price, in each offer", "unit": "money", "guides": guides}
    elif family == "negotiation":
        offers = [offer._replace(y=offer.y / game.config["player_1_value"]) for game in games for offer in game.offers]
        picture |= {"y": "The price as a part of the seller's value", "guides": [["Seller's value", 1]]}
        prediction = Prediction(prediction.words)  # its line is in dollars
    elif family == "persuasion":
        picture |= {"y": "The part of the units that was bought", "series": ["Good units", "Bad units"]}
    elif family == "ultimatum":
        picture |= {"y": "The proposer's share, in each offer", "unit": "money"}
        if all(game.config.get("max_rounds") == 1 for game in games):
            offers = [offer._replace(x=game.config["player_1_value"]) for game in games for offer in game.offers]
            picture["x"] = "The proposer's value"
    else:
        picture |= {"x": "The bidder's value", "y": "The bid", "unit": "money", "series": ["Won", "Lost"]}
    return picture | {
        "family": family,
        "games": len(games),
        "offers": len(offers),
        "taken": sum(offer.taken for offer in offers),
        "dots": _purchase_rates(offers) if family == "persuasion" else _counted(offers),
        "fixed": {key: value for key, value in settings[0].items() if key not in varied},
        "theory": prediction.words,
        "lines": prediction.lines,
    }


def _counted(offers: Sequence[Offer]) -> list[list[float]]:
    """Dots of [x, y, the index of their series, how many offers they stand for]."""
    alike = Counter((offer.x, float(f"{offer.y:.4g}"), int(not offer.taken)) for offer in offers)
    return [[*dot, count] for dot, count in sorted(alike.items())]


def _purchase_rates(units: Sequence[Offer]) -> list[list[float]]:
    bought = defaultdict(list)
    for unit in units:
        bought[unit.x, int(not unit.y)].append(unit.taken)
    return [[x, round(sum(each) / len(each), 3), series, len(each)] for (x, series), each in sorted(bought.items())]


def _bargaining(state: Json) -> Iterator[Offer]:
    for row in state["history"]:
        share = row["offer"]["player_1_gain"] / state["money_to_divide"]
        yield Offer(row["round"], share, row["decision"] == "accept", row["proposer"])


def _negotiation(state: Json) -> Iterator[Offer]:
    for row in state["history"]:
        yield Offer(row["round"], row["offer"]["price"], row["decision"] == "AcceptOffer", row["offer"]["from_player"])


def _persuasion(state: Json) -> Iterator[Offer]:
    for row in state["history"]:
        yield Offer(row["round"], row["quality"] == "high", row["bought"], "player_2")


def _ultimatum(state: Json) -> Iterator[Offer]:
    for row in state["history"]:
        yield Offer(row["round"], row["offer"]["player_1_share"], row["decision"] == "accept", row["offer"]["proposer"])


def _auction(state: Json) -> Iterator[Offer]:
    for row in state["history"]:
        if "bid" in row and (winner := state["result"].get("winner")):
            yield Offer(state[f"{row['player']}_value"], row["bid"], row["player"] == winner, row["player"])


_OFFERS: dict[str, Callable[[Json], Iterator[Offer]]] = {
    "bargaining": _bargaining,
    "negotiation": _negotiation,
    "persuasion": _persuasion,
    "ultimatum": _ultimatum,
    "first-price-auction": _auction,
}
