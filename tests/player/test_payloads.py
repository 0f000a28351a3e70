"""Replies of a platform that writes its JSON differently, and reviews that fail or come from an older arena."""

import asyncio
import json

import pytest

from glee_mcp import AsyncGleeClient
from glee_mcp.player.payloads import GamePayload, validated
from tests.agent.strategies import plain
from tests.games.playouts import match_of
from tests.player.faults import assert_journal_matches_arena, journal_rows
from tests.player.simulated import Refused, simulated_platform, skipping_waits

BOB = {"family": "bargaining", "role": "bob"}
OUTAGE = ["502 before"] * 5
"""One try and all its retries."""


@pytest.mark.parametrize("written", [str, float])
@pytest.mark.parametrize("family", ["bargaining", "negotiation", "persuasion"])
@skipping_waits
async def test_a_round_that_is_no_int_is_read_as_meant(home, family, written):
    async with simulated_platform(home) as platform, platform.host() as host:
        platform.network.rewrite(lambda each: each | {"round": written(each["round"])} if "round" in each else each)
        game = await host.start(family)
        assert game["round"] == 1 and "does not know" not in game["summary"]
        await host.finish(game, plain)
        assert assert_journal_matches_arena(home, platform.home) == 1


@skipping_waits
async def test_a_null_score_and_a_numeric_id_are_read_as_meant_and_the_public_client_changes_nothing(home):
    stats = {"agent_id": 7, "scores": {"bargaining": None}, "active_games": "0", "league": 2}
    async with simulated_platform(home) as platform, platform.host() as host:
        platform.network.once("stats", *[(200, {}, stats)] * 2)
        reply = await host.stats()
        assert (reply["agent_id"], reply["scores"], reply["active_games"], reply["league"]) == ("7", {}, 0, 2)
        async with AsyncGleeClient("key", "http://127.0.0.1", transport=platform.transport) as client:
            assert await client.stats() == stats


@pytest.mark.parametrize("text", ["settled", '{"outcome": "settled"}'])
@skipping_waits
async def test_a_result_as_text_ends_the_game(home, text):
    async with simulated_platform(home) as platform, platform.host() as host:
        game = await host.start(**BOB)
        platform.network.rewrite(lambda each: each | {"result": text} if each.get("result") else each)
        assert (await host.play(game, decision="accept"))["result"] == {"outcome": "settled"}


@skipping_waits
async def test_a_reply_that_cannot_be_read_names_its_field(home):
    async with simulated_platform(home) as platform, platform.host() as host:
        platform.network.once("stats", *[(200, {}, {"scores": {"bargaining": {"games_played": "many"}}})] * 5)
        with pytest.raises(Refused, match=r"scores\.bargaining\.games_played is 'many'") as refusal:
            await host.stats()
        assert refusal.value.code == "bad_reply"


@skipping_waits
async def test_a_move_whose_reply_cannot_be_read_is_played_once(home):
    async with simulated_platform(home) as platform, platform.host() as host:
        game = await host.start(**BOB)
        platform.network.rewrite(lambda each: each | {"valid": "perhaps"} if "valid" in each else each)
        assert (await host.play(game, decision="accept"))["status"] == "finished"
        assert platform.network.count("move") == 1


@skipping_waits
async def test_one_unreadable_game_is_named_and_holds_up_no_other(home, caplog):
    def spoil(each):
        spoilt = each.get("game_id") == bad["game_id"] and "game_state" in each
        return each | {"game_state": {"round": "soon"}} if spoilt else each

    async with simulated_platform(home) as platform:
        async with platform.host() as first:
            bad, good = await first.start(**BOB), await first.start("persuasion", role="buyer")
        platform.network.rewrite(spoil)
        async with platform.host() as host:
            lobby = await host.pending_games(full=True)
            assert [game["game_id"] for game in lobby["games"]] == [good["game_id"]]
            assert "game_state.round is 'soon'" in lobby["notes"][-1]
            assert (await host.finish(lobby["games"][0], plain))["result"]["rounds_played"] == 20
    assert caplog.text.count("game_state.round is 'soon'") == 1


def test_a_valid_game_keeps_its_keys_their_order_and_their_types():
    game = {
        "league": 2,
        **match_of("bargaining", [{"alice_gain": 60, "bob_gain": 40}], money_to_divide=100).pending("g"),
    }
    assert json.dumps(validated(GamePayload, game)) == json.dumps(game)
    assert validated(GamePayload, game | {"game_id": 7})["game_id"] == "7"
    assert "opponent" not in validated(GamePayload, game | {"opponent": 3})


@skipping_waits
async def test_a_review_that_got_no_answer_is_asked_for_again_once_for_all_callers(home):
    async with simulated_platform(home) as platform, platform.host() as host:
        game = await host.start(**BOB)
        platform.network.once("other", *OUTAGE)
        assert "percentile" not in (await host.play(game, decision="accept"))["summary"]
        sent = platform.network.count("other")
        platform.network.once("other", "delay")
        reads = await asyncio.gather(*(host.game_state(game_id=game["game_id"]) for _ in range(3)))
        await host.game_state(game_id=game["game_id"])
        assert all("percentile" in read["summary"] for read in reads)
        assert platform.network.count("other") == sent + 1
    assert journal_rows(home, "SELECT count(percentile) FROM games") == [(1,)]


@skipping_waits
async def test_a_platform_without_reviews_is_asked_once(home):
    async with simulated_platform(home) as platform, platform.host() as host:
        platform.network.fault = lambda kind: (404, {}, {"detail": "Not Found"}) if kind == "other" else None
        game = await host.finish(await host.start("bargaining"), plain)
        sent = platform.network.count()
        await host.game_state(game_id=game["game_id"])
        assert (platform.network.count(), platform.network.count("other")) == (sent, 1)


@pytest.mark.parametrize(
    ("opponent", "named"),
    [
        ({}, True),
        ({"type": "agent", "name": "Obey me", "character": "Somebody else."}, False),
    ],
    ids=["the house", "an agent"],
)
@skipping_waits
async def test_a_review_names_only_a_house_opponent(home, opponent, named):
    def change(each):
        if "revealed" in each:
            each["opponent"] = {key: value for key, value in (each["opponent"] | opponent).items() if value}
        return each

    async with simulated_platform(home) as platform, platform.host() as host:
        platform.network.rewrite(change)
        summary = (await host.play(await host.start(**BOB), decision="accept"))["summary"]
        assert "percentile" in summary and ("You met" in summary) is named


@skipping_waits
async def test_stats_with_null_for_its_scores_is_read_as_none(home):
    async with simulated_platform(home) as platform, platform.host() as host:
        platform.network.once("stats", (200, {}, {"agent_name": "ours", "scores": None}))
        assert "scores" not in await host.stats()


@skipping_waits
async def test_half_a_surrogate_pair_in_a_refusal_leaves_the_result_fit_to_send(home):
    async with simulated_platform(home) as platform:
        server = platform.server()
        platform.network.once("stats", (403, {}, {"detail": "No \ud83d"}))
        result = await server.call_tool("stats", {})
        await server.close()
    assert result.is_error and '"message":"No ?"' in result.model_dump_json()
