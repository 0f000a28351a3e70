"""The replies of the MCP tools. Each tool's output schema is made from its type here."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict

from glee_mcp.games.types import Json

GameStatus = Literal["your_turn", "waiting", "finished"]
LOST_OUTCOME = "unknown"
"""The outcome of a game that the platform no longer has. Such a game is open again if it shows again."""


class GameReply(TypedDict):
    """One game in words: the reply of `game_state`, `move` and `autoplay`.

    `raw` comes with `full=true`. It is a `PendingGame` on your turn, and a `GameRead` otherwise. In a game against
    the person, `link` is the page of their seat.
    """

    game_id: str
    game_family: str
    status: GameStatus
    round: int
    summary: str
    opponent_message: NotRequired[str]
    expects: NotRequired[dict[str, str]]
    seconds_left: NotRequired[float]
    link: NotRequired[str]
    notes: NotRequired[list[str]]
    result: NotRequired[Json]
    percentile: NotRequired[float]
    your_payoff: NotRequired[float]
    advisor_payoff: NotRequired[float]
    rewind_round: NotRequired[int]
    undo_round: NotRequired[int]
    raw: NotRequired[Json]


class Inherited(TypedDict):
    """What was open before the server joined any queue: the ids of those that have shown, and how many are `unseen`."""

    games: list[str]
    unseen: int


class LobbyReply(TypedDict):
    """Everything that is open: the reply of `queue`, `pending_games` and `leave_queue`.

    `games` need a move, but for a game against the person, which is there for its `link` whoever is on turn.
    `waiting` holds the ids of the other open games, `queued` names families, and `unseen`
    counts games that may have begun without showing yet. `unreadable` has the error of each game whose payload stays
    unreadable, by its id. Only an agent's server tells what it has `inherited`. `more` counts the open games that
    come after those shown, which were left out to keep a chat's reply short.
    """

    platform: str
    games: list[GameReply]
    waiting: list[str]
    queued: list[str]
    unseen: int
    more: NotRequired[int]
    unreadable: NotRequired[dict[str, str]]
    inherited: NotRequired[Inherited]
    notes: NotRequired[list[str]]


class StatsReply(TypedDict):
    """The reply of `stats`. `scores` and `recent` are keyed by family, and only our arena gives `recent`.

    `summary` tells a person's progress and the model's rating, and `records` has the ratings by `person` and `model`.
    `drill`, and `retry` too, holds the arguments of `queue` for a fresh game that trains the person's weakness.
    """

    summary: NotRequired[str]
    records: NotRequired[dict[str, Json]]
    drill: NotRequired[Json]
    retry: NotRequired[Json]
    platform: str
    agent_id: NotRequired[str]
    agent_name: NotRequired[str]
    scores: NotRequired[dict[str, Json]]
    active_games: NotRequired[int]
    recent: NotRequired[dict[str, Json]]
    notes: NotRequired[list[str]]


class WeighedMove(TypedDict):
    """A move, with its chance of being accepted and the game's expected payoff after it."""

    move: Json
    chance: NotRequired[float]
    expected_payoff: NotRequired[float]


class AdviceReply(TypedDict):
    """The reply of `advise`. `move` holds every argument of the `move` tool, `game_id` and `round` too.

    Where the plan is to wait, `autoplay` holds the arguments of that tool for those rounds.
    """

    move: Json
    why: str
    beliefs: NotRequired[str]
    chance: NotRequired[float]
    expected_payoff: NotRequired[float]
    alternatives: NotRequired[list[WeighedMove]]
    proposed: NotRequired[WeighedMove]
    verdict: NotRequired[str]
    autoplay: NotRequired[Json]
    notes: NotRequired[list[str]]


class PastGame(TypedDict):
    """One finished game in the journal. `practice`, `rewound` and `assisted` are there only if true.

    `player` is there only for a game that the model played as itself.
    """

    game_id: str
    game_family: str
    player: NotRequired[str]
    role: NotRequired[str]
    opponent: NotRequired[str]
    outcome: str
    payoff: NotRequired[float]
    advisor_payoff: NotRequired[float]
    percentile: NotRequired[float]
    practice: NotRequired[bool]
    rewound: NotRequired[bool]
    assisted: NotRequired[bool]
    finished_at: str


class PastGamesReply(TypedDict):
    """The reply of `past_games`, newest first."""

    games: list[PastGame]
    notes: NotRequired[list[str]]


class HelpReply(TypedDict):
    """The reply of `help`. A row of `leaderboard` has `rank`, `rating`, `games` and `name`, its owner's text.

    For a family, `text` has the rules for a person, and `rulebook` those for a program, with the settings.
    """

    topic: str
    text: str
    rulebook: NotRequired[str]
    leaderboard: NotRequired[list[Json]]
    notes: NotRequired[list[str]]


class GuardMove(TypedDict):
    """An entry of a result's `_meta["glee/guard"]`: the advisor moved because the turn was about to time out."""

    game_id: str
    round: int
