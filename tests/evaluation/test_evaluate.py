import asyncio
import json
import random
import statistics
import threading
import time

import pytest

from glee_mcp.arena.house import FIELDS
from glee_mcp.errors import UsageError
from glee_mcp.games import PLATFORM_FAMILIES
from graph_agent import evaluate
from tests.evaluation.players import HALVES, bargaining, csv_rows, field_member, halves, quitter, write
from tests.test_docs import run_example


def test_a_rating_is_the_mean_of_the_games_in_the_csv_with_their_standard_error():
    summary = evaluate("random", games=30, csv="games.csv")
    assert summary["field_version"] == FIELDS["house"].version
    assert json.loads(json.dumps(summary)) == summary
    for family in PLATFORM_FAMILIES:
        ratings = [float(row["house_rating"]) for row in csv_rows("games.csv") if row["family"] == family]
        figures = summary["policies"][0]["families"][family]
        assert figures["games"] == len(ratings) == 30
        assert figures["rating"] == pytest.approx(statistics.mean(ratings), abs=0.2)
        assert figures["stderr"] == pytest.approx(statistics.stdev(ratings) / 30**0.5, abs=0.2)
        for dimension in ("role", "horizon", "information", "opponent"):
            cells = figures["breakdown"][dimension].values()
            assert sum(cell["rating"] * cell["games"] for cell in cells) == pytest.approx(sum(ratings), abs=5)


def test_a_csv_row_holds_what_repeats_its_game():
    evaluate(field_member, games=3, seed=5, field="holdout", csv="games.csv")
    for row in csv_rows("games.csv"):
        where = {"families": [row["family"]], "seed": int(row["seed"]), "field": row["field"]}
        evaluate(field_member, games=int(row["game"]) + 1, csv="again.csv", **where)
        assert csv_rows("again.csv")[-1] == row


def test_every_policy_meets_the_same_deals_under_ids_of_its_own():
    evaluate("random", "random", games=6, csv="games.csv")
    rows = csv_rows("games.csv")
    dealt = [[row[key] for key in ("config", "player", "opponent", "opponent_seed", "chance_seed")] for row in rows]
    assert dealt[::2] == dealt[1::2]
    assert len({row["game_id"] for row in rows}) == len(rows)
    assert {row["policy"] for row in rows} == {"random", "random #2"}


def test_a_policys_numbers_depend_on_the_seed_and_not_on_its_company():
    alone = evaluate("random", games=10, families="bargaining", seed=3)
    assert evaluate([halves, "random"], games=10, families="bargaining", seed=3)["policies"][1] == alone["policies"][0]
    assert bargaining(evaluate("random", games=10, families="bargaining", seed=4)) != bargaining(alone)


def test_a_function_that_draws_from_the_random_module_repeats_and_leaves_it_as_it_was():
    def erratic(game):
        return {"alice_gain": random.uniform(0, 100), "decision": random.choice(["accept", "reject"])}

    state = random.getstate()
    first = evaluate(erratic, games=20, families="bargaining")
    assert random.getstate() == state
    random.random()
    assert evaluate(erratic, games=20, families="bargaining") == first


def test_a_function_that_draws_and_waits_gives_one_number_and_a_slow_one_gets_a_hint(capsys):
    in_play, most = set(), []

    def erratic(game, wait=0.004):
        in_play.add(threading.get_ident())
        most.append(len(in_play))
        time.sleep(wait)
        in_play.discard(threading.get_ident())
        return {"alice_gain": random.uniform(0, 100), "decision": random.choice(["accept", "reject"])}

    async def company(game):
        return halves(game)

    runs = [evaluate(erratic, *others, games=40, families="bargaining") for others in ([], [], [company])]
    assert bargaining(runs[0]) == bargaining(runs[1]) == bargaining(runs[2])
    assert max(most) == 1
    capsys.readouterr()
    evaluate(lambda game: erratic(game, 0.02), games=8, families="bargaining")
    assert capsys.readouterr().err.count("add --concurrency") == 1


def test_a_plain_function_may_run_an_event_loop_of_its_own_or_return_a_coroutine():
    async def later(game):
        await asyncio.sleep(0)
        return halves(game)

    policies = halves, lambda game: asyncio.run(later(game)), lambda game: later(game)
    summary = evaluate(policies, games=6, families="bargaining")
    assert bargaining(summary, 0) == bargaining(summary, 1) == bargaining(summary, 2)


def test_async_functions_keep_their_event_loop_from_run_to_run():
    loops = set()

    async def strategy(game):
        loops.add(asyncio.get_running_loop())
        return halves(game)

    for _ in range(2):
        evaluate(strategy, games=2, families="bargaining")
    assert len(loops) == 1


def test_the_verdict_names_the_better_policy_and_needs_enough_games():
    comparison = evaluate(quitter, halves, games=40, families="bargaining")["comparisons"][0]
    assert (comparison["better"], comparison["verdict"]) == ("halves", "halves is better")
    assert comparison["interval"][0] < comparison["difference"] < comparison["interval"][1] < 0
    assert evaluate(quitter, halves, games=3, families="bargaining")["comparisons"][0]["better"] is None


def test_the_same_play_differs_by_exactly_nothing():
    comparison = evaluate(halves, halves, games=30, families="bargaining")["comparisons"][0]
    assert (comparison["interval"], comparison["verdict"]) == ([0, 0], "the same in every game")


def test_files_of_the_same_name_stay_apart():
    write("old/agent.py", HALVES.format(share=0.1))
    write("new/agent.py", HALVES.format(share=0.5))
    summary = evaluate("old/agent.py:strategy", "new/agent.py:strategy", games=60, families="bargaining")
    assert summary["comparisons"][0]["better"] == "new/agent.py:strategy"


def test_an_edited_file_is_loaded_anew_in_the_same_process():
    write("agent.py", HALVES.format(share=0.1))
    before = evaluate("agent.py:strategy", games=20, families="bargaining")
    write("agent.py", HALVES.format(share=0.55))
    assert bargaining(evaluate("agent.py:strategy", games=20, families="bargaining")) != bargaining(before)


def test_a_function_gets_all_eight_keys_and_cannot_change_the_game_through_them():
    keys = set()

    def vandal(game):
        keys.add(frozenset(game))
        move = halves(game)
        game["game_state"].clear()
        game.clear()
        return {**move, "thoughts": "dropped"}

    summary = evaluate(vandal, halves, games=20, families="bargaining")
    assert bargaining(summary, 0) == bargaining(summary, 1)
    eight = "game_id game_family your_player phase opponent game_state valid_actions prompt"
    assert keys == {frozenset(eight.split())}


def test_a_function_may_take_a_loss():
    summary = evaluate(lambda game: {"decision": "accept", "product_price": 0}, games=10, families="negotiation")
    figures = summary["policies"][0]["families"]["negotiation"]
    assert figures["own_gain"] < 0 == figures["illegal_moves"]


def test_the_costliest_situation_and_the_worst_games_point_at_the_weak_spot():
    def bad_as_bob_with_a_deadline(game):
        weak = game["your_player"] == "player_2" and game["game_state"]["horizon_known"]
        return quitter(game) if weak else halves(game)

    policy = evaluate(bad_as_bob_with_a_deadline, games=200, families="bargaining")["policies"][0]
    assert policy["costliest"][0]["situation"].startswith("as bob, 12 rounds")
    assert len(policy["worst_games"]) == 3
    for game in policy["worst_games"]:
        assert game["moves"][-1] == {"round": 1, "role": "bob", "move": {"decision": "walkaway"}}


def test_a_plain_function_plays_many_games_at_once_if_asked():
    together = threading.Barrier(4)

    def waits_for_company(game):
        if not game["game_state"]["history"] and game["game_id"] not in met:
            met.add(game["game_id"])
            together.wait(timeout=60)
        return halves(game)

    met = set()
    summary = evaluate(waits_for_company, games=4, families="bargaining", concurrency=4)
    assert bargaining(summary) == bargaining(evaluate(halves, games=4, families="bargaining"))


async def test_async_functions_play_many_games_at_once_even_beside_a_notebooks_loop():
    together, met = asyncio.Barrier(4), set()

    async def waits_for_company(game):
        if game["game_id"] not in met:
            met.add(game["game_id"])
            await together.wait()
        return halves(game)

    summary = evaluate(waits_for_company, games=4, families="bargaining")
    assert bargaining(summary) == bargaining(evaluate(halves, games=4, families="bargaining"))


def test_a_round_robin_seats_each_pair_both_ways_and_widens_its_intervals():
    summary = evaluate(halves, quitter, "random", games=60, families="bargaining", round_robin=True, csv="games.csv")
    rows = csv_rows("games.csv")
    assert len({row["game_id"] for row in rows}) == len(rows) == 3 * 60 * 2
    assert [cell["games"] for cell in bargaining(summary)["breakdown"]["role"].values()] == [60, 60]
    assert set(bargaining(summary)["breakdown"]["opponent"]) == {"quitter", "random"}
    assert len(summary["comparisons"]) == len(summary["head_to_head"]) == 3
    first = summary["comparisons"][0]
    assert first["better"] == "halves"
    assert (first["interval"][1] - first["difference"]) / first["stderr"] == pytest.approx(2.541, abs=0.01)


@pytest.mark.slow
def test_the_manuals_example_runs(capsys):
    run_example("compare.md", "take_anything")
    rating, verdict = capsys.readouterr().out.strip().split(" ", 1)
    assert float(rating) < 2000 and verdict in ("advisor is better", "no clear difference")


@pytest.mark.slow
def test_the_field_rates_2000_against_itself():
    for figures in evaluate(field_member, games=1000)["policies"][0]["families"].values():
        assert abs(figures["rating"] - 2000) < 3.3 * figures["stderr"]


@pytest.mark.slow
def test_equally_strong_policies_are_seldom_called_different():
    runs = [evaluate("random", "random", games=30, families="bargaining", seed=seed) for seed in range(200)]
    assert 0.02 <= statistics.mean(run["comparisons"][0]["better"] is not None for run in runs) <= 0.09


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"games": 0}, "--games"),
        ({"games": 2.5}, "--games"),
        ({"games": 10**12}, "--games"),
        ({"jobs": 0}, "--jobs"),
        ({"seed": "seven"}, "--seed"),
        ({"max_cost": float("nan")}, "--max-cost"),
        ({"field": "live"}, "house, holdout"),
        ({"families": ["chess"]}, "no family"),
        ({"round_robin": True}, "at least two"),
        ({"csv": "missing/games.csv"}, "Cannot write"),
        ({"report": "."}, "Cannot write"),
        ({"report": "agent.py:strategy"}, "looks like a policy"),
        ({"csv": "out", "report": "out"}, "same file"),
    ],
)
def test_a_wrong_argument_is_refused_before_any_game(arguments, words):
    calls = []
    with pytest.raises(UsageError, match=words):
        evaluate(calls.append, **arguments)
    assert not calls


def test_a_run_that_fails_leaves_an_earlier_csv_alone():
    earlier = write("games.csv", "earlier")
    with pytest.raises(UsageError, match="no policy"):
        evaluate("advsior", csv="games.csv")
    assert earlier.read_text(encoding="utf-8") == "earlier"
