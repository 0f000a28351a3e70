"""The platform's requests, replies and errors."""

import pytest

from glee_mcp.arena import referee
from glee_mcp.arena.agents import deactivate_agents
from glee_mcp.games import FAMILIES
from glee_mcp.settings import RateLimit
from tests.arena.driving import Caller, any_move

NO_SUCH_GAME = "00000000-0000-4000-8000-000000000000"


def refusal(reply):
    return reply.status_code, reply.json()["detail"]


@pytest.mark.parametrize("family", FAMILIES)
async def test_every_family_is_played_to_a_rated_result_in_the_platforms_shapes(staged, family):
    ann = staged().agent()
    assert (await ann.stats())["scores"] == {}
    assert (await ann.join(family)).json() == {"status": "queued", "game_family": family}
    [game] = await ann.pending()
    assert set(game) == {
        *("game_id", "game_family", "your_player", "phase", "opponent", "game_state", "valid_actions", "prompt")
    }
    assert FAMILIES[family].rules in game["prompt"]
    running = await ann.game(game["game_id"])
    assert set(running) == {"game_id", "game_family", "your_player", "opponent", "game_state", "status", "result"}
    assert (running["status"], running["result"], (await ann.stats())["active_games"]) == ("active", None, 1)

    await ann.finish()

    ended, stats = await ann.game(game["game_id"]), await ann.stats()
    assert (ended["status"], ended["game_state"]["result"]) == ("completed", ended["result"])
    assert {"player_1_payoff", "player_2_payoff"} < set(ended["result"])
    assert (stats["agent_name"], stats["active_games"], stats["scores"][family]["games_played"]) == ("ann", 0, 1)
    assert refusal(await ann.move(game["game_id"], any_move(game))) == (400, "Game is not active")


async def test_a_persuasion_seller_never_sees_game_over_however_soon_the_house_answers(staged):
    ann = staged().agent()
    game_id = (await ann.practice(game_family="persuasion", role="seller")).json()["game_id"]
    for _ in range(20):
        reply = await ann.move(game_id, {"decision": "yes", "message": "Buy it."})
        assert reply.json() == {"valid": True, "game_over": False, "result": None, "error": None, "attempts_left": None}
    assert (await ann.game(game_id))["result"]["rounds_played"] == 20


async def test_joining_twice_gives_one_game_and_the_house_comes_after_its_wait(staged):
    stage = staged(house_after=3)
    ann = stage.agent()
    await ann.join("bargaining")
    stage.wait(2)
    await ann.join("bargaining")
    assert await ann.pending() == []
    stage.wait(1)
    assert len(await ann.pending()) == 1
    stage.wait(10)
    assert (await ann.stats())["active_games"] == 1


async def test_leaving_says_how_many_joins_it_removed(staged):
    stage = staged(house_after=None)
    ann = stage.agent()
    for family in ("bargaining", "negotiation", "persuasion"):
        await ann.join(family)
    stage.wait(3600)
    replies = [
        (await ann.http.delete("/agent/queue", params=params)).json()
        for params in ({"game_family": "bargaining"}, {"family": "persuasion"}, {}, {})
    ]
    assert replies[0] == {"status": "left_queue", "removed": 1, "game_family": "bargaining"}
    assert [(reply["removed"], reply["game_family"]) for reply in replies[1:]] == [
        (1, "persuasion"),
        (1, None),
        (0, None),
    ]


async def test_two_agents_meet_and_a_third_can_neither_read_nor_move_in_their_game(staged):
    stage = staged(house_after=3)
    alice, bob, game_id = await stage.pair("bargaining")
    eve = stage.agent("eve")
    assert refusal(await bob.move(game_id, {"decision": "accept"})) == (400, "It is not your turn")
    await alice.move(game_id, any_move((await alice.pending())[0]))
    assert (await alice.pending(), await eve.pending()) == ([], [])
    for _ in ("running", "finished"):
        tries = [
            await eve.http.get(f"/agent/games/{game_id}"),
            await eve.move(game_id, {"decision": "walkaway"}),
            await eve.http.get(f"/arena/games/{game_id}/review"),
            await eve.practice(like=game_id),
        ]
        assert {refusal(reply) for reply in tries} == {(403, "You are not a player in this game")}
        await bob.move(game_id, {"decision": "accept"})
    assert (await alice.game(game_id))["result"]["outcome"] == "agreement"
    assert [(await each.stats())["scores"]["bargaining"]["games_played"] for each in (alice, bob)] == [1, 1]


async def test_the_opponent_is_sometimes_named_but_the_houses_kind_never_is(staged):
    ann = staged().agent()
    for _ in range(12):
        await ann.join("negotiation")
    opponents = {tuple(game["opponent"].values()) for game in await ann.pending()}
    assert opponents == {("hidden", None), ("agent", "house")}


async def test_each_refusal_has_the_platforms_status(staged, store):
    stage = staged()
    ann = stage.agent()
    assert refusal(await stage.visitor.join("bargaining")) == (403, "Not authenticated")
    assert refusal(await Caller(stage.app, "glee_wrong").join("bargaining")) == (401, "Invalid API key")
    assert refusal(await ann.http.get(f"/agent/games/{NO_SUCH_GAME}")) == (404, "Game not found")
    assert refusal(await ann.move("x' OR 1=1 --", {})) == (404, "Game not found")
    for reply in (await ann.join("chess"), await ann.http.delete("/agent/queue?game_family=chess")):
        assert reply.status_code == 400
        assert "Unknown game family 'chess'. Choose from: bargaining, negotiation" in reply.text
    deactivate_agents(store, ["ann"])
    assert refusal(await ann.join("bargaining")) == (403, "Agent is deactivated")


async def test_outside_its_season_the_arena_starts_no_game_but_lets_one_end(staged):
    stage = staged(opens_at=1_800_000_010, closes_at=1_800_000_020, house_after=3)
    ann = stage.agent()
    status, detail = refusal(await ann.join("bargaining"))
    assert (status, detail["code"]) == (403, "competition_not_open")
    assert detail["competition_open_at"] == "2027-01-15T08:00:10+00:00"
    stage.wait(10)
    await ann.join("bargaining")
    stage.wait(9)
    await ann.join("negotiation")
    stage.wait(3)
    assert refusal(await ann.join("bargaining"))[1]["code"] == "competition_closed"
    assert len(await ann.finish()) == 1
    assert list((await ann.stats())["scores"]) == ["bargaining"]


async def test_five_invalid_attempts_at_one_move_end_the_game_at_the_offenders_cost(staged):
    alice, bob, game_id = await staged(house_after=3).pair("bargaining")
    offer = any_move((await alice.pending())[0])
    for _ in range(4):
        await alice.move(game_id, {"type": "offer", "fields": offer})
    await alice.move(game_id, offer)
    await bob.move(game_id, {"decision": "reject"})

    replies = [(await bob.move(game_id, {"alice_gain": 1, "bob_gain": 1})).json() for _ in range(5)]

    assert [reply["attempts_left"] for reply in replies] == [4, 3, 2, 1, 0]
    assert [reply["game_over"] for reply in replies] == [False] * 4 + [True]
    assert all(not reply["valid"] and reply["error"].startswith("Gains must sum to 100") for reply in replies)
    assert replies[-1]["result"] == {"player_1_payoff": 0, "player_2_payoff": 0, "outcome": "invalid_moves_exceeded"}
    assert (await alice.game(game_id))["status"] == "no_deal"
    assert (await bob.review(game_id))["percentile"] == 0
    name = (await alice.stats())["agent_name"]
    assert (await bob.review(game_id))["opponent"] == {"type": "agent", "name": name, "character": "Another agent."}


async def test_a_house_that_fails_voids_the_game_instead_of_hanging_it(staged, monkeypatch, caplog):
    ann = staged().agent()
    game_id = (await ann.practice(game_family="negotiation", role="seller")).json()["game_id"]
    monkeypatch.setattr(referee.FIELD, "opponent", lambda *_: 1 / 0)
    assert (await ann.move(game_id, {"product_price": 1})).json()["valid"]
    assert (await ann.game(game_id))["status"] == "no_deal"
    assert (await ann.review(game_id))["percentile"] is None
    assert game_id in caplog.text


async def test_a_move_that_names_its_turn_is_played_once_however_often_it_is_sent(staged):
    ann = staged().agent()
    game_id = (await ann.practice(game_family="persuasion", role="buyer")).json()["game_id"]

    def send(**turn):
        return ann.http.post(f"/agent/games/{game_id}/move", json={"action": {"decision": "yes"}, **turn})

    assert (await send(round=1, phase="buyer_decision")).json()["valid"]
    before = await ann.game(game_id)
    for turn in [{"round": 1}, {"round": 3}, {"round": 0}, {"round": 2, "phase": "seller_message"}, {"phase": ""}]:
        reply = await send(**turn)
        assert (reply.status_code, reply.json()["code"], reply.json()["detail"]["code"]) == (400, *["wrong_round"] * 2)
    assert refusal(await send(round=True))[1].startswith("Malformed body: round")
    assert await ann.game(game_id) == before
    assert (await ann.move(game_id, {})).json()["attempts_left"] == 4
    assert (await send(round=2, phase=None)).json()["valid"]


@pytest.mark.parametrize(("seconds", "limit", "told"), [(None, None, "off"), (2.5, RateLimit(600, 10.0), "600/10")])
async def test_the_arena_tells_its_clock_and_rate_limit(staged, seconds, limit, told):
    info = await staged(turn_seconds=seconds, rate_limit=limit).visitor.get("/arena/info")
    assert (info["turn_seconds"], info["rate_limit"], info["checks_round"]) == (seconds, told, True)


async def test_a_refusal_has_its_code_beside_the_platforms_detail(staged):
    stage = staged(house_after=3)
    alice, bob, game_id = await stage.pair("bargaining")
    assert (await bob.move(game_id, {})).json() == {"detail": "It is not your turn", "code": "not_your_turn"}
    for _ in range(3):
        await alice.join("negotiation")
        stage.wait(3)
    stage.wait(120)
    assert (await bob.move(game_id, {})).json() == {"detail": "Game is not active", "code": "game_not_active"}
    assert (await bob.move(NO_SUCH_GAME, {})).json() == {"detail": "Game not found", "code": "not_found"}
    cooldown = (await alice.join("bargaining")).json()
    assert (cooldown["code"], cooldown["retry_at"]) == ("agent_cooldown", "2027-01-15T08:32:09+00:00")
