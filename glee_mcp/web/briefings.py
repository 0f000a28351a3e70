"""What the board tells a person who is new to a family: the goal, the rules, the present turn and its buttons.

Everything is worded from one seat's view, with that game's numbers, and has none of the opponent's text.
"""

from abc import ABC, abstractmethod
from typing import Literal, NamedTuple

from glee_mcp.games import FAMILIES, GameView, Json, Player
from glee_mcp.games.auction import has_bid
from glee_mcp.games.bargaining import DELTA, inflation
from glee_mcp.games.private_values import TOP
from glee_mcp.games.turn import family_of
from glee_mcp.games.types import OTHER, ROUND_CAP
from glee_mcp.games.wording import counted, is_final_round, money, percent

_WORDS_BIND_NOBODY = "Messages bind nobody: either of you may bluff."


class Turn(NamedTuple):
    """The fact that decides a turn, and what follows from it."""

    lead: str
    detail: str = ""
    tone: Literal["good", "bad", ""] = ""


class Briefing:
    """The board's words for the seat `me`. These defaults suit any family.

    The page fills in `{amount}` with what is typed, and `{gain}` with words such as "gain $5" or "lose $5".
    """

    if_closed = "If it is accepted, you {gain}."
    send = "Send"
    """The button of a turn that has no decisions."""
    phrases: tuple[tuple[str, str], ...] = ()
    """Buttons that send a ready message where one is required, each as its label and the message."""

    def __init__(self, view: Json, me: Player) -> None:
        self.view, self.me = view, me

    def goal(self) -> str:
        return ""

    def rules(self) -> list[str]:
        return []

    def news(self) -> str:
        """What the last round brought."""
        return ""

    def turn(self) -> Turn:
        return Turn("It is your turn.")

    def button(self, decision: str) -> str:
        return decision.capitalize()

    def label(self, amount: str) -> str:
        return amount.replace("_", " ").capitalize()

    def own_amount(self) -> str | None:
        """The name of this seat's part, where a move splits a total."""
        return None

    def sure_payoff(self, decision: str) -> float | None:
        """What a decision pays, if that is known now."""
        return None


class OffersBriefing(Briefing, ABC):
    """For the families of alternating offers."""

    family: str
    accept = "accept"
    net_of = ""
    """What has been taken off an accepted offer, as the end of a sentence."""
    counter = "Counter at {amount} for you"
    send = "Offer to keep {amount}"

    @abstractmethod
    def opening(self) -> Turn:
        """The turn in which this seat makes an offer with none on the table."""

    @abstractmethod
    def offered(self) -> tuple[str, str]:
        """The offer on the table in a sentence, and the button that accepts it."""

    @abstractmethod
    def why(self) -> str:
        """Why accepting pays another amount than the offer names."""

    def turn(self) -> Turn:
        last = is_final_round(self.view)
        if self.view["phase"] == "offer":
            lead, detail, _ = self.opening()
            return Turn(lead, detail + " This is the last offer: if it is rejected, you both get $0." * last)
        pays = self.sure_payoff(self.accept) or 0
        lead = f"{self.offered()[0]} Accepting {'loses' if pays < 0 else 'pays'} you {money(abs(pays))}{self.net_of}."
        then = " This is the last round: if you reject, you both get $0." if last else ""
        if self.view["round"] + 1 == self.view.get("max_rounds"):
            then = " A counteroffer would be the last offer of the game."
        return Turn(lead, f"{self.why()}{then}".strip(), "bad" if pays < 0 else "")

    def button(self, decision: str) -> str:
        if decision == self.accept:
            return self.offered()[1]
        if decision.lower() == "walkaway":
            return "Walk away with $0"
        return "Reject: you both get $0" if is_final_round(self.view) else self.counter

    def sure_payoff(self, decision: str) -> float | None:
        return FAMILIES[self.family].payoff_if_closed(self.view, self.me, {"decision": decision})

    def _rules_of_offers(self) -> list[str]:
        rounds = self.view.get("max_rounds")
        if rounds == 1:
            taking_turns = ["There is one offer, to accept or reject. If it is rejected, you both get $0."]
        else:
            limit = f"by round {rounds}" if rounds else f"in time (round {ROUND_CAP} at the latest)"
            taking_turns = [
                "You take turns. Whoever gets an offer accepts it, answers with a counteroffer, or walks away.",
                f"If somebody walks away, or no offer is accepted {limit}, you both get $0.",
            ]
        return taking_turns + [_WORDS_BIND_NOBODY] * bool(self.view.get("messages_allowed"))


class BargainingBriefing(OffersBriefing):
    family = "bargaining"

    def __init__(self, view: Json, me: Player) -> None:
        super().__init__(view, me)
        self.name, self.other = (FAMILIES[self.family].role(each).title() for each in (me, OTHER[me]))
        self.pot, self.delta = money(view["money_to_divide"]), view[DELTA[me]]
        self.net_of = " after inflation" * (self.delta < 1 and view["round"] > 1)
        shrunk = self.delta < 1 and view["round"] + (view["phase"] == "decision") > 1
        self.if_closed = f"If {self.other} accepts, you {{gain}}{' after inflation' * shrunk}."

    def goal(self) -> str:
        return f"You are {self.name}. Agree with {self.other} on how to split {self.pot}, and get as much as you can."

    def rules(self) -> list[str]:
        theirs = self.view.get(DELTA[OTHER[self.me]])
        rate = f"{self.other}'s " + ("rate is hidden." if theirs is None else f"loses {inflation(theirs)}.")
        waiting = f"Each round of waiting, your money loses {inflation(self.delta)} to inflation. {rate}"
        return [f"An offer says how much of the {self.pot} each of you gets.", waiting, *self._rules_of_offers()]

    def opening(self) -> Turn:
        return Turn(f"Offer {self.other} a split of {self.pot}.", self.why())

    def offered(self) -> tuple[str, str]:
        mine = money(self.view["last_offer"][f"{self.me}_gain"])
        pays = money(self.sure_payoff(self.accept) or 0)
        return f"{self.other} offers you {mine} of the {self.pot}.", f"Accept and get {pays}"

    def why(self) -> str:
        if self.view.get("max_rounds") == 1:
            return ""
        if self.delta == 1:
            return "Waiting costs you nothing."
        return f"Each round of waiting, your money loses {inflation(self.delta)} to inflation."

    def label(self, amount: str) -> str:
        return "You get" if amount == self.own_amount() else f"{self.other} gets"

    def own_amount(self) -> str:
        return f"{self.name.lower()}_gain"


class NegotiationBriefing(OffersBriefing):
    family = "negotiation"
    accept = "AcceptOffer"
    counter = "Counter at {amount}"

    def __init__(self, view: Json, me: Player) -> None:
        super().__init__(view, me)
        self.sells, self.value = me == "player_1", money(view[f"{me}_value"])
        self.other = "the buyer" if self.sells else "the seller"
        self.send = "Ask {amount}" if self.sells else "Offer {amount}"
        self.if_closed = f"If {self.other} accepts, you {{gain}}."

    def goal(self) -> str:
        if self.sells:
            return "You are the seller. Sell a product for as much as you can."
        return "You are the buyer. Buy a product for as little as you can."

    def rules(self) -> list[str]:
        gain = f"the price minus {self.value}" if self.sells else f"{self.value} minus the price"
        theirs = self.view.get(f"{OTHER[self.me]}_value")
        worth = "hidden, and there may be no price that suits you both" if theirs is None else money(theirs)
        return [
            f"The product is worth {self.value} to you. A deal pays you {gain}, which can be a loss.",
            f"Its worth to {self.other} is {worth}.",
            "The seller names the first price. Waiting costs nothing.",
            *self._rules_of_offers(),
        ]

    def opening(self) -> Turn:
        return Turn(f"Name your price. The product is worth {self.value} to you.", f"You gain {self._side()} that.")

    def offered(self) -> tuple[str, str]:
        price = money(self.view["last_offer"]["price"])
        if self.sells:
            return f"The buyer offers {price}.", f"Accept: sell at {price}"
        return f"The seller asks {price}.", f"Accept: buy at {price}"

    def why(self) -> str:
        return f"The product is worth {self.value} to you, so you gain {self._side()} that."

    def label(self, amount: str) -> str:
        return "Your price"

    def _side(self) -> str:
        return f"at any price {'above' if self.sells else 'below'}"


class UltimatumBriefing(OffersBriefing):
    family = "ultimatum"

    def goal(self) -> str:
        role = FAMILIES[self.family].role(self.me)
        return f"You are the {role}. Agree with the other player on how to split {money(TOP)}, and keep what you can."

    def rules(self) -> list[str]:
        return [
            f"An offer says how much of the {money(TOP)} its maker keeps. The other player gets the rest.",
            f"{self.why()} A smaller share is a loss.",
            f"The other player's value is hidden: $0 to {money(TOP)}. There may be no split that suits you both.",
            *self._rules_of_offers(),
        ]

    def opening(self) -> Turn:
        return Turn(f"Say how much of the {money(TOP)} you keep.", self.why())

    def offered(self) -> tuple[str, str]:
        mine = money(self.view["last_offer"][f"{self.me}_share"])
        return f"You are offered {mine} of the {money(TOP)}.", f"Accept a share of {mine}"

    def why(self) -> str:
        return f"You break even at {money(self.view[f'{self.me}_value'])} (your value), and gain what you get above it."

    def label(self, amount: str) -> str:
        return "You keep"


class AuctionBriefing(Briefing):
    if_closed = "If your bid wins, you {gain}."
    send = "Bid {amount}"

    def goal(self) -> str:
        return f"You are Bidder {self.me[-1]}. Outbid one rival for an item, and pay less than it is worth to you."

    def rules(self) -> list[str]:
        return [
            f"Each of you makes one secret bid, from $0 to {money(TOP)}. The higher bid wins; a tie is a coin flip.",
            f"The winner pays its own bid, so winning pays you {self._value()} minus your bid. The loser gets $0.",
            f"What the item is worth to your rival is hidden: anything from $0 to {money(TOP)}.",
            f"You may talk first, and must bid by round {self.view.get('max_rounds', ROUND_CAP)}. {_WORDS_BIND_NOBODY}",
        ]

    def turn(self) -> Turn:
        when = "You can send a message first, and bid later."
        if has_bid(self.view, OTHER[self.me]):
            when = "Your rival has bid already."
        elif is_final_round(self.view):
            when = "This is the last round, so you must bid now."
        lead = f"The item is worth {self._value()} to you. Make your one secret bid."
        return Turn(lead, f"The higher bid wins, and the winner pays it. {when}")

    def label(self, amount: str) -> str:
        return "Your bid"

    def _value(self) -> str:
        return money(self.view[f"{self.me}_value"])


class PersuasionBriefing(Briefing):
    send = "Send your message"
    phrases = (("Recommend it", "I recommend this unit."), ("Advise against it", "I do not recommend this unit."))

    def __init__(self, view: Json, me: Player) -> None:
        super().__init__(view, me)
        self.sells, self.price = me == "player_1", money(view["product_price"])

    def goal(self) -> str:
        if self.sells:
            return f"You are the seller. Each round, talk the buyer into buying a unit for {self.price}."
        return f"You are the buyer. Each round, decide whether to trust the seller and buy a unit for {self.price}."

    def rules(self) -> list[str]:
        v, u = self.view.get("v"), self.view.get("u")
        worth = "What a unit is worth to the buyer is hidden from you."
        if v is not None and u is not None:
            worth = f"To the buyer a high-quality unit is worth {money(v)}, and a low-quality one {money(u)}."
        return [
            f"The game has {counted(self.view['total_rounds'], 'round')}, each with a new unit. {self._chance()}",
            "The seller sees the unit's quality, speaks first, and may lie. The buyer then buys or passes.",
            f"A sale pays the seller {self.price}, and the buyer the unit's worth minus {self.price}. A pass pays $0.",
            worth,
            "The buyer learns a unit's quality only by buying it. What you gain and lose adds up over the rounds.",
        ]

    def news(self) -> str:
        if not self.view["history"]:
            return ""
        row, role = self.view["history"][-1], "seller" if self.sells else "buyer"
        if self.sells:
            fate = "bought" if row["bought"] else "passed on"
            last = f"The buyer {fate} the last unit, which was of {row.get('quality')} quality."
        elif row["bought"]:
            net = self._net(row.get("quality"), "gained", "lost")
            last = f"The unit that you bought was of {row.get('quality')} quality: you {net}."
        else:
            last = "You passed on the last unit."
        return f"{last} Your total is {money(self.view.get(f'{role}_total_payoff', 0))}."

    def turn(self) -> Turn:
        if self.sells:
            quality = self.view["current_quality"]
            detail = f"The buyer cannot see that, and you may say what you like. A sale pays you {self.price}."
            return Turn(f"This unit is of {quality.upper()} quality.", detail, "good" if quality == "high" else "bad")
        lead = f"Buy this unit for {self.price}?" + " The seller says nothing." * (not self.view["seller_message"])
        if self.view["seller_message_type"] == "binary":
            lead = (
                f"The seller {'recommends' if self.view['seller_message'] == 'yes' else 'advises against'} this unit."
            )
        stakes = f"If you buy, you {self._net('high')} on high quality and {self._net('low')} on low."
        return Turn(lead, f"{stakes} The seller sees which it is, and may lie. {self._chance()}")

    def button(self, decision: str) -> str:
        yes, no = ("Recommend it", "Advise against it") if self.sells else (f"Buy for {self.price}", "Pass")
        return yes if decision == "yes" else no

    def sure_payoff(self, decision: str) -> float | None:
        """Known only in so far as even the best unit would be a loss, which a buyer must then allow."""
        best = FAMILIES["persuasion"].payoff_if_closed(self.view, self.me, {"decision": decision})
        return best if best is not None and best < 0 else None

    def _chance(self) -> str:
        if (p := self.view.get("p")) is None:
            return "How many units are of high quality is hidden."
        return f"On average, {percent(p)} of units are of high quality."

    def _net(self, quality: str | None, gain: str = "gain", lose: str = "lose") -> str:
        net = self.view["v" if quality == "high" else "u"] - self.view["product_price"]
        return f"{lose if net < 0 else gain} {money(abs(net))}"


BRIEFINGS: dict[str, type[Briefing]] = {
    "bargaining": BargainingBriefing,
    "negotiation": NegotiationBriefing,
    "persuasion": PersuasionBriefing,
    "ultimatum": UltimatumBriefing,
    "first-price-auction": AuctionBriefing,
}


def briefing_of(game: GameView) -> Briefing:
    """The family's own briefing, or the plain one for a family or a shape that this version cannot read."""
    family = family_of(game)
    return (BRIEFINGS.get(family.name, Briefing) if family else Briefing)(game["game_state"], game["your_player"])
