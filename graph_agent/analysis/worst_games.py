"""The worst games, kept move by move: a policy that is not deterministic could not play them again."""

from bisect import insort
from collections.abc import Sequence
from typing import Generic, NotRequired, TypeVar

from typing_extensions import TypedDict

from glee_mcp.arena.house import Opponent
from glee_mcp.games import (
    FAMILIES,
    PLAYERS,
    Action,
    Json,
    Match,
    Move,
    Player,
    ending,
    money,
)
from glee_mcp.text import redact

WORST_GAMES = 3
"""How many are kept for each policy and family."""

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
    for at, by, move, *_ in family.moves(state):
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
    rules = FAMILIES[family]
    facts = [f"{label}: {value}" for label, value in rules.story(rules, rules.start(config, 0), "player_1").facts()]
    switches = [key for key, value in config.items() if isinstance(value, bool) and key in rules.settings]
    facts += [rules.settings[key].told(config[key]).capitalize() for key in switches]
    return "".join(f"{fact}. " for fact in facts).strip()


def steps_in_words(family: str, config: Json, steps: Sequence[ReplayStep]) -> list[str]:
    """Each move as the board tells it, without its message."""
    rules = FAMILIES[family]
    story, seats = rules.story(rules, rules.start(config, 0), "player_1"), {rules.role(each): each for each in PLAYERS}
    qualities = {step["round"]: step.get("quality") for step in steps if "quality" in step}
    moves = (Move(each["round"], seats[each["role"]], each["move"], "", qualities.get(each["round"])) for each in steps)
    return [f"{rules.title(move.player)} {story.words(move)}" for move in moves]
