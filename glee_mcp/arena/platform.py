"""What an agent can ask of the arena, and what the arena does as time passes."""

import math
import random
import time
from collections import Counter
from collections.abc import Callable

from glee_mcp.arena.agents import HOUSE_NAME, local_person
from glee_mcp.arena.archive import iso_time
from glee_mcp.arena.errors import RequestRefused, family_named
from glee_mcp.arena.options import TIMEOUTS_BEFORE_COOLDOWN, ArenaOptions
from glee_mcp.arena.practice import PracticeRequest, game_like, game_to_order, with_choices
from glee_mcp.arena.ratings import scores_of
from glee_mcp.arena.referee import NewGame, Referee
from glee_mcp.arena.rewinding import earlier_turn, offers_beside
from glee_mcp.arena.stalled_games import scores_with_open_games
from glee_mcp.arena.store import ArenaStore
from glee_mcp.arena.store.agents import AgentAccount
from glee_mcp.arena.store.stored_game import StoredGame
from glee_mcp.games import FAMILIES, OTHER, PLAYERS, UNDONE, AnyFamily, GameRead, Json, PendingGame, Player, game_rating
from glee_mcp.games.types import OpponentInfo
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
        self._games_drawn: Counter[tuple[int, str, str]] = Counter()

    # The platform's requests

    def join(self, agent: AgentAccount, family_name: str) -> Json:
        self._require_open_season()
        with self.store.transaction():
            self._require_no_cooldown(agent)
            family = family_named(family_name, self.options.families)
            self._match_or_queue(agent, family)
        return {"status": "queued", "game_family": family.name}

    def leave(self, agent: AgentAccount, family_name: str | None) -> Json:
        family = family_named(family_name).name if family_name else None
        return {"status": "left_queue", "removed": self.store.queue.remove(agent.id, family), "game_family": family}

    def pending(self, agent: AgentAccount) -> list[PendingGame]:
        games = sorted(self.store.running.waiting_for(agent.id), key=lambda game: game.turn_started_at)
        return [game.match.pending(game.id, _opponent(game, game.match.on_turn)) for game in games]

    def move(
        self, agent: AgentAccount, game_id: str, action: Json, round_number: int | None = None, phase: str | None = None
    ) -> Json:
        """Play `action`, unless `round_number` or `phase` says that it was meant for another turn."""
        with self.store.transaction():
            game, player = self.own_game(agent, game_id)
            if game.match.over:
                raise RequestRefused(400, "Game is not active", code="game_not_active")
            if game.match.on_turn != player:
                raise RequestRefused(400, "It is not your turn", code="not_your_turn")
            state = game.match.state
            if round_number not in (None, state["round"]) or phase not in (None, state["phase"]):
                message = (
                    f"That move is for another turn. The game is in round {state['round']}, phase {state['phase']}"
                )
                raise RequestRefused(400, {"code": "wrong_round", "message": message})
            return self.referee.move(game, action)

    def game(self, agent: AgentAccount, game_id: str) -> GameRead:
        return self.seat_view(*self.own_game(agent, game_id))

    def seat_view(self, game: StoredGame, player: Player) -> GameRead:
        view = game.match.view(player)
        return {
            "game_id": game.id,
            "game_family": game.match.family.name,
            "your_player": player,
            "opponent": _opponent(game, player),
            "game_state": view,
            "status": game.status,
            "result": view.get("result"),
        }

    def stats(self, agent: AgentAccount) -> Json:
        # Read first, so that a game which another process ends meanwhile is among the stored scores too.
        left_open = scores_with_open_games(self.store, self.options.served, self.now(), agent.id)
        stored = scores_of(self.store, agent.id)
        scores = {name: {"rating": s.displayed_rating, "games_played": s.games} for name, s in stored.items()}
        for (_, name), lowered in left_open.items():
            scores[name].update(rating=lowered.displayed_rating, games_left_open=lowered.games - stored[name].games)
        return {
            "agent_id": agent.public_id,
            "agent_name": agent.name,
            "scores": scores,
            "active_games": self.store.running.count_active(agent.id),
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
            new = game_to_order(family, request, standing, self._next_rng(agent, family, "practice"))
            new = with_choices(new, request.role, request.opponent, self.options.hard)
            return {"game_id": self.referee.start(new, agent, practice=True).id}

    def review(self, agent: AgentAccount, game_id: str) -> Json:
        game, player = self.own_game(agent, game_id)
        if not game.match.over:
            raise RequestRefused(400, "Game is still active. Ask for its review when it is over")
        if game.ranks is None:
            raise RequestRefused(503, "The game is still being ranked. Ask again shortly", {"Retry-After": "1"})
        percentile, opponent = game.ranks[player]["percentile"], game.setup["seats"][OTHER[player]]
        undone = game.match.state["result"]["outcome"] == UNDONE
        return {
            **game.ranks[player],
            "game_rating": None if percentile is None else round(game_rating(percentile), 2),
            "practice": game.setup["practice"],
            "undone": undone,
            "rewound_from": game.setup.get("rewound_from"),
            "field": game.field,
            "config": game.setup["config"],
            "handpicked": any(game.setup.get(key) for key in ("house_kind", "level", "repeated")),
            "deal": None
            if undone
            else {key: game.setup.get(key) for key in ("seed", "house_seed", "house_kind", "level")},
            "opponent": {**opponent, "character": opponent["character"] or _CHARACTERS[opponent["type"]]},
            # An undone game goes on in its copy, which this would spoil.
            "revealed": "" if undone else game.match.family.reveal(game.match.state, player),
        }

    # The served arena's clock

    def restart_clocks(self) -> None:
        """Give every open turn of the served arena its full time, since nobody could move while it was down."""
        self.store.running.restart_clocks(self.now(), self.options.turn_seconds, self.options.person_turn_seconds)

    def tick(self) -> bool:
        """Do a batch of what has fallen due, and say whether there was any."""
        ranking = self._continue_ranking()
        if not self.store.running.due(self.now(), 1) and not self._due_joins():
            return ranking
        with self.store.transaction():
            for game in self.store.running.due(self.now(), BATCH):
                self.referee.handle_deadline(game)
            for agent_id, family in self._due_joins():
                self.store.queue.remove(agent_id, family)
                if not self._closed() and family in (self.options.families or FAMILIES):
                    agent = self.store.agents.with_id(agent_id)
                    self.referee.start(self._next_game(agent, family_named(family)), agent)
        return True

    def _continue_ranking(self) -> bool:
        """Play one game of self-play for the oldest unranked game, or finish it. False if there is none."""
        for game_id, steps in self.referee.unranked.items():
            for _ in steps:
                return True
            with self.store.transaction():
                game = self.store.find_game(game_id)
                if game and game.match.over and game.ranks is None:
                    self.referee.finish(game)
            del self.referee.unranked[game_id]
            return True
        return False

    def _due_joins(self) -> list[tuple[int, str]]:
        if self.options.house_after is None:
            return []
        return self.store.queue.due(self.now(), self.options.house_after, self.options.person_house_after, BATCH)

    def _match_or_queue(self, agent: AgentAccount, family: AnyFamily) -> None:
        waiting = self.store.queue.waiting_for(family.name) if self.options.served else None
        if waiting and waiting != agent.id:
            self.store.queue.remove(waiting, family.name)
            pair = sorted([agent, self.store.agents.with_id(waiting)], key=lambda each: each.name)
            new = self._next_game(pair[0], family)
            self._games_drawn[pair[1].id, family.name, "rated"] += 1  # it is the nth game of both
            self.referee.start(new, *pair)
        elif not waiting and self.options.house_after == 0:
            self.referee.start(self._next_game(agent, family), agent)
        elif not waiting:
            self.store.queue.add(agent.id, family.name, self.now())

    def _next_game(self, agent: AgentAccount, family: AnyFamily) -> NewGame:
        return NewGame.drawn(family, self._next_rng(agent, family, "rated"), self.options.settings)

    def _next_rng(self, agent: AgentAccount, family: AnyFamily, purpose: str) -> random.Random:
        if self.options.seed is None:
            return random.Random()
        self._games_drawn[agent.id, family.name, purpose] += 1
        nth = self._games_drawn[agent.id, family.name, purpose]
        # Embedded agents get the same games, for comparison. Served agents could tell each other what is hidden.
        who = agent.name if self.options.served else ""
        return random.Random(f"{self.options.seed}/{purpose}/{family.name}/{nth}/{who}")

    def own_game(self, agent: AgentAccount, game_id: str) -> tuple[StoredGame, Player]:
        game = self.store.find_game(game_id)
        if game is None:
            raise RequestRefused(404, "Game not found", code="not_found")
        player = game.seat_of(agent.id)
        if player is None:
            raise RequestRefused(403, "You are not a player in this game", code="not_a_player")
        return game, player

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
        new.disclosed, new.order = True, order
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
            new.rewound = game.id, turn.match
            closing += self._open_what_ifs(agent, game) if request.person and not game.served else []
            told = {
                "played": turn.played if new.scenario.player == seat else None,
                "offers": offers_beside(game, new.scenario.player, request.from_round),
                "undone": not game.match.over or game.match.state["result"]["outcome"] == UNDONE,
                "closed": [each.id for each in closing],
            }
        for each in closing:
            if (player := each.seat_of(agent.id)) is None:
                raise RequestRefused(403, "That game is another agent's, and still active", code="not_a_player")
            self.referee.undo(each, player)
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

    def _closed(self) -> bool:
        return self.options.closes_at is not None and self.now() >= self.options.closes_at

    def _require_open_season(self) -> None:
        opens, closes = (None if at is None else iso_time(at) for at in (self.options.opens_at, self.options.closes_at))
        if self._closed():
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
            raise RequestRefused(403, {"code": "agent_cooldown", "message": message}, retry_at=retry_at)


def _opponent(game: StoredGame, player: Player) -> OpponentInfo:
    if not game.setup["disclosed"]:
        return {"type": "hidden", "name": None}
    seat = game.setup["seats"][OTHER[player]]
    if seat["type"] == "house":
        return {"type": "agent", "name": HOUSE_NAME}
    return {"type": seat["type"], "name": seat["name"]}
