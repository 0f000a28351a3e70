"""The worst games, kept move by move: a policy that is not deterministic could not play them again."""

from bisect import insort
from typing import Generic, TypeVar

from glee_mcp.games import Action, Json, Player
from glee_mcp.games.turn import ending
from glee_mcp.games.wording import money
from graph_agent.evaluation.game import Game

WORST_GAMES = 3
"""How many are kept for each policy and family."""

T = TypeVar("T")


class Worst(Generic[T]):
    """The lowest-ranked games so far. Ties go to the earlier deal, so the order of arrival does not matter."""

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


def replay_of(game: Game, me: Player) -> Json:
    family, state = game.match.family, game.match.state
    qualities = {row["round"]: row["quality"] for row in state.get("history", ()) if "quality" in row}
    moves = []
    for at, by, move in family.moves(state):
        moves.append({"round": at, "role": family.role(by), "move": move})
        if by == "player_1" and at in qualities:
            moves[-1]["quality"] = qualities[at]
    return {
        "character": game.opponent and game.opponent.character,
        "moves": moves,
        "ending": ending(family.name, me, state["result"]),
        "hidden": family.reveal(state, me),
    }


def in_words(move: Action) -> str:
    """A move without its message."""
    amounts = [f"{name} {money(value)}" for name, value in move.items() if isinstance(value, int | float)]
    return ", ".join([move["decision"], *amounts] if "decision" in move else amounts)
