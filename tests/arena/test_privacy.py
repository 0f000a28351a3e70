"""What every route tells a visitor, a student and an agent."""

import itertools
import re

import pytest

from glee_mcp.arena.agents import reset_keys
from tests.arena.driving import Caller, any_move

NAMES = ["Annika", "Bogdan", "Cyrille"]
SECRET = "player_1_value=8137, player_2_value=12919, max_rounds=1, complete_information=false"


async def crawl(app, key, store):
    """The replies of every route that reads, for every game and every name, and of the teacher's."""
    ids = [row.id for row in store.finished.oldest_first()] + [game.id for game in store.running.rated(None)]
    queries = [{}, {"family": "bargaining"}, {"family": "negotiation", "exercise": "week1", "key": "guess"}]
    queries += [{"only": "picture"}, *({"agent": each.name, "find": each.name[:3]} for each in store.agents.served())]
    replies, http = [], Caller(app, key).http
    for route in app.routes:
        address = f"http://arena{route.path}"
        if "/teacher/" in address:
            replies.append(await http.post(address, json={}))
            assert replies[-1].status_code == 403
        elif "GET" in route.methods and ("{" in address or address.endswith("/seat")):
            for game_id in ["", *ids]:
                replies.append(await http.get(address.format(game_id=game_id), params={"game": game_id}))
        elif "GET" in route.methods:
            replies += [await http.get(address, params=query) for query in queries]
    assert len({reply.url.path for reply in replies if reply.status_code == 200}) >= 9
    return "\n".join(reply.text for reply in replies)


async def test_no_route_tells_a_students_name_or_games_to_anyone_but_that_student(classroom, store):
    room = classroom(NAMES).serve()
    bot = room.stage.agent("robot")
    await room.arrive()
    for _ in range(3):
        await room.round()
        await room.finish()
    for _ in range(4):  # some of them disclosed
        room.serve(None)
        bot = Caller(room.stage.app, bot.key)
        await bot.join("bargaining")
        [game] = (await room["Bogdan"].enter())["open"]
        await room.finish("Bogdan")
        for turn in await bot.pending():
            await bot.move(turn["game_id"], any_move(turn))
        room.stage.arena.referee.void(store.find_game(game["game_id"]))
    room.serve()
    await room["Cyrille"].enter(practice=True)
    await room.finish("Cyrille")
    await room.arrive()
    await room.round()
    peoples_games = [row.id for row in store.finished.oldest_first()]
    await (bot := Caller(room.stage.app, bot.key)).join("bargaining")
    await room.wait(3)
    [public] = await bot.finish()

    keys = None, bot.key, room.keys["Annika"]
    visitors, robots, annikas = [await crawl(room.stage.app, key, store) for key in keys]

    assert "robot" in visitors and public in visitors and not any(game_id in visitors for game_id in peoples_games)
    assert [re.findall("|".join(NAMES), text)[:1] for text in (visitors, robots)] == [[], []]
    assert set(re.findall("|".join(NAMES), annikas)) == {"Annika"}


@pytest.mark.parametrize("label", ["week1", None])
async def test_a_fixed_hidden_value_is_told_only_to_those_who_played_and_to_the_projector(classroom, store, label):
    room = classroom(NAMES).serve(label, "negotiation", SECRET, house_after=0)
    bot = room.stage.agent("robot")
    game_id = await bot.play("negotiation")
    room.stage.wait(0)
    await bot.practice(like=game_id)
    await bot.finish()
    await room["Annika"].enter("negotiation", practice=True)
    room.stage.wait(0)

    told = [await crawl(room.stage.app, key, store) for key in (None, room.keys["Annika"], bot.key)]

    assert [bool(re.search(r"\b(8,?137|12,?919)\b", text)) for text in told] == [False, False, True]
    if label:
        key = (await room.teacher("class")).json()["picture_key"]
        shown = await room.stage.visitor.get("/arena/overview", only="picture", key=key)
        assert "8,137" in str(shown) and "robot" not in str(shown)


async def test_an_agent_that_becomes_a_person_takes_its_games_along(staged, store):
    stage = staged()
    await stage.agent("Annika").play("bargaining")
    assert "Annika" in await crawl(stage.app, None, store)
    reset_keys(store, ["Annika"], lambda keys: None, people=True)
    assert "Annika" not in await crawl(stage.app, None, store)


async def test_the_page_shows_the_exercise_that_is_served_and_its_agents_in_the_order_of_the_marks(classroom):
    room = classroom(NAMES).serve(house_after=0)
    for number, games in enumerate([2, 4, 2, 3]):
        agent = room.stage.agent(f"robot {number}")
        for _ in range(games):
            await agent.play("bargaining")
    room.serve("week2", "ultimatum", None)
    room.serve("week1")
    shown = await room.stage.visitor.get("/arena/overview")
    assert (shown["exercise"]["label"], shown["exercise"]["served"]) == ("week1", "week1")
    ranks = [(row.rank, row.name) for row in room.marks().values() if row.games]
    assert [(row["rank"], row["player_name"]) for row in shown["boards"][0]["rows"]] == ranks
    room.serve(None, "ultimatum", None)
    assert [board["families"] for board in (await room.stage.visitor.get("/arena/overview"))["boards"]] == [
        ["bargaining"]
    ]


async def test_a_long_list_of_names_comes_a_page_at_a_time(classroom):
    room = classroom([f"Élève {number}" for number in range(250)]).serve()
    pages = [(await room.teacher("class", skip=skip)).json() for skip in (0, 100, 200)]
    assert [(len(page["rows"]), page["next_skip"]) for page in pages] == [(100, 100), (100, 200), (50, None)]
    assert len({row["id"] for row in itertools.chain(*(page["rows"] for page in pages))}) == 250
    assert [row["player_name"] for row in (await room.teacher("class", find="eleve 249")).json()["rows"]] == [
        "Élève 249"
    ]
