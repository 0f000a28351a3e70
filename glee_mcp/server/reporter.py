"""Telling the model of games and the lobby, with what to do next. What it was told once, it is not told again."""

import json
from itertools import cycle

from glee_mcp.games import UNDONE, GameReply, Json, LobbyReply
from glee_mcp.player.player import PlatformPlayer
from glee_mcp.player.review import ensure_review
from glee_mcp.player.tracked_game import TrackedGame
from glee_mcp.server.arguments import MAX_WAIT_SECONDS
from glee_mcp.server.rendering import render_empty_lobby, render_game, render_guard_notes
from glee_mcp.settings import now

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
        lobby = render_empty_lobby(player, UNREADABLE_SHOWN if is_chat else None)
        if is_chat and (lobby["queued"] or games) and not any(map(self._is_shown, games)):
            wait = f"No game needs a move yet. Call pending_games with wait_seconds={next(self._waits)}."
            lobby["notes"] = [*lobby.get("notes", ()), wait]
        room = LOBBY_CHARACTERS - len(json.dumps([lobby, render_guard_notes(player.guard.unreported)]))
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
        player.tracker.mark_lobby_reported(game["game_id"] for game in lobby["games"])
        return lobby

    async def skip_undone(self, original: str | None) -> None:
        """After a rewind, whose note tells of them, leave out the ends of `original` and of what it closed."""
        for ended in list(self.player.tracker.unreported_endings.values()):
            if ended.id == original or (ended.result or {}).get("outcome") == UNDONE:
                await self.game(ended)

    def news(self) -> tuple[list[str], Json]:
        """The notes and the `_meta` that go with whatever result comes next."""
        moves = self.player.guard.take_moves()
        meta = {"glee/guard": moves, "glee/limits": self.player.connection.limits}
        return render_guard_notes(moves), {key: value for key, value in meta.items() if value}

    def has_secrets(self) -> bool:
        """Whether the model is playing its own person, from whom it must keep what it is told."""
        return self.player.settings.local and any(map(self.player.person.plays_in, self.player.tracker.games.values()))

    def _is_shown(self, game: TrackedGame) -> bool:
        """A chat is shown a game against its person whoever is on turn, for the sake of its link."""
        return game.status == "your_turn" or (not self.player.unattended and self.player.person.plays_in(game))

    def _game(self, game: TrackedGame, full: bool, asks_person: bool = False) -> GameReply:
        reply = render_game(self.player, game, full=full)
        if game.status == "waiting":
            reply["summary"] += f" {self._while_waiting(game, asks_person)}"
        return reply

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
