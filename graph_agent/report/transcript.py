"""One match in words: its settings, and each move and failed attempt, with the model's calls in short."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from glee_mcp.games import FAMILIES, MAX_MESSAGE_LENGTH, PLAYERS, Json, Move, game_rating
from glee_mcp.text import one_line
from graph_agent.analysis.types import WorstGame
from graph_agent.report import phrases

REPLY_LENGTH = 160
_OWN_CHOICE = ("", "house", "policy", "model", "advisor", "random", "recorded", "hybrid")


class Narrator:
    """Tells one game as the board does."""

    def __init__(self, family: str, config: Json) -> None:
        self._family, self._config = FAMILIES[family], config
        self._story = self._family.story(self._family, self._family.start(config, 0), "player_1")

    def settings(self) -> str:
        known = self._family.settings
        facts = [f"{label}: {value}" for label, value in self._story.facts()]
        switches = {key: value for key, value in self._config.items() if isinstance(value, bool) and key in known}
        facts += [known[key].told(value).capitalize() for key, value in switches.items()]
        return " ".join(f"{fact}." for fact in facts)

    def words(self, move: Move) -> str:
        """Without its round and its message."""
        who = self._family.title(move.player)
        who += "" if move.chosen_by in _OWN_CHOICE else f" (chosen by {move.chosen_by})"
        if move.fault:
            return f"{who}, {phrases.FAULTS.get(move.fault, move.fault)}: {one_line(move.cause, 600)}"
        return f"{who} {self._story.words(move)}"

    def line(self, move: Move) -> str:
        said = f': "{move.action["message"]}"' if move.action.get("message") else ""
        return one_line(f"{move.round}. {self.words(move)}{said}", 2 * MAX_MESSAGE_LENGTH)


def moves_of(game: WorstGame) -> list[Move]:
    """The moves that a summary has of a game."""
    seats = {FAMILIES[game["family"]].role(player): player for player in PLAYERS}
    drawn = {step["round"]: step["quality"] for step in game["moves"] if "quality" in step}
    return [
        Move(each["round"], seats[each["role"]], each["move"], "", drawn.get(each["round"])) for each in game["moves"]
    ]


def move_lines(
    narrator: Narrator, moves: Sequence[Move], calls: Iterable[Json], difference: tuple[Move, Move] | None = None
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
            yield f">> {narrator.line(move)}"
            yield f">> This is the first move that differs. It was: {narrator.line(difference[0])}"
        else:
            yield f"   {narrator.line(move)}"
        made[move.player] += not move.fault
        attempt = attempt + 1 if move.fault else 1


def score(percentile: float | None) -> str:
    if percentile is None:
        return "Not rated."
    return f"Percentile {phrases.share(percentile)}, house rating {round(game_rating(percentile))}."
