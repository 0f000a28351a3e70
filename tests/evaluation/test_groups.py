"""`--by`: groups and paired effects."""

import io
import random
import re
import statistics
from pathlib import Path

import pytest

from glee_mcp.errors import UsageError
from glee_mcp.games import PLAYERS
from glee_mcp.statistics import Mean, share_interval
from graph_agent import evaluate
from graph_agent.policies.functions import FunctionPolicy
from graph_agent.report.page import render
from graph_agent.report.terminal import show
from tests.evaluation.players import csv_rows, halves
from tests.evaluation.test_tally import plan_of, row, summary_of

STUDY = {"delta_1": [0.8, 0.95], "messages_allowed": [True, False]}


def greedy_in_silence(game):
    state = game["game_state"]
    if state["phase"] == "decision":
        return {"decision": "walkaway" if state["round"] > 2 else "reject"}
    return {"alice_gain": state["money_to_divide"] * (0.5 if state["messages_allowed"] else 0.6)}


@pytest.mark.slow
def test_the_effect_on_fairness_is_the_paired_difference_with_the_deal_as_its_unit():
    options = {"families": "bargaining", "settings": STUDY, "role": "alice", "csv": "g.csv", "report": "r.html"}
    summary = evaluate(greedy_in_silence, games=30, **options)
    assert summary["by_keys"] == ["delta_1", "messages_allowed"]
    assert [(each["delta_1"], each["messages_allowed"], each["games"]) for each in summary["by"]] == [
        (delta, messages, 30) for delta in STUDY["delta_1"] for messages in STUDY["messages_allowed"]
    ]
    effects = [each for each in summary["effects"] if each["key"] == "messages_allowed" and not each["role"]]
    assert [(each["main"], each["delta_1"], each["pairs"]) for each in effects] == [
        (True, None, 60),
        (False, 0.8, 30),
        (False, 0.95, 30),
    ]
    rows, main = csv_rows("g.csv"), effects[0]
    pairs = list(zip(rows[::2], rows[1::2], strict=True))
    gains = [float(off["own_gain"]) - float(on["own_gain"]) for on, off in pairs]
    by_deal = list(map(statistics.mean, zip(gains[::2], gains[1::2], strict=True)))
    assert main["own_gain"] == pytest.approx(statistics.mean(gains), abs=1e-4)
    assert main["own_gain_stderr"] == pytest.approx(statistics.stdev(by_deal) / 30**0.5, abs=1e-4)
    agreed = sum(bool(on["fairness"] and off["fairness"]) for on, off in pairs)
    assert (main["fairness"], main["fairness_undefined"]) == (-0.04, 60 - agreed) and 0 < agreed < 60
    show(summary, text := io.StringIO())
    assert re.search(r"effect on fairness +-0.040", text.getvalue()) and "pairs with no agreement" in text.getvalue()
    assert "Effect on fairness" in Path("r.html").read_text("utf-8")


@pytest.mark.slow
def test_drawn_values_are_grouped_but_never_paired_even_if_they_follow_a_setting():
    settings = {"player_1_value": [80, 100]}
    summary = evaluate("random", games=6, families="negotiation", settings=settings, by="player_2_value, role")
    assert sum(each["games"] for each in summary["by"]) == 12
    assert {(each["key"], each["main"]) for each in summary["effects"]} == {("player_1_value", True)}


def test_a_drawn_private_value_is_banded_and_a_family_without_the_key_is_left_out():
    summary = evaluate("random", games=20, families=["ultimatum", "bargaining"], by="player_1_value")
    assert [each["player_1_value"] for each in summary["by"]] == ["0 to 25", "25 to 50", "50 to 75", "75 to 100"]


def test_an_unknown_key_is_refused_before_a_policy_is_loaded():
    with pytest.raises(UsageError, match=r"--by has no key 'p' in bargaining. Choose from: money_to_divide.*role"):
        evaluate("missing.py", families="bargaining", by=["role", "p"])


def test_a_sample_that_agrees_by_chance_does_not_look_certain():
    [group] = evaluate(halves, games=3, families="bargaining", by="family")["by"]
    assert group["rating_low"] is None
    assert (group["deal_rate"], group["deal_rate_low"]) == (1, pytest.approx(0.4385, abs=1e-4))


def test_a_whole_role_that_costs_the_most_is_listed_first():
    def games(number):
        weak = number % 2
        return [row(0, 0.3 if weak else 0.5, "player_2" if weak else "player_1", f"kind {number % 3}")]

    [policy] = summary_of(plan_of("a"), map(games, range(120)))["policies"]
    assert (policy["largest_costs"][0]["situation"], policy["largest_costs"][0]["cost"]) == ("as bob", 800)
    assert policy["costliest"][0]["cost"] < 800


def test_a_deal_rate_that_never_changed_may_still_change_rarely():
    deals = [[row(0, 0.5), row(0, 0.5, condition=1)]] * 50
    effect, _ = summary_of(plan_of("a", settings={"delta_1": [0.8, 0.9]}), deals)["effects"]
    assert effect["deal_rate_low"] < -0.05 and effect["deal_rate_high"] > 0.05
    assert effect["efficiency_low"] == effect["efficiency_high"] == 0


@pytest.mark.parametrize("by", ["role", "role,family"])
def test_grouping_by_role_leaves_the_effects_as_they_are(by):
    options = {"games": 6, "families": "bargaining", "settings": STUDY}
    effects = evaluate("random", by=by, **options)["effects"]
    assert effects == evaluate("random", **options)["effects"]
    assert [(each["role"], each["pairs"]) for each in effects[:3]] == [(None, 12), ("alice", 6), ("bob", 6)]


def test_a_cost_is_the_gap_to_the_best_other_policy_in_the_same_games():
    def games(number):
        seat, luck = PLAYERS[number % 2], number % 5 / 20
        leads = (0.3, 0.7, 0) if seat == "player_1" else (0, 0, 0)  # `a` is behind where it is at its own best
        return [row(policy, luck + lead, seat) for policy, lead in enumerate(leads)]

    first, best, _ = summary_of(plan_of("abc"), map(games, range(40)))["policies"]
    cost = first["largest_costs"][0]
    assert (cost["situation"], cost["behind"], cost["gap"], cost["cost"]) == ("as alice", "b", 3200, 1600)
    assert not best["largest_costs"]


def test_a_lone_policy_is_not_blamed_for_games_in_which_nobody_can_gain():
    plan = plan_of("a", families=("negotiation",))
    configs = [plan.draw(number).scenario.config for number in range(200)]
    deals = [[row(0, 0.9 if each["player_1_value"] < each["player_2_value"] else 0.5)] for each in configs]
    [policy] = summary_of(plan, deals)["policies"]
    information = policy["families"]["negotiation"]["breakdown"]["information"]
    assert information["incomplete information"]["interval"][1] < policy["rating"]
    assert policy["largest_costs"] == []


def test_settings_that_narrow_the_draw_are_named_beside_the_figures():
    settings = {"complete_information": [True, False]}
    summary = evaluate("advisor", games=4, families=["negotiation", "bargaining"], settings=settings)
    families = summary["policies"][0]["families"]
    assert [each["only"] for each in families.values()] == ["games in which a deal can pay", None]
    assert all(each["only"] == families[each["family"]]["only"] for each in summary["by"] + summary["effects"])
    show(summary, text := io.StringIO())
    assert all("games in which a deal can pay" in each for each in (text.getvalue(), render(summary)))


def test_the_interval_of_a_share_holds_where_a_few_far_scores_decide_it():
    rng = random.Random(0)

    def holds():
        scores = [1 - rng.betavariate(0.25, 4.75) for _ in range(50)]
        low, high = share_interval(Mean.of(scores), only_0_or_1=False)
        return low <= 0.95 <= high

    assert 0.93 <= statistics.mean(holds() for _ in range(3000)) < 0.995


def test_each_policy_s_table_counts_only_its_own_games_as_left_out():
    def agrees(game):
        return {"decision": "accept", "alice_gain": game["game_state"]["money_to_divide"] / 2}

    options = {"families": "bargaining", "settings": {"delta_1": [0.8, 0.95]}, "games": 4}
    show(evaluate(FunctionPolicy(agrees, "one"), FunctionPolicy(agrees, "two"), **options), text := io.StringIO())
    notes = re.findall(r"(\d+) (game|pair)s with no offer", text.getvalue())
    assert notes == [("2", "pair")] * 2 + [("4", "game")] * 2
