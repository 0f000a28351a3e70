"""The agent on a platform that miscounts, garbles or mislays games, on simulated time."""

import asyncio

import pytest

from glee_mcp.arena.agents import add_agents
from glee_mcp.arena.practice import PracticeRequest
from glee_mcp.settings import now
from tests.agent.simulated import planned, play
from tests.agent.test_loop import QUICK, instant, said
from tests.player.faults import assert_journal_matches_arena, assert_results_match_arena, left_open, with_other_types
from tests.player.simulated import simulated_platform, skipping_waits

pytestmark = pytest.mark.slow

SHORT = {"turn_seconds": 12, "house_thinks": (0.1, 0.5)}
"""Terms that keep the simulated waits, and so the agent's looks at the lobby, few."""


def one_too_many(each):
    return each | {"active_games": each["active_games"] + 1} if "active_games" in each else each


@pytest.mark.parametrize("concurrency", [1, 2])
@skipping_waits
async def test_a_count_that_is_one_too_high_holds_one_slot_for_a_while_and_no_more(home, concurrency, caplog):
    async with simulated_platform(home, **SHORT) as platform:
        platform.network.rewrite(one_too_many)
        plan, began = planned(platform, instant, games=2, concurrency=concurrency, **QUICK), now()
        summary = await play(platform, plan)
    assert (len(summary["results"]), plan.failure, left_open(platform.home)) == (2, None, (0, 0))
    assert_results_match_arena(summary["results"], platform.home)
    first_join = next(request.at for request in platform.network.log if request.kind == "join")
    assert (first_join - began < 5) is (concurrency == 2)
    assert "1 game that the platform counts as open but has not shown" in said(plan)
    assert "never showed" in caplog.text


@pytest.mark.parametrize("house_after", [0, 3, 8])
@skipping_waits
async def test_an_inherited_game_that_shows_late_is_not_taken_for_one_of_the_runs_own(home, house_after):
    async with simulated_platform(home, house_after=house_after, house_thinks=(5, 5)) as platform:
        platform.arena.practice(
            platform.arena.store.agents.with_key(platform.settings.api_key),
            PracticeRequest(game_family="bargaining", role="bob"),
        )
        summary = await play(platform, planned(platform, instant, games=2, concurrency=3, **QUICK))
    assert len(summary["results"]) == assert_journal_matches_arena(home, platform.home) == 3
    assert left_open(platform.home) == (0, 0)


@skipping_waits
async def test_a_rival_who_dies_before_our_first_turn_stops_no_run_on_an_arena_with_no_clock(home):
    async with simulated_platform(home, turn_seconds=None, house_after=1, house_thinks=(0, 0)) as platform:
        arena = platform.arena
        rival = arena.store.agents.with_key(add_agents(arena.store, ["dead"])[0])
        us = arena.store.agents.with_key(platform.settings.api_key)

        def meet_the_rival(kind):
            """Our first join gives a game in which the rival, who never moves, is on turn."""
            while kind == "join" and not arena.pending(rival):
                arena.store.db.execute("DELETE FROM running")
                arena.join(rival, "bargaining")
                arena.join(us, "bargaining")
                if arena.pending(rival):
                    return 200, {}, {"status": "queued"}
            return None

        platform.network.fault = meet_the_rival
        plan = planned(platform, instant, games=3, concurrency=2, **QUICK)
        summary = await play(platform, plan)
    assert (len(summary["results"]), plan.failure, left_open(platform.home)) == (3, None, (0, 1))
    assert "Waiting for a game to begin in bargaining" in said(plan)


@skipping_waits
async def test_a_drain_that_waits_for_a_dead_rival_ends_and_says_what_it_waited_for(home):
    async with simulated_platform(home, turn_seconds=None, house_thinks=(1e6, 1e6)) as platform:
        async with platform.host() as host:
            await host.queue(game_family="bargaining", role="bob", wait_seconds=0)
        plan = planned(platform, instant, games=0)
        assert len((await play(platform, plan))["unfinished"]) == 1
    assert "Waited too long for a turn in 1 game" in str(plan.failure)


@skipping_waits
async def test_fields_of_other_types_are_read_as_meant_from_start_to_end(home):
    async with simulated_platform(home, **SHORT) as platform:
        platform.network.rewrite(with_other_types)
        summary = await play(platform, planned(platform, games=1, families=["negotiation"]))
    assert_results_match_arena(summary["results"], platform.home)
    assert (summary["fallbacks"], list(summary["scores"])) == (0, ["negotiation"])


@pytest.mark.parametrize("from_round", [1, 3])
@skipping_waits
async def test_an_unreadable_game_ends_the_run_with_its_error_after_the_others_are_played(home, from_round):
    def spoil(each):
        spoilt = "total_rounds" in each and each["round"] >= from_round
        return each | {"round": "soon"} if spoilt else each

    async with simulated_platform(home) as platform:
        platform.network.rewrite(spoil)
        plan = planned(platform, instant, games=2, concurrency=2, families=["bargaining", "persuasion"])
        summary = await play(platform, plan)
    assert (plan.failure.code, plan.failure.exit_status) == ("bad_reply", 1)
    assert "game_state.round is 'soon'" in str(plan.failure)
    assert [result["game_family"] for result in summary["results"]] == ["bargaining"]
    assert len(summary["unfinished"]) == 1


@skipping_waits
async def test_a_game_that_was_reported_lost_and_shows_again_is_played_and_reported_once(home):
    async def mislaid_once(game):
        if not platform.network.count("move"):
            platform.network.lasting(30, (404, {}, {"detail": "Game not found"}))
        return await instant(game)

    async with simulated_platform(home) as platform:
        plan = planned(platform, mislaid_once, games=1, **QUICK)
        summary = await play(platform, plan)
    assert "after all" in said(plan) and "lost" not in summary and plan.failure is None
    assert_results_match_arena(summary["results"], platform.home)
    assert assert_journal_matches_arena(home, platform.home) == 1


@skipping_waits
async def test_a_policys_time_follows_the_arenas_clock(home):
    async def slow_at_first(game):
        await asyncio.sleep(0 if platform.network.count("move") else 15)
        return await instant(game)

    # By the live clock's margin of 18 s, the policy would have 2 s.
    async with simulated_platform(home, turn_seconds=20, house_thinks=(0, 0)) as platform:
        summary = await play(platform, planned(platform, slow_at_first, games=1, **QUICK))
    assert (len(summary["results"]), summary["fallbacks"]) == (1, 0)
