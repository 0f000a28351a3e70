"""The model against the person: the tools hold one seat, and the board and the page the other."""

import asyncio
import copy
import itertools
import json
import os
import re
from collections import defaultdict
from contextlib import asynccontextmanager

import httpx
import pytest
from mcp import Client

import graph_agent
from glee_mcp import create_server
from glee_mcp.games import FAMILIES, OTHER, PLATFORM_FAMILIES, PLAYERS, Match, mend
from glee_mcp.journal.reader import JournalReader
from glee_mcp.listening import listen
from glee_mcp.server.app import GleeServer
from glee_mcp.settings import load_settings
from tests.arena.serving import served_arena
from tests.player.simulated import BOARD

HIDDEN = "player_1_value=8123, player_2_value=9876, complete_information=false, max_rounds=10"
TURNS = int(os.environ.get("HIDDEN_TURNS", "4"))
"""How far the check of hidden values plays each game. 200 reaches the last turn of every game."""
INCIDENTAL = re.compile(r'[0-9a-f-]{36}|"response_time_ms": \d+|(?<=wait_seconds=)\d+')
"""What differs between twins whatever their values: ids, times, and the waits, which a server names in rotation."""


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content[0].text
    return result.structured_content


async def refusal(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    return result.content[0].text


async def start(client, game_family="negotiation", role="buyer", **more):
    return (await call(client, "queue", game_family=game_family, opponent="person", role=role, **more))["games"][0]


async def board(client, game_id, tool="board_game", **arguments):
    result = await client.call_tool(tool, {"game_id": game_id, **arguments})
    return result.meta["glee/seat"]


@asynccontextmanager
async def page_at(link):
    url, key = re.fullmatch(r"(http://127\.0\.0\.1:\d+)/play#(\w+)/[0-9a-f-]+", link).groups()
    async with httpx.AsyncClient(base_url=url, headers={"Authorization": f"Bearer {key}"}, verify=False) as http:
        yield http


async def test_the_model_cannot_read_move_undo_or_copy_the_persons_seat():
    async with Client(create_server(), **BOARD) as client:
        game = await start(client, settings=HIDDEN)
        named, key = {"game_id": game["game_id"]}, game["link"].partition("#")[2].partition("/")[0]
        assert game["status"] == "waiting" and "You play buyer" in game["notes"][0]
        told = [
            await refusal(client, "move", **named, round=1, product_price=9000),
            await refusal(client, "board_move", **named, round=1, move={"product_price": 9000}, token=key),
        ]
        told += [
            await refusal(client, "queue", like=game["game_id"], **more)
            for more in ({}, {"from_round": 1}, {"opponent": "person"})
        ]
        told += [await refusal(client, "advise", **named), await call(client, "board_game", **named)]

        seat = await board(client, game["game_id"])
        assert "8,123" in json.dumps(seat) and not re.search("9,?876", json.dumps(seat))
        await board(client, game["game_id"], "board_move", token=seat["token"], round=1, move={"product_price": 9000})
        told += [await call(client, "game_state", **named, full=True), await call(client, "advise", **named)]
        told += [await call(client, tool) for tool in ("pending_games", "past_games", "stats")]
        told.append((await client.read_resource(f"glee://games/{game['game_id']}")).contents[0].text)
        assert told[7]["status"] == "your_turn"
        assert not re.search(rf"\b8,?123\b|{seat['token']}", json.dumps([game, told]))
        assert "9,876" not in json.dumps(await call(client, "board_games"))


async def test_the_board_wakes_the_model_once_and_its_moves_are_not_the_persons_own(home):
    async with Client(create_server(), **BOARD) as client:
        game_id = (await start(client, "bargaining", "bob"))["game_id"]
        seat = await board(client, game_id, wakes=True)
        assert not seat["wake"] and "End your reply" in (await call(client, "game_state", game_id=game_id))["summary"]
        await board(client, game_id, "board_move", token=seat["token"], round=1, move={"alice_gain": "60%"})
        assert [(await board(client, game_id, wakes=True))["wake"] for _ in range(2)] == [True, False]
        over = await call(client, "move", game_id=game_id, round=1, decision="accept")
        assert over["status"] == "finished" and "rewind" not in over["summary"]
        assert not (await board(client, game_id, wakes=True))["wake"]
    [game] = JournalReader(home).records()
    assert [turn["by"] for turn in game["turns"]] == ["model"]


async def test_the_person_is_warned_before_a_result_holds_a_private_value_and_each_is_marked_for_the_model():
    async with Client(create_server()) as client:
        alone = await client.call_tool("queue", {})
        first = await client.call_tool(
            "queue", {"game_family": "negotiation", "opponent": "person", "role": "seller", "settings": HIDDEN}
        )
        named = {"game_id": first.structured_content["games"][0]["game_id"]}
        later = [await client.call_tool(tool, named) for tool in ("game_state", "advise")]
        later.append(await client.call_tool("move", {**named, "round": 1, "product_price": 1}))
    assert "may print your tool results" in first.content[0].text and not re.search("8,123", first.content[0].text)
    assert "8,123" in later[0].content[0].text and later[-1].is_error
    assert all(result.content[0].annotations.audience == ["assistant"] for result in (first, *later))
    assert alone.content[0].annotations is None


async def test_a_model_that_does_as_it_is_told_never_repeats_a_wait_and_soon_ends_its_reply():
    async with Client(create_server()) as client:
        game, waits = await start(client), []
        while "end your reply" not in game["summary"]:
            waits += re.findall(r"wait_seconds=(\d+)", game["summary"])
            game = await call(client, "game_state", game_id=game["game_id"], wait_seconds=0.01)
    assert 2 <= len(waits) <= 4 and all(one != next_one for one, next_one in itertools.pairwise(waits))


async def test_after_a_restart_the_lobby_has_the_link_at_once():
    async with Client(create_server()) as client:
        game = await start(client)
    async with Client(create_server()) as client:
        [shown] = (await call(client, "pending_games"))["games"]
    assert (shown["status"], shown["link"].partition("#")[2]) == ("waiting", game["link"].partition("#")[2])


@pytest.mark.slow
async def test_the_page_checks_its_callers_and_its_move_ends_the_models_wait():
    async with Client(create_server(), **BOARD) as client, page_at((game := await start(client))["link"]) as page:
        move = {"game_id": game["game_id"], "round": 1, "move": {"product_price": "9,000,000"}}
        wrong = {"Host": "rebound.example"}, {"Origin": "http://127.0.0.1:1"}, {"Authorization": "Bearer guess"}
        assert [(await page.post("/api/seat/move", json=move, headers=each)).status_code for each in wrong] == [
            421,
            403,
            401,
        ]
        assert (await page.get("/api/agent/games/pending")).status_code == 404
        assert (await page.post("/api/seat/rematch", json=move)).status_code == 400
        assert (await page.get("/play")).headers["referrer-policy"] == "no-referrer"
        waiting = asyncio.create_task(call(client, "game_state", game_id=game["game_id"], wait_seconds=25))
        (await page.post("/api/seat/move", json=move)).raise_for_status()
        assert (await waiting)["status"] == "your_turn"


@pytest.mark.slow
async def test_a_link_outlives_its_server_beside_a_second_copy_and_moves_only_if_its_port_is_taken():
    async def answers(page):
        async with asyncio.timeout(30):
            while True:
                try:
                    return (await page.get("/api/seat")).json()["open"]
                except httpx.TransportError:
                    await asyncio.sleep(0.1)

    async with Client(create_server(), **BOARD) as client:
        game = await start(client)
    async with page_at(game["link"]) as page:
        async with Client(first := create_server()), Client(create_server()) as second:
            assert await answers(page)  # with no tool call
            assert (await call(second, "game_state", game_id=game["game_id"]))["link"] == game["link"]
            await first.close()
            assert await answers(page)
        with listen("127.0.0.1", page.base_url.port):
            async with Client(create_server(), **BOARD) as client:
                link = (await call(client, "game_state", game_id=game["game_id"]))["link"]
                async with page_at(link) as moved:
                    assert link != game["link"] and await answers(moved)


@pytest.mark.slow
async def test_only_a_persons_key_lets_a_chat_on_a_served_arena_ask_for_moves(tmp_path, monkeypatch):
    with served_arena(tmp_path / "arena", turn_seconds=100) as served:
        monkeypatch.setenv("GLEE_API_URL", served.url)
        for person in (True, False):
            monkeypatch.setenv("GLEE_API_KEY", served.add_agent(f"ann {person}", person))
            async with Client(create_server(), **BOARD) as client:
                assert ("no person may choose" not in client.instructions) is person
                assert "own links" in await refusal(client, "queue", game_family="bargaining", opponent="person")
                [game] = (await call(client, "queue", game_family="bargaining"))["games"]
                shown = (await call(client, "board_game", game_id=game["game_id"]))["board"]
                assert shown["may_move"] is person and (game["seconds_left"] > 100) is person


def hidden_from(player, family, config):
    """The keys of a configuration that `player` may not know. `seed` stands for the units' qualities."""
    theirs = {f"{OTHER[player]}_value", f"delta_{OTHER[player][-1]}"}
    if family != "persuasion":
        return set() if config.get("complete_information") else theirs
    if player == "player_2":
        return {"seed"} | (set() if config.get("is_buyer_know_p", True) else {"p"})
    return set() if config["is_seller_know_cv"] else {"v", "u"}


def unyielding(match):
    """A move that agrees to nothing. Only a sealed bid depends on anything hidden."""
    menu = match.family.menu(match.state)
    refusals = [each for each in menu.decisions if re.match("(?i)reject|no", each)]
    move = {"decision": refusals[0]} if refusals else {}
    for amount in menu.amounts[:1]:
        move[amount.name] = match.state[f"{match.on_turn}_value"] / 2 if amount.name == "bid" else 50
    return move | ({"message": "Hello"} if menu.message == "required" else {})


def variants(family):
    """Each configuration of the grid with its seed and the model's seat, and twins for what the grid does not vary."""
    grid = FAMILIES[family].grid()
    if family == "persuasion":
        grid = [*grid, *(grid[0] | {"is_buyer_know_p": False, "p": p} for p in (0.5, 0.8))]
        return [each | {"seed": seed, "model": PLAYERS[each["p"] == 1 / 3]} for each in grid for seed in (0, 1)]
    if family in PLATFORM_FAMILIES:
        return [each | {"seed": 0, "model": PLAYERS[each["messages_allowed"]]} for each in grid]
    twins = {}, {"player_1_value": 33}, {"player_2_value": 33}
    return [each | twin | {"seed": 0, "model": PLAYERS[at % 2]} for at, each in enumerate(grid) for twin in twins]


def ends_the_game(match, move):
    trial = Match(match.family, copy.deepcopy(match.state))
    trial.play(mend(match.pending("trial"), move, allow_loss=True).action)
    return trial.over


async def sent_before_the_end(client, seat, family, model):
    """What each player is sent in `TURNS` turns, or up to the last: the model by the tools, the other by the page."""
    game = await start(client, family, model)
    game_id, sent = game["game_id"], {model: [game], OTHER[model]: []}
    for _ in range(TURNS):
        sent[model].append(await call(client, "game_state", game_id=game_id, full=True))
        sent[OTHER[model]].append([seat.overview(), seat.game(game_id)])
        match = seat.arena.own_game(seat.person, game_id)[0].match
        move, mover, round_number = unyielding(match), match.on_turn, match.state["round"]
        if mover == model and (round_number <= 2 or ends_the_game(match, move)):
            sent[model].append(await call(client, "advise", game_id=game_id))
        if ends_the_game(match, move):
            break
        if mover != model:
            seat.move(game_id, round_number, move, allow_loss=True)
        else:
            turn = {"game_id": game_id, "round": round_number, "allow_loss": True, "wait_seconds": 0}
            sent[model].append(await call(client, "move", **turn, **move))
    return sent


@pytest.mark.slow
@pytest.mark.parametrize("family", FAMILIES)
async def test_what_a_seat_is_sent_is_the_same_whatever_is_hidden_from_it(family, monkeypatch):
    start_match, texts = Match.start, defaultdict(list)
    async with Client(server := create_server(), validate_tool_results=False) as client:
        await start(client, family, "player_1")
        seat = server.player().person.page().seat
        for variant in variants(family):
            hidden = {player: hidden_from(player, family, variant) for player in PLAYERS}
            if not any(hidden.values()):
                continue
            seat.arena.store.db.execute("DELETE FROM running")  # to finish each game would take too long
            server.player().tracker.games.clear()
            config = {key: value for key, value in variant.items() if key not in ("seed", "model")}
            monkeypatch.setattr(Match, "start", lambda *_, given=(family, config, variant["seed"]): start_match(*given))
            for player, sent in (await sent_before_the_end(client, seat, family, variant["model"])).items():
                known = json.dumps({key: value for key, value in variant.items() if key not in hidden[player]})
                texts[player, known].append(INCIDENTAL.sub("", json.dumps(sent)))
    assert all(len(set(twins)) == 1 for twins in texts.values())
    assert {player for (player, _), twins in texts.items() if len(twins) > 1} == set(PLAYERS)


@pytest.mark.parametrize("role", ["seller", "buyer"])
@pytest.mark.parametrize("begins_in_mid_run", [False, True])
async def test_an_agent_under_a_chats_name_neither_plays_nor_awaits_its_game_against_the_person(
    role, begins_in_mid_run
):
    async with Client(create_server()) as chat, Client(GleeServer(load_settings(), unattended=True)) as agent:
        if begins_in_mid_run:
            await call(agent, "leave_queue")
        game = await start(chat, role=role)
        for lobby in (await call(agent, "pending_games", wait_seconds=0), await call(agent, "leave_queue")):
            assert (lobby["games"], lobby["waiting"], lobby["unseen"]) == ([], [], 0)
        lobby = await call(chat, "pending_games", wait_seconds=0)
        assert [each["game_id"] for each in lobby["games"]] == [game["game_id"]]


@pytest.mark.slow
async def test_play_under_a_chats_name_ends_with_its_own_games(monkeypatch):
    monkeypatch.setenv("GLEE_AGENT_NAME", "me")
    async with Client(create_server()) as chat:
        game = await start(chat)
    summary = await graph_agent.arun("advisor", ["bargaining"], max_games=1, local=True)
    assert len(summary["results"]) == 1 and game["game_id"] not in json.dumps(summary)
