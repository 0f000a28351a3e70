"""A game of persuasion looking back: its units, what decided it, and what a buyer's mistakes cost."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

from glee_mcp.games.persuasion.state import PersuasionState, Round, high_and_low, unit_payoff
from glee_mcp.games.story import CENT, Fact, Lesson, Mistake, Outcome, Point, Story, shown
from glee_mcp.games.types import PLAYERS, Json, Move
from glee_mcp.games.wording import counted, money, percent, rounds_in_words


class PersuasionStory(Story[PersuasionState]):
    title = "Payoffs so far"
    fixed_span = (0,)
    with_later_rounds = ", counting the later rounds"

    def facts(self) -> list[Fact]:
        p = self.view.get("p")
        return [
            ("Price", money(self.view["product_price"])),
            ("High quality", None if p is None else f"{percent(p)} of units"),
            ("Worth if high", shown(self.view.get("v"))),
            ("Worth if low", shown(self.view.get("u"))),
            self._rounds(),
        ]

    def words(self, move: Move) -> str:
        quality, decision = move.quality or self._qualities.get(move.round), move.action.get("decision")
        unit = f"a {quality}-quality unit" if quality else "the unit"
        if move.player == "player_2":
            return f"{'buys' if decision == 'yes' else 'passes on'} {unit}"
        return f"{ {'yes': 'recommends', 'no': 'does not recommend'}.get(str(decision), 'speaks of') } {unit}"

    def points(self, move: Move) -> list[Point]:
        rows = [row for row in self.view["history"] if row["round"] <= move.round]
        if move.player == "player_1" or not 0 < move.round <= len(rows):
            return []
        totals = [sum(row.get("seller_payoff", 0) for row in rows), sum(row.get("buyer_payoff", 0) for row in rows)]
        are_seen = "seller_payoff" in rows[-1], "buyer_payoff" in rows[-1]
        return [(each, move.round, total) for each, total, seen in zip(PLAYERS, totals, are_seen, strict=True) if seen]

    def units(self) -> list[Json]:
        bought = {row["round"]: row["bought"] for row in self.view["history"]}
        numbers = range(1, min(self.view["total_rounds"], len(bought) + 100) + 1)
        return [{"round": at, "quality": self._qualities.get(at), "bought": bought.get(at)} for at in numbers]

    def rounds_played(self, rounds: Collection[int]) -> str:
        rows, sells = [row for row in self.view["history"] if row["round"] in rounds], self.me == "player_1"
        words = f"You {'sold' if sells else 'bought'} {sum(row['bought'] for row in rows)} of {len(rows)}"
        if not any(row["bought"] for row in rows):
            return f"{words}."
        high, low = high_and_low(rows, bought=True)
        earned = sum(row.get("seller_payoff", 0) if sells else row.get("buyer_payoff", 0) for row in rows)
        return f"{words} ({high} high quality, {low} low), which paid {money(earned)}."

    def outcome(self, result: Json, payoff: float, turns: Sequence[PersuasionState]) -> Outcome:
        state, history = self.view, self.view["history"]
        if len(history) < state["total_rounds"]:
            return Outcome("")
        words, is_most_possible = (
            _sellers_outcome(history) if self.me == "player_1" else _buyers_outcome(state, history)
        )
        if "p" in state and all("quality" in row for row in history):
            high, usual = sum(row["quality"] == "high" for row in history), round(state["p"] * len(history))
            luck = "as is usual" if high == usual else f"where {usual} is usual"
            words += f" Chance made {high} of {counted(len(history), 'unit')} high quality, {luck}."
        return Outcome(words, is_most_possible)

    def lesson(self, mistakes: Sequence[Mistake]) -> Lesson | None:
        return _buyers_lesson(self.view, mistakes) if self.me == "player_2" else None

    @cached_property
    def _qualities(self) -> Mapping[int, str]:
        return self.family.qualities(self.view)


def _sellers_outcome(history: list[Round]) -> Outcome:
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


def _buyers_outcome(state: PersuasionState, history: list[Round]) -> Outcome:
    bought, regrets = [], []
    counts = zip(("high", "low"), high_and_low(history, bought=True), high_and_low(history, bought=False), strict=True)
    for quality, taken, passed in counts:
        pays, unit = unit_payoff(state, quality), f"{quality}-quality unit"
        worth = f" ({'gaining' if pays >= 0 else 'losing'} {money(abs(taken * pays))})" if taken else ""
        bought.append(counted(taken, unit) + worth)
        regrets.append((-taken * pays, f"buying {unit}s"))
        regrets.append((passed * pays, f"passing on {counted(passed, unit)}, worth {money(passed * pays)}"))
    words = f"You bought {' and '.join(bought)}." if any(row["bought"] for row in history) else "You bought nothing."
    regret, cause = max(regrets)
    if not all("quality" in row for row in history):
        return Outcome(words)
    if regret > CENT:
        return Outcome(f"{words} What cost you most was {cause}.")
    return Outcome(f"{words} That was the most possible, even for a buyer who could see each unit.", True)


def _buyers_lesson(state: PersuasionState, mistakes: Sequence[Mistake]) -> Lesson:
    """The purchases or the passes, whichever cost more, with the sum of what those very units paid."""
    qualities = {row["round"]: row["quality"] for row in state["history"] if "quality" in row}
    lessons = []
    for kind, sign in (("bought_doubtful", -1), ("passed_promising", 1)):
        if not (moves := [move for move in mistakes if move.kind == kind]):
            continue
        words = f"On what you knew, the advisor would {moves[0].advised} in {rounds_in_words([m.round for m in moves])}"
        if any(move.round not in qualities for move in moves):
            lessons.append((0.0, Lesson(moves[0], f"{words}, where the odds were against your choice.")))
            continue
        costs = [sign * unit_payoff(state, qualities[move.round]) for move in moves]
        first = next((move for move, cost in zip(moves, costs, strict=True) if cost > 0), moves[0])
        choice = "buying" if sign < 0 else "passing"
        cost = f"cost you {money(sum(costs))}" if sum(costs) > CENT else "was against the odds, but you were lucky"
        lessons.append((sum(costs), Lesson(first, f"{words}, where {choice} {cost}.")))
    lesson = max(lessons, key=lambda each: each[0])[1]
    lost_in = {row["round"] for row in state["history"] if row["bought"] and row.get("buyer_payoff", 0) < 0}
    if lost_in and lost_in.isdisjoint(move.round for move in mistakes):
        return lesson._replace(words=f"The units that lost you money were bad luck, not clear mistakes. {lesson.words}")
    return lesson
