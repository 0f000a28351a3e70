import math
import random
import statistics
from functools import reduce

import httpx
import pytest

from glee_mcp.arena.ratings import RatingRecord, mean_percentile
from glee_mcp.journal.dashboard import dashboard_app
from glee_mcp.journal.reader import JournalReader
from glee_mcp.statistics import Mean, PairedMeans, t_quantile
from graph_agent import evaluate
from graph_agent.training.run.results import compare
from tests.evaluation.players import csv_rows
from tests.web.journals import journal_of, record


async def dashboard_result(home, *agents, **query):
    """The first agent's one row of results, where each agent is its games' percentiles."""
    for name, percentiles in zip("ab", agents, strict=False):
        with journal_of(home, name) as journal:
            for number, percentile in enumerate(percentiles):
                record(journal, f"{name}{number}", percentile=percentile)
    transport = httpx.ASGITransport(dashboard_app(JournalReader(home), "key"))
    async with httpx.AsyncClient(
        transport=transport, trust_env=False, headers={"Authorization": "Bearer key"}
    ) as client:
        reply = await client.get("http://127.0.0.1/api/overview", params={"seat": 1, **query})
    return reply.json()["results"][0]


def half_width(interval):
    return (interval[1] - interval[0]) / 2


def difference(deals):
    duel = PairedMeans()
    for first, second in deals:
        duel.add((sum(first), len(first)), (sum(second), len(second)))
    return duel.difference()


@pytest.mark.parametrize(
    ("probability", "freedom", "tabled"),
    [
        (0.975, 1, 12.706205),
        (0.975, 2, 4.302653),
        (0.975, 3, 3.182446),
        (0.975, 4, 2.776445),
        (0.975, 10, 2.228139),
        (0.975, 1000, 1.962339),
        (0.975, 1_000_000, 1.959966),
        (0.9995, 1, 636.619249),
        (0.9995, 3, 12.923979),
        (0.9995, 20, 3.849516),
    ],
)
def test_t_quantiles_agree_with_the_tables(probability, freedom, tabled):
    assert t_quantile(probability, freedom) == pytest.approx(tabled, abs=1e-6)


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
    true_spread = statistics.stdev(run.mean for run in runs)
    assert statistics.mean(run.stderr for run in runs) == pytest.approx(true_spread, rel=0.12)


def test_many_comparisons_widen_the_interval():
    estimate = Mean(0, 1, 100_000)
    assert (estimate.raw_margin(), estimate.raw_margin(10)) == pytest.approx((1.960, 2.807), abs=1e-3)


async def test_the_same_ten_games_get_the_same_margin_everywhere(home, tmp_path):
    summary = evaluate("random", games=10, families=["bargaining"], csv=tmp_path / "games.csv")
    percentiles = [(float(row["house_rating"]) + 2000) / 8000 for row in csv_rows(tmp_path / "games.csv")]
    margin = pytest.approx(2.262157 * statistics.stdev(percentiles) / math.sqrt(10), abs=1e-4)
    assert Mean.of(percentiles).margin == margin
    assert half_width(summary["policies"][0]["interval"]) / 8000 == margin
    assert (await dashboard_result(home, percentiles))["margin"] == margin
    assert half_width(compare([0] * 10, percentiles, held_out=True).interval) == margin


def test_a_ranking_differs_only_by_its_prior():
    percentiles = [0.3, 0.4, 0.5, 0.6, 0.7] * 2
    variance = (9 * statistics.variance(percentiles) + 2 / 12) / 11
    _, interval = mean_percentile([reduce(RatingRecord.after, percentiles, RatingRecord())])
    assert half_width(interval) == pytest.approx(2.200985 * math.sqrt(variance / 10), abs=1e-4)


async def test_the_dashboard_is_given_the_gap_between_two_agents(home):
    many, few = [0.6, 0.7, 0.8, 0.9] * 3, [0.1, 0.2, 0.3, 0.4, 0.5]
    stderr = math.sqrt(statistics.variance(many) / 12 + statistics.variance(few) / 5)
    assert (await dashboard_result(home, many, few, compare=2))["gap"] == {
        "difference": pytest.approx(0.45),
        "margin": pytest.approx(2.776445 * stderr),
        "clear": True,
    }


@pytest.mark.parametrize("values", [[0.4], [0.1, 0.5, 0.6, 0.9], [0.1] * 19])
def test_too_few_values_to_show_their_spread_have_no_interval(values):
    mean = Mean.of(values)
    assert (mean.margin, mean.interval, mean.differs_from_zero()) == (None, None, False)


def test_many_equal_values_have_an_interval_of_no_width():
    assert Mean.of([0.1] * 21).margin == 0
