import random
from statistics import mean

import pytest

from glee_mcp.arena.house import FIELDS
from glee_mcp.games import FAMILIES, PLAYERS
from glee_mcp.games.own_values import config_of
from tests.families.games import AUCTION, ULTIMATUM, after, both_families


@both_families
@pytest.mark.parametrize("name", FIELDS)
def test_the_field_ranks_in_the_middle_whether_its_value_is_lucky_or_not(name, family):
    field, rng, ranks = FIELDS[name], random.Random(1), {True: [], False: []}
    for seed in range(600):
        config = FAMILIES[family].draw(rng)
        match = field.self_play(family, config, seed)
        for player in PLAYERS:
            ranks[config[f"{player}_value"] < 50].append(field.percentile(family, config, player, match.payoff(player)))
    assert [mean(each) for each in ranks.values()] == pytest.approx([0.5, 0.5], abs=0.035)


@both_families
@pytest.mark.parametrize("value", [0, 0.01, 37.5, 99.99, 100])
def test_a_rank_follows_the_payoff_and_ones_own_value_but_not_the_opponents(family, value):
    def ranks(theirs):
        return [FIELDS["house"].percentile(family, config_of(theirs, value), "player_2", pay) for pay in (-5, 0, 101)]

    loss, nothing, most = ranks(3)
    assert ranks(97) == ranks(3)
    assert 0 == loss < nothing < most == 1


def test_talk_of_low_bids_sways_some_bidders_and_not_others():
    def bid(kind, words):
        match = after(AUCTION, {"bid": 1, "message": words}, values=(50, 80))
        return FIELDS["house"].opponent(AUCTION, "player_2", {}, 1, kind).move(match.view("player_2"))["bid"]

    assert bid("colluder", "Let's both bid low.") < bid("colluder", "Good luck.") / 2
    assert bid("theorist", "Let's both bid low.") == bid("theorist", "Good luck.")


@pytest.mark.parametrize(
    ("match", "measures"),
    [
        (after(ULTIMATUM, {"my_share": 45}, {"decision": "accept"}), (1, 1, 1)),
        (after(ULTIMATUM, {"my_share": 55}, {"decision": "accept"}), (1, 1, 0.96)),
        (after(ULTIMATUM, {"my_share": 55}, {"decision": "walkaway"}), (0, 0, None)),
        (after(ULTIMATUM, {"my_share": 80}, {"decision": "walkaway"}, values=(70, 60)), (0, 1, None)),
        (after(AUCTION, {"bid": 10}, {"bid": 20}), (1, 1, None)),
        (after(AUCTION, {"bid": 20}, {"bid": 10}), (1, 0, None)),
    ],
)
def test_a_game_is_measured_by_who_should_have_traded(match, measures):
    assert match.measures("player_1")[:3] == pytest.approx(measures)


@both_families
def test_a_forfeit_has_no_measures(family):
    match = after(family)
    match.forfeit("timeout")
    assert set(match.measures("player_1")) == {None}
