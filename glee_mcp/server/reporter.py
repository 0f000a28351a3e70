"""Telling the model of games and the lobby, with what to do next.

A reply is short, and the same size in round 99 as in round 1. What the model was told once, it is not told again.
"""

import json
from itertools import cycle

from glee_mcp.games import UNDONE, GameReply, GuardMove, Json, LobbyReply
from glee_mcp.games.turn import ending, expects, moves_so_far, opponent_message, payoff_of, situation
from glee_mcp.player.player import PlatformPlayer
from glee_mcp.player.review import ensure_review, review_in_words, rewind_round
from glee_mcp.player.tracked_game import TrackedGame
from glee_mcp.server.arguments import MAX_WAIT_SECONDS
from glee_mcp.settings import now

ENDING_NOTES, GUARD_NOTES = 5, 10
"""The most games that one reply has such a note on."""
UNREADABLE_SHOWN = 3
LOBBY_CHARACTERS = 3850
"""The room for a chat's lobby. With the note on the games that are left out, the reply stays under 4,000."""
WAITS_FOR_PERSON = 3
"""How often in one turn the model is sent to wait for the person, before it is told to end its reply."""
PRINTED_OPENING = (
    "The game has begun. First give the person the link, and tell them: from here on this host may print your tool "
    "results, which hold your private values, so they should not read those. Then call game_state with wait_seconds=20."
)


class Reporter:
    """Makes the replies of one player's tools."""

    def __init__(self, player: PlatformPlayer) -> None:
        self.player = player
        # Gemini CLI stops a model that makes the same call five times, so no two waits in a row are alike.
        self._waits = cycle(range(20, MAX_WAIT_SECONDS + 1))

    async def game(self, game: TrackedGame, *, full: bool = False, asks_person: bool = False) -> GameReply:
        """`asks_person` says that the host shows the person a form when `game_state` waits for them."""
        await ensure_review(self.player, game)
        reply = self._game(game, full, asks_person)
        self.player.tracker.mark_game_reported(game)
        return reply

    async def record(self, game: TrackedGame) -> Json:
        """A game with its whole history, and who chose each move. It takes no news from the model."""
        await ensure_review(self.player, game)
        turns = self.player.tracker.journal.turns(game.id).items()
        moves = [{"round": at, "move": turn.action, "by": turn.by} for at, turn in turns if turn.action]
        return {**self._facts(game, full=True), "your_moves": moves}

    def lobby(
        self,
        *,
        full: bool = False,
        first: TrackedGame | None = None,
        offset: int = 0,
        may_be_printed: bool = False,
        asks_person: bool = False,
    ) -> LobbyReply:
        """What is open, and notes on games that ended unreported.

        The games are in order: `first`, those that need a move, by urgency, and the others. They begin at `offset`,
        and a chat gets as many as fit in one reply. An agent, or a caller that asks for `full`, gets them all.
        `may_be_printed` says that the person may see this reply, and has not been warned of that yet.
        """
        player = self.player
        is_chat = not (full or player.unattended)
        games = sorted(
            player.own_games(), key=lambda game: (game is not first, game.status != "your_turn", game.deadline)
        )
        lobby = self._empty_lobby(UNREADABLE_SHOWN if is_chat else None)
        if is_chat and (lobby["queued"] or games) and not any(map(self._is_shown, games)):
            wait = f"No game needs a move yet. Call pending_games with wait_seconds={next(self._waits)}."
            lobby["notes"] = [*lobby.get("notes", ()), wait]
        room = LOBBY_CHARACTERS - len(json.dumps([lobby, _guard_notes(player.guard.unreported)]))
        for place, game in enumerate(games[offset:], offset):
            is_new_duel = game is first and player.person.plays_in(game)
            shown = self._game(game, full, asks_person) if is_new_duel or self._is_shown(game) else game.id
            if is_chat and player.settings.local and first and not isinstance(shown, str):
                if game is not first:
                    shown["summary"] = "An earlier game, still open. game_state tells its turn."
                elif is_new_duel and may_be_printed:
                    shown["summary"] = PRINTED_OPENING
            if is_chat and (room := room - len(json.dumps([shown]))) < 0 and place > offset:
                lobby["more"] = len(games) - place
                call = "pending_games" if first else f"pending_games with offset={place}"
                lobby["notes"] = [*lobby.get("notes", ()), f"{len(games)} games are open. For the others, call {call}."]
                break
            if isinstance(shown, str):
                lobby["waiting"].append(shown)
            else:
                lobby["games"].append(shown)
                player.tracker.mark_game_reported(game)
        player.tracker.unreported_endings.clear()
        return lobby

    async def skip_undone(self, original: str | None) -> None:
        """After a rewind, whose note tells of them, leave out the ends of `original` and of what it closed."""
        for ended in list(self.player.tracker.unreported_endings.values()):
            if ended.id == original or (ended.result or {}).get("outcome") == UNDONE:
                await self.game(ended)

    def news(self) -> tuple[list[str], Json]:
        """The notes and the `_meta` that go with whatever result comes next."""
        moves, self.player.guard.unreported = self.player.guard.unreported, []
        meta = {"glee/guard": moves, "glee/limits": self.player.connection.limits}
        return _guard_notes(moves), {key: value for key, value in meta.items() if value}

    def has_secrets(self) -> bool:
        """Whether the model is playing its own person, from whom it must keep what it is told."""
        return self.player.settings.local and any(map(self.player.person.plays_in, self.player.tracker.games.values()))

    def _is_shown(self, game: TrackedGame) -> bool:
        """A chat is shown a game against its person whoever is on turn, for the sake of its link."""
        return game.status == "your_turn" or (not self.player.unattended and self.player.person.plays_in(game))

    def _game(self, game: TrackedGame, full: bool, asks_person: bool = False) -> GameReply:
        reply = self._facts(game, full)
        if game.status == "waiting":
            reply["summary"] += f" {self._while_waiting(game, asks_person)}"
        return reply

    def _facts(self, game: TrackedGame, full: bool) -> GameReply:
        """One game, with its unreported notes. `full` adds the payload as `raw`."""
        player, reply, notes = self.player, brief(game), list(game.notes)
        if game.autoplay and not game.running_autoplay and (report := game.autoplay.report(game.payload)):
            notes.insert(0, report)
        if game.status == "your_turn":
            if (said := opponent_message(game.payload)) is not None:
                reply["opponent_message"] = said
            reply["expects"] = expects(game.payload)
            if (left := player.sender.seconds_left(game)) is not None:
                reply["seconds_left"] = round(left, 2 if left < 10 else None)
        elif game.status == "finished":
            self._add_result(game, reply)
        else:
            if autoplay := game.running_autoplay:
                reply["summary"] = f"{autoplay.chooser} is playing."
            notes += self._outage_notes()
        if player.person.plays_in(game):
            reply["link"] = player.person.page().link(game.id)
        elif player.settings.local and not player.unattended and (round_number := _undo_round(game)):
            reply["undo_round"] = round_number
        if notes:
            reply["notes"] = notes
        if full:
            reply["raw"] = _raw(game)
        return reply

    def _add_result(self, game: TrackedGame, reply: GameReply) -> None:
        player, review = self.player, game.review or {}
        by_model = not (player.unattended or player.person.plays_in(game)) and player.tracker.journal.is_models(game.id)
        reply["summary"] = f"{reply['summary']} {review_in_words(review, by_model=by_model)}".strip()
        reply["result"] = game.result or {}
        if (percentile := review.get("percentile")) is not None:
            reply["percentile"] = round(percentile, 4)
        if (payoff := payoff_of(reply["result"], game.payload["your_player"])) is not None:
            reply["your_payoff"] = payoff
        if (advisors := review.get("advisor_payoff")) is not None:
            reply["advisor_payoff"] = advisors
        if (round_number := rewind_round(review)) is not None:
            reply["rewind_round"] = round_number

    def _empty_lobby(self, most_unreadable: int | None) -> LobbyReply:
        """All of the lobby but its games."""
        player, tracker, unreadable = self.player, self.player.tracker, self.player.poller.unreadable
        queued, unseen = list(tracker.joins.open), tracker.joins.expected
        lobby = LobbyReply(platform=player.settings.platform, games=[], waiting=[], queued=queued, unseen=len(unseen))
        ended = list(tracker.unreported_endings.values())[-ENDING_NOTES:]
        notes = [f"Game {game.id} is over. {_ending(game)}" for game in ended]
        notes += self._outage_notes() if tracker.load else []
        notes += [each.error for each in unreadable.values()][:ENDING_NOTES]
        if lasting := [(game_id, each.error) for game_id, each in unreadable.items() if each.lasts]:
            lobby["unreadable"] = dict(lasting[:most_unreadable])
        unseen_inherited = sum(not join.family for join in unseen)
        if player.unattended and (tracker.joins.inherited or unseen_inherited):
            lobby["inherited"] = {"games": sorted(tracker.joins.inherited), "unseen": unseen_inherited}
        if notes:
            lobby["notes"] = notes
        return lobby

    def _outage_notes(self) -> list[str]:
        outage = self.player.connection.asked_to_wait or self.player.poller.failure
        return [str(outage)] if outage else []

    def _while_waiting(self, game: TrackedGame, asks_person: bool) -> str:
        wait = f"Call game_state with wait_seconds={next(self._waits)}"
        if game.running_autoplay:
            return f"{wait} to wait for the result."
        if not self.player.person.plays_in(game):
            return f"{wait} to wait for yours."
        if game.board_wakes_until > now():
            return "End your reply now: the board will tell you when the person has moved."
        game.waits += 1
        if game.person_is_away or game.waits > WAITS_FOR_PERSON:
            game.waits, game.person_is_away, game.person_uses_page = 0, False, False
            return f"The person has not moved. Give them the link, and end your reply. When they say so: {wait}."
        if asks_person and self.player.person.has_form(game):
            return f"{wait}: it asks the person for their move, in a form that you do not see."
        return f"{wait} to wait for yours."


def brief(game: TrackedGame, summary: str | None = None) -> GameReply:
    """Only the keys that every game's reply has. The usual `summary` tells the player's private values."""
    if summary is None and game.status == "your_turn":
        summary = situation(game.payload)
    elif summary is None:
        summary = _ending(game) if game.status == "finished" else "It is the opponent's turn."
    return GameReply(game_id=game.id, game_family=game.family, status=game.status, round=game.round, summary=summary)


def _guard_notes(moves: list[GuardMove]) -> list[str]:
    """The guard's moves in words, a note a game."""
    by_game: dict[str, list[int]] = {}
    for move in moves:
        by_game.setdefault(move["game_id"], []).append(move["round"])
    return [
        f"Time was running out in game {game_id}, so the advisor moved for you in "
        + (f"round {rounds[0]}." if len(rounds) == 1 else f"{len(rounds)} rounds, {rounds[0]} to {rounds[-1]}.")
        for game_id, rounds in list(by_game.items())[-GUARD_NOTES:]
    ]


def _undo_round(game: TrackedGame) -> int | None:
    """The round that takes back the last call. If an earlier process made it, that of the last own move."""
    me = game.payload["your_player"]
    return game.undo_round or next((at for at, by, _, *_ in reversed(moves_so_far(game.payload)) if by == me), None)


def _raw(game: TrackedGame) -> Json:
    if game.status == "your_turn":
        return dict(game.payload)
    status = game.payload.get("status", "completed") if game.status == "finished" else "active"
    read = {key: game.payload.get(key) for key in ("game_id", "game_family", "your_player", "opponent", "game_state")}
    return read | {"status": status, "result": game.result}


def _ending(game: TrackedGame) -> str:
    return ending(game.family, game.payload["your_player"], game.result or {})
