import math
import random
import statistics

import pytest

from graph_agent.evaluation.results.statistics import Estimate, t_quantile
from graph_agent.evaluation.results.tally import PairedMeans


def difference(deals):
    duel = PairedMeans()
    for first, second in deals:
        duel.add((sum(first), len(first)), (sum(second), len(second)))
    return duel.cross.difference(duel.first, duel.second)


@pytest.mark.parametrize(
    ("probability", "freedom", "tabled"),
    [(0.975, 1, 12.706), (0.975, 2, 4.303), (0.975, 3, 3.182), (0.975, 10, 2.228), (0.9995, 20, 3.850)],
)
def test_t_quantiles_agree_with_the_tables(probability, freedom, tabled):
    assert t_quantile(probability, freedom) == pytest.approx(tabled, rel=2e-3)


def test_with_one_game_a_deal_the_difference_is_the_paired_t_tests():
    rng = random.Random(1)
    luck = [rng.random() for _ in range(50)]
    deals = [([shared + rng.random() / 9], [shared + rng.random() / 10]) for shared in luck]
    gaps = [first - second for (first,), (second,) in deals]
    assert difference(deals) == pytest.approx((statistics.mean(gaps), statistics.stdev(gaps) / math.sqrt(50), 50))


def test_the_standard_error_matches_the_true_spread_when_deals_hold_varying_numbers_of_games():
    rng = random.Random(2)

    def games(luck):
        return [luck + rng.random() for _ in range(rng.randrange(4))]

    def run():
        return difference([(games(luck), games(luck)) for luck in (rng.random() for _ in range(60))])

    runs = [run() for _ in range(300)]
    true_spread = statistics.stdev(run.value for run in runs)
    assert statistics.mean(run.stderr for run in runs) == pytest.approx(true_spread, rel=0.12)


def test_many_comparisons_widen_the_interval():
    estimate = Estimate(0, 1, 100_000)
    assert (estimate.margin(), estimate.margin(10)) == pytest.approx((1.960, 2.807), abs=1e-3)
