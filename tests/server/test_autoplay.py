"""Autoplay's styles, and stopping it after some rounds."""

import asyncio

import pytest

from glee_mcp.arena.house.calibrated import phrases
from glee_mcp.arena.house.calibrated.seller_messages import classify_message
from glee_mcp.errors import UsageError
from glee_mcp.games import LosingMove
from glee_mcp.player.autoplay import Autoplay
from tests.games.playouts import match_of
from tests.player.faults import journal_rows
from tests.player.simulated import Refused, simulated_platform, skipping_waits


def chosen(style, game):
    return Autoplay.of(game, style, None).choose(game)[0]


def told(message):
    return match_of("persuasion", [{"message": message}], seller_message_type="text").pending("g")


@pytest.mark.parametrize(("messages", "decision"), [(phrases.PRAISE, "yes"), ((*phrases.WARNINGS, "", "Maybe."), "no")])
def test_follow_buys_only_what_a_message_recommends(messages, decision):
    assert {chosen("follow", told(message))["decision"] for message in messages} == {decision}


@pytest.mark.parametrize("said", ["yes", "no"])
def test_a_buyers_styles_in_binary_mode(said):
    game = match_of("persuasion", [{"decision": said}], seller_message_type="binary").pending("g")
    assert [chosen(style, game)["decision"] for style in ("follow", "always", "never")] == [said, "yes", "no"]


@pytest.mark.parametrize(("quality", "honest"), [("high", "yes"), ("low", "no")])
def test_a_sellers_styles_are_understood_in_both_modes(quality, honest):
    binary, text = (match_of("persuasion", seller_message_type=mode).pending("g") for mode in ("binary", "text"))
    binary["game_state"]["current_quality"] = text["game_state"]["current_quality"] = quality
    for style, meant in (("honest", honest), ("always", "yes")):
        assert chosen(style, binary) == {"decision": meant}
        message = chosen(style, text)["message"]
        assert chosen("follow", told(message)) == {"decision": meant}
        assert (classify_message(message)[0] > 0) == (meant == "yes")


def test_a_style_that_does_not_fit_is_refused_with_those_that_do():
    with pytest.raises(UsageError, match=r"seller in persuasion. Choose from: advisor, honest \(.*\), always \("):
        chosen("follow", match_of("persuasion").pending("g"))
    with pytest.raises(UsageError, match=r"Choose from: advisor\."):
        chosen("always", match_of("negotiation").pending("g"))


def test_a_rule_makes_no_purchase_that_can_only_lose():
    game = told("Buy it.")
    game["game_state"]["v"] = 1
    with pytest.raises(LosingMove):
        chosen("always", game)


@skipping_waits
async def test_rounds_are_played_once_for_each_call_that_is_answered(home):
    async with simulated_platform(home) as platform, platform.host() as host:
        named = {"game_id": (await host.start("persuasion", role="buyer"))["game_id"]}
        with pytest.raises(Refused, match="follow"):
            await host.autoplay(**named, style="honest")
        first = await host.autoplay(**named, style="Never", rounds="2")
        assert first["round"] == 3
        assert first["notes"] == ["Your rule (never buy) played rounds 1 to 2. You bought 0 of 2."]
        for pause in (0, 60):  # repeated while it plays, and after it has stopped
            dropped = asyncio.create_task(host.autoplay(**named, style="always", rounds=2))
            await asyncio.sleep(0.1)
            dropped.cancel()
            await asyncio.sleep(pause)
            again = await host.autoplay(**named, style="always", rounds=2)
            assert "You bought 2 of 2 (" in again["notes"][0]
        assert (again["status"], again["round"]) == ("your_turn", 7)
        assert (await host.autoplay(**named, rounds=1))["notes"][0].startswith("The advisor played round 7.")
        assert "notes" not in await host.game_state(**named)
        await asyncio.sleep(120)
    chosen_by = journal_rows(home, "SELECT chosen_by FROM turns WHERE action IS NOT NULL ORDER BY round")
    assert chosen_by == [("rule",)] * 6 + [("advisor",), ("guard",)]
