"""Standings, `--skip-broken` and `--fail-if`."""

import json
from pathlib import Path

import pytest

from glee_mcp.errors import UsageError
from graph_agent import evaluate
from graph_agent.policies.functions import FunctionPolicy
from tests.evaluation.players import HALVES, command, halves, quitter, write
from tests.evaluation.test_tally import plan_of, row, summary_of

MISSING = "no_such_module:strategy"


class Unready(FunctionPolicy):
    async def check(self, spending, unassisted=False):
        raise UsageError("It has no key.")


def raises(game):
    raise KeyError("price")


def gate(*policies, fail_if="worse,forfeit", games=24, **options):
    outcome = evaluate(*policies, games=games, families="bargaining", fail_if=fail_if, **options)["gate"]
    assert outcome["passed"] == (not outcome["failures"])
    return [(each["condition"], each["judged"]) for each in outcome["failures"]]


def test_standings_are_sorted_share_a_place_and_tell_who_is_clearly_below_the_leader():
    deals = [[row(0, 0.1), row(1, 0.6), row(2, 0.59 + side), row(3, 0.1)] for side in (-0.3, 0.3) * 12]
    standings = summary_of(plan_of("abcde"), deals)["standings"]
    assert [(each["place"], each["name"], each["clearly_below_leader"]) for each in standings] == [
        (1, "b", None),
        (2, "c", False),
        (3, "a", True),
        (3, "d", True),
        (None, "e", None),
    ]


def test_an_entrant_that_does_not_load_or_start_is_listed_and_the_others_play():
    entrants = MISSING, halves, Unready(halves, "unready")
    summary = evaluate(*entrants, games=2, families="bargaining", skip_broken=True, report="r.html")
    assert [each["name"] for each in summary["policies"]] == ["halves"]
    assert [each["name"] for each in summary["skipped"]] == [MISSING, "unready"]
    assert "It has no key." in Path("r.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("policies", "options", "words"),
    [
        ((halves, MISSING), {}, "add --skip-broken"),
        ((halves, Unready(halves, "unready")), {}, "no key. To leave that policy out instead, add --skip-broken"),
        ((halves, MISSING), {"skip_broken": True, "round_robin": True}, "Too few policies are left"),
        ((halves, quitter), {"skip_broken": True, "opponent": MISSING}, "no_such_module"),
        ((halves,), {"fail_if": "worse"}, "Name a baseline"),
        ((halves,), {"fail_if": "forfeits"}, "takes worse, forfeit"),
        ((halves,), {"fail_if": [""]}, "takes worse, forfeit"),
    ],
)
def test_a_run_that_cannot_go_on_is_refused_with_the_fix(policies, options, words):
    with pytest.raises(UsageError, match=words):
        evaluate(*policies, **options)


def test_the_gate_is_about_the_first_policy_alone():
    assert gate(halves, raises) == []
    assert gate(quitter, halves) == [("worse", True)]
    assert gate(raises, fail_if="forfeit", games=1) == [("forfeit", True)]


def test_a_gate_that_cannot_be_judged_does_not_pass():
    assert gate(halves, quitter, games=4) == [("worse", False)]
    assert gate(halves, MISSING, games=1, skip_broken=True) == [("worse", False)]
    assert gate(MISSING, halves, games=1, skip_broken=True) == [("worse", False), ("forfeit", False)]


def test_many_failing_entrants_do_not_flood_stderr(capsys):
    evaluate([FunctionPolicy(raises, f"p{number}") for number in range(12)], games=1, families="bargaining")
    said = capsys.readouterr().err
    assert (said.count("Traceback"), said.count("forfeited a game"), said.count("not shown here")) == (3, 3, 2)


@pytest.mark.slow
def test_a_failed_gate_exits_with_3_after_the_whole_result_and_a_file_that_hangs_is_skipped():
    write("meek.py", HALVES.format(share=0.01))
    write("hangs.py", "import time; time.sleep(600)")
    options = ["--family", "bargaining", "--games", "60", "--json", "--skip-broken", "--fail-if", "worse"]
    done = command("meek.py", "hangs.py", "advisor", *options, GLEE_TURN_SECONDS="5")
    assert done.returncode == 3, done.stderr
    assert "did not load within 5 s" in json.loads(done.stdout)["skipped"][0]["cause"]
    assert "--fail-if worse failed: meek:strategy is clearly worse than advisor" in done.stderr
