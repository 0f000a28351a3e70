"""A person's seat: their games as the board draws them, and their moves. It holds only what that person may see."""

from collections.abc import Callable, Mapping

from glee_mcp.arena.archive import iso_time
from glee_mcp.arena.errors import RequestRefused
from glee_mcp.arena.platform import Arena
from glee_mcp.arena.practice import PracticeRequest
from glee_mcp.arena.store.agents import AgentAccount
from glee_mcp.arena.store.games import FinishedGame
from glee_mcp.arena.store.stored_game import SeatOccupant, StoredGame
from glee_mcp.games import FAMILIES, OTHER, UNDONE, GameStatus, GameView, IllegalMove, Json, Player, ending, situation
from glee_mcp.games.counteroffer import moves_meant
from glee_mcp.games.turn import as_pending
from glee_mcp.games.wording import percentile_explained
from glee_mcp.web.board_view import board_view

RESULTS_SHOWN = 50
SIMULATED = "a simulated opponent"
PAUSED = "This game is paused, with no clock, until you are both here. Meanwhile you can play another."
VOIDED = "Your teacher has voided this game, so it does not count, for or against you."

Reasons = Callable[[str], Mapping[int, Json]]
"""For a game's id: who chose each of the opponent's moves and why, by round."""


class PersonSeat:
    """One person's side of an arena, for the board in a chat or a browser."""

    def __init__(self, arena: Arena, person: AgentAccount, reasons: Reasons | None = None) -> None:
        self.arena, self.person, self._reasons = arena, person._replace(on_page=True), reasons

    def version(self) -> str:
        """A text that changes with every move, join, start and end that concerns this person."""
        return self.arena.store.people.version(self.person.id)

    def overview(self) -> Json:
        """Who the person is, the families that they are queued for, and their open games, newest first."""
        store, me = self.arena.store, self.person.id
        running = sorted(store.running.of_agent(me), key=lambda game: -game.started_at)
        return {
            "name": self.person.name,
            "served": self.arena.options.served,
            "exercise": self.arena.options.label,
            "open": [self._open_game(game) for game in running],
            "queued": store.queue.families_of(self.arena.options.label, me),
        }

    def lobby(self) -> Json:
        """What the person can join, with its rules, and their ratings and newest results."""
        store, me = self.arena.store, self.person.id
        counted = store.exercises.counted_games(self.arena.options.label, me)
        cooldown_end = store.agents.cooldown_end(me)
        return {
            "families": [{"name": name, "rules": FAMILIES[name].plain_rules} for name in self._joinable()],
            "house_after": self.arena.options.person_house_after,
            "exercise_games": {family: games for _, family, games in counted},
            "shut_out_until": iso_time(cooldown_end) if cooldown_end > self.arena.now() else None,
            "scores": self.arena.stats(self.person)["scores"],
            "results": [self._result(game) for game in store.people.newest_finished(me, RESULTS_SHOWN)],
        }

    def game(self, game_id: str) -> Json:
        """One of the person's games, as the board takes it."""
        game, player = self.arena.own_game(self.person, game_id)
        view, status, result = self._view(game, player)
        bar = self.arena.bar_to_moving(self.person, game)
        waiting = bar or (PAUSED if game.paused else "It is the opponent's turn.")
        summary = situation(view) if status == "your_turn" else waiting
        left = None if bar else self._seconds_left(game)
        review = self._review(game, player) if game.ranks else ""
        board = board_view(view, status, result, practice=game.setup["practice"], seconds_left=left, review=review)
        if result:
            summary = _forfeit_in_words(game, player) if game.forfeited_by else ending(game.family.name, player, result)
            if game.ranks and "voided" in game.ranks[player]:
                summary = VOIDED
            self._add_reasons(game_id, OTHER[player], board["story"])
        return {
            "game_id": game.id,
            "game_family": game.family.name,
            "status": status,
            "round": game.match.state["round"],
            "summary": summary,
            "board": board,
            "held": self._open_game(game)["held"] if status == "waiting" else None,
            "rematch": bool(game.setup.get("order")),
            "still_dealt": game.family.name in self._joinable(),
        }

    def move(self, game_id: str, round_number: int | None, move: Json, allow_loss: bool) -> None:
        """Mend and play a move for that round's turn. One that is refused costs no attempt."""
        view, status, _ = self._view(*self.arena.own_game(self.person, game_id))
        if status != "your_turn" or view["game_state"]["round"] != round_number:
            raise RequestRefused(400, "That turn is over, so the move was not played.", code="wrong_round")
        try:
            actions = moves_meant(view, move, allow_loss=allow_loss).moves
        except IllegalMove as refusal:
            raise RequestRefused(400, f"{refusal.problem} Nothing was sent.", code="illegal_move") from None
        for action in actions:
            self.arena.move(self.person, game_id, dict(action))

    def rematch(self, game_id: str) -> str:
        """Start another game against the agent of this one, as that agent ordered it. It returns the game's id."""
        game, player = self.arena.own_game(self.person, game_id)
        rival = game.agents[OTHER[player]]
        if not game.setup.get("order") or rival is None:
            raise RequestRefused(400, "This opponent takes no rematch.")
        request = PracticeRequest.model_validate(game.setup["order"])
        return str(self.arena.practice(self.arena.store.agents.with_id(rival), request)["game_id"])

    def _open_game(self, game: StoredGame) -> Json:
        is_held = game.paused or bool(self.arena.bar_to_moving(self.person, game))
        by_program = game.route(game.seat_of(self.person.id)) == "program"
        return {
            "game_id": game.id,
            "game_family": game.family.name,
            "your_turn": not is_held and not game.match.over and game.agent_on_turn == self.person.id,
            "held": "By a program" if by_program else "Paused" if is_held else None,
        }

    def _seconds_left(self, game: StoredGame) -> float | None:
        """The most that the turn can still take. An unnamed agent is given a person's time, or its clock would tell."""
        if game.match.over or game.due_at is None or game.agent_on_turn is None:
            return None
        options, left = self.arena.options, max(game.due_at - self.arena.now(), 0.0)
        if not game.setup["disclosed"] and game.setup["seats"][game.match.on_turn]["type"] == "agent":
            return left + (options.person_turn_seconds or 0) - (options.turn_seconds or 0)
        return left

    def _joinable(self) -> list[str]:
        options = self.arena.options
        return list(options.families or FAMILIES) if options.served else []

    def _view(self, game: StoredGame, player: Player) -> tuple[GameView, GameStatus, Json | None]:
        read = self.arena.seat_view(game, player)
        other = game.opponent(player)
        if other["type"] == "house" and game.setup["disclosed"]:
            read["opponent"] = {"type": "agent", "name": SIMULATED}
        if game.match.over:  # nothing is hidden any more
            read["opponent"] = {"type": other["type"], "name": _name_of(other)}
            read["game_state"] = game.revealed_state()
            return read, "finished", read["result"]
        can_move = game.match.on_turn == player and not self.arena.bar_to_moving(self.person, game)
        return (as_pending(read), "your_turn", None) if can_move else (read, "waiting", None)

    def _review(self, game: StoredGame, player: Player) -> str:
        review, family, result = self.arena.review(self.person, game.id), game.family, game.result
        story = family.story(family, game.revealed_state(), player)
        percentile, opponent = review["percentile"], review["opponent"]
        is_played_out = not game.forfeited_by and result["outcome"] != UNDONE
        sentences = [
            is_played_out and story.outcome(result, result[f"{player}_payoff"], ()).words,
            percentile is not None and f"That is {percentile_explained(percentile)}.",
            opponent["type"] == "house" and f"You met the simulated '{opponent['name']}': {opponent['character']}",
            review["revealed"],
        ]
        return " ".join(sentence for sentence in sentences if sentence)

    def _add_reasons(self, game_id: str, opponent: Player, story: Json) -> None:
        """Only for a finished game: a reason may name what its player knows."""
        reasons = self._reasons(game_id) if self._reasons else {}
        for move in story["moves"]:
            if move["player"] == opponent:
                move["credit"] = reasons.get(move["round"])

    def _result(self, game: FinishedGame) -> Json:
        player = game.seat_of(self.person.id)
        return {
            "game_id": game.id,
            "game_family": game.family.name,
            "role": game.family.role(player),
            "opponent": _name_of(game.opponent(player)),
            "outcome": game.result["outcome"],
            "forfeit": game.forfeited_by and _who_forfeited(game, player),
            "voided": "voided" in game.ranks[player],
            "by_program": game.route(player) == "program",
            "label": game.setup.get("label"),
            "payoff": game.result[f"{player}_payoff"],
            "percentile": game.ranks[player]["percentile"],
            "practice": game.setup["practice"],
            "finished_at": iso_time(game.finished_at),
        }


def _name_of(opponent: SeatOccupant) -> str:
    return SIMULATED if opponent["type"] == "house" else opponent["name"]


def _who_forfeited(game: StoredGame, player: Player) -> str:
    who = "You" if game.match.on_turn == player else "Your opponent"
    timed_out = game.result["outcome"] == "timeout"
    return f"{who} {'ran out of time' if timed_out else 'made too many invalid moves'}"


def _forfeit_in_words(game: StoredGame, player: Player) -> str:
    """Who forfeited the game, and what that means for `player`."""
    if game.setup["practice"] or not game.ranks:
        counts = "The game is over."
    elif game.match.on_turn == player:
        counts = "That forfeits the game, which counts as your lowest possible result."
    elif game.ranks[player]["rated"]:
        counts = "Simulated players played the game to its end, and their result in your seat counts for you."
    else:
        counts = "The game is void for you: it does not count, for or against you."
    return f"{_who_forfeited(game, player)}. {counts}"
