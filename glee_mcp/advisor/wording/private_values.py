"""The advisor's sentences in ultimatum and the auction, where it plays for money."""

from glee_mcp.advisor.auction import SHADES, AuctionAnalysis, chance_to_win
from glee_mcp.advisor.ultimatum import UltimatumAnalysis
from glee_mcp.advisor.wording.explainer import LONG_SHOT, Explainer, a_chance, last_offer, paragraph, pays, sentence
from glee_mcp.games import Action, GameView
from glee_mcp.games.own_values import TOP
from glee_mcp.games.wording import about, money

LEAST_STAKE = TOP / 20
_COARSE = "the advisor tries only some amounts, so yours may well be the better one"


class UltimatumExplainer(Explainer[UltimatumAnalysis]):
    def phrase(self, move: Action) -> str:
        if "my_share" in move:
            return f"propose {money(move['my_share'])} for you and {money(TOP - move['my_share'])} for the opponent"
        return "walk away" if move["decision"] == "walkaway" else f"{move['decision']} the offer"

    def stake(self) -> float:
        return max(self.outlook(self.move).payoff, LEAST_STAKE)

    def certain_payoff(self, move: Action) -> float | None:
        ends = move.get("decision") in ("accept", "walkaway") or not self.analysis.rounds
        return self.outlook(move).payoff if ends else None

    def why_not(self, move: Action) -> str:
        return _COARSE

    def why(self) -> str:
        analysis, offered = self.analysis, self.analysis.offered or 0.0
        waiting = about(analysis.waiting, offered)
        if self.move.get("decision") == "accept":
            rest = f"Playing on should bring only about {waiting}."
            last = "This is the last round, and without a deal you get $0."
            return f"Accept: it {pays(offered)} for certain. {rest if analysis.rounds else last}"
        if analysis.ask is None:
            return f"Reject, which ends the game at $0. Accepting {pays(offered)}, and no round is left."
        chance, answering = self.outlook(self.move).chance or 0.0, analysis.offered is not None
        opening = f"{'reject, and ' * answering}{self.phrase(self.move)}"
        return paragraph(
            sentence(f"{opening}, which has {a_chance(chance)} of being accepted"),
            f"That deal {pays(analysis.ask - analysis.value)}.",
            self._plan(chance),
            f"Accepting {pays(offered)}, and playing on should bring about {waiting}." if answering else "",
            self.money_passed_up(),
        )

    def beliefs(self) -> str:
        low, high = self.analysis.value_range()
        return (
            f"Going by its moves and not its words, the opponent probably needs a share of somewhere from {money(low)} "
            f"to {money(high)} to break even. There is {a_chance(self.analysis.hope)} that some split pays you both."
        )

    def _plan(self, chance: float) -> str:
        analysis = self.analysis
        if analysis.rounds[0] == analysis.end:
            return last_offer(chance)
        if analysis.ours_is_last:
            plan = f"go on making offers until round {analysis.end}, when the last offer is yours"
        else:
            plan = f"accept the opponent's last offer, in round {analysis.end}, if it pays"
            plan = f"go on making offers, and then {plan}" if len(analysis.rounds) > 1 else plan
        opening = "This offer only plays for time: the plan is to" if chance < LONG_SHOT else "If it is refused,"
        return f"{opening} {plan}; waiting costs you no money."


class AuctionExplainer(Explainer[AuctionAnalysis]):
    chance_of = "of winning"

    def phrase(self, move: Action) -> str:
        return f"bid {money(move['bid'])}" if "bid" in move else "wait and bid later"

    def mistake(self, game: GameView, move: Action) -> str:
        if "bid" not in move:
            return "gave_up"
        return "bid_too_high" if move["bid"] > self.move["bid"] else "bid_too_low"

    def stake(self) -> float:
        return max(self.outlook(self.move).payoff, LEAST_STAKE)

    def why_not(self, move: Action) -> str:
        return _COARSE

    def why(self) -> str:
        bid, value = self.analysis.bid, self.analysis.value
        return paragraph(
            f"Bid {money(bid)}, which has {a_chance(chance_to_win(bid))} of winning and then {pays(value - bid)}.",
            "A higher bid wins more often, but not enough to make up for its price.",
            self.money_passed_up(),
            "Its message, a plea for low bids, is meant only to lower the opponent's." * ("message" in self.move),
        )

    def beliefs(self) -> str:
        mean = sum(shade * chance for shade, chance in SHADES.items())
        return (
            f"The item may be worth anything from $0 to {money(TOP)} to the opponent, which bids about {mean:.0%} "
            "of that on average. Its talk binds it to nothing, and is not counted."
        )
