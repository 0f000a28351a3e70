"""Autoplay: who moves in a game that was handed over, the advisor or a person's simple rule, and until when."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from glee_mcp.errors import UsageError
from glee_mcp.games import Action, GameView, family_of, mend
from glee_mcp.games.turn import round_of
from glee_mcp.journal.writer import Attribution

if TYPE_CHECKING:
    from glee_mcp.advisor.style import Style

ADVISOR = "advisor"
MOVES_TOLD = 3
"""How many of its last moves a report names, unless each round pays."""


@dataclass(eq=False)
class Autoplay:
    """One handing over of a game. With no `rule` the advisor moves, and with no `rounds` it goes on to the end."""

    rule: "Style | None"
    rounds: int | None
    moves: dict[int, str] = field(default_factory=dict)
    """Each move that it has chosen, as a verb phrase, by round."""
    stopped: bool = False

    @classmethod
    def of(cls, game: GameView, style: str, rounds: int | None) -> "Autoplay":
        """The autoplay that a caller asks for, or a `UsageError` if the style does not fit the seat."""
        from glee_mcp.advisor.registry import STYLES

        family, me = family_of(game), game["your_player"]
        rules = STYLES.get(family.name, {}).get(me, {}) if family else {}
        if style != ADVISOR and style not in rules:
            seat = f"the {family.role(me)} in {family.name}" if family and rules else "this game"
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
            move, words = mend(game, self.rule.move(game["game_state"])).action, self.rule.words
            attribution = Attribution("rule", f"The rule was to {words}.")
        self.moves[round_of(game)] = words
        return move, attribution

    def report(self, game: GameView) -> str | None:
        """What happened in the rounds that it played, in a few sentences; None if it played none."""
        if not self.moves:
            return None
        first, last = min(self.moves), max(self.moves)
        played = f"{self.chooser} played " + (f"round {first}." if first == last else f"rounds {first} to {last}.")
        family, view = family_of(game), game["game_state"]
        if family and (brought := family.story(family, view, game["your_player"]).rounds_played(self.moves)):
            return f"{played} {brought} {self.rule.remark(view, set(self.moves)) if self.rule else ''}".strip()
        moves = ", then to ".join(list(self.moves.values())[-MOVES_TOLD:])
        return f"{played} {'In the end it' if len(self.moves) > MOVES_TOLD else 'It'} chose to {moves}."


def advised_move(game: GameView, by: str) -> tuple[Action, Attribution, str]:
    """The advisor's move in a pending game, its reason for the journal to credit to `by`, and the move in words."""
    from glee_mcp.advisor.advice import explain

    advice = explain(game)
    return mend(game, advice.move).action, Attribution(by, advice.why()), advice.phrase(advice.move)
