"""Negotiation in words: its rules, a turn for a newcomer, and a game looking back."""

from collections.abc import Mapping, Sequence

from glee_mcp.games.briefing import TurnWords
from glee_mcp.games.negotiation.state import NegotiationState, on_table, surplus
from glee_mcp.games.offers import NO_DEAL, OffersBriefing, sharing
from glee_mcp.games.own_values import ValuesStory, seen_value, value, value_facts
from glee_mcp.games.story import Outcome
from glee_mcp.games.types import Json, Player
from glee_mcp.games.wording import money

RULES = """\
Negotiation. A seller (player_1) and a buyer (player_2) haggle over one product, which has a value to each of \
them. The opponent's value may be hidden, and then there may be no price that suits both. The seller names \
the first product_price. From then on the player on turn answers AcceptOffer, WalkAway, or RejectOffer with a \
product_price of its own as the counteroffer, which begins the next round. An offer may carry a message where \
messages are allowed. A deal pays the seller the price minus its value, and the buyer its value minus the \
price, so a bad price is a loss. Waiting costs nothing. In the last round a rejection takes no price. That \
rejection, or walking away, pays both nothing. A game with no announced limit ends that way after round 99 at \
the latest. Messages bind nobody."""
PLAIN_RULES = """\
A seller and a buyer haggle over one product, which is worth a different amount to each. The seller names a price. \
Then you take turns: accept, walk away, or name another price. The seller gains what the price is above their own \
value, and the buyer what it is below theirs, so a bad price is a loss. The opponent's value may be hidden, and there \
may be no price that suits both. Waiting costs nothing. Without a deal both get $0. A message binds nobody."""
NEUTRAL_RULES = f"""\
Negotiation. A seller (player_1) and a buyer (player_2) trade one product, which has a value to each of them. The \
seller names the first product_price. From then on the player on turn answers AcceptOffer, WalkAway, or RejectOffer \
with a product_price of its own as the counteroffer, which begins the next round. In the last round a rejection takes \
no price. A deal pays the seller the price minus its value, and the buyer its value minus the price. {NO_DEAL}"""


class NegotiationBriefing(OffersBriefing[NegotiationState]):
    accept = "AcceptOffer"
    counter = "Counter at {amount}"
    amount_label = "Your price"

    def __post_init__(self) -> None:
        super().__post_init__()
        self.sells, self.value = self.me == "player_1", money(value(self.view, self.me))
        self.side = f"at any price {'above' if self.sells else 'below'}"
        self.other = "the buyer" if self.sells else "the seller"
        self.send = "Ask {amount}" if self.sells else "Offer {amount}"
        self.if_closed = f"If {self.other} accepts, you {{gain}}."

    def goal(self) -> str:
        if self.sells:
            return "You are the seller. Sell a product for as much as you can."
        return "You are the buyer. Buy a product for as little as you can."

    def rules(self) -> list[str]:
        gain = f"the price minus {self.value}" if self.sells else f"{self.value} minus the price"
        theirs = seen_value(self.view, self.them)
        room = "but some price suits" if self.deal_possible else "and there may be no price that suits"
        worth = f"hidden, {room} you both" if theirs is None else money(theirs)
        return [
            f"The product is worth {self.value} to you. A deal pays you {gain}, which can be a loss.",
            f"Its worth to {self.other} is {worth}.",
            "The seller names the first price. Waiting costs nothing.",
            *self._rules_of_offers(),
        ]

    def opening(self) -> TurnWords:
        return TurnWords(f"Name your price. The product is worth {self.value} to you.", f"You gain {self.side} that.")

    def offered(self) -> tuple[str, str]:
        price = money(on_table(self.view)["price"])
        if self.sells:
            return f"The buyer offers {price}.", f"Accept: sell at {price}"
        return f"The seller asks {price}.", f"Accept: buy at {price}"

    def why(self) -> str:
        return f"The product is worth {self.value} to you, so you gain {self.side} that."

    def facts(self) -> list[str]:
        return [*value_facts(self.view, self.me), *self._offer_as_fact()]


class NegotiationStory(ValuesStory[NegotiationState]):
    title = "Prices named"

    def offer_words(self, by: Player, amounts: Mapping[str, float]) -> str | None:
        price = amounts.get("product_price")
        return None if price is None else f"{'asks' if by == 'player_1' else 'offers'} {money(price)}"

    def outcome(self, result: Json, payoff: float, turns: Sequence[NegotiationState]) -> Outcome:
        is_hidden = seen_value(self.view, self.them) is None
        return sharing(self, None if is_hidden else surplus(self.view), result, payoff, turns)
