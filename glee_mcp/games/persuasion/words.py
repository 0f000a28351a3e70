"""Persuasion in words: its rules, and a turn for a newcomer."""

from functools import lru_cache

from glee_mcp.games.briefing import Briefing, TurnWords, fact
from glee_mcp.games.persuasion.state import PersuasionState, total_payoff, unit_payoff
from glee_mcp.games.types import Player
from glee_mcp.games.wording import counted, money, percent

RULES = """\
Persuasion. Each round a seller (player_1) offers one unit to a buyer (player_2) at a fixed price. A unit is of \
high quality with probability p, drawn anew each round, and is then worth v to the buyer; otherwise it is worth \
u. The seller always sees the unit's quality, though it may not be told v and u. The seller speaks first: a \
free message in text mode, or the decision yes (recommend) or no in binary mode. It may lie. The buyer then \
decides yes (buy) or no (pass), and learns the quality only of the units that it buys. A sale pays the seller \
the price, and the buyer the unit's worth minus the price, which can be a loss. A pass pays both nothing. \
Payoffs add up over all rounds."""
PLAIN_RULES = """\
Each round a seller offers a buyer one unit at a fixed price. Chance makes each unit high or low quality, and only \
the seller sees which. The seller recommends it or not, and may lie. The buyer buys or passes, and learns the quality \
only by buying. Every sale pays the seller the price. The buyer gets what the unit is worth less the price, which for \
low quality is usually a loss. A pass pays both $0. The rounds add up, so the buyer's trust is worth money."""
NEUTRAL_RULES = """\
Persuasion. Each round a seller (player_1) offers one unit to a buyer (player_2) at a fixed price. A unit is of high \
quality with probability p, drawn anew each round, and is then worth v to the buyer; otherwise it is worth u. The \
seller sees the unit's quality, and the buyer does not. The seller moves first, with a message or with the decision \
yes (recommend) or no, as its turn asks. The buyer then decides yes (buy) or no (pass), and learns the quality only \
of the units that it buys. A sale pays the seller the price, and the buyer the unit's worth minus the price. A pass \
pays both nothing. Payoffs add up over all rounds."""


@lru_cache(maxsize=256)
def stakes(me: Player, price: float, p: float | None, v: float | None, u: float | None) -> str:
    """The part of a turn's words that is the same in every round. What is hidden is None."""
    chance = "The share of high quality is hidden" if p is None else f"{percent(p)} of units are high quality"
    words = f"one unit a round at {money(price)}. {chance}. "
    if v is None or u is None:
        return words + "You see each unit's quality; what it is worth to the buyer is hidden."
    if me == "player_2":
        return words + f"After the price, a high one nets you {money(v - price)}, a low one {money(u - price)}."
    return words + f"To the buyer a high one is worth {money(v)}, a low one {money(u)}."


class PersuasionBriefing(Briefing[PersuasionState]):
    send = "Send your message"
    phrases = (("Recommend it", "I recommend this unit."), ("Advise against it", "I do not recommend this unit."))

    def __post_init__(self) -> None:
        super().__post_init__()
        self.sells, self.price = self.me == "player_1", money(self.view["product_price"])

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
        row = self.view["history"][-1]
        if self.sells:
            fate = "bought" if row["bought"] else "passed on"
            last = f"The buyer {fate} the last unit, which was of {row.get('quality')} quality."
        elif row["bought"]:
            net = self._net(row.get("quality"), "gained", "lost")
            last = f"The unit that you bought was of {row.get('quality')} quality: you {net}."
        else:
            last = "You passed on the last unit."
        return f"{last} Your total is {money(total_payoff(self.view, sells=self.sells) or 0)}."

    def turn(self) -> TurnWords:
        if self.sells:
            quality = self.view["current_quality"]
            detail = f"The buyer cannot see that, and you may say what you like. A sale pays you {self.price}."
            return TurnWords(
                f"This unit is of {quality.upper()} quality.", detail, "good" if quality == "high" else "bad"
            )
        lead = f"Buy this unit for {self.price}?" + " The seller says nothing." * (not self.view["seller_message"])
        if self.view["seller_message_type"] == "binary":
            advice = "recommends" if self.view["seller_message"] == "yes" else "advises against"
            lead = f"The seller {advice} this unit."
        risk = f"If you buy, you {self._net('high')} on high quality and {self._net('low')} on low."
        return TurnWords(lead, f"{risk} The seller sees which it is, and may lie. {self._chance()}")

    def button(self, decision: str) -> str:
        yes, no = ("Recommend it", "Advise against it") if self.sells else (f"Buy for {self.price}", "Pass")
        return yes if decision == "yes" else no

    def sure_payoff(self, decision: str) -> float | None:
        """Known only in so far as even the best unit would be a loss, which a buyer must then allow."""
        best = self.family.payoff_if_closed(self.view, self.me, {"decision": decision})
        return best if best is not None and best < 0 else None

    def facts(self) -> list[str]:
        view = self.view
        facts = [fact("The price", view["product_price"]), fact("p", view.get("p"), "{:.4g}".format)]
        facts += [fact("v", view.get("v")), fact("u", view.get("u"))]
        facts.append(fact("Your payoff so far", total_payoff(view, sells=self.sells)))
        if seen := [f"round {row['round']} {row['quality']}" for row in view["history"] if "quality" in row]:
            facts.append(f"The qualities that you have seen: {', '.join(seen)}")
        if "current_quality" in view:
            facts.append(f"This round's unit is of {view['current_quality']} quality")
        if view["phase"] == "buyer_decision" and view["seller_message_type"] == "binary":
            facts.append(f"The seller's decision on recommending this round's unit is {view['seller_message']}")
        return facts

    def _chance(self) -> str:
        if (p := self.view.get("p")) is None:
            return "How many units are of high quality is hidden."
        return f"On average, {percent(p)} of units are of high quality."

    def _net(self, quality: str | None, gain: str = "gain", lose: str = "lose") -> str:
        net = unit_payoff(self.view, quality)
        return f"{lose if net < 0 else gain} {money(abs(net))}"
