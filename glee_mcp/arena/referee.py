"""Runs one game from its first turn to its ratings. All but `rank_a_step` run in the caller's transaction."""

import logging
import random
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from glee_mcp.arena.levels import FIELD, opponent_in
from glee_mcp.arena.options import TIMEOUTS_BEFORE_COOLDOWN, ArenaOptions
from glee_mcp.arena.ratings import OFFENDER_PERCENTILE, rate, record_shortfall, would_gain
from glee_mcp.arena.store import ArenaStore
from glee_mcp.arena.store.agents import AgentAccount
from glee_mcp.arena.store.stored_game import GameSetup, GameTerms, SeatOccupant, SeatRanking, StoredGame
from glee_mcp.arena.wakeups import Wakeups
from glee_mcp.games import (
    OTHER,
    PLAYERS,
    UNDONE,
    AnyFamily,
    Drawing,
    GameSettings,
    IllegalMove,
    Json,
    Match,
    Player,
    Scenario,
    game_percentile,
    play,
)

log = logging.getLogger(__name__)

_UNDONE_RESULT = {"player_1_payoff": None, "player_2_payoff": None, "outcome": UNDONE}


@dataclass
class NewGame:
    """A game that is about to start."""

    scenario: Scenario
    terms: GameTerms
    position: Match | None = None
    """Where it begins, if in mid-game."""

    @classmethod
    def drawn(cls, family: AnyFamily, rng: random.Random, settings: GameSettings) -> "NewGame":
        seeds = rng.getrandbits(52), rng.getrandbits(52)
        [config] = settings.draw(family.name, rng)
        scenario = Scenario(family.name, config, rng.choice(PLAYERS), *seeds)
        chosen = settings.conditions(family.name)[0]
        drawn = Drawing(chosen=list(chosen), deal_possible=False) if chosen else None
        return cls(scenario, GameTerms(disclosed=rng.random() < 0.5, drawn=drawn))


class Referee:
    def __init__(self, store: ArenaStore, options: ArenaOptions, now: Callable[[], float]) -> None:
        self.store, self.options, self.now = store, options, now
        self._thinking = random.Random(options.seed)
        self.wakeups = Wakeups()
        self.unranked: dict[str, tuple[bool, Iterator[None]]] = {}
        """By id, the served games that ended off the grid: whether it is practice, and the self-play to come."""

    def start(
        self, new: NewGame, agent: AgentAccount, rival: AgentAccount | None = None, *, practice: bool = False
    ) -> StoredGame:
        """Start a game between two agents, or with no `rival` against the house."""
        scenario, match = new.scenario, new.position or new.scenario.start()
        by_seat = {player: agent if player == scenario.player else rival for player in PLAYERS}
        setup = GameSetup(
            **new.terms,
            config=scenario.config,
            seed=scenario.chance_seed or 0,
            house_seed=scenario.opponent_seed or 0,
            house_kind=scenario.opponent_kind,
            level=scenario.level,
            seats={player: self._occupant(seated, scenario) for player, seated in by_seat.items()},
            practice=practice,
            label=None if practice else self.options.label,
        )
        agents, now = {player: seated.id if seated else None for player, seated in by_seat.items()}, self.now()
        game = StoredGame(str(uuid.uuid4()), match.family, self.options.served, agents, setup, match, now, now)
        for seated in by_seat.values():
            if seated and seated.person:
                self.store.people.add_game(seated.id, game.id)
        self._next_turn(game)
        return game

    def _occupant(self, account: AgentAccount | None, scenario: Scenario) -> SeatOccupant:
        if account is None:
            house = opponent_in(scenario, self.options.hard)
            return SeatOccupant(type="house", name=house.name, character=house.character)
        occupant = SeatOccupant(type="human" if account.person else "agent", name=account.name, character=None)
        if account.person and self.options.served:
            occupant["route"] = "page" if account.on_page else "program"
        return occupant

    def move(self, game: StoredGame, action: Json) -> Json:
        """Play for the agent on turn, and give the platform's reply."""
        match, player = game.match, game.match.on_turn
        error = attempts_left = None
        try:
            self._play(game, action)
        except IllegalMove as refusal:
            match.refuse()
            error, attempts_left = str(refusal), match.attempts_left
        # As on the platform, the reply knows nothing of the opponent's answer, however soon that comes.
        result = match.view(player)["result"] if match.over else None
        if error and not match.over:
            self.store.running.save(game)
        else:
            self._next_turn(game)
        return {
            "valid": error is None,
            "game_over": result is not None,
            "result": result,
            "error": error,
            "attempts_left": attempts_left,
        }

    def undo(self, game: StoredGame, agent: int) -> None:
        """Close the agent's open game, with no payoff and no rank."""
        if not game.setup["practice"] and (heading := _rank_if_played_out(game, game.seat_of(agent))) is not None:
            record_shortfall(self.store, agent, game.family.name, heading)
        game.match.end(dict(_UNDONE_RESULT))
        game.ranks = dict.fromkeys(PLAYERS, SeatRanking(percentile=None, rated=False))
        self.store.finished.add(game, self.now(), FIELD.version)

    def void(self, game: StoredGame) -> None:
        """Take a game out of the marks. If it is open, it ends with no payoff."""
        if not game.match.over:
            game.match.end({**_UNDONE_RESULT, "voided": True})
        if not game.ranks:
            self.store.finished.add(game, self.now(), FIELD.version)
        game.ranks = dict.fromkeys(PLAYERS, SeatRanking(percentile=None, rated=False, voided=True))
        self.store.finished.save_ranks(game)
        self.wakeups.notify(game.agents.values())

    def restart_clock(self, game: StoredGame, *, paused: bool) -> None:
        """Give the turn its full time, or if `paused` no clock. What waits for its rank is due now."""
        game.paused, game.turn_started_at = paused and not game.match.over, self.now()
        game.due_at = self.now() if game.match.over else self._deadline(game)
        self.store.running.save(game)
        self.wakeups.notify(game.agents.values())

    def rank_a_step(self, *, practice_too: bool = True) -> bool:
        """Play one game of self-play for an unranked game, a rated one first, or finish it. False if there is none."""
        if not self.unranked:
            return False
        game_id, (practice, steps) = min(self.unranked.items(), key=lambda item: item[1][0])
        if practice and not practice_too:
            return False
        for _ in steps:
            return True
        with self.store.transaction():
            if game := self.store.running.find(game_id):
                self.finish(game)
        del self.unranked[game_id]
        return True

    def handle_deadline(self, game: StoredGame) -> None:
        """Let the house move, or time out the agent on turn."""
        if game.match.over:
            pass  # it was waiting for its rank when the arena stopped
        elif game.agent_on_turn is None:
            self._house_moves(game, once=True)
        else:
            game.match.forfeit("timeout")
        self._next_turn(game)

    def _play(self, game: StoredGame, action: object) -> None:
        now = self.now()
        game.match.play(action, max(round((now - game.turn_started_at) * 1000), 0))
        game.turn_started_at = now

    def _next_turn(self, game: StoredGame) -> None:
        self.wakeups.notify(game.agents.values())
        if not game.match.over and game.agent_on_turn is None and not any(self.options.house_thinks):
            self._house_moves(game)
        if game.match.over:
            self._finish_or_defer(game)
            return
        game.due_at = self._deadline(game)
        self.store.running.save(game)

    def _deadline(self, game: StoredGame) -> float | None:
        match game.setup["seats"][game.match.on_turn]["type"]:
            case "house":
                seconds: float | None = self._thinking.uniform(*self.options.house_thinks)
            case _ if game.paused:
                seconds = None
            case "human":
                seconds = self.options.person_turn_seconds
            case "agent":
                seconds = self.options.turn_seconds
        return None if seconds is None else self.now() + seconds

    def _house_moves(self, game: StoredGame, *, once: bool = False) -> None:
        """Until the agent is on turn, or `once` after it has taken time to think."""
        match, seat = game.match, game.match.on_turn
        try:
            house = opponent_in(game.scenario(OTHER[seat]), self.options.hard)
            if once:
                self._play(game, house.move(match.view(seat)))
            else:
                play(match, {seat: house.move})
                game.turn_started_at = self.now()
        except Exception:
            # The same view would fail again, so the game could never end.
            log.exception("The house could not move in game %s, which is void", game.id)
            match.forfeit("invalid_moves_exceeded")

    def _finish_or_defer(self, game: StoredGame) -> None:
        """Ranking off the grid can take seconds, for which a served arena must not keep everyone waiting."""
        family, config = game.family.name, game.setup["config"]
        ranks_no_payoff = game.forfeited_by and None in game.agents.values()
        if not game.served or ranks_no_payoff or FIELD.is_prepared(family, config):
            self.finish(game)
        else:
            game.due_at, game.paused = None, False
            self.store.running.save(game)
            self.unranked[game.id] = game.setup["practice"], FIELD.prepare(family, config)

    def finish(self, game: StoredGame) -> None:
        """Rank and rate a game that is over, and move it to the finished ones."""
        match, family, practice, offender = game.match, game.family.name, game.setup["practice"], game.forfeited_by
        self.wakeups.notify(game.agents.values())
        innocent = self._compensation(game) if offender else None
        for player, agent in game.agents.items():
            rank = _ranking(game, player)
            percentile = game_percentile(match, player, rank, offender=OFFENDER_PERCENTILE, innocent=innocent)
            rated = agent is not None and percentile is not None and not practice
            game.ranks[player] = SeatRanking(percentile=percentile, rated=rated)
            if agent is None or practice:
                continue
            if percentile is not None and (counted := rate(self.store, agent, family, percentile)) < percentile:
                game.ranks[player]["rated_as"] = counted
            if player != offender:
                self.store.agents.forget_timeouts(agent)
            elif (
                game.result["outcome"] == "timeout"
                and self.store.agents.count_timeout(agent) >= TIMEOUTS_BEFORE_COOLDOWN
            ):
                self.store.agents.start_cooldown(agent, self.now() + self.options.cooldown_seconds)
                self.store.queue.remove_everywhere(agent)
        self.store.finished.add(game, self.now(), FIELD.version)

    def _compensation(self, game: StoredGame) -> float | None:
        """The percentile that an agent's forfeit gives its rival; None if the game is void for the rival.

        A void game would let an agent take a rival's good result away. So the house plays a copy to its end, and a
        rival that has moved gets that percentile, unless it is better off without.
        """
        match, other = game.match, OTHER[game.match.on_turn]
        rival, has_moved = game.agents[other], any(by == other for _, by, _, *_ in match.family.moves(match.state))
        if rival is None or game.agent_on_turn is None or not has_moved:
            return None
        percentile = _rank_if_played_out(game, other)
        gains = percentile is not None and would_gain(self.store, rival, match.family.name, percentile)
        return percentile if gains else None


def _ranking(game: StoredGame, player: Player) -> Callable[[float], float]:
    return partial(FIELD.percentile, game.family.name, game.setup["config"], player)


def _rank_if_played_out(game: StoredGame, player: Player) -> float | None:
    """`player`'s percentile if the house took over both seats after the last move; None if the house fails."""
    match, setup = game.record(player).match_after(), game.setup
    house = {seat: FIELD.opponent(match.family.name, seat, setup["config"], setup["house_seed"]) for seat in PLAYERS}
    try:
        play(match, {seat: each.move for seat, each in house.items()})
    except Exception:
        # The forfeit must still go through, or the game could never end.
        log.exception("The house could not play out game %s, which is void", game.id)
        return None
    return _ranking(game, player)(match.payoff(player))
