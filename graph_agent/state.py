"""What the two graphs carry from step to step."""

from typing import TypedDict

from glee_mcp.games import Json
from graph_agent.policies import Decision


class SupervisorState(TypedDict, total=False):
    lobby: Json
    """The server's last word on what is open and queued."""
    inheriting: bool
    """True until every game that an earlier run left open has shown."""
    started: dict[str, int]
    """This run's own games that have shown, by family."""
    closed_until: float
    """Before this moment the platform takes no join."""
    servers: int
    """How many servers had been started when the queues were last swept."""
    swept: bool
    """Whether the platform's own count was read after the last game."""
    summary: Json


class GameState(TypedDict, total=False):
    game_id: str
    game: Json
    """The server's last Game, with `raw`."""
    due: float
    """When the policy's time for this turn ends."""
    decision: Decision
    refusal: str | None
    """Why the turn has no move yet, if one was tried."""
    repaired: bool
