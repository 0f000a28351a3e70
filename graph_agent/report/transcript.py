"""One match as lines for a terminal: each move and failed attempt, with the model's calls in short."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from glee_mcp.games import FAMILIES, MAX_MESSAGE_LENGTH, Json, game_rating
from glee_mcp.text import one_line
from graph_agent.analysis.worst_games import in_words
from graph_agent.evaluation.plan import Move
from graph_agent.report import phrases

REPLY_LENGTH = 160
_OWN_CHOICE = ("house", "policy", "model", "advisor", "random", "recorded", "hybrid")


def move_lines(
    family: str, moves: Sequence[Move], calls: Iterable[Json], difference: tuple[Move, Move] | None = None
) -> Iterator[str]:
    """`difference` has a move of an earlier playing, and the one among `moves` that took its place."""
    waiting: dict[tuple[str, int, int], list[Json]] = defaultdict(list)
    for call in calls:
        waiting[call["player"], call["move"], call["attempt"]].append(call)
    made, attempt = Counter[str](), 1
    for move in moves:
        for call in waiting[move.player, made[move.player] + 1, attempt]:
            tokens = f"{call['input_tokens']:,} tokens in, {call['output_tokens']:,} out"
            detail = "" if call["kind"] == "answer" else f"{call['kind']}, {one_line(call['detail'], REPLY_LENGTH)}: "
            yield f"       model ({tokens}): {detail}{one_line(call['reply'], REPLY_LENGTH)}"
        if difference and move is difference[1]:
            yield f">> {_in_words(family, move)}"
            yield f">> This is the first move that differs. It was: {_in_words(family, difference[0])}"
        else:
            yield f"   {_in_words(family, move)}"
        made[move.player] += not move.fault
        attempt = attempt + 1 if move.fault else 1


def score(percentile: float | None) -> str:
    if percentile is None:
        return "Not rated."
    return f"Percentile {phrases.share(percentile)}, house rating {round(game_rating(percentile))}."


def _in_words(family: str, move: Move) -> str:
    notes = [f"{move.quality} quality"] if move.quality and move.player == "player_1" else []
    notes += [] if move.chosen_by in _OWN_CHOICE or not move.chosen_by else [f"chosen by {move.chosen_by}"]
    who = f"{move.round}. {FAMILIES[family].role(move.player)}" + (f" ({', '.join(notes)})" if notes else "")
    if move.fault:
        return one_line(f"{who}, {phrases.FAULTS.get(move.fault, move.fault)}: {move.cause}", 600)
    said = f' "{move.action["message"]}"' if "message" in move.action else ""
    return one_line(f"{who}: {in_words(move.action)}{said}", 2 * MAX_MESSAGE_LENGTH)
