import random
from pathlib import Path
from statistics import fmean

import pytest

from glee_mcp.errors import UsageError
from graph_agent import evaluate
from graph_agent.analysis.until_clear import SequentialTest
from graph_agent.report.page import render
from graph_agent.studies.reporting import report
from tests.evaluation.players import command, csv_rows, halves, quitter

RUN = {"families": "bargaining", "games": 50, "until_clear": True}


def test_a_large_gap_is_settled_at_the_first_look_and_nothing_else_is_claimed():
    summary = evaluate(quitter, halves, **RUN, seed=3, out="run", concurrency=4)
    [pair], rows = summary["comparisons"], csv_rows("run/games.csv")
    assert (pair["better"], pair["deals"], len(rows)) == ("halves", 20, 40) and pair["interval"][1] < 0
    assert min(float(row["weight"]) for row in rows) >= 1 and int(rows[-1]["game"]) >= 20
    assert [policy["rating"] for policy in summary["policies"]] == [None, None] and not summary["by"]
    assert report(["run"]) == summary == evaluate(quitter, halves, **RUN, seed=3)
    assert "halves is better" in Path("run/report.html").read_text(encoding="utf-8")
    assert not Path("run/checkpoint.sqlite").exists()


def test_a_name_stays_text_on_its_page():
    summary = evaluate(quitter, halves, **RUN)
    summary["comparisons"][0]["first"] = "<b>\u202equitter"
    assert "&lt;b&gt;\\u202equitter less halves" in render(summary)


def test_its_folder_is_no_baseline_and_neither_extends_nor_pools():
    printed = command("random", "advisor", "--family", "bargaining", "--games", "20", "--until-clear", "--out", "run")
    assert printed.stdout.startswith("The verdict: ") and printed.returncode == 0
    evaluate("random", families="bargaining", games=2, seed=1, out="other")
    for refused in (
        lambda: evaluate(halves, "run"),
        lambda: evaluate("random", "advisor", **RUN, out="run"),
        lambda: evaluate("random", "advisor", **RUN | {"games": 20}, out="run"),
        lambda: report(["run", "other"]),
        lambda: report(["run"], by="role"),
    ):
        with pytest.raises(UsageError, match="--until-clear"):
            refused()


@pytest.mark.parametrize(
    ("policies", "options", "why"),
    [(3, {}, "this run has 3"), (2, {"settings": "delta_1=0.8,0.9"}, "one value"), (2, {"by": "role"}, "--by")],
)
def test_another_question_is_refused(policies, options, why):
    with pytest.raises(UsageError, match=why):
        evaluate([halves] * policies, **RUN, **options)


def test_the_interval_holds_where_a_run_stops_although_the_chances_follow_the_differences():
    rng, held = random.Random(0), []
    for _ in range(200):
        test, place = SequentialTest(1, 30), -1
        while not test.settled:
            place += 1
            chance, mean = rng.choice([(1.0, 600), (0.4, -200)])
            if rng.random() < chance:
                test.add(place, 1 / chance, rng.gauss(mean, 1000))
        held.append(abs(test.estimate.mean - 200) <= test.margin)
    assert fmean(held) >= 0.94
