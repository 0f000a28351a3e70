"""What the games of alternating offers share: bargaining, negotiation and ultimatum."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import cast

from glee_mcp.games.briefing import WORDS_BIND_NOBODY, Briefing, TurnWords
from glee_mcp.games.setting import rounds, switch
from glee_mcp.games.state import State, View, is_final_round, is_last_round, zero_payoffs
from glee_mcp.games.story import CENT, Outcome, Story
from glee_mcp.games.types import ROUND_CAP, Json
from glee_mcp.games.wording import figure, money, percent

NO_DEAL = "Walking away, or a rejection in the last round, ends the game and pays both nothing."
SETTINGS = {
    "max_rounds": rounds(may_be_open=True),
    "complete_information": switch(
        "whether the opponent's rate or value is shown",
        "nothing is hidden",
        "each side's own figure is hidden from the other",
    ),
    "messages_allowed": switch(
        "whether offers carry messages", "messages are allowed", "there are no messages", stifling=False
    ),
}


def refusal_result(state: State, *, walks_away: bool) -> Json | None:
    """The result if the player on turn refuses the offer; None if the game goes on."""
    if walks_away:
        return zero_payoffs("walked_away", walked_away_by=state["current_player"])
    if is_last_round(state):
        return zero_payoffs("no_deal")
    if "max_rounds" not in state and state["round"] >= ROUND_CAP:
        return zero_payoffs("no_deal", round_cap_reached=True)
    return None


def offers_view(state: View, hidden: str | None) -> View:
    """A copy of a state with `history` and `last_offer`, without the field `hidden`."""
    view: Json = dict(state)
    if hidden:
        del view[hidden]
    view["history"] = [{**row, "offer": row["offer"].copy()} for row in view["history"]]
    for key in ("last_offer", "result"):
        if view.get(key):
            view[key] = view[key].copy()
    return cast(View, view)


class OffersBriefing(Briefing[View], ABC):
    accept = "accept"
    counter = "Counter at {amount} for you"
    send = "Offer to keep {amount}"

    @abstractmethod
    def opening(self) -> TurnWords:
        """The turn in which this seat makes an offer with none on the table."""

    @abstractmethod
    def offered(self) -> tuple[str, str]:
        """The offer on the table in a sentence, and the button that accepts it."""

    @abstractmethod
    def why(self) -> str:
        """Why accepting pays another amount than the offer names."""

    def net_of(self) -> str:
        """What has been taken off an accepted offer, as the end of a sentence."""
        return ""

    def news(self) -> str:
        if self.view["phase"] != "decision" or self.view["current_player"] != self.me or self.view["round"] == 1:
            return ""
        return "Your offer was rejected, and this is the counteroffer."

    def turn(self) -> TurnWords:
        last = is_final_round(self.view)
        if self.view["phase"] == "offer":
            lead, detail, _ = self.opening()
            return TurnWords(lead, detail + " This is the last offer: if it is rejected, you both get $0." * last)
        pays = self.sure_payoff(self.accept) or 0
        lead = f"{self.offered()[0]} Accepting {'loses' if pays < 0 else 'pays'} you {money(abs(pays))}{self.net_of()}."
        then = " This is the last round: if you reject, you both get $0." if last else ""
        if self.view["round"] + 1 == self.view.get("max_rounds"):
            then = " A counteroffer would be the last offer of the game."
        return TurnWords(lead, f"{self.why()}{then}".strip(), "bad" if pays < 0 else "")

    def button(self, decision: str) -> str:
        if decision == self.accept:
            return self.offered()[1]
        if decision.lower() == "walkaway":
            return "Walk away with $0"
        return "Reject: you both get $0" if is_final_round(self.view) else self.counter

    def sure_payoff(self, decision: str) -> float | None:
        return self.family.payoff_if_closed(self.view, self.me, {"decision": decision})

    def _rules_of_offers(self) -> list[str]:
        last = self.view.get("max_rounds")
        if last == 1:
            taking_turns = ["There is one offer, to accept or reject. If it is rejected, you both get $0."]
        else:
            limit = f"by round {last}" if last else f"in time (round {ROUND_CAP} at the latest)"
            taking_turns = [
                "You take turns. Whoever gets an offer accepts it, answers with a counteroffer, or walks away.",
                f"If somebody walks away, or no offer is accepted {limit}, you both get $0.",
            ]
        return taking_turns + [WORDS_BIND_NOBODY] * bool(self.view.get("messages_allowed"))

    def _offer_as_fact(self) -> list[str]:
        if self.view["phase"] != "decision":
            return []
        offer = self.family.moves(self.view)[-1].action
        amounts = [f"{key} {figure(value)}" for key, value in offer.items() if isinstance(value, int | float)]
        return [f"The opponent's offer is {', '.join(amounts)}"]


def sharing(story: Story[View], surplus: float | None, result: Json, payoff: float, turns: Sequence[View]) -> Outcome:
    """The outcome of a game with this much to share between two values; None if that is unknown."""
    words = ""
    if payoff < 0:
        words = "You agreed to a loss. Without a deal you would have had $0."
    elif surplus is not None and surplus < CENT and not payoff:
        return Outcome("With nothing to share, $0 was the most possible.", is_most_possible=True)
    elif surplus is not None and surplus >= max(CENT, payoff):
        words = f"Without a deal, the {money(surplus)} to share went to nobody."
        if result["outcome"] == "agreement":
            words = f"You won {percent(payoff / surplus)} of the {money(surplus)} to share."
    return with_best_offer(story, words, payoff, turns)


def with_best_offer(story: Story[View], words: str, payoff: float, turns: Sequence[View]) -> Outcome:
    """`words`, and the best offer that the player was made, if that would have paid more."""
    offers = []
    for view in turns:
        if (menu := story.family.menu(view)) and menu.decisions:
            pays = story.family.payoff_if_closed(view, story.me, {"decision": menu.decisions[0]}) or 0.0
            offers.append((pays, -view["round"], is_final_round(view)))
    pays, earliest, is_final = max(offers, default=(0.0, 0, False))
    if pays > max(payoff, 0) + CENT:
        return Outcome(f"{words} The offer that you turned down in round {-earliest} would have paid {money(pays)}.")
    if is_final and earliest == -1 and payoff >= 0:
        return Outcome(f"{words} You could only take or leave one offer, so your result was the most possible.", True)
    return Outcome(words)
