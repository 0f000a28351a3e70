"""`--set`, `--role` and `--opponent`."""

import asyncio
import json
import statistics

import pytest

from glee_mcp.errors import UsageError
from graph_agent import evaluate
from tests.evaluation.players import HALVES, bargaining, command, csv_rows, field_member, halves, quitter, write


def rows_of(*policies, **options):
    summary = evaluate(*policies, csv="games.csv", progress=False, **options)
    return summary, [row | json.loads(row["config"]) for row in csv_rows("games.csv")]


def test_each_deal_is_played_under_each_value_and_counts_once_in_the_interval():
    summary, rows = rows_of(halves, families="bargaining", games=30, settings={"delta_1": [0.8, 0.95]})
    low, high = rows[::2], rows[1::2]
    assert [row["delta_1"] for row in rows] == [0.8, 0.95] * 30
    for key in ("game", "player", "opponent", "opponent_seed", "delta_2", "money_to_divide"):
        assert [row[key] for row in low] == [row[key] for row in high]
    assert len({row["game_id"] for row in rows}) == 60
    means = [(float(a["house_rating"]) + float(b["house_rating"])) / 2 for a, b in zip(low, high, strict=True)]
    assert bargaining(summary)["stderr"] == pytest.approx(statistics.stdev(means) / 30**0.5, abs=0.1)
    _, alone = rows_of(halves, families="bargaining", games=30, settings={"delta_1": 0.95})
    assert [row | {"condition": "1"} for row in alone] == high


def test_a_family_without_the_setting_is_played_once():
    summary = evaluate("random", games=3, settings="delta_1=0.8,0.9", progress=False)
    assert [each["games"] for each in summary["policies"][0]["families"].values()] == [6, 3, 3]


def test_off_the_grid_the_field_still_rates_2000():
    settings = {"delta_1": 0.6, "delta_2": 0.7, "max_rounds": 3, "money_to_divide": 777}
    low, high = evaluate(field_member, families="bargaining", games=300, settings=settings, progress=False)["policies"][
        0
    ]["interval"]
    assert low < 2000 < high


def test_a_role_and_a_type_of_opponent_choose_the_seat_and_the_default_families():
    _, rows = rows_of("random", games=4, role="Seller")
    assert {(row["family"], row["role"]) for row in rows} == {("negotiation", "seller"), ("persuasion", "seller")}
    _, rows = rows_of("random", games=4, opponent="liar")
    assert {(row["family"], row["role"], row["opponent"]) for row in rows} == {("persuasion", "buyer", "liar")}


def test_a_policy_as_the_opponent_meets_every_other_and_is_not_compared():
    summary, rows = rows_of(halves, quitter, families="bargaining", games=6, role="alice", opponent=halves)
    assert [each["name"] for each in summary["policies"]] == ["halves", "quitter"]
    assert (summary["opponent"], summary["rival"]["games"], len(summary["comparisons"])) == ("halves #2", 12, 1)
    ours = [row for row in rows if row["policy"] == "halves"]
    assert {(row["role"], row["opponent"], row["own_gain"]) for row in ours} == {("alice", "halves #2", "0.5")}


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"role": "sellr"}, "no role 'sellr' in bargaining or negotiation or persuasion. Choose from: alice, bob, sel"),
        ({"role": "seller", "families": ["bargaining", "persuasion"]}, "no role 'seller' in bargaining. Choose"),
        ({"opponent": "liar", "role": "seller"}, "no opponent 'liar' in negotiation or persuasion for the role seller"),
        ({"opponent": "mirror"}, "Add --field holdout"),
        ({"opponent": "fair", "round_robin": True}, "Leave out --role and --opponent"),
        ({"settings": {"p": 0.5}, "families": "bargaining"}, "It belongs to persuasion"),
    ],
)
def test_what_cannot_be_played_is_refused(options, said):
    with pytest.raises(UsageError, match=said):
        evaluate("advisor", "random", **options)


@pytest.mark.slow
def test_the_command_plays_files_against_a_file_alike_in_any_number_of_jobs():
    write("a.py", HALVES.format(share=0.6))
    write("b.py", HALVES.format(share=0.7))
    line = "a.py --opponent b.py --role bob --set delta_1=0.5,1 --set max_rounds=4 --games 10 --json"
    one, two = (json.loads(command(*line.split(), "--jobs", jobs).stdout) for jobs in "12")
    assert one == two
    assert (bargaining(one)["games"], bargaining(one)["own_gain"]) == (20, 0.3)


def test_a_rivals_forfeits_are_left_out_of_the_other_sides_measures():
    def fragile(game):
        return halves(game) if game["game_state"]["money_to_divide"] == 100 else {}

    summary = evaluate(halves, families="bargaining", games=12, opponent=fragile, by="family", progress=False)
    figures, [group] = bargaining(summary), summary["by"]
    assert figures["void"] == 12 - figures["games"] > 0
    assert (figures["deal_rate"], figures["own_gain"]) == (group["deal_rate"], group["own_gain"]) == (1, 0.5)
    assert summary["rival"]["families"]["bargaining"]["undefined"]["deal_rate"] == figures["void"]


def test_one_deals_conditions_overlap_before_the_next_deal_starts():
    started = []

    async def slow(game):
        started.append((game["your_player"], game["game_state"]["max_rounds"]))
        await asyncio.sleep(0.01)
        return quitter(game)

    evaluate(slow, families="bargaining", games=4, settings={"max_rounds": [1, 2, 3]}, concurrency=3, progress=False)
    assert sorted(started[:3]) == [("player_1", 1), ("player_1", 2), ("player_1", 3)]
