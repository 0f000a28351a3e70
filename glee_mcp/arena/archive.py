"""Finished games: the public ones for anyone, and all of them for the host. Nothing here reads a running game."""

from datetime import UTC, datetime
from typing import TextIO

from glee_mcp.arena.errors import RequestRefused, family_named
from glee_mcp.arena.store import ArenaStore
from glee_mcp.arena.store.games import FinishedGame
from glee_mcp.games import PLAYERS, Json
from glee_mcp.text import compact_json, write_csv

EXPORT_VERSION = 1
DEFAULT_PAGE, MAX_PAGE = 50, 100

_SEAT_COLUMNS = ("name", "type", "role", "payoff", "percentile", "rated")
_GAME_COLUMNS = ("game_id", "game_family", "arena", "practice", "started_at", "finished_at", "field", "outcome")


def page(
    store: ArenaStore,
    served: bool,
    family: str | None,
    before: int | None,
    limit: int,
    agent: str = "",
    label: str | None = None,
) -> Json:
    """The newest public games whose number is below `before`, and the `before` of the next page if there is one.

    With `agent`, only the games of the served agent of that name. With `label`, that exercise's, private ones too.
    """
    games = store.finished.newest(served, label, family and family_named(family).name, agent, before, limit + 1)
    more = len(games) > limit
    return {"games": [_summary(game) for game in games[:limit]], "next_before": games[-2].number if more else None}


def replay(store: ArenaStore, served: bool, game_id: str) -> Json:
    game = store.finished.find(game_id)
    if game is None or game.served != served or game.private:
        raise RequestRefused(404, "No finished game that is public has this id")
    return _record(game)


def write_jsonl(store: ArenaStore, out: TextIO, label: str | None = None) -> None:
    for game in store.finished.oldest_first(label):
        out.write(compact_json({"version": EXPORT_VERSION, **_record(game)}) + "\n")


def write_table(store: ArenaStore, out: TextIO, label: str | None = None) -> None:
    columns = [*_GAME_COLUMNS, *(f"{player}_{key}" for player in PLAYERS for key in _SEAT_COLUMNS), "config"]
    if store.exercises.labels():
        columns += ["label", *(f"{player}_route" for player in PLAYERS)]
    games = map(_flat_summary, store.finished.oldest_first(label))
    write_csv(out, columns, ([game.get(column) for column in columns] for game in games))


def _flat_summary(game: FinishedGame) -> Json:
    summary = _summary(game)
    seats = {f"{player}_{key}": value for player in PLAYERS for key, value in summary["players"][player].items()}
    return summary | seats | {"config": compact_json(summary["config"])}


def iso_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")


def _summary(game: FinishedGame) -> Json:
    setup, result = game.setup, game.result
    players: Json = {}
    for player in PLAYERS:
        played = {"role": game.family.role(player), "payoff": result[f"{player}_payoff"]}
        players[player] = {**setup["seats"][player], **played, **game.ranks[player]}
    where_they_apply = {"forfeited_by": game.forfeited_by, **{key: setup.get(key) for key in ("label", "rewound_from")}}
    return {
        "number": game.number,
        "game_id": game.id,
        "game_family": game.family.name,
        "arena": "served" if game.served else "embedded",
        "practice": setup["practice"],
        "started_at": iso_time(game.started_at),
        "finished_at": iso_time(game.finished_at),
        "field": game.field,
        "outcome": result["outcome"],
        "players": players,
        "config": setup["config"],
        "result": result,
        **{key: value for key, value in where_they_apply.items() if value},
    }


def _record(game: FinishedGame) -> Json:
    state = game.revealed_state()
    moves = [{"round": at, "player": by, "action": action} for at, by, action, *_ in game.family.moves(state)]
    return {**_summary(game), "game_state": state, "moves": moves}
