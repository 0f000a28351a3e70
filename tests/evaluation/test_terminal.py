import io
import random
import re

import pytest

from graph_agent import evaluate
from graph_agent.report.group_phrases import interval
from graph_agent.report.terminal import show
from tests.evaluation.players import halves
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
    text = shown(halves, games=12)
    assert "(2 games)" in text and "(1 game)" in text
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
    assert re.match(rf" +1 +submissions.*-{policies - 1}/agent.py", lines[2])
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


def test_a_clear_effects_interval_keeps_the_sign_of_an_end_that_rounds_to_zero():
    effect = {"baseline": True, "fairness": -0.015, "fairness_low": -0.029, "fairness_high": -0.0002}
    assert interval(effect, "fairness") == "-0.029 to -0.000"
