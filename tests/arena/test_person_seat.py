"""People on a served arena, through the routes of their page."""

import asyncio

from glee_mcp.arena.agents import add_agents, deactivate_agents
from glee_mcp.links import link_to
from glee_mcp.settings import RateLimit
from tests.arena.classroom import Person
from tests.arena.driving import Caller


def people(stage, store, *names):
    return [Person(stage.app, key) for key in add_agents(store, names, people=True)]


async def paired(stage, store, family="bargaining"):
    """Two people in one game, the one who begins first, and the game's id."""
    pair = people(stage, store, "ann", "ben")
    await pair[0].enter(family)
    [game] = (await pair[1].enter(family))["open"]
    return *(pair[::-1] if game["your_turn"] else pair), game["game_id"]


def test_a_link_has_its_key_in_the_fragment():
    assert link_to("https://example.org/glee/", "/play", "KEY") == "https://example.org/glee/play#KEY"


async def test_two_people_meet_and_each_move_answers_the_others_held_request(staged, store):
    stage = staged(house_after=None)
    first, second, game_id = await paired(stage, store)
    held = asyncio.create_task(second.state(game_id, (await second.state(game_id))["version"]))
    await asyncio.sleep(0.02)
    assert not held.done()

    await first.post("move", game_id=game_id, round=1, move={"alice_gain": "60%"})
    assert (await asyncio.wait_for(held, 5))["game"]["status"] == "your_turn"
    over = (await second.post("move", game_id=game_id, round=1, move={"decision": "accept"})).json()["game"]

    assert over["status"] == "finished" and "percentile" in over["board"]["review"]
    lobby = await first.state()
    assert [(each["game_id"], each["outcome"]) for each in lobby["results"]] == [(game_id, "agreement")]
    assert lobby["results"][0]["opponent"] == "a person"


async def test_a_wrong_or_repeated_move_plays_nothing_and_costs_no_attempt(staged, store):
    first, second, game_id = await paired(staged(house_after=None), store)
    for _ in range(6):
        refused = await first.post("move", game_id=game_id, round=1, move={"alice_gain": "lots"})
        assert refused.json()["code"] == "illegal_move"
    replies = [await first.post("move", game_id=game_id, round=1, move={"alice_gain": "60%"}) for _ in range(2)]
    assert [reply.status_code for reply in replies] == [200, 400]
    assert len((await second.state(game_id))["game"]["board"]["story"]["moves"]) == 1


async def test_a_person_shows_as_human_and_has_twice_the_time(staged, store):
    stage = staged(house_after=None, turn_seconds=120)
    [ann], bot = people(stage, store, "ann"), Caller(stage.app, add_agents(store, ["bot"])[0])
    types = set()
    for _ in range(12):
        await bot.join("bargaining")
        game_id = (await ann.enter("bargaining"))["open"][0]["game_id"]
        types.add((await bot.game(game_id))["opponent"]["type"])
        shown = (await ann.state(game_id))["game"]
        is_named_agents_turn = shown["status"] == "waiting" and (await bot.game(game_id))["opponent"]["name"]
        assert shown["board"]["seconds_left"] == (120 if is_named_agents_turn else 240)
        stage.arena.referee.void(store.find_game(game_id))
    assert types == {"human", "hidden"}


async def test_a_person_waits_longer_for_a_friend_before_the_house_comes(staged, store):
    stage = staged(house_after=3)
    [ann] = people(stage, store, "ann")
    await ann.enter("negotiation")
    stage.wait(29)
    assert (await ann.state())["queued"] == ["negotiation"]
    stage.wait(2)
    assert len((await ann.state())["open"]) == 1


async def test_a_key_opens_only_its_own_persons_games_and_only_from_the_page(staged, store):
    stage = staged(house_after=None)
    first, _, game_id = await paired(stage, store)
    [eve], bot = people(stage, store, "eve"), Person(stage.app, add_agents(store, ["bot"])[0])
    move = {"game_id": game_id, "round": 1, "move": {"alice_gain": "60%"}}
    refusals = [
        await eve.http.get("/seat", params={"game": game_id}),
        await eve.post("move", **move),
        await bot.http.get("/seat"),
        await Person(stage.app, first.key[:-1]).http.get("/seat"),
        await first.http.post("/seat/move", json=move, headers={"Origin": "https://elsewhere.example"}),
    ]
    assert [reply.status_code for reply in refusals] == [403, 403, 403, 401, 403]
    assert (await first.http.post("/seat/move", json=move, headers={"Origin": "http://arena"})).status_code == 200


async def test_held_requests_count_against_no_limit_and_end_with_their_key(staged, store):
    stage = staged(house_after=None, rate_limit=RateLimit(2, 60))
    [ann] = people(stage, store, "ann")
    after = {"after": (await ann.state())["version"]}
    held = [asyncio.create_task(ann.http.get("/seat", params=after)) for _ in range(8)]
    await asyncio.sleep(0.02)
    assert [(await ann.http.get("/seat")).status_code for _ in range(2)] == [200, 429]
    deactivate_agents(store, ["ann"])
    stage.arena.referee.wakeups.close()
    assert {reply.status_code for reply in await asyncio.gather(*held)} == {403}


async def test_a_person_sees_the_opponents_clock_and_then_who_forfeited_and_whether_it_counts(staged, store):
    stage = staged(house_after=None, turn_seconds=120, label="week3")
    quitter, rival, game_id = await paired(stage, store)
    assert (await rival.state(game_id))["game"]["board"]["seconds_left"] == 240
    stage.wait(241)
    told = [(await each.state(game_id))["game"]["summary"] for each in (quitter, rival)]
    assert told[0].startswith("You ran out of time. That forfeits")
    assert told[1].startswith("Your opponent ran out of time. The game is void for you")
    lobbies = [await each.state() for each in (quitter, rival)]
    assert [each["results"][0]["forfeit"] for each in lobbies] == [
        "You ran out of time",
        "Your opponent ran out of time",
    ]
    assert [(each["exercise"], each["exercise_games"]) for each in lobbies] == [
        ("week3", {"bargaining": 1}),
        ("week3", {}),
    ]
    assert not any("player_1" in family["rules"] for family in lobbies[0]["families"])
