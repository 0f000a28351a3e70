"""Results in which only some policies have rows, as merged runs and imported matches give them."""

import random
import statistics

import pytest

from glee_mcp.errors import UsageError
from glee_mcp.games import GameSettings, Measures
from graph_agent.analysis.summary import summarise
from graph_agent.analysis.tally import Tally
from graph_agent.evaluation.plan import Plan
from graph_agent.evaluation.scores import PlayedDraw, Score
from graph_agent.models.usage import Usage


def plan_of(names="ab", families=("bargaining",), settings=None, round_robin=False):
    checked = GameSettings.checked(settings, families, several=True)
    return Plan(tuple(names), families, 100, "house", "house-1", round_robin, 0, 60, checked)


def row(policy, percentile, player="player_1", opponent="fair", condition=0, fairness=1.0, **others):
    measures = Measures(float(fairness is not None), 0.5, fairness, 0.5)._replace(**others)
    return Score(policy, "id", player, opponent, "agreement", 1, 1, 1, percentile, measures, condition=condition)


def summary_of(plan, deals, by=None, extra=lambda position: {}):
    tally = Tally(plan, by=by)
    for position, rows in enumerate(deals):
        draw = plan.draw(position)
        conditions = [each._replace(config=each.config | extra(position)) for each in draw.conditions]
        tally.add(PlayedDraw(position, draw._replace(conditions=conditions), rows))
    return summarise(tally, [Usage()] * len(plan.names), None)


def test_two_policies_are_compared_only_on_the_deals_and_conditions_that_both_played():
    shared = [[row(0, 0.5), row(0, 0.0, condition=1), row(1, 0.4)]] * 30
    plan = plan_of(settings={"delta_1": [0.8, 0.9]})
    [comparison] = summary_of(plan, shared + [[row(0, 0.0)]] * 50)["comparisons"]
    assert (comparison["difference"], comparison["deals"], comparison["paired"]) == (800, 30, True)
    assert comparison["verdict"] == "a is better"


def test_with_no_shared_deal_the_difference_is_unpaired_and_says_so():
    rng = random.Random(0)
    first, second = ([rng.random() / 2 + lead for _ in range(40)] for lead in (0.4, 0))
    deals = [[row(0, each)] for each in first] + [[row(1, each)] for each in second]
    [comparison] = summary_of(plan_of(), deals)["comparisons"]
    welch = 8000 * ((statistics.variance(first) + statistics.variance(second)) / 40) ** 0.5
    assert comparison["stderr"] == pytest.approx(welch, abs=0.1)
    assert (comparison["verdict"], comparison["deals"], comparison["paired"]) == ("a is better (unpaired)", 0, False)


@pytest.mark.parametrize("round_robin", [False, True])
def test_the_two_seats_of_one_match_are_no_pair_and_their_opposed_luck_widens_the_interval(round_robin):
    rng = random.Random(1)
    luck = [rng.random() for _ in range(40)]
    deals = [[row(0, each, "player_1", "b"), row(1, 1 - each, "player_2", "a")] for each in luck]
    summary = summary_of(plan_of("abc", round_robin=round_robin), deals)
    for met, absent, _ in (summary["comparisons"], summary.get("head_to_head", summary["comparisons"])):
        assert not met["paired"]
        assert met["stderr"] == pytest.approx(2 * 8000 * statistics.stdev(luck) / 40**0.5, abs=0.1)
        assert (absent["difference"], absent["judged"]) == (None, False)


def test_a_family_that_one_policy_did_not_enter_is_left_out_of_their_overall_difference():
    deals = [[row(0, 0.6), row(1, 0.5)], [row(0, 0.1)]] * 25
    [comparison] = summary_of(plan_of(families=("bargaining", "negotiation")), deals)["comparisons"]
    assert (comparison["difference"], comparison["deals"], comparison["paired"]) == (800, 25, True)


def test_an_imported_configurations_own_keys_can_be_grouped_by_unless_they_have_too_many_values():
    def by(key):
        return summary_of(plan_of("a"), [[row(0, 0.5)]] * 130, key, lambda n: {"is_myopic": n < 20, "serial": n})

    assert [(each["is_myopic"], each["games"]) for each in by("is_myopic")["by"]] == [(False, 110), (True, 20)]
    with pytest.raises(UsageError, match="serial has over 100 values"):
        by("serial")
    with pytest.raises(UsageError, match=r"no key 'myopic'.* is_myopic"):
        by("myopic")
