import asyncio
import gzip
import socket
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import httpx
import pytest

from glee_mcp import AsyncGleeClient, CompetitionClosedError, CompetitionNotOpenError, GleeAPIError, strategy
from glee_mcp.client import bodies, errors
from glee_mcp.client.budget import Priority, RequestBudget
from glee_mcp.settings import RateLimit, now
from tests.arena.serving import served_arena
from tests.player.faults import Network
from tests.player.simulated import simulated_platform, skipping_waits

SEASON = {"competition_open_at": "2026-08-01T00:00:00Z", "competition_close_at": "2026-08-30T11:59:59Z"}
COOLDOWN = "Your last 3 games all timed out on its turn; try again after 2026-08-20T10:30:00+00:00."


def client_of(platform):
    return AsyncGleeClient(platform.settings.api_key, "http://127.0.0.1", transport=platform.transport)


async def test_every_endpoint_works_over_real_http(home):
    with served_arena(home) as arena:
        async with AsyncGleeClient(arena.add_agent("ada"), f"{arena.url}/api/agent/") as client:
            assert await client.queue("bargaining") == {"status": "queued", "game_family": "bargaining"}
            game_id = (await client.pending_games())[0]["game_id"]
            assert (await client.move(game_id, {}))["attempts_left"] == 4
            while pending := await client.pending_games():
                assert (await client.move(game_id, strategy(pending[0])))["valid"]
            assert (await client.game_state(game_id))["status"] == "completed"
            assert (await client.stats())["scores"]["bargaining"]["games_played"] == 1
            assert (await client.leave_queue("bargaining"))["removed"] == 0
            for board in (await client.leaderboard(), await client.leaderboard("bargaining")):
                assert "ada" in [row["player_name"] for row in board]
            with pytest.raises(errors.GameNotActiveError):
                await client.move(game_id, {})
            for wrong in ("nothing", "pending", "../stats", "x?y"):
                with pytest.raises(errors.NotFoundError):
                    await client.game_state(wrong)


@pytest.mark.parametrize(
    ("status", "detail", "error"),
    [
        (400, "It is not your turn", errors.NotYourTurnError),
        (400, "Unknown game family", errors.BadRequestError),
        (401, "Invalid API key", errors.AuthenticationError),
        (403, "Not authenticated", errors.AuthenticationError),
        (403, "You are not a player in this game", errors.NotAPlayerError),
        (403, "Agent is deactivated", errors.AgentDeactivatedError),
        (403, {"code": "competition_not_open", "message": "Soon", **SEASON}, CompetitionNotOpenError),
        (403, {"code": "competition_closed", "message": "Over", **SEASON}, CompetitionClosedError),
        (403, {"code": "tos_not_accepted", "message": "Terms", "tos_url": "/tos"}, errors.TermsNotAcceptedError),
        (403, {"code": "agent_cooldown", "message": COOLDOWN}, errors.CooldownError),
        (400, {"code": "not_your_turn", "message": "Wait: you are not active yet"}, errors.NotYourTurnError),
        (403, {"code": "agent_deactivated", "message": "This player is off"}, errors.AgentDeactivatedError),
        (403, {"code": "agent_cooldown", "message": "Later", "retry_at": "2026-08-20T10:30:00Z"}, errors.CooldownError),
        (403, {"code": "something_new", "message": "New {0}"}, GleeAPIError),
        (400, {"code": "wrong_round", "message": "Another turn"}, errors.NotYourTurnError),
        (503, "Down", errors.ServerError),
    ],
)
@skipping_waits
async def test_each_refusal_has_its_type_and_the_sdks_attributes(home, status, detail, error):
    async with simulated_platform(home) as platform, client_of(platform) as client:
        platform.network.once("move", (status, {}, {"detail": detail}))
        with pytest.raises(GleeAPIError) as raised:
            await client.move("g", {})
    assert type(raised.value) is error
    assert (raised.value.status_code, raised.value.detail) == (status, detail)
    assert str(raised.value)
    if isinstance(detail, dict):
        assert (raised.value.code, raised.value.message) == (detail["code"], detail["message"])
        assert all(getattr(raised.value, key) == detail[key] for key in detail)


def test_a_cooldown_says_when_it_ends():
    assert (
        errors.error_for(403, {"code": "agent_cooldown", "message": COOLDOWN}).retry_at == "2026-08-20T10:30:00+00:00"
    )


@pytest.mark.parametrize("fault", ["drop before", "drop after", "502 after", (200, {}, "<html>")])
@skipping_waits
async def test_a_move_is_never_sent_twice(home, fault):
    async with simulated_platform(home) as platform, client_of(platform) as client:
        platform.network.once("move", fault)
        with pytest.raises(errors.UncertainError):
            await client.move("g", {"decision": "yes"})
        assert platform.network.count("move") == 1


@pytest.mark.parametrize("as_date", [False, True])
@skipping_waits
async def test_retry_after_is_honoured_in_both_forms(home, as_date):
    async with simulated_platform(home) as platform, client_of(platform) as client:
        asked = format_datetime(datetime.now(UTC) + timedelta(seconds=40), usegmt=True) if as_date else "40"
        platform.network.once("stats", (429, {"retry-after": asked}, {"detail": "Slow down"}))
        assert (await client.stats())["agent_name"] == "ours"
        first, second = platform.network.log
        assert 30 < second.at - first.at < 41


@skipping_waits
async def test_a_flood_of_calls_keeps_to_the_rate_limit(home):
    async with simulated_platform(home) as platform, client_of(platform) as client:
        await asyncio.gather(*(client.stats() for _ in range(130)))
        assert (platform.network.count(status=200), platform.network.count(status=429)) == (130, 0)


@skipping_waits
async def test_moves_go_first_by_deadline_then_joins_then_reads():
    budget, order = RequestBudget(RateLimit(1, 1)), []

    async def request(name, priority, deadline=0.0):
        async with budget.slot(priority, deadline):
            order.append(name)

    await request("first", Priority.READ)
    given_up = asyncio.create_task(request("cancelled", Priority.MOVE))
    asyncio.get_running_loop().call_later(0.5, given_up.cancel)
    began = now()
    await asyncio.gather(
        request("poll", Priority.READ),
        request("join", Priority.JOIN),
        request("late", Priority.MOVE, 9),
        request("due", Priority.MOVE, 2),
    )
    assert order == ["first", "due", "late", "join", "poll"]
    assert now() - began == pytest.approx(4)


@skipping_waits
async def test_an_old_server_and_an_echoed_key_do_no_harm(home):
    async with simulated_platform(home) as platform, client_of(platform) as client:
        key = platform.settings.api_key
        platform.network.once("leave", (404, {}, ""), (501, {}, ""))
        platform.network.once("stats", (401, {}, {"detail": f"No agent has {key}"}))
        assert [await client.leave_queue(), await client.leave_queue()] == [{}, {}]
        with pytest.raises(errors.AuthenticationError) as raised:
            await client.stats()
        assert key not in f"{raised.value} {raised.value!r} {raised.value.detail}"


def client_that_gets(chunks, headers):
    async def stream():
        for chunk in chunks:
            yield chunk

    transport = httpx.MockTransport(lambda request: httpx.Response(200, headers=headers, content=stream()))
    return AsyncGleeClient("glee_key", "http://127.0.0.1", transport=transport)


async def test_a_huge_reply_is_refused_at_the_limit_and_not_read_further():
    megabytes = iter([b" " * 1_000_000] * 300)
    async with client_that_gets(megabytes, {}) as client:
        with pytest.raises(errors.BadReplyError, match="limit of 32 MB"):
            await client.stats()
    assert len(list(megabytes)) == 300 - 33


async def test_the_limit_holds_for_what_a_compressed_reply_unpacks_to(monkeypatch):
    monkeypatch.setattr(bodies, "MAX_REPLY_BYTES", 10_000)
    async with client_that_gets([gzip.compress(b"{}".ljust(10_000))], {"content-encoding": "gzip"}) as client:
        assert await client.stats() == {}
    # Its broken checksum would be noticed only by unpacking all of it.
    packed = gzip.compress(b"{}".ljust(1_000_000))[:-8] + b"checksum"
    async with client_that_gets([packed], {"content-encoding": "gzip"}) as client:
        with pytest.raises(errors.BadReplyError, match="larger than the limit"):
            await client.stats()


async def test_a_closed_port_and_a_dropped_connection_are_told_apart(home):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        async with AsyncGleeClient("glee_key", f"http://127.0.0.1:{closed.getsockname()[1]}") as client:
            with pytest.raises(errors.UnreachableError, match="Check GLEE_API_URL"):
                await client.stats()
    with served_arena(home, wrap=Network(lambda kind: "drop after")) as arena:
        async with AsyncGleeClient(arena.add_agent("ada"), arena.url) as client:
            with pytest.raises(errors.UncertainError):
                await client.queue("bargaining")
