"""Error pages, long waits, games that go missing, and an arena's own limits. Times are simulated seconds."""

import asyncio
import json

import pytest

from glee_mcp.settings import LIVE_URL, RateLimit, now
from tests.agent.strategies import plain
from tests.player.faults import HTML_404, assert_journal_matches_arena, journal_rows, left_open
from tests.player.simulated import Refused, simulated_platform, skipping_waits

SELLER = {"family": "persuasion", "role": "seller"}
BOB = {"family": "bargaining", "role": "bob"}
NO_GAME = (404, {}, {"detail": "Game not found"})


@pytest.mark.slow
@pytest.mark.parametrize(
    "page",
    [HTML_404, (403, {}, "<h1>Are you human?</h1>"), (302, {"location": "/login"}, ""), (404, {}, {"detail": "No"})],
    ids=["404", "403", "302", "404 as JSON"],
)
@skipping_waits
async def test_an_error_page_in_mid_run_is_an_outage(home, page):
    async with simulated_platform(home) as platform, platform.host() as host:
        waiting, moving = await host.start("bargaining", role="alice"), await host.start(**BOB)
        await host.play(waiting, alice_gain=0, wait_seconds=0)
        platform.network.lasting(6, page)
        assert (await host.play(moving, decision="accept"))["result"]["outcome"] == "agreement"
        await asyncio.sleep(60)
    assert assert_journal_matches_arena(home, platform.home) == 2


@skipping_waits
async def test_an_error_page_loses_no_join_and_leaves_none_behind(home):
    async with simulated_platform(home, house_after=None) as platform, platform.host() as host:
        await host.pending_games()
        platform.network.lasting(1, HTML_404)
        assert (await host.queue(game_family="bargaining"))["queued"] == ["bargaining"]
        assert left_open(platform.home) == (1, 0)
        platform.network.lasting(1, HTML_404)
        lobby = await host.leave_queue()
        assert (lobby["queued"], lobby["unseen"], left_open(platform.home)) == ([], 0, (0, 0))


@skipping_waits
async def test_a_server_that_lacks_a_route_may_say_so_with_an_error_page(home):
    async with simulated_platform(home) as platform, platform.host() as host:
        platform.network.fault = lambda kind: HTML_404 if kind in ("leave", "other") else None
        assert (await host.leave_queue())["queued"] == []
        with pytest.raises(Refused, match="Only our arena"):
            await host.start(**BOB)
        assert (await host.finish(await host.start("bargaining"), plain))["status"] == "finished"


@pytest.mark.parametrize("pages", [1, 3])
@skipping_waits
async def test_an_error_page_does_not_hide_our_arena_for_long(home, pages):
    async with simulated_platform(home, turn_seconds=40) as platform, platform.host() as host:
        platform.network.once("other", *[HTML_404] * pages)
        game = await host.start("bargaining")
        await asyncio.sleep(5)
        assert (await host.game_state(game_id=game["game_id"]))["seconds_left"] < 40
        assert await host.start(**BOB)


@pytest.mark.parametrize("call", [{"game_family": "bargaining"}, {"game_id": "g"}])
@skipping_waits
async def test_a_wrong_address_is_told_at_once(home, call):
    async with simulated_platform(home) as platform, platform.host() as host:
        platform.network.fault, began = lambda kind: HTML_404, now()
        with pytest.raises(Refused, match="Set GLEE_API_URL") as refusal:
            await (host.game_state if "game_id" in call else host.queue)(**call)
        assert refusal.value.code == "wrong_address" and now() - began < 0.1


@pytest.mark.slow
@pytest.mark.parametrize("restarted", [False, True])
@skipping_waits
async def test_a_game_that_was_taken_for_lost_and_shows_again_is_played(home, restarted):
    async with simulated_platform(home) as platform, platform.host() as first, platform.host() as second:
        game = await first.start(**BOB)
        platform.network.lasting(30, NO_GAME)
        with pytest.raises(Refused, match="no longer has"):
            await first.play(game, decision="accept")
        assert journal_rows(home, "SELECT outcome FROM games") == [("unknown",)]
        await asyncio.sleep(30)
        host = second if restarted else first
        (game,) = (await host.pending_games())["games"]
        assert journal_rows(home, "SELECT outcome, finished_at FROM games") == [(None, None)]
        await host.play(game, decision="accept")
    assert assert_journal_matches_arena(home, platform.home) == 1


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["long 503", "long 429"])
@skipping_waits
async def test_a_long_retry_after_is_told_and_tried_again_before_the_turn_is_due(home, fault, caplog):
    async with simulated_platform(home) as platform, platform.host() as host:
        game, sent = await host.start(**SELLER), platform.network.count()
        platform.network.lasting(90, fault)
        reply = await host.play(game, **plain(game["raw"]))
        assert "asks to wait 3600 s" in reply["notes"][-1]
        await asyncio.sleep(80)
        assert platform.network.count() - sent < 10
        reply = await host.game_state(game_id=game["game_id"], wait_seconds=20)
        assert reply["round"] == 2 and "notes" not in reply
    assert caplog.text.count("asks to wait 3600 s") == 1


@skipping_waits
async def test_a_retry_after_that_no_turn_suffers_from_is_kept(home):
    async with simulated_platform(home) as platform, platform.host() as host:
        game = await host.start(**BOB)
        platform.network.once("move", (429, {"retry-after": "45"}, {"detail": "Slow down"}))
        await host.play(game, decision="accept")
        await asyncio.sleep(30)
    refused, played = (request.at for request in platform.network.log if request.kind == "move")
    assert played - refused == pytest.approx(45)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arena", "chosen", "turn", "limit"),
    [
        ({"turn_seconds": 600, "rate_limit": None}, {}, 600, None),
        ({"turn_seconds": 30, "rate_limit": RateLimit(20, 60)}, {"turn_seconds": 90, "rate_limit": None}, 30, "20/60"),
        ({"turn_seconds": 600, "rate_limit": None}, {"turn_seconds": 90, "rate_limit": RateLimit(9, 1)}, 90, "9/1"),
        ({"turn_seconds": 600, "rate_limit": None}, {"sources": {"GLEE_RATE_LIMIT": "a flag"}}, 600, "60/60"),
    ],
)
@skipping_waits
async def test_the_arenas_limits_hold_unless_the_user_set_stricter_ones(home, arena, chosen, turn, limit):
    async with simulated_platform(home, **arena) as platform:
        server = platform.server(**chosen)
        async with platform.host(server) as host:
            assert turn - 5 < (await host.start(**BOB))["seconds_left"] <= turn
            assert str(server.player().connection.budget.limit) == str(limit)


@skipping_waits
async def test_on_an_arena_with_no_clock_nothing_counts_down_and_the_guard_never_moves(home):
    async with simulated_platform(home, turn_seconds=None) as platform, platform.host(turn_seconds=10) as host:
        assert "seconds_left" not in await host.start(**BOB)
        await asyncio.sleep(60)
        assert platform.network.count("move") == 0


@pytest.mark.parametrize("kind", ["this arena", "the live platform"])
@skipping_waits
async def test_only_an_arena_that_checks_the_round_is_told_it(home, kind):
    async with simulated_platform(home) as platform:
        bodies, handle = [], platform.transport.handle_async_request

        async def recording(request):
            request.headers["Authorization"] = f"Bearer {platform.settings.api_key}"
            bodies.extend([json.loads(request.content)] if request.url.path.endswith("/move") else [])
            return await handle(request)

        platform.transport.handle_async_request = recording
        live = {"api_url": LIVE_URL, "api_key": "glee_live"} if kind == "the live platform" else {}
        async with platform.host(**live) as host:
            game = await host.start("bargaining")
            await host.play(game, **plain(game["raw"]), wait_seconds=0)
    assert set(bodies[0]) == ({"action", "round", "phase"} if kind == "this arena" else {"action"})
    assert not live or platform.network.count("other") == 0
