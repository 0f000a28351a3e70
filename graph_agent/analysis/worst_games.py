"""A game's record as the summary tells it, for each of a policy's worst games."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NotRequired

from typing_extensions import TypedDict

from glee_mcp.arena.house import Field
from glee_mcp.games import FAMILIES, Action, GameRecord, IllegalMove, Player, ending


class ToldMove(TypedDict):
    round: int
    role: str
    move: Action
    quality: NotRequired[str]


class ToldGame(TypedDict):
    """A finished game from one side: the house opponent's character, each move, the end, and what was hidden."""

    character: str | None
    moves: list[ToldMove]
    ending: str
    hidden: str


def told(record: GameRecord, me: Player, house: Field | None, faults: Sequence[tuple[str, int, str]] = ()) -> ToldGame:
    """`house` is the field that the record's opponent was drawn from, if this release has it.

    `faults` are the side's own, for a record that lacks the failed attempts.
    """
    scenario, family = record.scenario, FAMILIES[record.scenario.family]
    moves, result, hidden, character = record.moves, record.result, "", None
    if scenario.chance_seed is not None:  # an imported game had another referee, who may have allowed more
        match = record.final_match()
        moves, result = match.moves(), match.state["result"]
        hidden = family.reveal(match.state, me)
    elif result:
        with suppress(IllegalMove):  # a run folder keeps only part of a result
            result = record.match_after().state.get("result", {}) | result
    if house and scenario.opponent_seed is not None:
        character = house.opponent_in(scenario._replace(player=me)).character
    steps = [ToldMove(round=move.round, role=family.role(move.player), move=move.action) for move in moves]
    for step, move in zip(steps, moves, strict=True):
        if move.quality and move.player == "player_1" and move is not moves[-1]:  # only of a round that was played out
            step["quality"] = move.quality
    assert result
    words = ending(family.name, me, result)
    faults = [(move.fault, move.round, move.cause or "") for move in record.moves if move.fault] or faults
    if result["outcome"] == "timeout" and faults and faults[-1][0] == "exception":  # a platform would see only silence
        words = f"The game ended in a forfeit, because a policy {faults[-1][2]}."
    return {"character": character, "moves": steps, "ending": words, "hidden": hidden}
