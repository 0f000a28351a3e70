"""The worst games, kept move by move: a policy that is not deterministic could not play them again."""

from bisect import insort
from collections.abc import Sequence
from typing import Generic, NotRequired, TypeVar

from typing_extensions import TypedDict

from glee_mcp.arena.house import Opponent
from glee_mcp.games import (
    FAMILIES,
    PLAYERS,
    PRESENTERS,
    Action,
    FamilyPresenter,
    Json,
    Match,
    PlayedMove,
    Player,
    ending,
    money,
)
from glee_mcp.text import redact

WORST_GAMES = 3
"""How many are kept for each policy and family."""

_SWITCHES = {
    "complete_information": ("Incomplete information", "Complete information"),
    "messages_allowed": ("No messages", "With messages"),
    "is_seller_know_cv": ("The seller does not know the values", "The seller knows the values"),
    "is_buyer_know_p": ("The buyer does not know the odds", "The buyer knows the odds"),
}

T = TypeVar("T")


class ReplayStep(TypedDict):
    round: int
    role: str
    move: Action
    quality: NotRequired[str]


class Replay(TypedDict):
    """A finished game from one side: the house opponent's character, each move, the end, and what was hidden."""

    character: str | None
    moves: list[ReplayStep]
    ending: str
    hidden: str


class WorstGames(Generic[T]):
    """The lowest-ranked games so far. Ties go to the earlier scenario, so the order of arrival does not matter."""

    def __init__(self) -> None:
        self._kept: list[tuple[tuple[float, int, str], T]] = []

    def offer(self, percentile: float, position: int, game_id: str, item: T) -> bool:
        rank = percentile, position, game_id
        if len(self._kept) == WORST_GAMES and rank >= self._kept[-1][0]:
            return False
        insort(self._kept, (rank, item), key=lambda kept: kept[0])
        del self._kept[WORST_GAMES:]
        return True

    def items(self) -> list[T]:
        return [item for _, item in self._kept]


def replay_of(match: Match, me: Player, opponent: Opponent | None) -> Replay:
    family, state = match.family, match.state
    qualities = {row["round"]: row["quality"] for row in state.get("history", ()) if "quality" in row}
    moves: list[ReplayStep] = []
    for at, by, move in family.moves(state):
        if "message" in move:
            move = {**move, "message": redact(move["message"])}
        moves.append({"round": at, "role": family.role(by), "move": move})
        if by == "player_1" and at in qualities:
            moves[-1]["quality"] = qualities[at]
    return {
        "character": opponent.character if opponent else None,
        "moves": moves,
        "ending": ending(family.name, me, state["result"]),
        "hidden": family.reveal(state, me),
    }


def in_words(move: Action) -> str:
    """A move without its message."""
    amounts = [f"{name} {money(value)}" for name, value in move.items() if isinstance(value, int | float)]
    return ", ".join([move["decision"], *amounts] if "decision" in move else amounts)


def role_in_words(role: str) -> str:
    return role.replace("_", " ").title()


def game_in_words(family: str, config: Json) -> str:
    """A game's settings, as the board shows them."""
    facts = [f"{label}: {value}" for label, value in _presenter(family, config, ()).facts() if value]
    facts += [words[bool(config[key])] for key, words in _SWITCHES.items() if key in config]
    return "".join(f"{fact}. " for fact in facts).strip()


def steps_in_words(family: str, config: Json, steps: Sequence[ReplayStep]) -> list[str]:
    """Each move as the board tells it, without its message."""
    presenter, seats = _presenter(family, config, steps), {FAMILIES[family].role(player): player for player in PLAYERS}
    moves = (PlayedMove(step["round"], seats[step["role"]], step["move"]) for step in steps)
    return [f"{presenter.roles[move.player]} {presenter.words(move)}" for move in moves]


def _presenter(family: str, config: Json, steps: Sequence[ReplayStep]) -> FamilyPresenter:
    history = [{"round": step["round"], "quality": step["quality"]} for step in steps if "quality" in step]
    roles = {player: role_in_words(FAMILIES[family].role(player)) for player in PLAYERS}
    return PRESENTERS.get(family, FamilyPresenter)(config | {"round": 0, "history": history}, "player_1", roles)
