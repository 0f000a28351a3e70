"""The advisor's sentences in persuasion."""

from glee_mcp.advisor.persuasion.buyer import BuyerAnalysis
from glee_mcp.advisor.persuasion.seller import SURE_ODDS, SellerAnalysis, recommends
from glee_mcp.advisor.wording.explainer import BY_RANK, Explainer, a_chance, paragraph
from glee_mcp.games import Action, GameView
from glee_mcp.games.wording import about, counted, money, percent

HARDLY_LISTENS = 0.3
"""A buyer whose chance of following a recommendation is below this has yet to be won."""
SURE_ENOUGH = 0.2
"""An unclear message is given a meaning if the other one has less than this chance."""
FEW_ROUNDS = 3
"""With fewer rounds left, the buyer's trust is worth little."""


class BuyerExplainer(Explainer[BuyerAnalysis]):
    def phrase(self, move: Action) -> str:
        return "buy" if move["decision"] == "yes" else "pass"

    def mistake(self, game: GameView, move: Action) -> str:
        return "bought_doubtful" if move["decision"] == "yes" else "passed_promising"

    def stake(self) -> float:
        view = self.analysis.view
        amounts = (abs(view[worth] - view["product_price"]) for worth in ("v", "u"))
        return float(min(filter(None, amounts), default=view["product_price"]))

    def why(self) -> str:
        return paragraph(self._reason(), self.below_doing_nothing())

    def below_doing_nothing(self) -> str:
        earned = self.analysis.earned()
        if round(self.outlook(self.move).payoff, 2) >= round(earned, 2):
            return ""
        kept = f"a loss of {money(-earned)}" if earned < 0 else money(earned)
        return (
            f"Never buying again would leave you with {kept}, which is better than the advisor's plan does on average. "
            f"The plan still takes some risks, because {BY_RANK}: even a small gain passes many of them."
        )

    def _reason(self) -> str:
        margin, buys = self.analysis.margin, self.move["decision"] == "yes"
        if buys == (margin > 0):
            return paragraph("Buy." if buys else "Pass.", self._odds(), self.money_passed_up())
        other = self.alternatives[0]
        if buys and self.shortfall(other) > 0:
            return f"{self._odds()} Buy all the same: it tests the seller, which pays off in later rounds."
        return f"{self._odds()} {'Buy' if buys else 'Pass'} all the same: {self.why_not(other)}."

    def why_not(self, move: Action) -> str:
        if self.move["decision"] == "yes":
            return f"{BY_RANK}, and a high-quality unit would lift your rank more than a low-quality one would lower it"
        if (earned := self.analysis.earned()) > 0:
            return f"{BY_RANK}, and a low-quality unit would risk the rank that being {money(earned)} ahead gives you"
        return f"{BY_RANK}, and a low-quality unit would lower your rank more than a high-quality one would lift it"

    def verdict(self, move: Action) -> str:
        words, view = super().verdict(move), self.analysis.view
        if move == self.move:
            return words
        later = view["round"] < view["total_rounds"]
        reason = "The rest comes from the later rounds, in which a gain or loss here changes the risks worth taking."
        return paragraph(words, self._odds(), reason * later)

    def beliefs(self) -> str:
        belief = self.analysis.belief
        heard = len(belief.warnings)
        record = f" It has warned you in {sum(belief.warnings)} of {counted(heard, 'earlier round')}." if heard else ""
        lies = f"At this stage it probably recommends {percent(belief.lies)} of its low-quality units."
        return f"{self._meaning()} {lies}{record}"

    def _meaning(self) -> str:
        belief = self.analysis.belief
        pitches = belief.pitch > 0.5
        meaning = "recommending this unit" if pitches else "warning you"
        if belief.stance == ("yes" if pitches else "no"):
            return f"The seller seems to be {meaning}."
        if belief.stance != "unclear":
            return f"Despite its words, the seller is probably {meaning}."
        if min(belief.pitch, 1 - belief.pitch) < SURE_ENOUGH:
            return f"The message is unclear, but the seller is probably {meaning}."
        return "The seller seems to be neither recommending this unit nor warning you."

    def _odds(self) -> str:
        margin = self.analysis.margin
        return (
            f"This unit has {a_chance(self.analysis.belief.good)} of being high quality, so buying it "
            f"{'gains' if margin > 0 else 'loses'} you about {about(abs(margin))} on average."
        )


class SellerExplainer(Explainer[SellerAnalysis]):
    chance_of = "of a sale"

    def phrase(self, move: Action) -> str:
        return "recommend the unit" if recommends(move) else "warn against the unit"

    def mistake(self, game: GameView, move: Action) -> str:
        if recommends(move):
            return "lied"
        return "undersold" if self.analysis.good else "warned_needlessly"

    def stake(self) -> float:
        return float(self.analysis.view["product_price"])

    def why(self) -> str:
        return paragraph(self._reason(), self.money_passed_up())

    def why_not(self, move: Action) -> str:
        if self.analysis.good:
            return "the advisor never warns against a high-quality unit, so that its warnings stay believable"
        return "a buyer who cannot lose has no use for a warning" if self._buyer_is_safe else super().why_not(move)

    def verdict(self, move: Action) -> str:
        view, words = self.analysis.view, super().verdict(move)
        if recommends(move) == self.analysis.pitches:
            return words if self.analysis.good or not recommends(move) else f"{words} It is a lie."
        later = "Both figures count the later rounds, in which the buyer's trust decides the sales."
        return paragraph(words, later if view["round"] < view["total_rounds"] else "")

    def beliefs(self) -> str:
        analysis = self.analysis
        record = analysis.buyers[0].record
        words = f"There is {a_chance(analysis.follows)} that the buyer follows a recommendation now."
        if record.refusals:
            words += " It passed on your last recommendation, and most who do that stay away."
        elif record.bad:
            words += f" It has bought {counted(record.good, 'unit')} of high quality and {record.bad} of low."
        if "v" not in analysis.view and analysis.view["product_price"]:
            markup = sum(buyer.weight * (buyer.record.odds + 1) for buyer in analysis.buyers)
            words += f" A high-quality unit is probably worth about {markup:.1f} times the price to it."
        return words

    @property
    def _buyer_is_safe(self) -> bool:
        return self.analysis.buyers[0].record.odds == SURE_ODDS

    def _reason(self) -> str:
        analysis, sells = self.analysis, f"It has {a_chance(self.analysis.follows)} of selling."
        left = analysis.view["total_rounds"] - analysis.view["round"]
        if analysis.good:
            return f"Recommend this unit: it is high quality, so the truth costs you no trust. {sells}"
        if not analysis.pitches:
            reason = f"A lie could lose you the buyer, with {counted(left, 'round')} still to come."
            if analysis.follows < HARDLY_LISTENS or not left:
                reason = "The buyer is unlikely to follow a recommendation now, and honesty may win its trust."
            return f"Tell the truth: warn that this unit is low quality. {reason}"
        reason = "the sale is worth the risk of losing the buyer's trust"
        if self._buyer_is_safe:
            reason = "the buyer loses nothing even on such a unit"
        elif analysis.follows < HARDLY_LISTENS:
            reason = "the buyer is hardly listening, so there is little to lose"
        elif left < FEW_ROUNDS:
            reason = "too few rounds are left for the buyer's trust to matter"
        elif self.money_passed_up():
            reason = "it gambles the buyer's trust on the chance of a top result"
        return (
            f"Recommend this unit, although it is low quality. That is a lie, which the rules allow: {reason}. {sells}"
        )
