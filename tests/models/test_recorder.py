"""The recorder of paid calls, held to the bill that the model keeps itself."""

import asyncio
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path
from statistics import fmean

import pytest
from langchain_core.caches import InMemoryCache
from langchain_core.globals import get_llm_cache, set_llm_cache

from glee_mcp.errors import UsageError
from glee_mcp.settings import RetryPolicy
from graph_agent import LangChainNegotiationAgent, evaluate
from graph_agent.evaluation.plan import Plan
from graph_agent.models.errors import ProviderError
from graph_agent.policies.runner import PolicyRunner
from graph_agent.runs.calls_file import read_calls
from graph_agent.studies.projection import CostProjection
from tests.evaluation.players import bargaining, halves
from tests.models import billed
from tests.models.billed import BILL, TOKENS, bill, player
from tests.models.commands import glee_agent
from tests.models.games import buyer_offered
from tests.models.providers import in_turn
from tests.models.serving import Http, scripted_model

RUN = {"games": 12, "families": "bargaining", "adjust": False}


def in_file(name):
    shutil.copy(billed.__file__, "mine.py")
    return f"mine.py:{name}"


def unbroken(*policies, **options):
    """The summary and the bill of a run that nothing stops."""
    summary, calls = evaluate(*policies, **RUN | options), bill()
    shutil.rmtree(BILL)
    return summary, calls


@pytest.mark.parametrize("limit", ["max_cost", "token_budget"])
def test_a_run_that_is_stopped_again_and_again_keeps_each_limit_and_pays_for_nothing_twice(limit):
    agent = player()
    whole, calls = unbroken(agent, halves)
    for allowed in range(0, calls - 1, calls // 5):
        amount = allowed * (0.01 if limit == "max_cost" else TOKENS)
        stopped = evaluate(agent, halves, **RUN, **{limit: amount}, out="run", resume=True)
        assert stopped["stopped"] and bill() == stopped["usage"]["calls"] <= allowed + 1
        assert bargaining(stopped)["games"] == bargaining(stopped, 1)["games"]
    resumed = evaluate(agent, halves, **RUN, out="run", resume=True)
    assert bargaining(resumed) == bargaining(whole) and bill() == resumed["usage"]["calls"] == calls
    lines = list(read_calls(Path("run")))
    assert len(lines) == calls and all(line["match_id"] for line in lines)


def test_no_game_gets_the_reply_of_another_that_asked_the_same():
    summary = evaluate(player("one"), player("two"), **RUN)
    assert [policy["usage"]["calls"] for policy in summary["policies"]] == [bill() / 2] * 2


def test_a_stopped_run_counts_no_game_that_overtook_an_unfinished_one():
    games, held = set(), []

    async def one_long_game(game):
        games.add(game["game_id"])
        billed.model.invoke("Advise me.")
        if len(games) == 3 and not held:
            held.append(game["game_id"])
            while len(games) < RUN["games"]:
                await asyncio.sleep(0.01)
            while True:
                billed.model.invoke("Think on.")
        return halves(game)

    stopped = evaluate(one_long_game, **RUN, concurrency=2, token_budget=150 * TOKENS)
    assert stopped["stopped"] and bargaining(stopped)["games"] == 2


@pytest.mark.parametrize(
    ("name", "where"),
    [
        *((name, "here") for name in ("careless", "reckless", "threaded", "twice", "wrapped")),
        *(pytest.param(name, "file", marks=pytest.mark.slow) for name in ("reckless", "twice", "wrapped")),
    ],
)
def test_calls_in_a_users_code_count_and_their_limit_is_no_forfeit(name, where):
    policy = in_file(name) if where == "file" else getattr(billed, name)
    stopped = evaluate(policy, halves, **RUN, token_budget=15 * TOKENS, out="run")
    assert stopped["stopped"] and bill() == stopped["usage"]["calls"] <= 15
    assert stopped["usage"]["input_tokens"] == 90 * bill() and stopped["no_calls_seen"] == ["halves"]
    resumed = evaluate(policy, halves, **RUN, out="run", resume=True)
    assert [bargaining(resumed)[key] for key in ("games", "forfeits", "exceptions")] == [12, 0, 0]
    assert bill() == resumed["usage"]["calls"] == len(list(read_calls(Path("run"))))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["wrapped", "careless", "threaded", "advised"])
def test_calls_in_a_users_process_are_not_paid_for_twice(name):
    whole, calls = unbroken(in_file(name))
    evaluate(f"mine.py:{name}", **RUN, token_budget=15 * TOKENS, out="run")
    resumed = evaluate(f"mine.py:{name}", **RUN, out="run", resume=True)
    assert resumed["usage"]["calls"] == bill() == calls and bargaining(resumed) == bargaining(whole)
    assert [bool(line["match_id"]) for line in read_calls(Path("run"))] == [True] * calls


def test_a_users_own_cache_stays_and_ours_answers_nothing_outside_a_run():
    evaluate(billed.careless, **RUN)
    calls = bill()
    assert billed.model.invoke("Advise me.").text and bill() == calls + 1
    set_llm_cache(own := InMemoryCache())
    try:
        evaluate(billed.careless, **RUN)
        assert get_llm_cache() is own and bill() == calls + 2
    finally:
        set_llm_cache(None)


def test_a_first_import_of_langchain_in_mid_turn_is_counted_and_none_is_made_for_a_user():
    in_file("careless")
    late = "import sys\ndef strategy(game):\n    assert 'mine' in sys.modules or 'langchain_core' not in sys.modules\n"
    Path("late.py").write_text(f"{late}    import mine\n    return mine.careless(game)", encoding="utf-8")
    summary = evaluate("late.py", **RUN)
    assert bargaining(summary)["exceptions"] == 0 and summary["usage"]["calls"] == bill() > 0


@pytest.mark.extras
def test_a_users_model_is_priced_by_its_name_and_a_cost_limit_needs_a_price(monkeypatch):
    summary = evaluate(billed.careless, **RUN, max_cost=1)
    assert summary["usage"]["cost"] == pytest.approx(bill() * (90 * 0.15 + 10 * 0.6) / 1e6)
    shutil.rmtree(BILL)
    monkeypatch.setattr(billed.model, "model", "mine")
    with pytest.raises(UsageError, match="mine has no known price"):
        evaluate(billed.careless, **RUN, max_cost=1)
    assert bill() == 1


@pytest.mark.slow
def test_calls_in_jobs_are_counted():
    assert evaluate(in_file("careless"), **RUN, jobs=2)["usage"]["calls"] == bill() > 0


@pytest.mark.slow
@pytest.mark.parametrize("name", ["reckless", "twice"])
def test_play_counts_and_limits_the_calls_in_a_users_code(name):
    done = glee_agent(
        "play", "--policy", in_file(name), "--local", "--family", "bargaining", "--token-budget", 9 * TOKENS
    )
    assert done.returncode == 0 and bill() == done.summary["usage"]["calls"] == 9 and "lost" not in done.summary


@pytest.mark.extras
@pytest.mark.slow
def test_a_kill_costs_only_the_calls_in_flight():
    def reply(request):
        if len(server.requests) == 12 and running:
            running.kill()
        return billed.haggle(request.user)

    running = None
    with scripted_model(reply) as server:
        arguments = "eval", "llm:openai/gpt-4o-mini", "--base-url", server.base_url, "--family", "bargaining"
        arguments += "--games", "12", "--concurrency", "2", "--no-adjust"
        with subprocess.Popen([sys.executable, "-m", "graph_agent", *arguments, "--out", "run"]) as running:
            assert running.wait() != 0
        running, resumed = None, glee_agent(*arguments, "--out", "run").summary
        paid = len(server.requests)
        whole = glee_agent(*arguments).summary
    assert paid - whole["usage"]["calls"] <= 2 and bargaining(resumed) == bargaining(whole)
    assert len(list(read_calls(Path("run")))) == whole["usage"]["calls"] - 1


@pytest.mark.extras
async def test_a_rate_limit_is_waited_out_for_as_long_as_other_calls_get_through():
    limited, turn = Http(429, headers={"Retry-After": "0.001"}), buyer_offered(110)
    with scripted_model(in_turn(*[limited] * 3, {"decision": "WalkAway"})) as server:
        agent = LangChainNegotiationAgent(base_url=server.base_url, timeout=20)
        runner = PolicyRunner(agent, 600, retry=RetryPolicy(0, 0, 1))
        turned_away = await runner.attempt(turn, turn.copy())
        with pytest.raises(ProviderError, match="keeps failing"):
            await runner.wait_out(turned_away, 2)
        await runner.attempt(turn, turn.copy())
        await runner.wait_out(turned_away, 99)


def test_the_projection_is_renewed(capsys):
    summary = evaluate(player(), **RUN | {"games": 60})
    projected = re.findall(r"Projected cost.*\$([\d.]+)", capsys.readouterr().err)
    assert len(projected) > 1 and float(projected[-1]) == pytest.approx(summary["usage"]["cost"], rel=0.5)


def test_the_projection_is_not_taken_from_the_short_games_that_end_first():
    plan, shares = Plan(("llm",), ("bargaining",), 150, "house", "house-1", False, 0, 120), []
    for seed in range(100):
        luck, projection = random.Random(seed), CostProjection(plan)
        left = [luck.choice([1, 2, 3, 20]) for _ in range(plan.draws)]
        whole, paid = sum(left), 0
        while left.count(0) < plan.draws / 4:
            for game in [game for game, calls in enumerate(left) if calls][:8]:
                projection.add_call(
                    {"family": "bargaining", "game": game, "input_tokens": 1, "output_tokens": 1, "cost": 1}
                )
                left[game], paid = left[game] - 1, paid + 1
                if not left[game]:
                    projection.add_draw(game)
        shares.append((paid + projection.still_to_pay(plan.draws - left.count(0)).cost) / whole)
    assert fmean(shares) == pytest.approx(1, abs=0.05) and sum(abs(share - 1) <= 0.3 for share in shares) >= 90
