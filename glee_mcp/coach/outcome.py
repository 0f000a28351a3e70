"""What decided a finished game, in figures that the player can check against its history."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from glee_mcp.games import FAMILIES, OTHER, Json, Player
from glee_mcp.games.private_values import TOP
from glee_mcp.games.wording import counted, is_final_round, money, percent
from glee_mcp.journal.writer import RecordedTurn

CENT = 0.005
"""Amounts closer than this are the same."""


class FinishedGame(NamedTuple):
    """A game that was played to its end. `state` is the referee's where it is known, and else the player's view."""

    family: str
    me: Player
    state: Json
    result: Json
    payoff: float
    turns: Mapping[int, RecordedTurn]


class Outcome(NamedTuple):
    """What decided a game, in words, and whether no play could have paid more."""

    words: str
    is_most_possible: bool = False


def outcome_of(game: FinishedGame) -> Outcome:
    return _BY_FAMILY[game.family](game)


def unit_payoff(state: Json, quality: str) -> float:
    """What buying a unit of this quality pays a persuasion buyer."""
    return float(state["v" if quality == "high" else "u"] - state["product_price"])


def _bargaining(game: FinishedGame) -> Outcome:
    words = ""
    if (gain := game.result.get(f"agreed_{game.me}_gain")) is not None and game.state["money_to_divide"]:
        words = f"Your share was {money(gain)}, or {percent(gain / game.state['money_to_divide'])} of the pot"
        words += f", and inflation took {money(gain - game.payoff)} of that." if gain - game.payoff > CENT else "."
    return _with_offers(game, words)


def _negotiation(game: FinishedGame) -> Outcome:
    seller, buyer = (game.state.get(f"player_{number}_value") for number in (1, 2))
    return _sharing(game, None if seller is None or buyer is None else buyer - seller)


def _ultimatum(game: FinishedGame) -> Outcome:
    theirs = game.state.get(f"{OTHER[game.me]}_value")
    return _sharing(game, None if theirs is None else TOP - theirs - game.state[f"{game.me}_value"])


def _sharing(game: FinishedGame, surplus: float | None) -> Outcome:
    """The outcome of a game with this much to share between two values; None if that is unknown."""
    if game.payoff < 0:
        return _with_offers(game, "You agreed to a loss. Without a deal you would have had $0.")
    if surplus is not None and surplus < CENT and not game.payoff:
        return Outcome("With nothing to share, $0 was the most possible.", is_most_possible=True)
    if surplus is None or surplus < CENT or game.payoff > surplus:
        return _with_offers(game, "")
    if game.result["outcome"] != "agreement":
        return _with_offers(game, f"Without a deal, the {money(surplus)} to share went to nobody.")
    return _with_offers(game, f"You won {percent(game.payoff / surplus)} of the {money(surplus)} to share.")


def _with_offers(game: FinishedGame, words: str) -> Outcome:
    """`words`, and the best offer that the player was made, if that would have paid more."""
    family, offers = FAMILIES[game.family], []
    for round_number, turn in game.turns.items():
        view = turn.game["game_state"]
        if (menu := family.menu(view)) and menu.decisions:
            pays = family.payoff_if_closed(view, game.me, {"decision": menu.decisions[0]}) or 0.0
            offers.append((pays, -round_number, is_final_round(view)))
    pays, earliest, is_final = max(offers, default=(0.0, 0, False))
    if pays > max(game.payoff, 0) + CENT:
        return Outcome(f"{words} The offer that you turned down in round {-earliest} would have paid {money(pays)}.")
    if is_final and earliest == -1 and game.payoff >= 0:
        return Outcome(f"{words} You could only take or leave one offer, so your result was the most possible.", True)
    return Outcome(words)


def _auction(game: FinishedGame) -> Outcome:
    value, (ours, theirs) = game.state[f"{game.me}_value"], (game.result[f"{p}_bid"] for p in (game.me, OTHER[game.me]))
    if game.payoff < 0:
        return Outcome(f"You paid more than the {money(value)} that the item was worth to you.")
    if theirs >= value:
        return Outcome(f"No winning bid was below your value of {money(value)}, so $0 was the most possible.", True)
    if game.result["winner"] != game.me:
        return Outcome(f"A bid just above the opponent's would have paid you nearly {money(value - theirs)}.")
    return Outcome(f"You paid {money(ours - theirs)} more than it took to win, which no bidder can know beforehand.")


def _persuasion(game: FinishedGame) -> Outcome:
    history = game.state["history"]
    if len(history) < game.state["total_rounds"]:
        return Outcome("")
    words, is_most_possible = (_seller if game.me == "player_1" else _buyer)(game, history)
    if "p" in game.state and all("quality" in row for row in history):
        high, usual = sum(row["quality"] == "high" for row in history), round(game.state["p"] * len(history))
        luck = "as is usual" if high == usual else f"where {usual} is usual"
        words += f" Chance made {high} of {counted(len(history), 'unit')} high quality, {luck}."
    return Outcome(words, is_most_possible)


def _seller(game: FinishedGame, history: list[Json]) -> Outcome:
    sold = [row for row in history if row["bought"]]
    if len(sold) == len(history):
        return Outcome("You sold every unit, which is the most possible.", is_most_possible=True)
    if not sold:
        return Outcome("The buyer bought nothing.")
    low = sum(row.get("quality") == "low" for row in sold)
    words = f"You sold {len(sold)} of {len(history)} units, {low or 'none'} of them low quality."
    if sold[-1].get("quality") == "low" and (left := len(history) - sold[-1]["round"]) > 1:
        words += (
            f" After the low-quality one in round {sold[-1]['round']}, the buyer passed on all {left} that were left."
        )
    return Outcome(words)


def _buyer(game: FinishedGame, history: list[Json]) -> Outcome:
    bought, regrets = [], []
    for quality in ("high", "low"):
        pays = unit_payoff(game.state, quality)
        taken, passed = ([row.get("quality") for row in history if row["bought"] == b].count(quality) for b in (1, 0))
        units = counted(taken, f"{quality}-quality unit")
        bought.append(
            f"{units} ({'gaining' if pays >= 0 else 'losing'} {money(abs(taken * pays))})" if taken else units
        )
        regrets.append((-taken * pays, f"buying {quality}-quality units"))
        regrets.append(
            (passed * pays, f"passing on {counted(passed, f'{quality}-quality unit')}, worth {money(passed * pays)}")
        )
    words = f"You bought {' and '.join(bought)}." if any(row["bought"] for row in history) else "You bought nothing."
    regret, cause = max(regrets)
    if not all("quality" in row for row in history):
        return Outcome(words)
    if regret > CENT:
        return Outcome(f"{words} What cost you most was {cause}.")
    return Outcome(f"{words} That was the most possible, even for a buyer who could see each unit.", True)


_BY_FAMILY: dict[str, Callable[[FinishedGame], Outcome]] = {
    "bargaining": _bargaining,
    "negotiation": _negotiation,
    "persuasion": _persuasion,
    "ultimatum": _ultimatum,
    "first-price-auction": _auction,
}
