"""SmolLM2-135M through the whole path. It plays nonsense, so this proves the plumbing and never the strength."""

import asyncio
import random
from contextlib import suppress
from pathlib import Path

import pytest

from glee_mcp.arena.embedded import embedded_arena
from glee_mcp.games import FAMILIES, FORFEITS, IllegalMove, mend, random_move
from glee_mcp.games.turn import menu_of
from tests.arena.driving import Caller
from tests.models.commands import glee_agent, journal_turns
from tests.models.serving import real_model

pytestmark = [pytest.mark.model, pytest.mark.timeout(900)]


@pytest.fixture(scope="module")
def model():
    with real_model() as served:
        yield served


def play(model, home, family, seed, *settings):
    """Play one game, and return who chose each move on which the model was asked."""
    # At a low temperature it writes 0 for every amount.
    lines = ['model = "smollm2"', "temperature = 1.2", "message_length = 20", "max_tokens = 96", *settings]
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


async def leniency(folder, family, seed):
    """How many of 200 random moves take no loss on the first turn of the game that `seed` deals."""
    with embedded_arena(folder / f"trial-{seed}", "smol", seed) as (app, key):
        caller = Caller(app, key)
        await caller.join(family)
        games = await caller.pending()
    safe, rng = 0, random.Random(1)
    for game in games * 200:
        with suppress(IllegalMove):
            mend(game, random_move(menu_of(game), game["game_state"], rng))
            safe += 1
    return safe


@pytest.mark.parametrize("family", FAMILIES)
def test_a_real_model_plays_a_game(model, home, family):
    # It cannot tell a gain from a loss, so it gets a lenient game, and another if all its moves were refused.
    seeds = sorted(range(1, 11), key=lambda seed: -asyncio.run(leniency(home, family, seed)))
    assert any("model" in play(model, home, family, seed) for seed in seeds[:3])


def test_a_real_model_chooses_among_the_advisors_moves(model, home):
    assert set(play(model, home, "bargaining", 1, "hybrid = true")) == {"hybrid"}
