"""SmolLM2-135M through the whole path. It plays nonsense, so this proves the plumbing and never the strength."""

from pathlib import Path

import pytest

from glee_mcp.games import FAMILIES, FORFEITS
from tests.models.commands import glee_agent, journal_turns
from tests.models.serving import real_model

pytestmark = [pytest.mark.model, pytest.mark.timeout(900)]


@pytest.fixture(scope="module")
def model():
    with real_model() as served:
        yield served


def play(model, home, family, seed, *settings):
    """Play one game, and return who chose each move on which the model was asked."""
    lines = ['model = "smollm2"', "temperature = 0", "message_length = 40", "max_tokens = 96", *settings]
    Path("smol.toml").write_text("\n".join(lines), encoding="utf-8")
    options = ("--base-url", model.base_url, "--family", family, "--games", 1, "--seed", seed)
    home = home / str(seed)
    done = glee_agent(
        "play", "--policy", "smol.toml", *options, timeout=840, GLEE_TURN_SECONDS="600", GLEE_HOME=str(home)
    )
    assert done.returncode == 0, done.stderr
    (result,) = done.summary["results"]
    assert result["game_family"] == family and result["outcome"] not in FORFEITS
    assert result["payoff"] >= 0 or family == "persuasion"
    turns = journal_turns(home)
    assert done.summary["fallbacks"] == sum(by == "fallback" for by, _, _ in turns)
    assert "no answer from its model" not in done.stderr and "takes no output schema" not in done.stderr
    assert "without the JSON" not in done.stderr
    return [by for by, _, usage in turns if usage and usage["output_tokens"]]


@pytest.mark.parametrize("family", FAMILIES)
def test_a_real_model_plays_a_game(model, home, family):
    # In a short game every one of its moves may be refused, and then it gets another.
    assert any("model" in play(model, home, family, seed) for seed in range(1, 5))


def test_a_real_model_chooses_among_the_advisors_moves(model, home):
    assert set(play(model, home, "bargaining", 1, "hybrid = true")) == {"hybrid"}
