"""Game settings: how they are read, what is refused, and what is drawn."""

import random

import pytest

from glee_mcp import strategy
from glee_mcp.arena.house import FIELDS
from glee_mcp.errors import UsageError
from glee_mcp.games import FAMILIES, OTHER, PLATFORM_FAMILIES, GameSettings, Match, settings_of


def draws(family, given, count=200):
    settings = GameSettings.checked(given, [family], several=True)
    return [settings.draw(family, random.Random(seed)) for seed in range(count)]


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ("max_rounds=6, player_1_value=8000", "max_rounds=6, player_1_value=8000"),
        ("player_1_value = $8,000; Max-Rounds=Open,", "max_rounds=open, player_1_value=8000"),
        ("max_rounds=none", "max_rounds=open"),
        (["p=1/2", "delta_1=90% messages_allowed=off"], "delta_1=0.9, messages_allowed=false, p=0.5"),
        ({"max_rounds": None, "delta_1": 1, "v": 1e4}, "delta_1=1, max_rounds=open, v=10000"),
        (None, ""),
    ],
)
def test_settings_are_read_as_people_write_them(given, meant):
    settings = GameSettings.checked(given, PLATFORM_FAMILIES)
    assert str(settings) == meant
    assert GameSettings.checked(meant, PLATFORM_FAMILIES) == settings


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ("detla=0.9", "no setting 'detla' in bargaining or negotiation or persuasion. Choose from: money_to_divide,"),
        ("delta_1=1.2", "delta_1 must be a number from 0.01 to 1, not '1.2'"),
        ("delta_1=0,9", "Commas separate values"),
        ("money_to_divide=10,000", "not '000'. Commas separate values"),
        ("money_to_divide=50%", "must be a number from 1 to 1,000,000,000"),
        ("max_rounds=2.5", "a whole number from 1 to 99 or open"),
        ("messages_allowed=", "must be true or false"),
        ("max_rounds", "Write KEY=VALUE"),
        (["p=0.2", "p=0.4"], "p is set twice"),
        ("u=500", "v can be drawn as 120"),
        ({"p": float("nan")}, "not 'nan'"),
        ({"v": 10**400}, "v must be"),
        ({"total_rounds": True}, "not 'True'"),
        ({"p": []}, "p takes one value"),
        ({"max_rounds": range(1, 99), "delta_1": [0.5, 0.6, 0.7]}, "294 conditions"),
    ],
)
def test_a_bad_setting_is_refused_with_the_fix(given, said):
    with pytest.raises(UsageError) as refusal:
        GameSettings.checked(given, PLATFORM_FAMILIES, several=True)
    assert said in str(refusal.value)


def test_only_eval_takes_several_values():
    with pytest.raises(UsageError, match="takes one value here"):
        GameSettings.checked("delta_1=0.8,0.9", ["bargaining"])


@pytest.mark.parametrize("family", FAMILIES)
def test_with_nothing_set_the_draw_is_the_familys_own(family):
    assert draws(family, None, 20) == [[FAMILIES[family].draw(random.Random(seed))] for seed in range(20)]


def test_conditions_differ_only_in_what_is_set():
    for configs in draws("bargaining", "delta_1=0.8,0.95 max_rounds=3,open"):
        values = [settings_of("bargaining", config) for config in configs]
        assert [(each.pop("delta_1"), each.pop("max_rounds")) for each in values] == [
            *((0.8, 3), (0.8, "open"), (0.95, 3), (0.95, "open"))
        ]
        assert all(each == values[0] for each in values)
        assert [config["horizon_known"] for config in configs] == [True, False, True, False]


def test_a_drawn_amount_keeps_its_ratio_to_one_that_is_set():
    assert {config["v"] for [config] in draws("persuasion", "product_price=40")} == {48, 50, 80, 120, 160}
    buyers = {
        config["player_2_value"] for [config] in draws("negotiation", "player_1_value=8000 complete_information=1")
    }
    assert buyers == {9600, 10_000, 12_000, 15_000}


def test_values_that_are_shown_leave_room_for_a_deal_unless_both_are_set():
    for shown, hidden in draws("negotiation", "complete_information=true,false"):
        assert shown in FAMILIES["negotiation"].grid() and hidden == shown | {"complete_information": False}
    [[config]] = draws("negotiation", "player_1_value=9 player_2_value=5 complete_information=true", 1)
    assert (config["player_1_value"], config["player_2_value"]) == (9, 5)


EDGES = {
    "money_to_divide": [1, 7.77, 1e9],
    "delta_1": [0.01, 0.5, 1],
    "delta_2": [0.01, 0.999],
    "max_rounds": [1, 2, 3, 30, 99],
    "player_1_value": [1, 33.33, 100],
    "player_2_value": [1, 31, 100],
    "p": [0, 0.01, 0.99, 1],
    "v": [1, 90, 1e9],
    "u": [0, 0.2],
    "product_price": [1, 100, 1e9],
    "total_rounds": [1, 2, 40],
    "is_buyer_know_p": [False],
}


@pytest.mark.parametrize("games", [4, pytest.param(60, marks=pytest.mark.slow)])
@pytest.mark.parametrize("family", FAMILIES)
def test_the_advisor_and_both_fields_play_at_the_edges_of_every_range(family, games):
    rng = random.Random(family)
    for seed in range(games):
        given = {
            key: rng.choice(EDGES[key]) for key in FAMILIES[family].settings if key in EDGES and rng.random() < 0.6
        }
        [config] = GameSettings.checked(given, [family]).draw(family, rng)
        match, me = Match.start(family, config, seed), rng.choice([*OTHER])
        opponent = rng.choice([*FIELDS.values()]).opponent(family, OTHER[me], config, seed)
        while not match.over:
            match.play(strategy(match.pending("g")) if match.on_turn == me else opponent.move(match.view(OTHER[me])))
        assert family == "persuasion" or match.payoff(me) >= 0, config
