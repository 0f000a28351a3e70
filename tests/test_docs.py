"""The manual's examples run, and its links lead somewhere."""

import re
from pathlib import Path

from glee_mcp.games import PLATFORM_FAMILIES, mend
from tests.games.playouts import match_of

ROOT = Path(__file__).parent.parent


def run_example(page):
    names = {}
    exec(re.search(r"```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)[1], names)
    return names


def test_the_readmes_policy_makes_a_legal_move_in_each_family():
    strategy = run_example("README.md")["strategy"]
    for family in PLATFORM_FAMILIES:
        game = match_of(family).pending("g")
        assert mend(game, strategy(game)).notes == []


def test_the_tools_example_plays_a_game_to_its_end(capsys):
    run_example("docs/tools.md")
    assert "percentile" in capsys.readouterr().out


def test_every_link_to_a_file_leads_to_one():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
