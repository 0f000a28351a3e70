import io
import json
import random
import re
from functools import partial

import pytest

from graph_agent import evaluate
from graph_agent.report.group_phrases import with_margin
from graph_agent.report.terminal import show
from tests.evaluation.players import csv_rows, halves
from tests.evaluation.test_tally import plan_of, row, summary_of


class Screen(io.StringIO):
    def isatty(self):
        return True


def shown(*policies, games, **options):
    show(evaluate(*policies, games=games, **{"families": "bargaining"} | options), text := io.StringIO())
    return text.getvalue()


def broken(game):
    raise KeyError("price")


def test_forfeits_are_named_under_the_sorted_standings():
    standings = shown(broken, halves, games=20).partition("Differences")[0]
    assert standings.index("1  halves") < standings.index("2  broken") < standings.index("broken forfeited 20 of 20")
    assert "halves forfeited" not in standings


def test_a_rating_from_a_few_games_has_their_number_and_no_margin_beyond_the_scale():
    text = shown(halves, games=7)
    assert "(3 games)" in text
    assert max(map(int, re.findall(r"\+/-(\d+)", text))) <= 4000


def test_a_few_games_that_agree_by_chance_get_no_margin():
    text = shown(broken, halves, games=2)
    assert "-1600 (2 games)" in text and "(2 deals)" in text and "+/-" not in text


def test_a_rivals_forfeits_are_told_with_their_cause():
    text = shown(halves, games=6, opponent=broken)
    assert re.search(r"The opponent broken forfeited \d of \d games, which are void", text)
    assert "KeyError: 'price'" in text


@pytest.mark.parametrize(
    ("policies", "deltas"), [(2, 1), (5, 1), (2, 8), pytest.param(60, 2, marks=pytest.mark.slow)], ids=str
)
def test_any_run_fits_two_screens_of_80_columns_with_the_leader_first(policies, deltas, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("NO_COLOR", "1")
    names = [f"submissions/spring-term/{'a-long-name-' * 3}{number}/agent.py:strategy" for number in range(policies)]
    plan = plan_of(names, settings={"delta_1": [1 - step / 100 for step in range(deltas)]})
    rng, seats = random.Random(0), [(policy, step) for policy in range(policies) for step in range(deltas)]
    deals = [[row(n, (n + rng.random()) / policies, condition=step) for n, step in seats] for _ in range(20)]
    show(summary_of(plan, deals), screen := Screen())
    lines = re.sub(r"\x1b\[[\d;]*m", "", screen.getvalue()).splitlines()
    assert len(lines) <= 100 and max(map(len, lines)) <= 80
    assert lines[0].startswith("The verdict")
    assert any(re.match(rf" +1 +submissions.*-{policies - 1}/agent.py", each) for each in lines[:20])
    assert "For the rest" in " ".join(lines) or deltas == 1


@pytest.mark.parametrize("columns", [30, 50, 65, 80])
def test_no_figure_is_cut_or_split_on_a_narrow_screen(columns, monkeypatch):
    monkeypatch.setenv("COLUMNS", str(columns))
    monkeypatch.setenv("NO_COLOR", "1")
    summary = evaluate(halves, games=20, families="bargaining", settings={"delta_1": [0.8, 0.95]})
    show(summary, piped := io.StringIO())
    show(summary, screen := Screen())
    text = re.sub(r"\x1b\[[\d;]*m", "", screen.getvalue())
    figures = [set(re.findall(r"[-+/]*\d[\d.]*\d", each)) for each in (piped.getvalue(), text)]
    assert len(figures[0]) > 20 and figures[0] == figures[1]
    assert max(map(len, text.splitlines())) <= columns


def test_a_name_is_no_markup_in_a_heading_a_cell_or_a_line():
    names = ["[/bold]:smile:", "[red]\x1b[2J"]
    show(summary_of(plan_of(names), [[row(0, 0.25), row(1, 0.75)]] * 20), text := io.StringIO())
    assert "\x1b" not in text.getvalue()
    assert re.search(r"\[/bold\]:smile: +\[red\]\\x1b\[2J\n", text.getvalue())
    assert "2  [/bold]:smile:" in text.getvalue() and "[/bold]:smile: minus [red]" in text.getvalue()


@pytest.mark.slow
def test_replays_use_the_boards_words_and_name_their_match():
    summary = evaluate("random", games=1, families=["bargaining", "persuasion", "first-price-auction"])
    show(summary, text := io.StringIO(), replays=True)
    assert all(game["match_id"] in text.getvalue() for game in summary["policies"][0]["worst_games"])
    assert "Alice proposes $" in text.getvalue() and "_" not in text.getvalue()


def test_a_round_robin_says_before_play_that_its_games_are_half_as_many_deals(capsys):
    assert "too few rated games" in shown(halves, "random", games=20, round_robin=True)
    assert "these are 10 deals, and a verdict takes 20" in capsys.readouterr().err


def test_a_share_has_no_margin_that_passes_its_ends():
    assert with_margin({"fairness": 1, "fairness_low": 0.207, "fairness_high": 1}, "fairness") == "1.000 (0.21-1.00)"


@pytest.mark.parametrize("names", ["abcd", "abcdefghijkl"])
def test_many_policies_measures_are_one_grid(names):
    deals = [[row(n, n / 20, fairness=n / 100) for n in range(len(names))]] * 20
    show(summary_of(plan_of(names), deals), text := io.StringIO())
    assert re.search(r"bargaining +deal rate +efficiency +fairness", text.getvalue())
    assert all(re.search(rf"  {name} +1.000 +0.500 +{n / 100:.3f}", text.getvalue()) for n, name in enumerate(names))


def test_a_policy_that_raises_is_not_said_to_have_run_out_of_time():
    summary = evaluate(broken, games=1, families="bargaining", out="run")
    show(summary, text := io.StringIO(), replays=True)
    for told in (summary["policies"][0]["worst_games"][0]["ending"], text.getvalue()):
        assert "because a policy raised KeyError: 'price'" in told and "out of time" not in told


def test_closures_and_partials_are_named_by_what_they_were_given():
    def asking(game, share=0.5, key="sk-0123456789"):
        return halves(game)

    def make(share):
        return lambda game: asking(game, share)

    policies = make(0.6), make(0.7), make(0.7), partial(asking, share=0.8), partial(asking, share=0.9)
    assert [each["name"] for each in evaluate(*policies, games=1, families="bargaining")["policies"]] == [
        *("<lambda>(share=0.6)", "<lambda>(share=0.7)", "<lambda>(share=0.7) #2"),
        *("asking(share=0.8)", "asking(share=0.9)"),
    ]


def test_a_messages_escapes_and_overrides_reach_neither_the_terminal_nor_moves_csv():
    said = "so \u202ereversed\x1b[2J\rgone\nنمی\u200cخرم"
    options = {"families": "bargaining", "role": "alice", "settings": "messages_allowed=true", "out": "run"}
    summary = evaluate(lambda game: halves(game) | {"message": said}, games=1, **options)
    show(summary, text := io.StringIO(), replays=True)
    assert "reversed" in text.getvalue() and not {"\u202e", "\x1b", "\r"} & set(text.getvalue())
    move = csv_rows("run/moves.csv")[0]
    assert move["message"] == "so \ufffdreversed\ufffd[2J\ufffdgone\nنمی\u200cخرم"
    assert json.loads(move["message_json"]) == said
