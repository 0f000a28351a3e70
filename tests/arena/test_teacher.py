"""The routes of the teacher's page."""

import csv
import re

from tests.arena.classroom import Person
from tests.arena.driving import Caller

NAMES = ["Ann", "Bo", "Cy", "Di", "Ed"]


async def test_the_teacher_sees_who_is_here_who_plays_and_who_is_stuck(classroom):
    room = classroom(NAMES).serve()
    await room.arrive("Ann", "Bo")
    await room.round()
    await room.arrive("Cy", "Di")
    await room["Di"].enter()
    states = {name: row["state"] for name, row in (await room.roll()).items()}
    assert states == {"Ann": "playing", "Bo": "playing", "Di": "waiting", "Cy": "here", "Ed": "away"}
    room.present.remove("Bo")
    await room.wait(6)
    assert [(row["state"], row["note"]) for row in (await room.roll()).values()][:2] == [
        ("stuck", "In a game that Bo has left"),
        ("stuck", "Has left a game against Ann"),
    ]


async def test_a_name_with_an_accent_is_listed_under_its_letter(classroom):
    room = classroom(["Zoë", "Émile", "Fay", "Álvaro", "Bo"]).serve()
    await room.arrive()
    assert list(await room.roll()) == ["Álvaro", "Bo", "Émile", "Fay", "Zoë"]


async def test_a_page_that_drops_its_request_to_show_a_new_turn_has_not_left(classroom):
    room = classroom(NAMES).serve()
    await room.arrive("Ann", "Bo")
    await room.round()
    presence = room.stage.arena.presence
    for person in presence.everyone():
        presence.released(person, page_closed=True)
    roll = await room.roll()
    assert [roll[name]["state"] for name in ("Ann", "Bo")] == ["playing", "playing"]


async def test_a_voided_game_is_in_no_mark_export_or_picture_whether_open_or_over(classroom, run):
    async def pictured():
        pictures = (await room.stage.visitor.get("/arena/overview"))["exercise"]["pictures"]
        return sum(picture["games"] for picture in pictures)

    room = classroom(NAMES).serve()
    await room.arrive("Ann", "Bo")
    await room.round()
    await room.finish()
    await room.round()
    assert await pictured() == 1
    shown = (await room.teacher("class", agent="Ann")).json()
    for game_id in (shown["rows"][0]["game_id"], shown["games"][0]["game_id"]):
        assert (await room.teacher("void", game_id=game_id)).status_code == 200
        assert "Your teacher has voided this game" in (await room["Bo"].state(game_id))["game"]["summary"]
    assert [(row.mark, row.void, row.unfinished) for row in room.marks().values()][:2] == [(None, 2, 0)] * 2
    assert {game["player_1_rated"] for game in csv.DictReader(run("export", "--format", "csv")[1].splitlines())} == {
        "False"
    }
    assert await pictured() == 0 and await room.round() == [("Ann", "Bo")]


async def test_a_new_name_is_in_the_marks_and_the_export_and_a_taken_one_is_refused(classroom, run):
    room = classroom(NAMES).serve()
    await room.arrive("Ann", "Bo")
    await room.round()
    await room.finish()
    ann, mark = (await room.roll())["Ann"]["id"], room.marks()["Ann"]
    for bad in ("BO", "house", "", "two\nlines"):
        assert (await room.teacher("rename", id=ann, name=bad)).status_code == 400
    await room.teacher("rename", id=ann, name="=Anne")
    assert room.marks()["=Anne"] == mark._replace(name="=Anne") and '"=Anne"' in run("export")[1]
    assert (await room.teacher("marks")).json()["csv"] == run("standings", "--label", "week1", "--format", "csv")[1]


async def test_three_timeouts_are_told_in_plain_words_and_the_teacher_or_a_new_key_lets_back_in(classroom, run):
    room = classroom(["Ann"]).serve()
    await room.arrive()

    async def time_out_thrice():
        for _ in range(3):
            await room.round()
            await room.wait(240)

    await time_out_thrice()
    refused = (await room["Ann"].post("join", game_family="bargaining")).json()["detail"]["message"]
    assert refused.startswith("You ran out of time in 3 games in a row") and "30 minutes" in refused
    assert (await room["Ann"].state())["shut_out_until"] and await room.round() == []
    await room.teacher("let-in", id=(await room.roll())["Ann"]["id"])
    assert not (await room.roll())["Ann"]["shut_out"]
    await time_out_thrice()
    assert (await room.roll())["Ann"]["state"] == "stuck"
    run("reset-key", "Ann")
    assert not (await room.roll())["Ann"]["shut_out"]


async def test_a_new_link_has_the_address_of_the_first_ones_and_ends_the_old_one(classroom, run):
    room = classroom(NAMES).serve()
    run("add-agent", "Jo", "--people", "--url", "http://127.0.0.1:8123")
    assert "http://127.0.0.1:8123/play#" in run("add-agent", "Late", "--people")[1]
    url, key = (await room.teacher("new-link", id=(await room.roll())["Ann"]["id"])).json()["link"].split("#")
    assert url == "http://127.0.0.1:8123/play" and (await Person(room.stage.app, key).state())["name"] == "Ann"
    assert (await room["Ann"].http.get("/seat")).status_code == 401


async def test_only_the_teachers_newest_link_opens_the_routes_and_a_refusal_changes_nothing(classroom, run):
    room = classroom(NAMES).serve()
    await room.arrive()
    old, new = (re.search(r"/teach#(\w+)", run("reset-key", "--teacher")[2])[1] for _ in range(2))

    async def start_round(key):
        return await Caller(room.stage.app, key).http.post("/teacher/round", json={"game_family": "bargaining"})

    for key in (None, room.keys["Ann"], old, (await room.teacher("class")).json()["picture_key"]):
        refused = await start_round(key)
        assert refused.status_code == 403 and "Only the teacher's link" in refused.json()["detail"]
    assert room.pairs() == [] and (await start_round(new)).json() == {"students": 5}
    assert (await Caller(room.stage.app, new).http.get("/seat")).status_code == 401
    assert run("reset-key", "--teacher", "Ann")[0] == 2
    room.serve(None)
    assert "Serve the arena with --label" in (await start_round(new)).json()["detail"]
