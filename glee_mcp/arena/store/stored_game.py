"""A game as the arena keeps it."""

from dataclasses import dataclass, field
from typing import Literal, NotRequired, TypedDict

from glee_mcp.games import FORFEITS, OTHER, UNDONE, AnyFamily, Drawing, GameRecord, Json, Match, Player, Scenario

UNNAMED_PERSON = "a person"


class SeatOccupant(TypedDict):
    type: Literal["agent", "human", "house"]
    name: str
    character: str | None
    route: NotRequired[Literal["page", "program"]]
    """How a person on a served arena joined. A game from before format 5 does not say."""


class RewindPoint(TypedDict):
    """The game that a rewound one is a copy of, and the round in which the copy began."""

    game_id: str
    round: int


class GameTerms(TypedDict):
    """What the arena settles beside a game's scenario and its players."""

    disclosed: bool
    """Whether the players are told each other's names."""
    repeated: NotRequired[bool]
    """Whether it has the draws of an earlier game."""
    drawn: NotRequired[Drawing | None]
    rewound_from: NotRequired[RewindPoint]
    secret: NotRequired[bool]
    """Whether it has a hidden value that is fixed for other games too, so that only its players may see it."""
    order: NotRequired[Json | None]
    """The request with which an agent that runs by itself began a game against a person. A rematch repeats it."""


class GameSetup(GameTerms):
    """All that is fixed before the first move."""

    config: Json
    seed: int
    house_seed: int
    house_kind: str | None
    """The kind of house opponent that was asked for; None where `house_seed` chose it."""
    seats: dict[Player, SeatOccupant]
    practice: bool
    level: NotRequired[str | None]
    """The level of the opponent, easy or hard, that takes the house's place."""
    label: NotRequired[str | None]
    """The exercise that it counts in."""


class SeatRanking(TypedDict):
    percentile: float | None
    """None where the other side's forfeit voided the game, or it was undone."""
    rated: bool
    rated_as: NotRequired[float]
    """The lower percentile that went into the rating, to make up for an undone game."""
    voided: NotRequired[bool]
    """Whether the teacher took the game out of the marks."""


@dataclass
class StoredGame:
    id: str
    family: AnyFamily
    served: bool
    agents: dict[Player, int | None]
    """Each seat's agent; None for the house."""
    setup: GameSetup
    match: Match
    started_at: float
    turn_started_at: float
    due_at: float | None = None
    """When the clock must act: the turn times out, or the house has thought enough. Never set in embedded play."""
    paused: bool = False
    """Whether a stop has taken its clock away, until its players are back."""
    ranks: dict[Player, SeatRanking] = field(default_factory=dict)
    """Empty until it is finished."""

    @property
    def agent_on_turn(self) -> int | None:
        return self.agents[self.match.on_turn]

    @property
    def result(self) -> Json:
        """Only once it is over."""
        result: Json = self.match.state["result"]
        return result

    @property
    def forfeited_by(self) -> Player | None:
        return self.match.on_turn if self.result["outcome"] in FORFEITS else None

    @property
    def status(self) -> str:
        if not self.match.over:
            return "active"
        return "no_deal" if self.result["outcome"] in (*FORFEITS, UNDONE) else "completed"

    def route(self, player: Player) -> str | None:
        return self.setup["seats"][player].get("route")

    def opponent(self, player: Player) -> SeatOccupant:
        """The other seat as `player` may know it. On a served arena a person's name is not told."""
        other = self.setup["seats"][OTHER[player]]
        name = UNNAMED_PERSON if self.served and other["type"] == "human" else other["name"]
        return SeatOccupant(type=other["type"], name=name, character=other["character"])

    def scenario(self, player: Player) -> Scenario:
        """What was drawn, for the one who sits as `player`."""
        setup = self.setup
        opponent = setup["house_seed"], setup["house_kind"], setup.get("level")
        return Scenario(self.family.name, setup["config"], player, setup["seed"], *opponent)

    def record(self, player: Player) -> GameRecord:
        return GameRecord.of(self.scenario(player), self.match)

    def seat_of(self, agent: int) -> Player:
        """The seat of one of its `agents`."""
        return "player_1" if self.agents["player_1"] == agent else "player_2"

    def revealed_state(self) -> Json:
        """The state with nothing hidden from either seat, for when the game is over."""
        return {key: value for key, value in self.match.state.items() if not key.startswith("_")}
