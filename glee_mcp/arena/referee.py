"""Runs one game from its first turn to its ratings. Every method runs inside its caller's transaction."""

import logging
import random
import sqlite3
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial

from glee_mcp.arena.agents import AgentAccount, count_timeout, forget_timeouts
from glee_mcp.arena.classes.exercises import SeatRotation
from glee_mcp.arena.levels import FIELD, OpponentChoice
from glee_mcp.arena.options import ArenaOptions
from glee_mcp.arena.ratings import OFFENDER_PERCENTILE, rate, record_shortfall, would_gain
from glee_mcp.arena.rewinding import replayed
from glee_mcp.arena.store import (
    GameSetup,
    RewindPoint,
    SeatOccupant,
    SeatRanking,
    StoredGame,
    save_finished,
    save_running,
)
from glee_mcp.arena.wakeups import SeatChanges
from glee_mcp.games import (
    FORFEITS,
    MAX_ATTEMPTS,
    OTHER,
    PLAYERS,
    UNDONE,
    Family,
    GameSettings,
    IllegalMove,
    Json,
    Match,
    Player,
    game_percentile,
)
from glee_mcp.games.family import finish

log = logging.getLogger(__name__)


@dataclass
class Scenario:
    """What is drawn before a game: its configuration, seeds and seats, and whether the names are disclosed."""

    family: Family
    config: Json
    seed: int
    house_seed: int
    seat: Player
    """The seat of the agent for whom the game is drawn."""
    disclosed: bool
    opponent: OpponentChoice = field(default_factory=OpponentChoice)
    repeated: bool = False
    rewound: tuple[str, Match] | None = None
    """To begin in mid-game: the id of an earlier game, and the position in it."""
    order: Json | None = None
    """The request that a rematch repeats."""

    @classmethod
    def drawn(cls, family: Family, rng: random.Random, settings: GameSettings) -> "Scenario":
        seeds = rng.getrandbits(52), rng.getrandbits(52)
        [config] = settings.draw(family.name, rng)
        return cls(family, config, *seeds, seat=rng.choice(PLAYERS), disclosed=rng.random() < 0.5)


class Referee:
    def __init__(self, db: sqlite3.Connection, options: ArenaOptions, now: Callable[[], float]) -> None:
        self.db, self.options, self.now = db, options, now
        self._thinking = random.Random(options.seed)
        self.changes = SeatChanges()
        self._rotation = SeatRotation(db)
        self.unranked: dict[str, Iterator[None]] = {}
        """By id, the served games that ended off the grid, with the self-play that is to come before `finish`."""

    def start(
        self, scenario: Scenario, agent: AgentAccount, rival: AgentAccount | None = None, *, practice: bool = False
    ) -> StoredGame:
        """Start a game between two agents, or with no `rival` against the house."""
        seat, label = scenario.seat, None if practice else self.options.label
        if label:
            seat = self._rotation.take_seat(label, scenario.family.name, agent.id, rival.id if rival else None, seat)
        by_seat = {player: agent if player == seat else rival for player in PLAYERS}
        seats: dict[Player, SeatOccupant] = {}
        for player, seated in by_seat.items():
            if seated:
                seats[player] = SeatOccupant(
                    type="human" if seated.person else "agent", name=seated.name, character=None
                )
            else:
                house = scenario.opponent.seated(scenario.family.name, player, scenario.house_seed, self.options.hard)
                seats[player] = SeatOccupant(type="house", name=house.name, character=house.character)
        setup = GameSetup(
            config=scenario.config,
            seed=scenario.seed,
            house_seed=scenario.house_seed,
            house_kind=scenario.opponent.kind,
            seats=seats,
            disclosed=scenario.disclosed,
            practice=practice,
        )
        agents = {player: seated.id if seated else None for player, seated in by_seat.items()}
        match = Match.start(scenario.family.name, scenario.config, scenario.seed)
        if scenario.opponent.level:
            setup["level"] = scenario.opponent.level
        if label:
            setup["label"] = label
        if scenario.repeated:
            setup["repeated"] = True
        if scenario.rewound:
            original, match = scenario.rewound
            setup["rewound_from"] = RewindPoint(game_id=original, round=match.state["round"])
        if scenario.order:
            setup["order"] = scenario.order
        game = StoredGame(str(uuid.uuid4()), self.options.served, agents, setup, match, self.now(), self.now())
        for seated in by_seat.values():
            if seated and seated.person:
                self.db.execute("INSERT INTO person_games (person, game) VALUES (?, ?)", (seated.id, game.id))
        self._next_turn(game)
        return game

    def move(self, game: StoredGame, action: Json) -> Json:
        """Play for the agent on turn, and give the platform's reply."""
        match, player = game.match, game.match.on_turn
        error = attempts_left = None
        try:
            self._play(game, action)
        except IllegalMove as refusal:
            game.attempts += 1
            error, attempts_left = str(refusal), MAX_ATTEMPTS - game.attempts
            if not attempts_left:
                match.forfeit("invalid_moves_exceeded")
        # As on the platform, the reply knows nothing of the opponent's answer, however soon that comes.
        result = match.view(player)["result"] if match.over else None
        if error and not match.over:
            save_running(self.db, game)
        else:
            self._next_turn(game)
        return {
            "valid": error is None,
            "game_over": result is not None,
            "result": result,
            "error": error,
            "attempts_left": attempts_left,
        }

    def undo(self, game: StoredGame, player: Player) -> None:
        """Close the open game of the agent that is `player`, with no payoff and no rank."""
        agent, heading = game.agents[player], None if game.setup["practice"] else _rank_if_played_out(game, player)
        if agent is not None and heading is not None:
            record_shortfall(self.db, agent, game.match.family.name, heading)
        finish(game.match.state, {"player_1_payoff": None, "player_2_payoff": None, "outcome": UNDONE})
        game.field, game.ranks = FIELD.version, dict.fromkeys(PLAYERS, SeatRanking(percentile=None, rated=False))
        save_finished(self.db, game, self.now())

    def handle_deadline(self, game: StoredGame) -> None:
        """Let the house move, or time out the agent on turn."""
        if game.match.over:
            pass  # it was waiting for its rank when the arena stopped
        elif game.agent_on_turn is None:
            self._house_moves(game)
        else:
            game.match.forfeit("timeout")
        self._next_turn(game)

    def _play(self, game: StoredGame, action: object) -> None:
        now = self.now()
        game.match.play(action, max(round((now - game.turn_started_at) * 1000), 0))
        game.turn_started_at, game.attempts = now, 0

    def _next_turn(self, game: StoredGame) -> None:
        self.changes.notify(game.agents.values())
        while not game.match.over and game.agent_on_turn is None and not any(self.options.house_thinks):
            self._house_moves(game)
        if game.match.over:
            self._finish_or_defer(game)
            return
        match game.setup["seats"][game.match.on_turn]["type"]:
            case "house":
                seconds: float | None = self._thinking.uniform(*self.options.house_thinks)
            case "human":
                seconds = self.options.person_turn_seconds
            case "agent":
                seconds = self.options.turn_seconds
        game.due_at = None if seconds is None else self.now() + seconds
        save_running(self.db, game)

    def _house_moves(self, game: StoredGame) -> None:
        match, setup = game.match, game.setup
        try:
            house = opponent_of(game).seated(match.family.name, match.on_turn, setup["house_seed"], self.options.hard)
            self._play(game, house.move(match.view(match.on_turn)))
        except Exception:
            # The same view would fail again, so the game could never end.
            log.exception("The house could not move in game %s, which is void", game.id)
            match.forfeit("invalid_moves_exceeded")

    def _finish_or_defer(self, game: StoredGame) -> None:
        """Ranking off the grid can take seconds, for which a served arena must not keep everyone waiting."""
        match, config = game.match, game.setup["config"]
        ranks_no_payoff = match.state["result"]["outcome"] in FORFEITS and None in game.agents.values()
        if not game.served or ranks_no_payoff or FIELD.is_prepared(match.family.name, config):
            self.finish(game)
        else:
            game.due_at = None
            save_running(self.db, game)
            self.unranked[game.id] = FIELD.prepare(match.family.name, config)

    def finish(self, game: StoredGame) -> None:
        """Rank and rate a game that is over, and move it to the finished ones."""
        match, practice, outcome = game.match, game.setup["practice"], game.match.state["result"]["outcome"]
        game.field, game.ranks = FIELD.version, {}
        self.changes.notify(game.agents.values())
        innocent = self._compensation(game) if outcome in FORFEITS else None
        for player, agent in game.agents.items():
            rank = _ranking(game, player)
            percentile = game_percentile(match, player, rank, offender=OFFENDER_PERCENTILE, innocent=innocent)
            rated = agent is not None and percentile is not None and not practice
            game.ranks[player] = SeatRanking(percentile=percentile, rated=rated)
            if agent is None or practice:
                continue
            if percentile is not None and (counted := rate(self.db, agent, match.family.name, percentile)) < percentile:
                game.ranks[player]["rated_as"] = counted
            if outcome not in FORFEITS or player != match.on_turn:
                forget_timeouts(self.db, agent)
            elif outcome == "timeout":
                count_timeout(self.db, agent, self.now() + self.options.cooldown_seconds)
        save_finished(self.db, game, self.now())

    def _compensation(self, game: StoredGame) -> float | None:
        """The percentile that an agent's forfeit gives its rival; None if the game is void for the rival.

        A void game would let an agent take a rival's good result away. So the house plays a copy to its end, and a
        rival that has moved gets that percentile, unless it is better off without.
        """
        match, other = game.match, OTHER[game.match.on_turn]
        rival, has_moved = game.agents[other], any(by == other for _, by, _ in match.family.moves(match.state))
        if rival is None or game.agent_on_turn is None or not has_moved:
            return None
        percentile = _rank_if_played_out(game, other)
        gains = percentile is not None and would_gain(self.db, rival, match.family.name, percentile)
        return percentile if gains else None


def opponent_of(game: StoredGame) -> OpponentChoice:
    """The opponent that was asked for when the game began."""
    return OpponentChoice(game.setup["house_kind"], game.setup.get("level"))


def _ranking(game: StoredGame, player: Player) -> Callable[[float], float]:
    return partial(FIELD.percentile, game.match.family.name, game.setup["config"], player)


def _rank_if_played_out(game: StoredGame, player: Player) -> float | None:
    """`player`'s percentile if the house took over both seats after the last move; None if the house fails."""
    match, setup = replayed(game), game.setup
    house = {seat: FIELD.opponent(match.family.name, seat, setup["config"], setup["house_seed"]) for seat in PLAYERS}
    try:
        while not match.over:
            match.play(house[match.on_turn].move(match.view(match.on_turn)))
    except Exception:
        # The forfeit must still go through, or the game could never end.
        log.exception("The house could not play out game %s, which is void", game.id)
        return None
    return _ranking(game, player)(match.payoff(player))
