import io
import re

from graph_agent import evaluate
from graph_agent.evaluation.results.terminal import show
from tests.evaluation.players import halves


def shown(*policies, games):
    text = io.StringIO()
    show(evaluate(*policies, games=games, families="bargaining"), text)
    return text.getvalue()


def test_forfeits_are_named_beside_the_verdict():
    def broken(game):
        raise KeyError("price")

    verdict = shown(broken, halves, games=20).partition("Differences")[2]
    assert "broken forfeited 20 of 20 games" in verdict
    assert "halves forfeited" not in verdict


def test_a_rating_from_a_few_games_has_their_number_and_no_margin_beyond_the_scale():
    text = shown(halves, games=12)
    assert "(2 games)" in text and "(1 game)" in text
    assert max(map(int, re.findall(r"\+/-(\d+)", text))) <= 4000
