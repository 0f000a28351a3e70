"""Advice on a bargaining counteroffer, which spans two turns: the rejection, and the offer after it."""

from glee_mcp.advisor.advice import Advice, advise
from glee_mcp.advisor.wording.explainer import a_chance
from glee_mcp.games import GameView
from glee_mcp.games.counteroffer import REJECTION, Counteroffer
from glee_mcp.games.wording import about, money


def advise_on_counteroffer(game: GameView, counter: Counteroffer) -> Advice:
    """The advice for the present turn, with the whole counteroffer as its `proposed` move."""
    advice, next_turn = advise(game), advise(counter.turn, counter.offer)
    proposed = advice["proposed"] = next_turn["proposed"]
    proposed["move"] = REJECTION | counter.offer
    if advice["move"]["decision"] == REJECTION["decision"]:
        advice["verdict"] = f"The advisor would reject this offer too. {next_turn['verdict']}"
    else:
        certain = advice["expected_payoff"]
        advice["verdict"] = (
            f"The advisor would not counter, but take {money(certain)} for certain. With your counteroffer you can "
            f"expect about {about(proposed['expected_payoff'], certain)} from the whole game, "
            f"with {a_chance(proposed['chance'])} that it is accepted."
        )
    return advice
