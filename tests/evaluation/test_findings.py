"""The sentences that a result opens with."""

import random
import re
import statistics

import pytest

from glee_mcp.games import PLAYERS
from graph_agent import evaluate
from graph_agent.report.findings import findings
from tests.evaluation.players import csv_rows, halves
from tests.evaluation.test_tally import plan_of, row, summary_of


def noisy(games, *leads, seed=0, names="ab"):
    rng = random.Random(seed)
    deals = [[row(n, lead + rng.gauss(0.4, 0.1)) for n, lead in enumerate(leads)] for _ in range(games)]
    return summary_of(plan_of(names), deals)


def test_a_measures_difference_is_that_of_the_games_in_which_both_have_it():
    summary = evaluate("random", halves, games=40, families="bargaining", csv="g.csv")
    asks = [each["opening_ask"] for each in csv_rows("g.csv")]
    changes = [float(one) - float(two) for one, two in zip(asks[::2], asks[1::2], strict=True) if one and two]
    found = summary["comparisons"][0]["families"]["bargaining"]["measures"]["opening_ask"]
    assert found["deals"] == len(changes) == 20
    assert found["difference"] == pytest.approx(statistics.mean(changes), abs=1e-4)
    assert found["stderr"] == pytest.approx(statistics.stdev(changes) / 20**0.5, abs=1e-4)


def test_players_that_rate_alike_are_told_apart_by_their_behaviour():
    deals = [[row(0, 0.5, opening_ask=0.6), row(1, 0.5, opening_ask=0.5 + n % 2 / 50)] for n in range(20)]
    assert findings(summary_of(plan_of(), deals))[1:] == ["In bargaining, a has a higher opening ask (+0.090) than b."]


def test_a_few_games_that_agree_make_no_finding():
    deals = [[row(0, 0.5, opening_ask=0.6), row(1, 0.5, opening_ask=0.5 + n % 2 / 1000)] for n in range(6)]
    assert len(findings(summary_of(plan_of(), deals))) == 1


def test_opposite_effects_in_the_two_roles_come_first_and_are_not_averaged_away():
    def games(number):
        seat, gain = PLAYERS[number % 2], (0.13, -0.17)[number % 2] + number % 3 / 100 - 0.01
        return [row(0, 0.5, seat), row(0, 0.5, seat, condition=1, fairness=0.9, own_gain=0.5 + gain)]

    by_role, overall = findings(summary_of(plan_of("a", settings="delta_1=0.8,0.95"), map(games, range(48))))
    assert by_role.startswith("With delta_1 0.95 instead of 0.8, a in bargaining")
    assert by_role.endswith("own gain +0.130 as Alice and -0.170 as Bob.")
    assert overall.endswith("has a lower fairness (-0.100).")


def test_an_unclear_verdict_names_about_the_games_that_give_its_gap_a_power_of_four_in_five():
    summary = noisy(40, 0.01, 0)
    [pair], [verdict] = summary["comparisons"], findings(summary)
    named = re.search(r"no clear difference\. .* about ([\d,]+) games", verdict)[1]
    assert int(named.replace(",", "")) == pytest.approx(40 * (2.8 * pair["stderr"] / pair["difference"]) ** 2, rel=0.1)


def test_nobody_is_said_to_lead_unless_that_is_clear():
    [verdict] = findings(noisy(30, 0, 0, -0.2, names="abc"))
    assert re.match(r"The verdict: no clear difference between [ab] and [ab]\. Clearly below [ab]: c\. If", verdict)
    assert findings(noisy(30, 0.3, 0, 0, names="abc")) == ["The verdict: a is better than every other policy."]


def test_an_unpaired_verdict_says_so_once():
    [verdict] = findings(summary_of(plan_of(), [[row(n % 2, n % 2 / 2 + n / 1000)] for n in range(50)]))
    assert "b is better" in verdict and verdict.count("unpaired") == 1


@pytest.mark.slow
def test_many_comparisons_of_equal_players_rarely_give_a_finding():
    rng, plan = random.Random(0), plan_of("abc", settings="delta_1=0.8,0.95")

    def game(policy, number, condition):
        measures = {name: rng.random() for name in ("fairness", "efficiency", "own_gain", "opening_ask", "concession")}
        return row(policy, rng.random(), PLAYERS[number % 2], condition=condition, **measures)

    runs = ([[game(policy, n, at) for policy in range(3) for at in (0, 1)] for n in range(40)] for _ in range(100))
    assert sum(len(findings(summary_of(plan, deals))) > 1 for deals in runs) <= 3
