"""Who in a class is here, who is playing and who is stuck, for the teacher."""

from collections import Counter, defaultdict
from unicodedata import normalize

from glee_mcp.arena.options import TIMEOUTS_BEFORE_COOLDOWN
from glee_mcp.arena.platform import Arena
from glee_mcp.arena.presence import PAGE_SECONDS
from glee_mcp.arena.store.stored_game import StoredGame
from glee_mcp.games import OTHER, Json, Player
from glee_mcp.settings import LIVE_TURN_SECONDS

STATES = ("stuck", "playing", "waiting", "here", "away")
"""In the order in which they are listed."""


def attendance(arena: Arena) -> list[Json]:
    """A row for each account: its `state`, a `note` on that, its open game, and how many games are in its mark."""
    store, label = arena.store, arena.options.label
    here, shut_out = arena.presence.everyone(), store.agents.shut_out(arena.now())
    waiting = {join.agent.id for join in store.queue.joins(label)}
    counted = Counter[int]()
    for account, _, games in store.exercises.counted_games(label):
        counted[account] += games
    open_games = defaultdict(list)
    for game in sorted(store.running.rated(label), key=lambda game: (game.paused, game.turn_started_at)):
        for player, seated in game.agents.items():
            if not game.match.over:
                open_games[seated].append((game, player))
    rows: list[Json] = []
    for agent in store.agents.served():
        own = open_games[agent.id]
        if not agent.active:
            state, note = "away", "Deactivated"
        elif agent.id in shut_out:
            state, note = "stuck", f"Shut out after {TIMEOUTS_BEFORE_COOLDOWN} timeouts in a row"
        elif own and not own[0][0].paused:
            state, note = _state_in_game(arena, *own[0])
        else:
            state = "away" if agent.id not in here else "waiting" if agent.id in waiting else "here"
            note = f"A game against {_rival(*own[0])} is paused until both are here" if own else ""
        rows.append(
            {
                "id": agent.public_id,
                "player_name": agent.name,
                "state": state,
                "note": note,
                "game_id": own[0][0].id if own else None,
                "shut_out": not agent.active or agent.id in shut_out,
                "games": counted[agent.id],
            }
        )
    # NFKD parts an accent from its letter, or Émile would come after Zoë.
    return sorted(rows, key=lambda row: (STATES.index(row["state"]), normalize("NFKD", row["player_name"]).casefold()))


def _state_in_game(arena: Arena, game: StoredGame, player: Player) -> tuple[str, str]:
    rival, waited = _rival(game, player), arena.now() - game.turn_started_at
    # To show a new game or turn, a page drops its held request, which looks like closing until its next one.
    has_settled = waited > PAGE_SECONDS
    if has_settled and not arena.matchmaker.is_here(game, player):
        return "stuck", f"Has left a game against {rival}"
    if has_settled and not arena.matchmaker.is_here(game, OTHER[player]):
        return "stuck", f"In a game that {rival} has left"
    if waited > LIVE_TURN_SECONDS:
        return "stuck", f"Is slow to move against {rival}" if game.match.on_turn == player else f"Waits for {rival}"
    by_program = ", by a program" if game.route(player) == "program" else ""
    return "playing", f"Against {rival}{by_program}"


def _rival(game: StoredGame, player: Player) -> str:
    other = game.setup["seats"][OTHER[player]]
    return "a simulated opponent" if other["type"] == "house" else other["name"]
