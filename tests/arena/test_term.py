"""Marks that hold: through stops, other labels, a full disk, and a program with a student's key."""

import random
import sqlite3
import sys

import pytest

from glee_mcp.arena.classes.standings import standings
from tests.arena.driving import arena_process, command

NAMES = ["Ann", "Bo", "Cy", "Di", "Ed"]
TURN = 240
STEPS = {"come": 6, "go": 2, "join": 3, "move": 9, "round": 2, "wait": 2, "serve": 1, "disk": 1}
"""What can happen in a term, and how often."""


async def test_serving_next_week_costs_nobody_an_open_game_or_a_join(classroom):
    room = classroom(NAMES).serve("week3")
    await room.arrive("Ann", "Bo")
    await room.round()
    await room.finish()
    await room.round()
    await room["Cy"].enter()
    before, [game] = room.marks(), (await room["Ann"].state())["open"]

    room.serve("week4")
    await room.arrive()
    await room.wait(1000)

    assert room.marks("week3") == before and {row.mark for row in room.marks("week4").values()} == {None}
    for name in ("Ann", "Bo"):
        assert "belongs to the exercise 'week3'" in (await room[name].state(game["game_id"]))["game"]["summary"]
        moved = await room[name].post("move", game_id=game["game_id"], round=1, move={"alice_gain": 50})
        assert moved.status_code == 400
    assert (await room.teacher("void", game_id=game["game_id"])).status_code == 404
    assert len(await room.round()) == 3, "the old game holds nobody up"


async def test_after_a_stop_a_game_has_no_clock_until_both_are_back_and_free(classroom):
    room = classroom(NAMES).serve()
    await room.arrive("Ann", "Bo")
    await room.round()
    room.serve()
    await room.arrive("Ann", "Cy")
    await room.wait(1000)
    assert [game["held"] for game in (await room["Ann"].state())["open"]] == ["Paused"]
    assert await room.round() == [("Ann", "Cy")]
    await room.arrive("Bo")
    assert room.pairs() == [("Ann", "Cy")]
    await room.finish()
    await room.wait(0)
    assert room.pairs() == [("Ann", "Bo")]
    await room.wait(TURN - 1)
    assert sum(row.forfeits for row in room.marks().values()) == 0
    await room.wait(1)
    assert sum(row.forfeits for row in room.marks().values()) == 1


async def test_a_lid_that_is_closed_on_a_lesson_is_a_stop(classroom):
    room = classroom(NAMES).serve()
    await room.arrive()
    await room.round()
    room.stage.time += 3600
    for _ in range(2 * TURN + 10):
        room.clock.tick()
        room.stage.time += 0.5
    assert {(row.forfeits, row.unfinished) for row in room.marks().values()} == {(0, 1)}


async def test_a_turn_that_a_full_disk_refused_gets_its_time_again(classroom):
    room = classroom(["Ann"]).serve()
    await room.arrive()
    await room.round()
    [game] = await room["Ann"].live_games()
    await room.wait(TURN - 10)
    with room.full_disk():
        assert (await room["Ann"].play_turn(game["game_id"])).status_code == 503
    await room.wait(20)
    assert (await room["Ann"].play_turn(game["game_id"])).status_code == 200


async def test_a_games_route_is_fixed_and_a_programs_game_is_in_no_mark(classroom, run):
    room = classroom(["Ann"]).serve(house_after=0)
    ann = room["Ann"]
    await room.arrive()
    [on_page] = (await ann.enter())["open"]
    assert await ann.pending() == [] and (await ann.stats())["active_games"] == 0
    refused = await ann.move(on_page["game_id"], {"decision": "accept"})
    assert (refused.status_code, refused.json()["code"]) == (403, "not_playable_here")
    await ann.join("bargaining")
    assert await ann.pending() == [], "one game at a time"
    await room.finish()
    mark = room.marks()["Ann"]

    await room.wait(0)
    [by_program] = (await ann.state())["open"]
    assert by_program["held"] == "By a program"
    assert (await ann.post("move", game_id=by_program["game_id"], round=1, move={})).status_code == 400
    await ann.finish()

    assert room.marks()["Ann"] == mark._replace(by_program=1) and mark.games == 1
    assert (await ann.state())["exercise_games"] == {"bargaining": 1}
    assert "1 by a program" in run("standings")[1]
    routes = [set(line.split(",")[-2:]) - {""} for line in run("export", "--format", "csv")[1].splitlines()[1:]]
    assert routes == [{"page"}, {"program"}]


async def test_far_fewer_games_than_the_class_get_a_mark_but_no_rank(classroom):
    room = classroom(NAMES).serve()
    await room.arrive(*NAMES[:4])
    for _ in range(3):
        await room.round()
        await room.finish()
    await room.arrive("Ed")
    await room.round()
    await room.finish()
    *others, late = room.marks().values()
    assert (late.name, late.games, late.rank, late.mark > 0) == ("Ed", 1, None, True)
    assert others[0].rank == 1 and all(row.rank for row in others)


async def test_a_rated_game_is_ranked_before_practice_games_off_the_grid(classroom):
    room = classroom(["Ann"]).serve(settings="max_rounds=1, delta_1=0.77, complete_information=true", house_after=0)
    bot, referee = room.stage.agent("bot"), room.stage.arena.referee
    await bot.practice(game_family="bargaining", settings="max_rounds=2, delta_1=0.31")
    [practice] = await bot.finish()
    await room["Ann"].enter()
    await room.finish("Ann")
    while room.marks()["Ann"].mark is None:
        assert referee.rank_a_step()
    assert list(referee.unranked) == [practice]


@pytest.mark.parametrize("seed", range(4))
async def test_whatever_happens_a_mark_stays_once_its_exercise_is_left_and_no_turn_is_lost_unfairly(classroom, seed):
    rng, room = random.Random(seed), classroom(NAMES).serve()
    left, judged, forfeits, compared = {}, set(), 0, 0
    serving_since, last_here = room.stage.time, {}

    for _ in range(220):
        name = rng.choice(NAMES)
        [step] = rng.choices(list(STEPS), list(STEPS.values()))
        if step == "come":
            await room.arrive(name)
        elif step == "go":
            room.present.discard(name)
            await room.wait(6)
        elif step == "join" and name in room.present:
            await room[name].post("join", game_family="bargaining")
        elif step == "move" and name in room.present:
            await room.finish(name, alice_gain=rng.randrange(20, 80))
        elif step == "round" and room.label:
            await room.round()
        elif step == "wait":
            await room.wait(rng.choice([31, 130, TURN]))
        elif step == "serve":
            left[room.label] = room.marks()
            room.serve(rng.choice(["week1", "week2", "week3", None]), after=rng.choice([1, 86_400]))
            left.pop(room.label, None)
            left.pop(None, None)
            serving_since, last_here = room.stage.time, {}
        elif step == "disk" and name in room.present:
            for game in [game for game in await room[name].live_games() if game["your_turn"]]:
                with room.full_disk():
                    assert (await room[name].play_turn(game["game_id"])).status_code == 503
                serving_since = room.stage.time
        last_here |= dict.fromkeys(room.present, room.stage.time)

        assert {label: room.marks(label) for label in left} == left
        compared += len(left)
        playing = [name for game in room.store.running.live(room.label) if not game.paused for name in _people(game)]
        assert len(playing) == len(set(playing))
        for row in room.store.finished.oldest_first():
            if row.id not in judged and (offender := row.forfeited_by):
                assert row.setup.get("label") == room.label and row.finished_at >= serving_since + TURN
                assert last_here[row.setup["seats"][offender]["name"]] >= row.started_at
                forfeits += 1
            judged.add(row.id)
    assert forfeits and len(judged) > forfeits and compared


def _people(game):
    return [seat["name"] for seat in game.setup["seats"].values() if seat["type"] == "human"]


@pytest.mark.slow
def test_a_second_serve_of_a_home_is_refused_and_changes_nothing(store):
    with arena_process("--label", "week1"):
        second = command("serve", "--port", "0", "--label", "other", "--family", "ultimatum")
    assert second.returncode == 2 and "Another arena is being served from" in second.stderr
    assert store.exercises.labels() == ["week1"]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows deletes no open file")
async def test_nothing_is_acknowledged_once_the_store_is_deleted(classroom, home):
    room = classroom(NAMES).serve()
    (home / "arena.db").unlink()
    refused = await room["Ann"].post("join", game_family="bargaining")
    assert refused.status_code == 503 and "deleted" in refused.json()["detail"]
    with pytest.raises(sqlite3.OperationalError):
        room.stage.arena.tick()


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="Windows deletes no open file")
def test_serve_ends_with_an_error_once_its_store_is_deleted(home):
    with arena_process() as (process, _):
        (home / "arena.db").unlink()
        assert process.wait(120) != 0 and "deleted or replaced" in process.stderr.read()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")
def test_a_new_home_is_its_owners_alone(run, tmp_path, monkeypatch):
    monkeypatch.setenv("GLEE_HOME", str(new := tmp_path / "new" / "home"))
    run("add-agent", "ann")
    assert new.stat().st_mode & 0o777 == 0o700


async def test_with_no_clock_a_stop_leaves_no_game_open_and_time_alone_moves_no_mark(classroom):
    room = classroom(NAMES).serve(turn_seconds=None)
    await room.arrive("Ann", "Bo")
    await room.round()
    room.serve(turn_seconds=None)
    await room.arrive("Cy", "Di")
    await room.wait(1000)
    await room.round()
    await room.finish()
    assert sum(row.left_open for row in standings(room.store, "week1")) == 0
