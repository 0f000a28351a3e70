"""Timeouts, the cooldown, a house that thinks, and downtime."""

from datetime import datetime

from glee_mcp.arena.served import ArenaClock
from tests.arena.driving import any_move


async def test_a_timeout_ranks_the_offender_last_and_pays_neither_side(staged):
    stage = staged(house_after=3)
    seller, buyer, game_id = await stage.pair("persuasion")
    for agent in (seller, buyer):
        stage.wait(119)
        await agent.move(game_id, {"decision": "yes", "message": "Good."})
    stage.wait(119)
    assert not (await seller.move(game_id, {})).json()["valid"]
    stage.wait(1)
    game = await buyer.game(game_id)
    assert game["status"] == "no_deal"
    assert game["result"] == {"player_1_payoff": 0, "player_2_payoff": 0, "outcome": "timeout"}
    assert game["game_state"]["history"][0]["response_time_ms"] == 119_000
    # A game rating of -2000 takes 1000 to 970, and 1/31 of that shows.
    assert (await seller.stats())["scores"] == {"persuasion": {"rating": 999.03, "games_played": 1}}


async def test_three_timeouts_in_a_row_close_the_queue_for_half_an_hour(staged):
    stage = staged(house_after=3)
    ann = stage.agent()
    for family in ("bargaining", "negotiation", "persuasion"):
        await ann.join(family)
    stage.wait(3)
    stage.wait(119)
    await ann.join("bargaining")
    stage.wait(1)

    reply = await ann.join("negotiation")

    detail = reply.json()["detail"]
    assert (reply.status_code, detail["code"]) == (403, "agent_cooldown")
    assert "last 3 games all timed out on its turn" in detail["message"]
    assert datetime.fromisoformat(detail["message"].split("try again after ")[1]).timestamp() == stage.time + 1800
    stage.wait(1799)
    assert (await ann.join("negotiation")).status_code == 403
    stats = await ann.stats()
    assert (len(stats["scores"]), stats["active_games"]) == (3, 0), "it is rated unmoved, and its join was dropped"
    stage.wait(1)
    assert (await ann.join("negotiation")).status_code == 200


async def test_a_finished_game_breaks_a_run_of_timeouts_and_practice_does_not_count(staged):
    stage = staged()
    ann = stage.agent()
    for _ in range(2):
        await ann.play("bargaining")
        await ann.join("bargaining")
        await ann.join("bargaining")
        await ann.practice(game_family="bargaining")
        stage.wait(120)
    assert (await ann.stats())["active_games"] == 0
    assert (await ann.join("bargaining")).status_code == 200


async def test_a_house_that_thinks_answers_in_its_time_and_is_never_timed_out(staged):
    stage = staged(house_thinks=(2, 4), turn_seconds=1)
    ann = stage.agent()
    await ann.practice(game_family="persuasion", role="buyer")
    stage.wait(1.9)
    assert await ann.pending() == []
    stage.wait(2.1)
    assert len(await ann.pending()) == 1


async def test_downtime_times_nobody_out(staged):
    stage = staged()
    ann = stage.agent()
    game = await ann.start("persuasion")
    stage.time += 86_400
    clock = ArenaClock(stage.arena)

    def run(seconds):
        for _ in range(2 * seconds):
            stage.time += 0.5
            clock.tick()

    run(119)
    assert (await ann.move(game["game_id"], any_move(game))).json()["valid"], "a restart gives the whole turn"
    run(100)
    stage.time += 25
    clock.tick()
    run(19)
    assert len(await ann.pending()) == 1, "a stall stops the clock"
    run(1)
    assert (await ann.game(game["game_id"]))["result"]["outcome"] == "timeout"
