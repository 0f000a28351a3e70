"""A bargaining counteroffer in one call is checked whole, and played once whatever befalls either half."""

import asyncio
from contextlib import asynccontextmanager

import pytest

from glee_mcp.advisor import strategy
from glee_mcp.advisor.advice import advice_of, explain
from glee_mcp.games import IllegalMove, moves_so_far
from glee_mcp.games.counteroffer import REJECTION, read_counteroffer
from glee_mcp.player.sender import MAX_SENDS
from tests.games.playouts import match_of
from tests.player.faults import journal_rows
from tests.player.simulated import Refused, simulated_platform, skipping_waits

COUNTER = {"decision": "reject", "bob_gain": "90%"}
FIRST_OFFER = [{"alice_gain": 6000, "bob_gain": 4000}]
OFFERED = match_of("bargaining", FIRST_OFFER, money_to_divide=10_000, messages_allowed=True).pending("g")


@asynccontextmanager
async def offered(home):
    """A platform, a host, and a game in which the host is Bob and has the first offer to answer."""
    async with simulated_platform(home) as platform, platform.host() as host:
        yield platform, host, await host.start("bargaining", role="bob")


async def bobs_moves(host, game):
    """His decisions, and his share in each of his offers, by the platform's record."""
    raw = (await host.game_state(game_id=game["game_id"], wait_seconds=25, full=True))["raw"]
    moves = [move for _, player, move, *_ in moves_so_far(raw) if player == "player_2"]
    return [move.get("decision") or move["bob_gain"] / raw["game_state"]["money_to_divide"] for move in moves]


@pytest.mark.parametrize(
    "said",
    [
        {"decision": "reject", "alice_gain": 3000, "bob_gain": 7000},
        {"decision": "Counter-offer", "alice_gain": "", "bob_gain": "70%"},
        {"decision": "", "alice_gain": "$3,000", "product_price": 0, "bid": 0},
    ],
)
def test_a_counteroffer_is_read_as_it_is_said(said):
    counter = read_counteroffer(OFFERED, said | {"message": "Fair?"})
    assert counter.action == {"alice_gain": 3000, "bob_gain": 7000, "message": "Fair?"}


@pytest.mark.parametrize(
    "said",
    [
        {"decision": "reject", "alice_gain": 0, "bob_gain": "0"},
        {"decision": "reject", "bob_gain": " "},
        {"decision": "accept", "bob_gain": 7000},
        {"decision": "walkaway", "bob_gain": 7000},
        "reject",
    ],
)
def test_other_moves_are_no_counteroffer(said):
    assert read_counteroffer(OFFERED, said) is None


@pytest.mark.parametrize("last", [{"round": 12, "max_rounds": 12}, {"round": 99}])
@pytest.mark.parametrize("said", [COUNTER, {"bob_gain": 7000}])
def test_in_the_last_round_a_counteroffer_is_refused(last, said):
    view = {key: value for key, value in OFFERED["game_state"].items() if key != "max_rounds"}
    with pytest.raises(IllegalMove, match="last round"):
        read_counteroffer(OFFERED | {"game_state": view | last}, said)


@skipping_waits
async def test_it_is_checked_whole_played_in_one_call_and_safe_to_repeat(home):
    async with offered(home) as (platform, host, game):
        as_offered = {"bob_gain": game["raw"]["game_state"]["last_offer"]["player_2_gain"]}
        for wrong in (COUNTER | {"bob_gain": "101%"}, COUNTER | {"alice_gain": "20%"}, as_offered):
            with pytest.raises(Refused, match="Nothing was sent"):
                await host.play(game, **wrong)
        with pytest.raises(Refused, match="needs a decision"):
            await host.move(game_id=game["game_id"], action={"bob_gain": "90%"})
        assert (await host.advise(game_id=game["game_id"], bob_gain="90%"))["proposed"]["move"]["decision"] == "reject"
        assert not [request for request in platform.network.log if request.kind == "move"]
        assert (await host.play(game, **COUNTER))["round"] == 3
        assert "already made" in (await host.play(game, **COUNTER))["notes"][0]
        with pytest.raises(Refused, match="Round 2 already has another move"):
            await host.play(game, **COUNTER | {"bob_gain": "80%"})
        assert await bobs_moves(host, game) == ["reject", 0.9]


@pytest.mark.parametrize(
    ("offered_to_bob", "verdict"), [(100, "advisor would reject, and then propose $"), (9900, "get $9,900 ")]
)
def test_the_advisor_weighs_a_counteroffer_against_its_own_move_now(offered_to_bob, verdict):
    offer = {"alice_gain": 10_000 - offered_to_bob, "bob_gain": offered_to_bob}
    game = match_of("bargaining", [offer], money_to_divide=10_000).pending("g")
    advice = advice_of(explain(game), REJECTION | read_counteroffer(game, COUNTER).action)
    assert advice["proposed"]["move"] == {"decision": "reject", "alice_gain": 1000, "bob_gain": 9000}
    assert advice["move"] == strategy(game) and verdict in advice["verdict"]


@pytest.mark.parametrize("faults", [["drop after"], ["502 before"], [None, "drop after"], ["drop after", "502 before"]])
@skipping_waits
async def test_a_lost_request_or_reply_of_either_half_changes_nothing(home, faults):
    async with offered(home) as (platform, host, game):
        platform.network.once("move", *faults)
        await host.play(game, **COUNTER)
        assert await bobs_moves(host, game) == ["reject", 0.9]


@skipping_waits
async def test_a_cancelled_call_plays_both_halves_and_its_repeat_none(home):
    async with offered(home) as (platform, host, game):
        platform.network.once("move", "delay")
        call = asyncio.create_task(host.play(game, **COUNTER))
        await asyncio.sleep(0.01)
        call.cancel()
        with pytest.raises(Refused, match="not your turn"):
            await host.play(game, **COUNTER | {"bob_gain": "80%"})
        assert "already made" in (await host.play(game, **COUNTER))["notes"][0]
        assert await bobs_moves(host, game) == ["reject", 0.9]


@skipping_waits
async def test_after_a_failed_second_half_and_a_restart_a_repeat_sends_only_the_offer(home):
    async with simulated_platform(home, turn_seconds=None) as platform:
        async with platform.host() as host:
            game = await host.start("bargaining", role="bob")
            platform.network.once("move", None, (400, {}, {"detail": "Not now"}))
            with pytest.raises(Refused, match=r"The rejection was played, but not the offer\. Repeat the call"):
                await host.play(game, **COUNTER)
        async with platform.host() as host:
            assert "only the offer was sent" in (await host.play(game, **COUNTER))["notes"][0]
            assert await bobs_moves(host, game) == ["reject", 0.9]


@skipping_waits
async def test_once_the_guard_has_made_the_offer_a_repeat_is_refused(home):
    async with offered(home) as (platform, host, game):
        platform.network.once("move", None, *["502 before"] * MAX_SENDS)
        await host.play(game, **COUNTER, wait_seconds=0)
        await asyncio.sleep(125)
        with pytest.raises(Refused, match=r"Round 2 already has another move, by the advisor"):
            await host.play(game, **COUNTER)
    assert journal_rows(home, "SELECT chosen_by FROM turns WHERE round < 3 ORDER BY round") == [("host",), ("guard",)]
