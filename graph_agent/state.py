"""What the two graphs carry from step to step, and what a run returns."""

from typing import NotRequired

from typing_extensions import TypedDict

from glee_mcp.games import GameReply, Json, LobbyReply, Player
from graph_agent.models.reply_counts import ReplyCounts
from graph_agent.models.usage import UsageTotals
from graph_agent.policies.attempts import Attempt
from graph_agent.policies.move_counts import MoveCounts


class GameResult(TypedDict):
    """One finished game of a run. It has a `percentile` in the local arena, or if it had game settings."""

    game_id: str
    game_family: str
    your_player: Player
    outcome: str | None
    payoff: float | None
    percentile: NotRequired[float]


class RunSummary(TypedDict):
    """What `run` returns and `play --json` prints.

    `fallbacks` counts the moves that the advisor made for the policy, and `scores` is the platform's, by family.
    `usage`, `replies` and `moves` come with a model, and `unfinished` lists the games that a forced stop left open.
    `lost` lists those that the agent forfeited, as by a timeout, or that the platform no longer has.
    """

    results: list[GameResult]
    fallbacks: int
    scores: dict[str, Json]
    usage: NotRequired[UsageTotals]
    no_calls_seen: NotRequired[list[str]]
    """The policy's name, if there was a spending limit and none of its calls was seen."""
    replies: NotRequired[ReplyCounts]
    moves: NotRequired[MoveCounts]
    unfinished: NotRequired[list[str]]
    lost: NotRequired[list[str]]


class SupervisorState(TypedDict, total=False):
    lobby: LobbyReply
    """The server's latest list of what is open and queued."""
    started: dict[str, int]
    """This run's own games so far, by family."""
    closed_until: float
    """Before this moment the platform takes no join."""
    servers: int
    """How many servers had been started when the queues were last cleared."""
    confirmed_idle: bool
    """Whether the platform's own count, read after the last game, shows nothing open."""
    summary: RunSummary


class GameState(TypedDict, total=False):
    game_id: str
    game: GameReply | None
    """The server's latest reply, with `raw`; None if the game must be read again."""
    deadline: float | None
    """When the policy's time for this turn ends, on a platform with a clock."""
    attempts: list[Attempt]
    """The policy's attempts at this turn."""
