"""The embedded arena, and what it shares with a served one."""

import json

import pytest

from glee_mcp.arena.embedded import embedded_arena
from glee_mcp.arena.served import ArenaClock
from glee_mcp.errors import StoreError
from tests.arena.driving import Caller, any_move, timeless


async def run(home, seed, families, name="me", *, together=False):
    with embedded_arena(home, name, seed) as (app, key):
        me, ids = Caller(app, key), []
        for family in families:
            ids.append((await me.start(family))["game_id"])
            if not together:
                await me.finish()
        await me.finish()
        games = [timeless(await me.game(game_id)) for game_id in ids]
        return ids, sorted(games, key=lambda game: game["game_family"])


async def test_a_seed_repeats_each_familys_games_in_any_order_under_new_ids(home):
    ids, games = await run(home, 7, ["bargaining", "bargaining", "negotiation", "persuasion"])
    other_ids, same = await run(home, 7, ["persuasion", "bargaining", "negotiation", "bargaining"], together=True)
    assert same == games
    assert games[0] != games[1]
    assert len({*ids, *other_ids}) == 8
    assert (await run(home, 7, ["bargaining"], "another"))[1] == games[:1]
    assert (await run(home, 8, ["bargaining"]))[1] != games[:1]


async def test_a_game_resumes_after_a_restart_as_if_there_had_been_none(home):
    _, [unbroken] = await run(home, 3, ["persuasion"])
    with embedded_arena(home, "me", 3) as (app, first_key):
        me = Caller(app, first_key)
        game = await me.start("persuasion")
        await me.move(game["game_id"], any_move(game))
    with embedded_arena(home, "me", None) as (app, key):
        me = Caller(app, key)
        await me.finish()
        assert timeless(await me.game(game["game_id"])) == unbroken
        assert (await me.stats())["scores"]["persuasion"]["games_played"] == 2
        assert (await Caller(app, first_key).join("bargaining")).status_code == 401


async def test_a_served_arena_in_the_same_home_never_matches_times_out_or_shows_an_embedded_game(home, staged):
    stage = staged(house_after=None)
    namesake = stage.agent("me")
    await namesake.join("bargaining")
    with embedded_arena(home, "me", 1) as (app, key):
        me = Caller(app, key)
        finished = await me.play("bargaining")
        game = await me.start("bargaining")
        ArenaClock(stage.arena)
        stage.wait(10**6)
        assert await me.pending() == [game]
        assert [row["player_name"] for row in await me.get("/leaderboard/overall")] == ["me"]
        assert (await Caller(app, namesake.key).join("bargaining")).status_code == 401
    assert (await Caller(stage.app, key).join("bargaining")).status_code == 401
    assert (await namesake.http.delete("/agent/queue")).json()["removed"] == 1
    assert await stage.visitor.get("/leaderboard/overall") == []
    assert (await stage.visitor.get("/arena/finished"))["games"] == []
    assert (await stage.visitor.http.get(f"/arena/finished/{finished}")).status_code == 404
    stored = b"".join(path.read_bytes() for path in home.iterdir())
    assert key.encode() not in stored
    assert namesake.key.encode() not in stored


async def test_a_stored_game_goes_on_when_its_kind_of_opponent_is_gone(home, store):
    with embedded_arena(home, "me", 1) as (app, key):
        me = Caller(app, key)
        game_id = (await me.start("persuasion"))["game_id"]
        setup = json.loads(store.db.execute("SELECT setup FROM running").fetchone()[0])
        store.db.execute("UPDATE running SET setup = ?", (json.dumps({**setup, "house_kind": "retired"}),))
        await me.finish()
        assert (await me.game(game_id))["status"] == "completed"


def test_a_store_of_a_later_format_is_refused_and_left_alone(home, store):
    store.db.execute("PRAGMA user_version = 99")
    with pytest.raises(StoreError, match="Upgrade glee-mcp"), embedded_arena(home, "me", None):
        pass
    assert store.db.execute("PRAGMA user_version").fetchone()[0] == 99


async def test_like_repeats_another_local_agents_finished_game_but_no_running_or_served_one(home, staged):
    [finished], [theirs] = await run(home, None, ["persuasion"], "advisor")
    ann = staged().agent()
    served = await ann.play("bargaining")
    with embedded_arena(home, "advisor", None) as (app, key):
        running = (await Caller(app, key).start("negotiation"))["game_id"]
    with embedded_arena(home, "me", None) as (app, key):
        me = Caller(app, key)
        again = (await me.practice(like=finished)).json()["game_id"]
        await me.finish()
        assert timeless(await me.game(again)) == theirs
        assert (await me.practice(like=running)).status_code == 400
        for caller, unknown in [(me, served), (me, "nothing"), (ann, finished), (ann, running)]:
            reply = await caller.practice(like=unknown)
            assert (reply.status_code, reply.json()["code"]) == (404, "not_found")
            assert "no such game" in reply.json()["detail"]
