"""The two graphs at the live limits, on simulated time."""

import asyncio
from datetime import UTC, datetime, timedelta

import pytest

from glee_mcp import AsyncGleeClient, CompetitionClosedError
from glee_mcp.arena.agents import add_agents
from glee_mcp.settings import Timing, now
from graph_agent.models.calls import current_scope, new_call
from graph_agent.models.errors import ProviderError
from graph_agent.models.usage import Spending, Usage
from graph_agent.policies.base import Decision, Policy
from tests.agent.simulated import planned, play
from tests.agent.strategies import plain
from tests.player.faults import assert_journal_matches_arena, assert_results_match_arena, journal_rows, left_open
from tests.player.simulated import simulated_platform, skipping_waits

QUICK = {"families": ["bargaining"]}


async def instant(game):
    return plain(game)


def said(plan):
    return "\n".join(plan.lines)


@skipping_waits
async def test_exactly_the_games_asked_for_are_played_within_the_ceiling_and_the_budget(home):
    async with simulated_platform(home) as platform:
        loads = []
        platform.network.fault = lambda kind: loads.append(sum(left_open(platform.home)))
        summary = await play(
            platform, planned(platform, instant, games=7, concurrency=3, families=["bargaining", "negotiation"])
        )
    assert len(summary["results"]) == assert_journal_matches_arena(home, platform.home) == 7
    assert (max(loads), left_open(platform.home), platform.network.count(status=429)) == (3, (0, 0), 0)
    assert sum(score["games_played"] for score in summary["scores"].values()) == 7


@pytest.mark.parametrize(
    ("games", "seed"),
    [(6, 1), pytest.param(40, 2, marks=pytest.mark.slow), pytest.param(40, 3, marks=pytest.mark.slow)],
)
@skipping_waits
async def test_a_soak_with_one_request_in_ten_failing_loses_nothing(home, games, seed):
    async with simulated_platform(home, seed=seed) as platform:
        platform.network.at_random(0.1, seed)
        summary = await play(platform, planned(platform, instant, games=games, concurrency=8))
    assert len(summary["results"]) == assert_journal_matches_arena(home, platform.home) == games
    assert_results_match_arena(summary["results"], platform.home)
    assert all(request.valid and request.status != 400 for request in platform.network.log)
    assert (summary["fallbacks"], left_open(platform.home)) == (0, (0, 0))


@pytest.mark.slow
@skipping_waits
async def test_a_slow_game_holds_up_no_other(home):
    slow = []

    async def policy(game):
        slow[:] = slow or [game["game_id"]]
        await asyncio.sleep(90 if game["game_id"] in slow else 0)
        return plain(game)

    async with simulated_platform(home) as platform:
        summary = await play(platform, planned(platform, policy, games=4, concurrency=2, **QUICK))
    assert summary["results"][-1]["game_id"] in slow
    assert summary["fallbacks"] == 0


async def raises(game):
    return game["no such key"]


async def hangs(game):
    await asyncio.sleep(1e6)


async def babbles(game):
    return "I accept"


class Unreadable(dict):
    def items(self):
        raise OSError("not today")


async def baffles(game):
    return Unreadable()


@pytest.mark.parametrize(
    ("policy", "cause"),
    [
        (baffles, "OSError: not today"),
        (raises, "KeyError: 'no such key' (test_loop.py, line"),
        pytest.param(hangs, "did not answer in time", marks=pytest.mark.slow),
        (babbles, "'I accept'"),
    ],
)
@skipping_waits
async def test_a_failing_policy_is_reported_and_the_advisor_moves_before_the_guard(home, policy, cause):
    async with simulated_platform(home) as platform:
        plan = planned(platform, policy, games=1, families=["negotiation"])
        summary = await play(platform, plan)
    assert cause in said(plan)
    assert summary["results"][0]["payoff"] >= 0
    assert assert_journal_matches_arena(home, platform.home) == 1
    assert journal_rows(home, "SELECT chosen_by FROM turns") == [("fallback",)] * summary["fallbacks"]


class Model(Policy):
    name = "model"

    def __init__(self, answer):
        self.answer, self.reasons = answer, []

    async def decide(self, game):
        self.pay()
        return Decision(self.answer(game), "model")

    async def repair(self, game, refused, reason):
        self.reasons.append(reason)
        self.pay()
        return Decision(plain(game), "model")

    def pay(self):
        call = new_call("model", [], None) | {"usage": Usage(1, 90, 10).totals()}
        current_scope().begin(call)
        current_scope().end(call)


@skipping_waits
async def test_a_refused_move_goes_back_once_with_the_reason(home):
    model = Model(lambda game: {"decision": "perhaps"})
    async with simulated_platform(home) as platform:
        summary = await play(platform, planned(platform, model, games=1, **QUICK))
    assert summary["fallbacks"] == 0
    assert "A legal move now has" in model.reasons[0]
    assert '"calls":2' in journal_rows(home, "SELECT usage FROM turns")[0][0]


@skipping_waits
async def test_a_provider_that_keeps_failing_ends_the_run_in_a_drain(home):
    def down(game):
        raise ProviderError("HTTP 500")

    async with simulated_platform(home) as platform:
        plan = planned(platform, Model(down), games=None, concurrency=2, **QUICK)
        await play(platform, plan)
    assert (plan.failure.exit_status, plan.account.usage.calls) == (1, 5)
    assert assert_journal_matches_arena(home, platform.home)
    assert left_open(platform.home) == (0, 0)


@skipping_waits
@pytest.mark.slow
async def test_a_move_of_the_guard_is_counted_whichever_reply_tells_of_it(home):
    async def late_once(game):
        if not stalled:
            stalled.append(game["game_id"])
            await asyncio.sleep(110)
        return plain(game)

    stalled = []
    async with simulated_platform(home) as platform:
        plan = planned(platform, late_once, games=1, families=["persuasion"])
        plan.timing = SlackTiming(platform.settings)
        summary = await play(platform, plan)
    assert journal_rows(home, "SELECT count(*) FROM turns WHERE chosen_by = 'guard'") == [(1,)]
    assert summary["fallbacks"] == 1
    assert "Fallbacks to the advisor: 1, because the policy had not moved" in said(plan)


class SlackTiming(Timing):
    """Lets the policy think on past the guard's move, so that only the supervisor's polls are there to hear of it."""

    def adopt(self, limits):
        super().adopt(limits)
        self.policy_margin = -10


@skipping_waits
async def test_a_spent_budget_ends_in_a_drain_with_no_further_call(home):
    async with simulated_platform(home) as platform:
        plan = planned(platform, Model(plain), Spending(token_budget=250), games=None, **QUICK)
        summary = await play(platform, plan)
    assert (summary["usage"]["calls"], plan.failure, left_open(platform.home)) == (3, None, (0, 0))


@skipping_waits
@pytest.mark.slow
async def test_the_time_limit_leaves_the_queue_and_waits_for_a_game_that_has_not_shown(home):
    async with simulated_platform(home, house_thinks=(20, 20)) as platform:
        summary = await play(platform, planned(platform, instant, games=None, max_time=12, **QUICK))
    assert len(summary["results"]) == assert_journal_matches_arena(home, platform.home) > 0
    assert left_open(platform.home) == (0, 0)


@skipping_waits
async def test_without_requeue_each_family_is_played_once(home):
    async with simulated_platform(home) as platform:
        plan = planned(platform, instant, games=None, requeue=False, families=["bargaining", "negotiation"])
        summary = await play(platform, plan)
    assert sorted(result["game_family"] for result in summary["results"]) == ["bargaining", "negotiation"]


@pytest.mark.slow
@pytest.mark.parametrize("code", ["agent_cooldown", "competition_not_open"])
@skipping_waits
async def test_a_cooldown_or_a_season_about_to_open_is_waited_out_in_place(home, code, monkeypatch):
    until = (datetime.now(UTC) + timedelta(seconds=600)).isoformat()
    detail = {"code": code, "message": f"try again after {until}", "competition_open_at": until}
    # The player checks the wall clock before it asks again, and simulated time does not move that.
    monkeypatch.setattr("glee_mcp.player.queues.seconds_until", lambda when: 0)
    async with simulated_platform(home) as platform:
        platform.network.once("join", (403, {}, {"detail": detail}))
        plan = planned(platform, instant, games=1, **QUICK)
        assert len((await play(platform, plan))["results"]) == 1
    refused, joined = (request.at for request in platform.network.log if request.kind == "join")
    assert 500 < joined - refused < 610
    assert until in said(plan)


@pytest.mark.slow
@skipping_waits
async def test_a_season_that_closes_in_mid_run_drains_and_is_raised_as_the_sdk_raises_it(home):
    async with simulated_platform(home, closes_at=now() + 5) as platform:
        plan = planned(platform, instant, games=None, **QUICK)
        summary = await play(platform, plan)
    assert isinstance(plan.failure, CompetitionClosedError)
    assert plan.failure.competition_close_at in str(plan.failure)
    assert (len(plan.failure.summary["results"]), left_open(platform.home)) == (1, (0, 0))
    assert plan.failure.summary is summary


@skipping_waits
@pytest.mark.slow
async def test_a_game_that_times_out_on_our_turn_is_reported_as_lost(home):
    async with simulated_platform(home) as platform:
        down = now() + 8
        platform.network.fault = lambda kind: "502 before" if down < now() < down + 200 else None
        plan = planned(platform, instant, games=1, families=["persuasion"])
        summary = await play(platform, plan)
    assert summary["lost"] == [result["game_id"] for result in summary["results"] if result["outcome"] == "timeout"]
    assert "Lost 1 game to a timeout" in said(plan)


@pytest.mark.slow
@skipping_waits
async def test_the_opponents_timeout_is_no_loss(home):
    async def moves_once(rival):
        await rival.queue("persuasion")
        while not (games := await rival.pending_games()):
            await asyncio.sleep(2)
        await rival.move(games[0]["game_id"], plain(games[0]))

    async with simulated_platform(home, house_after=None) as platform:
        [key] = add_agents(platform.arena.store, ["rival"])
        async with AsyncGleeClient(key, "http://127.0.0.1", transport=platform.transport) as rival:
            plan = planned(platform, instant, games=1, families=["persuasion"])
            summary, _ = await asyncio.gather(play(platform, plan), moves_once(rival))
    assert (summary["results"][0]["outcome"], "lost" in summary) == ("timeout", False)


@pytest.mark.slow
@skipping_waits
async def test_a_drain_ends_even_if_the_platform_never_comes_back(home):
    async with simulated_platform(home) as platform:
        down_at = now() + 8
        platform.network.fault = lambda kind: "502 before" if now() > down_at else None
        plan = planned(platform, instant, games=1, families=["persuasion"])
        summary = await play(platform, plan)
        assert now() - down_at < 480
    assert len(summary["unfinished"]) == 1
    assert "Run again" in str(plan.failure)


@skipping_waits
async def test_a_game_whose_graph_fails_is_listed_and_the_run_ends(home, monkeypatch):
    monkeypatch.setattr("graph_agent.game_graph._seen", None)
    async with simulated_platform(home) as platform:
        plan = planned(platform, instant, games=1, **QUICK)
        assert len((await play(platform, plan))["unfinished"]) == 1
    assert "left open after TypeError" in str(plan.failure)
    assert platform.network.count("leave") <= 2


@skipping_waits
async def test_a_game_that_timed_out_since_the_last_run_is_reported(home):
    async with simulated_platform(home) as platform:
        async with platform.host() as host:
            await host.start("bargaining")
        await asyncio.sleep(130)
        plan = planned(platform, instant, games=0)
        await play(platform, plan)
    assert "ran out of time" in said(plan)


@skipping_waits
async def test_the_agent_says_when_the_budget_is_the_limit(home):
    async with simulated_platform(home) as platform:
        plan = planned(platform, instant, games=0, concurrency=100)
        await play(platform, plan)
    assert "serves 30 games at once" in said(plan)


@pytest.mark.parametrize("on_turn", [True, False])
@skipping_waits
async def test_a_game_that_rests_in_another_exercise_is_neither_played_nor_awaited(home, on_turn):
    async with simulated_platform(home, label="week 1", house_thinks=(5, 5)) as platform, platform.host() as host:
        game = await host.start("persuasion")
        if not on_turn:
            await host.play(game, **plain(game["raw"]), wait_seconds=0)
    async with simulated_platform(home, key=platform.settings.api_key, label="week 2") as platform:
        plan = planned(platform, instant, games=1, **QUICK)
        summary = await play(platform, plan)
    assert (plan.failure, len(summary["results"])) == (None, 1) and game["game_id"] not in said(plan)
    assert "earlier run" not in said(plan)
