"""What an agent can ask of the arena, and what the arena does as time passes."""

import math
import random
import time
from collections.abc import Callable

from glee_mcp.arena.agents import HOUSE_NAME, local_person
from glee_mcp.arena.archive import iso_time
from glee_mcp.arena.errors import RequestRefused, family_named
from glee_mcp.arena.matchmaker import Matchmaker
from glee_mcp.arena.options import TIMEOUTS_BEFORE_COOLDOWN, ArenaOptions
from glee_mcp.arena.practice import PracticeRequest, earlier_turn, game_like, game_to_order, offers_beside, with_choices
from glee_mcp.arena.ratings import scores_of, scores_with_open_games
from glee_mcp.arena.referee import Referee
from glee_mcp.arena.store import ArenaStore
from glee_mcp.arena.store.agents import AgentAccount
from glee_mcp.arena.store.games import FinishedGame
from glee_mcp.arena.store.stored_game import RewindPoint, StoredGame
from glee_mcp.games import PLAYERS, UNDONE, GameRead, Json, PendingGame, Player, game_rating
from glee_mcp.games.types import OpponentInfo
from glee_mcp.games.wording import counted
from glee_mcp.text import one_line

BATCH = 20
"""The games that one tick starts, and the turns that it ends, at most: about 10 ms in which no request is served."""
MODEL_NAME = "the model"
"""What a chat's agent is called when it plays its own person."""
_CHARACTERS = {"agent": "Another agent.", "human": "A person."}


class Arena:
    """The platform's API as methods. Not thread-safe; no method awaits, so requests on one loop never interleave."""

    def __init__(self, store: ArenaStore, options: ArenaOptions, now: Callable[[], float] = time.time) -> None:
        self.store, self.options, self.now = store, options, now
        self.referee = Referee(store, options, now)
        self.matchmaker = Matchmaker(self.referee)
        self.presence = self.matchmaker.presence

    # The platform's requests

    def join(self, agent: AgentAccount, family_name: str) -> Json:
        self._require_open_season()
        with self.store.transaction():
            self._require_no_cooldown(agent)
            family = family_named(family_name, self.options.families)
            self.matchmaker.join(agent, family.name)
        return {"status": "queued", "game_family": family.name}

    def leave(self, agent: AgentAccount, family_name: str | None) -> Json:
        family = family_named(family_name).name if family_name else None
        removed = self.store.queue.remove(self.options.label, agent.id, family)
        return {"status": "left_queue", "removed": removed, "game_family": family}

    def pending(self, agent: AgentAccount) -> list[PendingGame]:
        self.presence.saw(agent)
        games = [game for game in self.store.running.waiting_for(agent.id) if not self.bar_to_moving(agent, game)]
        games.sort(key=lambda game: game.turn_started_at)
        return [
            game.match.pending(game.id, _opponent(game, game.match.on_turn), game.setup.get("drawn")) for game in games
        ]

    def move(
        self, agent: AgentAccount, game_id: str, action: Json, round_number: int | None = None, phase: str | None = None
    ) -> Json:
        """Play `action`, unless `round_number` or `phase` says that it was meant for another turn."""
        self.presence.saw(agent)
        with self.store.transaction():
            game, player = self.own_game(agent, game_id)
            if game.match.over:
                raise RequestRefused(400, "Game is not active", code="game_not_active")
            if bar := self.bar_to_moving(agent, game):
                raise RequestRefused(403, bar, code="not_playable_here")
            if game.match.on_turn != player:
                raise RequestRefused(400, "It is not your turn", code="not_your_turn")
            state = game.match.state
            if round_number not in (None, state["round"]) or phase not in (None, state["phase"]):
                message = (
                    f"That move is for another turn. The game is in round {state['round']}, phase {state['phase']}"
                )
                raise RequestRefused(400, {"code": "wrong_round", "message": message})
            return self.referee.move(game, action)

    def bar_to_moving(self, agent: AgentAccount, game: StoredGame) -> str | None:
        """Why this caller cannot move in its open game, whoever is on turn."""
        if not game.setup["practice"] and (label := game.setup.get("label")) != self.options.label:
            belongs = f"belongs to the exercise '{label}'" if label else "is from outside this exercise"
            return f"This game {belongs}. It is kept, and goes on when that is served again."
        route = game.route(game.seat_of(agent.id))
        if route == "page" and not agent.on_page:
            return "This game was joined on your page, so it takes moves only there."
        if route == "program" and agent.on_page:
            return "A chat or a program joined this game with your key, so it is played there, and is in no mark."
        return None

    def game(self, agent: AgentAccount, game_id: str) -> GameRead:
        game, player = self.own_game(agent, game_id)
        read = self.seat_view(game, player)
        if not game.match.over and self.bar_to_moving(agent, game):
            read["not_playable_here"] = True
        return read

    def seat_view(self, game: StoredGame, player: Player) -> GameRead:
        view = game.match.view(player)
        read: GameRead = {
            "game_id": game.id,
            "game_family": game.family.name,
            "your_player": player,
            "opponent": _opponent(game, player),
            "game_state": view,
            "status": game.status,
            "result": view.get("result"),
        }
        if drawn := game.setup.get("drawn"):
            read["drawn"] = drawn
        return read

    def stats(self, agent: AgentAccount) -> Json:
        # Read first, so that a game which another process ends meanwhile is among the stored scores too.
        left_open = scores_with_open_games(self.store, self.options, self.now(), agent.id)
        stored = scores_of(self.store, agent.id)
        scores = {name: {"rating": s.displayed_rating, "games_played": s.games} for name, s in stored.items()}
        for (_, name), lowered in left_open.items():
            scores[name].update(rating=lowered.displayed_rating, games_left_open=lowered.games - stored[name].games)
        active = [game for game in self.store.running.of_agent(agent.id) if not game.match.over]
        return {
            "agent_id": agent.public_id,
            "agent_name": agent.name,
            "scores": scores,
            "active_games": sum(not self.bar_to_moving(agent, game) for game in active),
        }

    # Our own requests

    def practice(self, agent: AgentAccount, request: PracticeRequest) -> Json:
        with self.store.transaction():
            if request.against_person:
                return {"game_id": self._start_against_person(agent, request)}
            if request.like:
                return self._repeat(agent, *self._game_to_repeat(agent, request.like), request)
            family = family_named(request.game_family, self.options.families)
            # Its review would tell, at no cost, what the rated games hide.
            standing = self.options.settings.without_hidden(family.name)
            new = game_to_order(family, request, standing, self.matchmaker.next_rng(agent, family.name, "practice"))
            new = with_choices(new, request.role, request.opponent, self.options.hard)
            return {"game_id": self.referee.start(new, agent, practice=True).id}

    def review(self, agent: AgentAccount, game_id: str) -> Json:
        game, player = self.own_game(agent, game_id)
        if not game.match.over:
            raise RequestRefused(400, "Game is still active. Ask for its review when it is over")
        if not isinstance(game, FinishedGame):
            raise RequestRefused(503, "The game is still being ranked. Ask again shortly", {"Retry-After": "1"})
        percentile, opponent = game.ranks[player]["percentile"], game.opponent(player)
        seeds = {key: game.setup.get(key) for key in ("seed", "house_seed", "house_kind", "level")}
        undone = game.result["outcome"] == UNDONE
        return {
            **game.ranks[player],
            "game_rating": None if percentile is None else round(game_rating(percentile), 2),
            "practice": game.setup["practice"],
            "undone": undone,
            "rewound_from": game.setup.get("rewound_from"),
            "field": game.field,
            "config": game.setup["config"],
            "handpicked": any(game.setup.get(key) for key in ("house_kind", "level", "repeated")),
            "deal": None if undone else seeds,
            "opponent": {**opponent, "character": opponent["character"] or _CHARACTERS[opponent["type"]]},
            # An undone game goes on in its copy, which this would spoil.
            "revealed": "" if undone else game.family.reveal(game.match.state, player),
        }

    # The teacher's requests

    def start_round(self, family_name: str) -> int:
        self._require_open_season()
        with self.store.transaction():
            return self.matchmaker.start_round(family_named(family_name, self.options.families).name)

    def void(self, game_id: str) -> None:
        with self.store.transaction():
            game = self.store.find_game(game_id)
            if game is None or not self.options.label or game.setup.get("label") != self.options.label:
                raise RequestRefused(404, "The exercise that is being served has no such game", code="not_found")
            self.referee.void(game)

    # The served arena's clock

    def restart_clocks(self) -> None:
        """After a time in which nobody could move. A game with a mark or a person at stake waits for its players."""
        with self.store.transaction():
            for game in self.store.running.live(self.options.label):
                has_person = any(seat["type"] == "human" for seat in game.setup["seats"].values())
                waits = not game.setup["practice"] and (has_person or bool(game.setup.get("label")))
                self.referee.restart_clock(game, paused=waits)
            self.matchmaker.read_meetings()  # it may know of games that a failed transaction did not keep
        self.store.has_failed = False

    def tick(self) -> bool:
        """Do a batch of what has fallen due, and say whether there was any."""
        if self.store.has_failed:
            self.restart_clocks()
        ranking, label = self.referee.rank_a_step(), self.options.label
        if not self.store.running.due(label, self.now(), 1) and not self.matchmaker.has_work():
            return ranking
        with self.store.transaction():
            due = self.store.running.due(label, self.now(), BATCH)
            for game in due:
                self.referee.handle_deadline(game)
            return self.matchmaker.match(BATCH) or bool(due) or ranking

    def own_game(self, agent: AgentAccount, game_id: str) -> tuple[StoredGame, Player]:
        game = self.store.find_game(game_id)
        if game is None:
            raise RequestRefused(404, "Game not found", code="not_found")
        if agent.id not in game.agents.values():
            raise RequestRefused(403, "You are not a player in this game", code="not_a_player")
        return game, game.seat_of(agent.id)

    def _start_against_person(self, agent: AgentAccount, request: PracticeRequest) -> str:
        """The id of a new game against the agent's local person. An agent that runs by itself gets its open one."""
        if self.options.served:
            advice = "Leave out opponent to meet whoever joins, or play in the local arena"
            raise RequestRefused(400, f"On a served arena people join by their own links. {advice}")
        if request.like:
            advice = "Leave out like, and choose the game with settings"
            raise RequestRefused(
                400, f"An earlier game's hidden values are known, so a person cannot play it. {advice}"
            )
        family, (person, _) = family_named(request.game_family), local_person(self.store, agent)
        order = None if request.person else request.model_dump(exclude_none=True)
        for game in self.store.running.of_agent(person.id):
            if order and game.setup.get("order") == order:
                return game.id
        # Counted in the store, or a seed would draw again after a restart what the last review has revealed.
        nth = self.store.people.count_games(person.id)
        rng = random.Random(None if self.options.seed is None else f"{self.options.seed}/person/{nth}")
        new = with_choices(game_to_order(family, request, self.options.settings, rng), request.role, None, None)
        new.terms |= {"disclosed": True, "order": order}
        named = agent._replace(name=MODEL_NAME) if request.person else agent
        return self.referee.start(new, named, person, practice=True).id

    def _repeat(self, agent: AgentAccount, game: StoredGame, seat: Player, request: PracticeRequest) -> Json:
        """Start a copy of `game`, whose `seat` is the one to take.

        Going back in an open game closes that game. In the embedded arena, a person's earlier what-ifs close too.
        """
        new = with_choices(game_like(game, seat, request), request.role, request.opponent, self.options.hard)
        told: Json = {}
        closing = [] if game.match.over else [game]
        if request.from_round:
            turn = earlier_turn(game, new.scenario.player, request.from_round)
            new.position = turn.match
            new.terms["rewound_from"] = RewindPoint(game_id=game.id, round=turn.match.state["round"])
            closing += self._open_what_ifs(agent, game) if request.person and not game.served else []
            told = {
                "played": turn.played if new.scenario.player == seat else None,
                "offers": offers_beside(game, new.scenario.player, request.from_round),
                "undone": not game.match.over or game.result["outcome"] == UNDONE,
                "closed": [each.id for each in closing],
            }
        for each in closing:
            if agent.id not in each.agents.values():
                raise RequestRefused(403, "That game is another agent's, and still active", code="not_a_player")
            self.referee.undo(each, agent.id)
        return {"game_id": self.referee.start(new, agent, practice=True).id, **told}

    def _open_what_ifs(self, agent: AgentAccount, game: StoredGame) -> list[StoredGame]:
        """The agent's other open games that went back in the same scenario as `game`."""
        return [
            other
            for other in self.store.running.of_agent(agent.id)
            if other.id != game.id and "rewound_from" in other.setup and other.setup["seed"] == game.setup["seed"]
        ]

    def _game_to_repeat(self, agent: AgentAccount, game_id: str) -> tuple[StoredGame, Player]:
        """The game and seat that `like` names. Embedded agents all belong to one user, so each may name any's."""
        game = self.store.find_game(game_id)
        if game is None or game.served != self.options.served:
            message = f"There is no such game as '{one_line(game_id, 40)}'. Set like to the id of a finished game"
            raise RequestRefused(404, message, code="not_found")
        if game.served:
            return self.own_game(agent, game_id)
        return game, next(player for player in PLAYERS if game.setup["seats"][player]["type"] == "agent")

    def _require_open_season(self) -> None:
        opens, closes = (None if at is None else iso_time(at) for at in (self.options.opens_at, self.options.closes_at))
        if self.options.is_closed(self.now()):
            code, message = "competition_closed", f"This arena closed at {closes}."
        elif self.options.opens_at is not None and self.now() < self.options.opens_at:
            code, message = "competition_not_open", f"This arena opens at {opens}."
        else:
            return
        season = {"competition_open_at": opens, "competition_close_at": closes}
        raise RequestRefused(403, {"code": code, "message": message, **season})

    def _require_no_cooldown(self, agent: AgentAccount) -> None:
        until = self.store.agents.cooldown_end(agent.id)
        if self.now() < until:
            retry_at = iso_time(math.ceil(until))
            message = (
                f"This agent's last {TIMEOUTS_BEFORE_COOLDOWN} games all timed out on its turn, so the queue is "
                f"closed to it. Check that it answers in time, and try again after {retry_at}"
            )
            if agent.person:
                message = (
                    f"You ran out of time in {TIMEOUTS_BEFORE_COOLDOWN} games in a row, so you can start no other for "
                    f"{counted(math.ceil((until - self.now()) / 60), 'minute')}, unless the host lets you back in."
                )
            raise RequestRefused(403, {"code": "agent_cooldown", "message": message}, retry_at=retry_at)


def _opponent(game: StoredGame, player: Player) -> OpponentInfo:
    if not game.setup["disclosed"]:
        return {"type": "hidden", "name": None}
    seat = game.opponent(player)
    if seat["type"] == "house":
        return {"type": "agent", "name": HOUSE_NAME}
    return {"type": seat["type"], "name": seat["name"]}
