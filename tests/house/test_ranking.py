import random
from statistics import fmean, stdev

import pytest

from glee_mcp.arena.house import FIELDS, Field, game_rating
from glee_mcp.arena.house.pooling import FINEST_SCALE, pooling_of
from glee_mcp.arena.house.pools import PayoffPool
from glee_mcp.games import FAMILIES, PLATFORM_FAMILIES, PLAYERS

HOUSE = FIELDS["house"]


def test_the_median_rates_2000():
    assert [game_rating(percentile) for percentile in (0, 0.5, 1)] == [-2000, 2000, 6000]


@pytest.mark.parametrize("scale", [100, 10_000, 1_000_000])
def test_ties_take_the_mid_rank_and_a_cent_breaks_them_at_every_scale(scale):
    pool, half = PayoffPool.of([0, 0, 0, 0, 0.25, 0.5, 0.5, 0.5, 0.5, 1]), scale / 2
    payoffs = (-0.01, 0, 0.01, half - 0.01, half, half + 0.01, scale, scale + 0.01)
    assert [pool.percentile(payoff, scale) for payoff in payoffs] == [0, 0.2, 0.4, 0.5, 0.7, 0.9, 0.95, 1]


def test_a_discounted_payoff_ties_with_itself_however_it_was_rounded():
    share = 0.505 * 0.95**3
    pool = PayoffPool.of([0, round(share * FINEST_SCALE, 2) / FINEST_SCALE, 1])
    assert [pool.percentile(round(share * scale, 2), scale) for scale in (100, 10_000, 1_000_000)] == [0.5] * 3


@pytest.mark.parametrize("name", FIELDS)
@pytest.mark.parametrize("family", PLATFORM_FAMILIES)
def test_configurations_that_share_a_pool_give_the_same_game(name, family):
    field, first = FIELDS[name], {}
    pooling = pooling_of(family)
    for config in FAMILIES[family].grid():
        key = pooling.key(config)
        seed = random.Random(key).getrandbits(32)
        match, scale = field.self_play(family, config, seed), pooling.scale(config)
        outcome = [match.state["round"], *(match.payoff(player) / scale for player in PLAYERS)]
        assert outcome == pytest.approx(first.setdefault(key, outcome), abs=1e-4)


def test_where_no_deal_can_pay_zero_is_the_median_and_a_loss_is_last():
    config = next(c for c in FAMILIES["negotiation"].grid() if c["player_1_value"] > c["player_2_value"])
    assert [HOUSE.percentile("negotiation", config, "player_1", payoff) for payoff in (-0.01, 0, 0.01)] == [0, 0.5, 1]


def test_a_configuration_off_the_grid_is_ranked_by_fresh_self_play():
    config = {**FAMILIES["bargaining"].grid()[0], "money_to_divide": 777, "delta_1": 0.5, "max_rounds": 3}
    low, middle, high = (HOUSE.percentile("bargaining", config, "player_1", payoff) for payoff in (-1, 350, 777))
    assert low == 0 < middle < high == 1


def test_a_varied_field_differs_by_seed_repeats_by_seed_and_ranks_among_its_own_games():
    config = FAMILIES["bargaining"].grid()[0]
    one, again, two = HOUSE.varied(1), HOUSE.varied(1), HOUSE.varied(2)
    assert len({HOUSE.version, one.version, two.version}) == 3
    assert one.kinds("bargaining", "player_1") == again.kinds("bargaining", "player_1")
    for ours, theirs in zip(one.kinds("persuasion", "player_2"), two.kinds("persuasion", "player_2"), strict=True):
        assert ours.share != theirs.share
        assert ours.traits != theirs.traits
    assert sum(kind.share for kind in one.kinds("negotiation", "player_2")) == pytest.approx(1)
    ranks = [field.percentile("bargaining", config, "player_1", 52) for field in (one, again, two, HOUSE)]
    assert ranks[0] == ranks[1]
    assert len(set(ranks)) == 3


def test_adding_a_family_changes_no_other_family_of_a_varied_field():
    fewer = Field("house", HOUSE.version, {"persuasion": HOUSE.mixes["persuasion"]})
    assert fewer.varied(5).kinds("persuasion", "player_2") == HOUSE.varied(5).kinds("persuasion", "player_2")


@pytest.mark.slow
@pytest.mark.parametrize(("name", "family"), [(name, family) for name in FIELDS for family in FIELDS[name].mixes])
def test_a_field_rates_2000_against_itself(name, family):
    field, rng, ratings = FIELDS[name], random.Random(0), []
    for game in range(4000):
        config, player = FAMILIES[family].draw(rng), PLAYERS[game % 2]
        payoff = field.self_play(family, config, rng.getrandbits(63)).payoff(player)
        ratings.append(game_rating(field.percentile(family, config, player, payoff)))
    assert abs(fmean(ratings) - 2000) < 3 * stdev(ratings) / len(ratings) ** 0.5
