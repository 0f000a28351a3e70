"""The shapes that every family shares. They are the platform's own JSON, so they stay plain dicts."""

from typing import Any, Literal, NamedTuple, NotRequired

from typing_extensions import TypedDict  # on Python 3.11, pydantic reads no other

Json = dict[str, Any]
Player = Literal["player_1", "player_2"]

PLAYERS: tuple[Player, Player] = ("player_1", "player_2")
OTHER: dict[str, Player] = {"player_1": "player_2", "player_2": "player_1"}

MAX_MESSAGE_LENGTH = 2000
ROUND_CAP = 99
"""Where a game with no announced horizon ends."""
UNDONE = "undone"
"""The outcome of a game that our arena closed because its player went back in it. It has no payoffs."""


class Action(TypedDict, total=False):
    """A move. A turn's `Menu` says which of these keys it takes."""

    decision: str
    alice_gain: float
    bob_gain: float
    product_price: float
    my_share: float
    bid: float
    message: str


class Move(NamedTuple):
    """A move of either side, or a failed attempt at one."""

    round: int
    player: Player
    action: Action
    """Empty for a failed attempt."""
    chosen_by: str = ""
    """Such as `house`, `model` or `fallback`; empty where that is not known."""
    quality: str | None = None
    """What chance drew for the round, in a record that keeps it."""
    fault: str | None = None
    """For a failed attempt: `illegal`, `exception`, `timeout`, or a provider's `refusal`."""
    cause: str | None = None


class OpponentInfo(TypedDict):
    """Who the opponent is, as far as the platform tells."""

    type: str
    name: str | None


class ValidActions(TypedDict):
    """The kind of a turn, and the platform's description of each key of its move."""

    type: str
    fields: dict[str, str]


class Drawing(TypedDict):
    """How a game was drawn, where that was not straight from the grid. It gives away no hidden value."""

    chosen: list[str]
    """The keys of the settings that somebody chose."""
    deal_possible: bool
    """Whether it was drawn again until some deal could pay both players."""


class GameView(TypedDict):
    """A game as one player sees it. The keys of `game_state` depend on the family."""

    game_id: str
    game_family: str
    your_player: Player
    game_state: Json
    drawn: NotRequired[Drawing]
    """Only our arena tells this."""


class PendingGame(GameView):
    """A game that waits for your move: what a policy is given. `prompt` tells the rules and the turn in words."""

    phase: str
    opponent: OpponentInfo
    valid_actions: ValidActions
    prompt: str


class GameRead(GameView):
    """A game at any stage, as the platform's game endpoint returns it. The keys of `result` depend on the family."""

    opponent: NotRequired[OpponentInfo | None]
    status: NotRequired[str | None]
    result: NotRequired[Json | None]
    not_playable_here: NotRequired[bool]


class IllegalMove(ValueError):
    """A move that is refused. `problem` says what is wrong with it, and `advice` what would be legal."""

    def __init__(self, problem: str, advice: str = "") -> None:
        super().__init__(f"{problem} {advice}".rstrip())
        self.problem, self.advice = problem, advice


class LosingMove(IllegalMove):
    """A move that the rules allow, refused because it would lose money."""
