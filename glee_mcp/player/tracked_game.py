"""One game, as far as the player knows it."""

import asyncio
from dataclasses import dataclass, field

from glee_mcp.games import LOST_OUTCOME, Action, GameRead, GameStatus, Json
from glee_mcp.games.turn import round_of
from glee_mcp.player.autoplay import Autoplay
from glee_mcp.player.payloads import Review


@dataclass
class FormState:
    """The asking of the person for one turn's move. The model is told none of it."""

    key: str
    tries: int = 0
    problem: str = ""
    """Why their last answer was not played."""
    may_lose: bool = False
    """Whether that was a loss, which they may now allow."""


@dataclass(eq=False)
class TrackedGame:
    """A game's newest payload, with the timing and bookkeeping that the player keeps beside it."""

    payload: GameRead
    """The newest pending game or game read. On our turn it has all eight keys of a pending game."""
    status: GameStatus = "waiting"
    result: Json | None = None
    review: Review | None = None
    """None until the platform has answered; empty if it has no review."""
    reviewing: "asyncio.Task[None] | None" = None
    playing: bool = False
    """Whether this process joined it or moved in it, and so must see it to its end."""
    autoplay: Autoplay | None = None
    """Kept after it has stopped, until a reply has told what it played."""
    practice: bool = False
    """Whether this process started it as a practice game."""
    undo_round: int | None = None
    """The round in which the last call that played began: a counteroffer or an autoplay takes several."""
    advised_round: int | None = None
    """The last round in which the guard asked the advisor to move."""
    advised_next: tuple[int, Action] | None = None
    """The round and the offer of an advised counteroffer, whose turn has not come yet."""
    notes: list[str] = field(default_factory=list)
    """What the model has not been told yet."""
    notice: str = ""
    """A note for the person, which the board shows, since it never sees `notes`."""
    reported: tuple[GameStatus, int] | None = None
    """The status and the round that the model was last told, or woken for."""
    board_wakes_until: float = 0.0
    """Until when a board is taken to be there that wakes the model after the person's move."""
    form: FormState | None = None
    waits: int = 0
    """How often the model was told to wait for the person's present turn."""
    person_is_away: bool = False
    """Whether the person has just left a form unanswered."""
    person_uses_page: bool = False
    """Whether their last move came from their page, so that no form is needed."""

    stale_before: float = 0.0
    """Replies to requests sent before this time are stale."""
    last_seen_waiting_at: float | None = None
    """The last moment when it is known not to have been our turn."""
    deadline: float = 0.0
    sending: "asyncio.Task[None] | None" = None
    """The move under way. Nobody else, the guard included, moves meanwhile."""
    next_move: Action | None = None
    """The offer that `sending` goes on to make, if it began with the rejection of a counteroffer."""
    missing_since: float | None = None
    """Since when the platform has said that it has no such game."""

    waiting_since: float = 0.0
    can_end: bool = True
    """Whether the rules let the game end before our next turn."""
    reads: int = 0
    """The reads of this wait that found the opponent still thinking."""
    read_at: float = 0.0

    @property
    def id(self) -> str:
        return self.payload["game_id"]

    @property
    def family(self) -> str:
        return self.payload["game_family"]

    @property
    def round(self) -> int:
        return round_of(self.payload)

    @property
    def lost(self) -> bool:
        """Whether it is finished only because the platform no longer had it."""
        return self.result is not None and self.result.get("outcome") == LOST_OUTCOME

    @property
    def running_autoplay(self) -> Autoplay | None:
        return self.autoplay if self.autoplay and not self.autoplay.stopped and self.status != "finished" else None

    def start_waiting(self, since: float) -> None:
        """Begin a wait for the opponent, during which the game may end."""
        self.waiting_since, self.can_end, self.reads = since, True, 0


def status_of(read: GameRead) -> GameStatus:
    """Whose turn a game read shows. A status that we do not know means an end only with a result."""
    if read.get("result") or read.get("status") in ("completed", "no_deal"):
        return "finished"
    return "your_turn" if read["game_state"].get("current_player") == read["your_player"] else "waiting"
