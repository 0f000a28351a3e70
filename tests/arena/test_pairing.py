"""Who meets whom in an exercise."""

import asyncio
from collections import Counter

import httpx
import pytest

from tests.arena.driving import until
from tests.arena.serving import served_arena

NAMES = ["Ann", "Bo", "Cy", "Di", "Ed"]


async def test_rounds_bring_new_classmates_and_even_seats(classroom):
    room = classroom([f"Student {number}" for number in range(12)]).serve()
    await room.arrive()
    met = Counter()
    for _ in range(4):
        met.update(await room.round())
        await room.finish()
    assert len(met) == 4 * 6
    assert {abs(row.player_1_games - row.player_2_games) for row in room.marks().values()} <= {0, 2}
    assert sum(row.player_1_games == 2 for row in room.marks().values()) >= 10


async def test_a_round_is_for_those_who_are_here_and_free_and_each_is_the_odd_one_out_in_turn(classroom):
    room = classroom(NAMES).serve()
    await room.arrive("Ann", "Bo", "Cy")
    odd = []
    for _ in range(3):
        pairs = await room.round()
        assert await room.round() == pairs and sorted(sum(pairs, ())) == ["Ann", "Bo", "Cy", "house"]
        odd += [name for name, other in pairs if other == "house"]
        await room.finish()
    assert sorted(odd) == ["Ann", "Bo", "Cy"]


async def test_two_friends_who_join_together_again_get_others_or_the_house(classroom):
    room = classroom(NAMES).serve()
    await room.arrive("Ann", "Bo")
    for expected in ([("Ann", "Bo")], [("Ann", "house"), ("Bo", "house")], [("Ann", "house"), ("Bo", "house")]):
        await room["Ann"].enter()
        await room["Bo"].enter()
        await room.wait(30)
        assert room.pairs() == expected
        await room.finish()
    for name in ("Ann", "Bo", "Cy"):
        await room[name].enter()
    assert room.pairs() == [("Ann", "Cy")]


async def test_two_who_have_met_wait_for_one_who_is_here_and_whom_they_have_not(classroom):
    room = classroom(NAMES).serve()
    for pair in (("Ann", "Bo"), ("Ann", "Cy"), ("Bo", "Di")):
        for name in pair:
            await room[name].enter()
        await room.finish(*pair)
    await room.arrive("Ann", "Bo", "Ed")
    await room["Ann"].enter()
    await room["Bo"].enter()
    await room.wait(29)
    assert room.pairs() == []
    await room.wait(1)
    assert room.pairs() == [("Ann", "Bo")]


@pytest.mark.parametrize(("names", "wait"), [(NAMES, 30), (NAMES[:2], 0)])
async def test_with_no_house_or_no_other_classmate_two_do_meet_again(classroom, names, wait):
    room = classroom(names).serve(house_after=None)
    await room.arrive("Ann", "Bo")
    await room.round()
    await room.finish()
    await room["Ann"].enter()
    await room["Bo"].enter()
    assert bool(room.pairs()) == (not wait)
    await room.wait(wait)
    assert room.pairs() == [("Ann", "Bo")]


@pytest.mark.parametrize("label", ["week1", None])
async def test_joining_in_a_loop_gives_one_game_and_leaves_no_join_behind(classroom, label):
    room = classroom(NAMES).serve(label)
    for name in NAMES[1:3]:
        await room["Ann"].enter()
        await room[name].enter()
    await room["Ann"].enter()
    assert room.pairs() == [("Ann", "Bo")] and (await room["Ann"].state())["queued"] == []


async def test_a_join_gets_no_game_while_its_page_is_closed_and_is_then_dropped(classroom):
    room = classroom(NAMES).serve()
    await room["Ann"].enter()
    await room.wait(6)
    await room.arrive("Bo")
    await room["Bo"].enter()
    await room.wait(70)
    await room.arrive("Ann")
    assert room.pairs() == [("Bo", "house")] and (await room["Ann"].state())["queued"] == []


async def test_a_tab_that_is_closed_is_away_at_once(home, store):
    with served_arena(home, house_after=None, label="week1") as arena:
        ann, bo = ({"Authorization": f"Bearer {arena.add_agent(name, person=True)}"} for name in NAMES[:2])
        async with httpx.AsyncClient(base_url=f"{arena.url}/api/seat", trust_env=False, timeout=60) as http:
            version = (await http.post("/join", json={"game_family": "bargaining"}, headers=ann)).json()["version"]
            held = asyncio.create_task(http.get(f"{arena.url}/api/seat", params={"after": version}, headers=ann))
            wakeups, presence = arena.arena.referee.wakeups, arena.arena.presence
            await asyncio.to_thread(until, lambda: wakeups.waiting(1))
            held.cancel()
            await asyncio.to_thread(until, lambda: not wakeups.waiting(1) and presence.seconds_away(1) > -20)
            state = (await http.post("/join", json={"game_family": "bargaining"}, headers=bo)).json()
    assert (state["open"], state["queued"]) == ([], ["bargaining"])
