"""Autoplay: who moves in a game that was handed over, the advisor or a person's simple rule, and until when."""

from collections.abc import Callable
from dataclasses import dataclass, field

from glee_mcp.errors import UsageError
from glee_mcp.games import Action, GameView, Json, family_of, mend, menu_of, money
from glee_mcp.games.turn import round_of
from glee_mcp.journal.writer import Attribution

ADVISOR = "advisor"
MOVES_TOLD = 3
"""How many of its last moves a report names, outside persuasion."""


@dataclass(frozen=True)
class Rule:
    """A way to play persuasion: what it is in words, and whether it buys or recommends in a given view."""

    words: str
    says_yes: Callable[[Json], bool]


def _stance(turn: Json) -> str:
    """Whether the seller recommended the unit of a view or of a row of its history: yes, no or unclear."""
    from glee_mcp.advisor.persuasion.seller_messages import read_message

    return read_message(str(turn.get("seller_message") or "")).stance


RULES = {
    "buyer": {
        "follow": Rule("buy what the seller recommends", lambda view: _stance(view) == "yes"),
        "always": Rule("always buy", lambda view: True),
        "never": Rule("never buy", lambda view: False),
    },
    "seller": {
        "honest": Rule("recommend only high quality", lambda view: view["current_quality"] == "high"),
        "always": Rule("recommend every unit", lambda view: True),
    },
}
"""The styles other than the advisor's, by the role in persuasion that they fit."""
PITCHES = {True: "I recommend this unit.", False: "This unit is low quality. I do not recommend it."}


@dataclass(eq=False)
class Autoplay:
    """One handing over of a game. With no `rule` the advisor moves, and with no `rounds` it goes on to the end."""

    rule: Rule | None
    rounds: int | None
    moves: dict[int, str] = field(default_factory=dict)
    """Each move that it has chosen, as a verb phrase, by round."""
    stopped: bool = False

    @classmethod
    def of(cls, game: GameView, style: str, rounds: int | None) -> "Autoplay":
        """The autoplay that a caller asks for, or a `UsageError` if the style does not fit the seat."""
        family = family_of(game)
        role = family.role(game["your_player"]) if family and family.name == "persuasion" else ""
        rules = RULES.get(role, {})
        if style != ADVISOR and style not in rules:
            seat = f"the {role} in persuasion" if role else "this game"
            choices = ", ".join([ADVISOR, *(f"{name} ({rule.words})" for name, rule in rules.items())])
            raise UsageError(f"The style {style} does not fit {seat}. Choose from: {choices}. Nothing was played.")
        return cls(rules.get(style), rounds)

    @property
    def chooser(self) -> str:
        """Who moves, as the subject of a sentence."""
        return f"Your rule ({self.rule.words})" if self.rule else "The advisor"

    def asks_the_same(self, other: "Autoplay") -> bool:
        return (self.rule, self.rounds) == (other.rule, other.rounds)

    def is_done(self, round_number: int) -> bool:
        """Whether the turn of this round is past those that it was asked to play."""
        return bool(self.rounds and self.moves and round_number >= min(self.moves) + self.rounds)

    def choose(self, game: GameView) -> tuple[Action, Attribution]:
        """The move for a pending game, which is added to `moves`."""
        if self.rule is None:
            move, attribution, words = advised_move(game, ADVISOR)
        else:
            says_yes, menu = self.rule.says_yes(game["game_state"]), menu_of(game)
            is_text = menu and menu.message == "required"
            said = {"message": PITCHES[says_yes]} if is_text else {"decision": "yes" if says_yes else "no"}
            move, words = mend(game, said).action, self.rule.words
            attribution = Attribution("rule", f"The rule was to {words}.")
        self.moves[round_of(game)] = words
        return move, attribution

    def report(self, game: GameView) -> str | None:
        """What happened in the rounds that it played, in a few sentences; None if it played none."""
        if not self.moves:
            return None
        first, last = min(self.moves), max(self.moves)
        played = f"{self.chooser} played " + (f"round {first}." if first == last else f"rounds {first} to {last}.")
        family = family_of(game, ("words", "moves"))
        if family is None or family.name != "persuasion":
            moves = ", then to ".join(list(self.moves.values())[-MOVES_TOLD:])
            return f"{played} {'In the end it' if len(self.moves) > MOVES_TOLD else 'It'} chose to {moves}."
        rows = [row for row in game["game_state"]["history"] if row["round"] in self.moves]
        return " ".join([played, *self._trades(rows, family.role(game["your_player"]))])

    def _trades(self, rows: list[Json], role: str) -> list[str]:
        qualities = [row.get("quality") for row in rows if row["bought"]]
        trades = f"You {'bought' if role == 'buyer' else 'sold'} {len(qualities)} of {len(rows)}"
        if qualities:
            earned = money(sum(row.get(f"{role}_payoff", 0) for row in rows))
            trades += f" ({qualities.count('high')} high quality, {qualities.count('low')} low), which paid {earned}"
        unclear = sum(_stance(row) == "unclear" for row in rows) if self.rule is RULES["buyer"]["follow"] else 0
        passed = f"It passed on {unclear} where the message was neither a recommendation nor a warning."
        return [f"{trades}.", *([passed] if unclear else [])]


def advised_move(game: GameView, by: str) -> tuple[Action, Attribution, str]:
    """The advisor's move in a pending game, its reason for the journal to credit to `by`, and the move in words."""
    from glee_mcp.advisor.advice import explain

    advice = explain(game)
    return mend(game, advice.move).action, Attribution(by, advice.why()), advice.phrase(advice.move)
