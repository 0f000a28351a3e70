"""The player at the live limits, over a network that fails. Times are simulated seconds."""

import asyncio

import pytest

from glee_mcp.player.joins import Join, JoinTracker
from glee_mcp.settings import RateLimit, now
from tests.agent.strategies import plain
from tests.player.faults import assert_journal_matches_arena, journal_rows, left_open
from tests.player.simulated import Refused, simulated_platform, skipping_waits

SELLER = {"family": "persuasion", "role": "seller"}
BOB = {"family": "bargaining", "role": "bob"}


@skipping_waits
async def test_with_no_join_or_game_open_nothing_is_sent(home):
    async with simulated_platform(home) as platform, platform.host() as host:
        await asyncio.sleep(60)
        assert platform.network.count() == 0
        await host.finish(await host.start("bargaining"), plain)
        sent = platform.network.count()
        await asyncio.sleep(300)
        assert platform.network.count() == sent


@skipping_waits
async def test_a_game_that_the_opponent_ends_is_followed_to_its_result_with_nobody_waiting(home):
    async with simulated_platform(home) as platform, platform.host() as host:
        game = await host.start("bargaining", role="alice")
        await host.play(game, alice_gain=0, wait_seconds=0)
        await asyncio.sleep(20)
        assert assert_journal_matches_arena(home, platform.home) == 1
        assert "is over. Deal in round 1" in (await host.pending_games())["notes"][0]


@skipping_waits
async def test_one_waiting_person_hears_of_a_turn_fast_and_a_seller_reaches_its_result(home):
    async with simulated_platform(home, house_thinks=(2.2, 2.2)) as platform, platform.host() as host:
        game = await host.start(**SELLER)
        for _ in range(20):
            await asyncio.sleep(5)
            began = now()
            game = await host.play(game, **plain(game["raw"]))
            assert now() - began < 2.2 + 0.6
        assert game["result"]["rounds_played"] == 20
        assert platform.network.count(status=429) == 0


@skipping_waits
async def test_many_waiters_cost_no_more_requests_than_one(home):
    async with simulated_platform(home, house_thinks=(60, 60)) as platform, platform.host() as host:
        game = await host.start(**SELLER)
        await host.play(game, **plain(game["raw"]), wait_seconds=0)
        sent = platform.network.count()
        await asyncio.gather(*(host.pending_games() for _ in range(20)))
        assert platform.network.count() - sent < 20


@skipping_waits
async def test_after_a_rejection_the_offer_turn_is_known_without_asking(home):
    async with simulated_platform(home) as platform, platform.host() as host:
        game = await host.start(**BOB)
        sent = platform.network.count()
        game = await host.play(game, decision="reject")
        assert (game["round"], game["raw"]["phase"], len(game["raw"])) == (2, "offer", 8)
        assert platform.network.count() == sent + 1


@pytest.mark.parametrize("fault", ["drop before", "drop after", "502 before", "502 after", "429"])
@skipping_waits
async def test_a_move_whose_reply_is_lost_is_played_exactly_once(home, fault):
    async with simulated_platform(home, house_thinks=(0, 0)) as platform, platform.host() as host:
        game = await host.start(**SELLER)
        platform.network.once("move", fault)
        platform.network.once("read", "502 before")
        assert (await host.play(game, **plain(game["raw"])))["round"] == 2
        assert platform.network.count("move", 200) == 1


@pytest.mark.parametrize("house_after", [0, 3])
@pytest.mark.parametrize("fault", ["drop before", "drop after", "502 after"])
@skipping_waits
async def test_a_join_whose_reply_is_lost_gives_exactly_one_game(home, fault, house_after):
    async with simulated_platform(home, house_after=house_after) as platform, platform.host() as host:
        platform.network.once("join", fault)
        lobby = await host.queue(game_family="bargaining")
        assert (len(lobby["games"]), lobby["queued"], lobby["unseen"]) == (1, [], 0)
        await asyncio.sleep(10)
        assert left_open(platform.home) == (0, 1)


@skipping_waits
async def test_a_call_that_the_host_cancels_still_plays_its_move(home):
    async with simulated_platform(home) as platform, platform.host() as host:
        game = await host.start(**SELLER)
        platform.network.once("move", "delay")
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(host.play(game, **plain(game["raw"])), 0.5)
        again = await host.play(game, **plain(game["raw"]))
        assert (again["round"], platform.network.count("move")) == (2, 1)
        assert "already made" in again["notes"][-1]


@skipping_waits
async def test_a_practice_game_whose_call_the_host_cancels_is_still_the_models_and_guarded(home):
    async with simulated_platform(home) as platform, platform.host() as host:
        platform.network.once("read", "delay")
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(host.start(**SELLER, player="model"), 0.5)
        await asyncio.sleep(115)
    assert journal_rows(home, "SELECT by_model, chosen_by FROM games JOIN turns ON game = id")[0] == (1, "guard")


@skipping_waits
async def test_an_outage_is_ridden_out_with_capped_backoff(home):
    async with simulated_platform(home) as platform, platform.host() as host:
        game, back_at = await host.start(**SELLER), now() + 80
        sent = platform.network.count()
        platform.network.fault = lambda kind: "502 before" if now() < back_at else None
        waiting = await host.play(game, **plain(game["raw"]))
        assert "not confirmed" in waiting["notes"][0]
        await asyncio.sleep(back_at - now())
        assert platform.network.count() - sent < 20
        assert (await host.game_state(game_id=game["game_id"], wait_seconds=20))["round"] == 2


@skipping_waits
async def test_a_turn_that_timed_out_is_read_again_and_not_answered_twice(home):
    async with simulated_platform(home) as platform, platform.host(guard=False) as host:
        game = await host.start(**BOB)
        await asyncio.sleep(125)
        with pytest.raises(Refused) as refusal:
            await host.play(game, decision="accept")
        assert refusal.value.code == "stale_turn"
        assert (await host.game_state(game_id=game["game_id"]))["result"]["outcome"] == "timeout"
        assert journal_rows(home, "SELECT action FROM turns") == [(None,)]


@skipping_waits
async def test_a_move_that_the_platform_refuses_hands_the_turn_back(home):
    async with simulated_platform(home) as platform, platform.host() as host:
        game = await host.start(**BOB)
        platform.network.once("move", (200, {}, {"valid": False, "error": "A new rule", "attempts_left": 4}))
        with pytest.raises(Refused, match=r"A new rule \(4 attempts left") as refusal:
            await host.play(game, decision="reject")
        assert refusal.value.code == "illegal_move"
        assert refusal.value.meta["glee/refusal"] == {"problem": str(refusal.value), "advice": ""}
        assert (await host.play(game, decision="accept"))["status"] == "finished"


@skipping_waits
async def test_the_guard_moves_just_before_the_clock_and_the_next_reply_says_so(home):
    async with simulated_platform(home) as platform, platform.host() as host:
        game = await host.start("persuasion")
        assert 110 < game["seconds_left"] <= 120
        await asyncio.sleep(95)
        assert platform.network.count("move") == 0
        await asyncio.sleep(140)
        with pytest.raises(Refused, match=r"by the advisor.*advisor moved for you in 2 rounds, 1 to 2") as refusal:
            await host.play(game, message="Too late.")
        assert refusal.value.meta["glee/guard"] == [{"game_id": game["game_id"], "round": at} for at in (1, 2)]
        assert journal_rows(home, "SELECT chosen_by FROM turns") == [("guard",), ("guard",), (None,)]


@skipping_waits
async def test_every_guard_move_is_reported_as_data_exactly_once(home):
    async with simulated_platform(home) as platform, platform.host() as host:
        games = [await host.start(**SELLER) for _ in range(12)]
        await asyncio.sleep(150)
        first, second = [await host.client.call_tool("past_games", {}) for _ in range(2)]
        assert sorted(move["game_id"] for move in first.meta["glee/guard"]) == sorted(g["game_id"] for g in games)
        assert len(first.structured_content["notes"]) == 10
        assert "glee/guard" not in (second.meta or {})


@skipping_waits
async def test_the_board_and_the_resources_take_no_news_from_the_model(home):
    async with simulated_platform(home) as platform, platform.host() as host:
        guarded, ended = await host.start(**SELLER), await host.start("bargaining", role="alice")
        await host.play(ended, alice_gain=0, wait_seconds=0)
        await asyncio.sleep(150)
        for game_id in (guarded["game_id"], ended["game_id"]):
            await host.board_game(game_id=game_id)
            await host.client.read_resource(f"glee://games/{game_id}")
        with pytest.raises(Refused):
            await host.board_game(game_id="nothing")
        moved, over = (await host.pending_games())["notes"]
        assert "the advisor moved" in moved and "is over" in over
        assert "notes" not in await host.pending_games()


@skipping_waits
async def test_a_game_that_was_only_looked_at_is_nearly_due_and_not_guarded(home):
    async with simulated_platform(home) as platform:
        async with platform.host() as first:
            await first.start(**BOB)
        async with platform.host() as second:
            assert (await second.pending_games())["games"][0]["seconds_left"] <= 20
            await asyncio.sleep(60)
        assert platform.network.count("move") == 0


@skipping_waits
async def test_a_join_is_sent_once_renewed_after_a_long_wait_and_left_on_exit(home):
    async with simulated_platform(home, house_after=None) as platform:
        async with platform.host() as host:
            for _ in range(2):
                assert (await host.queue(game_family="bargaining"))["queued"] == ["bargaining"]
            assert platform.network.count("join") == 1
            await asyncio.sleep(220)
            assert (platform.network.count("leave"), platform.network.count("join")) == (1, 2)
            assert left_open(platform.home) == (1, 0)
        assert left_open(platform.home) == (0, 0)


@skipping_waits
async def test_a_join_that_was_matched_before_the_leave_counts_as_unseen_until_it_shows(home):
    async with simulated_platform(home, house_thinks=(50, 50)) as platform, platform.host() as host:
        for family in ("bargaining", "negotiation", "persuasion"):
            await host.queue(game_family=family, wait_seconds=0)
        await asyncio.sleep(10)
        lobby = await host.leave_queue()
        assert lobby["unseen"] == 3 - len(lobby["games"]) > 0
        await asyncio.sleep(50)
        lobby = await host.pending_games()
        assert (lobby["unseen"], len(lobby["games"])) == (0, 3)


def test_a_known_game_that_ended_unnoticed_does_not_hide_an_unseen_one():
    joins = JoinTracker(unseen=[Join("bargaining", 0)])
    joins.count(1, ["known"], 10, at_least=0)
    joins.confirm("known", 9)
    assert len(joins.unseen) == 1
    joins.confirm("known", 11)
    assert not joins.unseen


@skipping_waits
async def test_one_process_plays_a_key_at_a_time(home):
    async with simulated_platform(home) as platform, platform.host() as first, platform.host() as second:
        game = await first.start(**BOB)
        sent = platform.network.count()
        with pytest.raises(Refused, match=r"an MCP host, server process \d+") as refusal:
            await second.queue(game_family="bargaining")
        assert (refusal.value.code, platform.network.count()) == ("key_in_use", sent)
        await first.play(game, decision="accept")
        assert await second.start("bargaining")


@skipping_waits
async def test_no_game_is_started_that_the_budget_cannot_serve(home):
    async with simulated_platform(home) as platform, platform.host(rate_limit=RateLimit(8, 120)) as host:
        for family in ("bargaining", "negotiation"):
            await host.queue(game_family=family, wait_seconds=0)
        with pytest.raises(Refused, match="serves 2 games at once") as refusal:
            await host.queue(game_family="persuasion")
        assert refusal.value.code == "budget_full"


@skipping_waits
async def test_a_cooldown_says_when_and_is_not_asked_again_meanwhile(home):
    detail = {"code": "agent_cooldown", "message": "last 3 games all timed out; try again after 2999-01-01T00:00:00Z"}
    async with simulated_platform(home) as platform, platform.host() as host:
        platform.network.once("join", (403, {}, {"detail": detail}))
        for _ in range(2):
            with pytest.raises(Refused) as refusal:
                await host.queue(game_family="bargaining")
            assert (refusal.value.code, refusal.value.retry_at) == ("agent_cooldown", "2999-01-01T00:00:00Z")
        assert platform.network.count("join") == 1


@skipping_waits
async def test_unknown_keys_phases_and_outcomes_pass_through(home):
    state = {"round": 1, "phase": "mediation", "current_player": "player_1", "weather": "\ud83d"}
    menu = {"type": "mediate", "fields": {"decision": "'settle'"}}
    pending = {"game_id": "new", "game_family": "bargaining", "your_player": "player_1", "game_state": state}
    over = {"valid": True, "game_over": True, "result": {"outcome": "settled"}, "bonus": 1}
    async with simulated_platform(home) as platform, platform.host() as host:
        platform.network.once("poll", *[(200, {}, [pending | {"valid_actions": menu, "league": 2}, "junk"])] * 2)
        platform.network.once("read", (200, {}, pending | {"status": "paused", "result": None}))
        platform.network.once("move", (200, {}, over))
        game = (await host.pending_games(full=True))["games"][0]
        assert (game["expects"], game["raw"]["league"]) == ({"decision": "'settle'"}, 2)
        assert (await host.play(game, decision="settle"))["result"] == {"outcome": "settled"}
