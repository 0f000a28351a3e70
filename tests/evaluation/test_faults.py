import asyncio
import sys
import threading
import time
from collections import Counter

import pytest

from graph_agent import evaluate
from graph_agent.policies.base import Decision, Policy
from tests.evaluation.players import bargaining, csv_rows, halves

FORFEIT_RATING = 2000 + 8000 * (0.05 - 0.5)


def raises(game):
    return game["no such key"]


async def raises_async(game):
    return game["no such key"]


def throwing(kind):
    async def strategy(game):
        raise kind

    return strategy


async def exits_async(game):
    sys.exit(3)


@pytest.mark.parametrize(
    ("policy", "count", "outcome", "cause"),
    [
        (lambda game: {"decision": "maybe"}, "illegal_moves", "invalid_moves_exceeded", "A legal move now has"),
        (lambda game: None, "illegal_moves", "invalid_moves_exceeded", "not None"),
        (lambda share: halves, "illegal_moves", "invalid_moves_exceeded", "If it is a factory, call it"),
        (raises, "exceptions", "timeout", "KeyError: 'no such key' (test_faults.py, line"),
        (raises_async, "exceptions", "timeout", "KeyError: 'no such key' (test_faults.py, line"),
        (lambda game: sys.exit(3), "exceptions", "timeout", "SystemExit: 3"),
        (exits_async, "exceptions", "timeout", "SystemExit: 3"),
        (throwing(KeyboardInterrupt), "exceptions", "timeout", "raised KeyboardInterrupt"),
        (throwing(asyncio.CancelledError), "exceptions", "timeout", "raised CancelledError"),
        (lambda game: next(iter([])), "exceptions", "timeout", "raised StopIteration"),
    ],
)
def test_five_failed_attempts_forfeit_at_the_fifth_percentile_with_the_cause(policy, count, outcome, cause):
    summary = evaluate(policy, games=4, families="bargaining", csv="games.csv")
    figures = bargaining(summary)
    assert (figures["rating"], figures["forfeits"], figures[count]) == (FORFEIT_RATING, 4, 20)
    assert cause in summary["policies"][0]["faults"][0]["example"]
    assert {row["outcome"] for row in csv_rows("games.csv")} == {outcome}


def test_the_first_exception_of_each_kind_is_shown_with_its_traceback(capsys):
    def strategy(game):
        return raises(game) if game["phase"] == "offer" else 1 / 0

    evaluate(strategy, games=6, families="bargaining")
    said = capsys.readouterr().err
    assert said.count("Traceback") == 2
    assert 'in raises\n    return game["no such key"]' in said and "graph_agent" not in said


def test_four_illegal_attempts_at_every_move_are_counted_and_cost_nothing():
    attempts = Counter()

    def stumbles(game):
        attempts[game["game_id"]] += 1
        return {} if attempts[game["game_id"]] % 5 else halves(game)

    summary = evaluate(stumbles, halves, games=10, families="bargaining")
    assert bargaining(summary)["rating"] == bargaining(summary, 1)["rating"]
    assert bargaining(summary)["illegal_moves"] == attempts.total() * 4 / 5


def test_a_forfeit_in_a_round_robin_voids_the_game_for_the_other_side():
    summary = evaluate(halves, raises, "random", games=40, families="bargaining", round_robin=True)
    assert (bargaining(summary)["games"], bargaining(summary)["void"]) == (40, 40)
    assert bargaining(summary, 1)["rating"] == FORFEIT_RATING
    assert summary["comparisons"][0]["better"] == "halves"


def test_a_policy_whose_games_are_all_void_has_no_rating():
    summary = evaluate(halves, raises, games=4, families="bargaining", round_robin=True, report="report.html")
    assert summary["policies"][0]["rating"] is summary["comparisons"][0]["difference"] is None


def test_a_policy_that_can_repair_is_told_why_its_move_was_refused():
    class Learner(Policy):
        name = "learner"

        async def decide(self, game):
            return Decision({"decision": "accept", "product_price": 0}, "model")

        async def repair(self, game, refused, reason):
            reasons.append(reason)
            return Decision({"decision": "WalkAway", "product_price": 1e9}, "model")

    reasons = []
    figures = evaluate(Learner(), games=10, families="negotiation")["policies"][0]["families"]["negotiation"]
    assert reasons and all("would lose you" in reason for reason in reasons)
    assert (figures["illegal_moves"], figures["forfeits"]) == (len(reasons), 0)
    assert figures["own_gain"] >= 0


@pytest.mark.parametrize("how", ["blocks", "awaits", pytest.param("spins", marks=pytest.mark.slow), "blocks the loop"])
def test_a_function_that_hangs_forfeits_that_game_alone(how, monkeypatch):
    monkeypatch.setenv("GLEE_TURN_SECONDS", "1")
    release, first = threading.Event(), {}

    def is_stuck(game):
        return first.setdefault("id", game["game_id"]) == game["game_id"]

    def plain(game):
        while is_stuck(game) and not (release.is_set() if how == "spins" else release.wait()):
            pass
        return halves(game)

    async def coroutine(game):
        if is_stuck(game):
            await asyncio.Event().wait() if how == "awaits" else release.wait()
        return halves(game)

    try:
        summary = evaluate(plain if how in ("blocks", "spins") else coroutine, halves, games=6, families="bargaining")
    finally:
        release.set()
    assert [bargaining(summary)[key] for key in ("games", "timeouts", "forfeits")] == [6, 1, 1]
    assert [bargaining(summary, 1)[key] for key in ("games", "forfeits")] == [6, 0]


def test_waiting_behind_other_games_blocking_calls_is_no_timeout(monkeypatch):
    monkeypatch.setenv("GLEE_TURN_SECONDS", "1")

    async def blocking(game):
        time.sleep(0.06)
        return {"alice_gain": 0, "decision": "accept"}

    assert bargaining(evaluate(blocking, games=24, families="bargaining"))["timeouts"] == 0
