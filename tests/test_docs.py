"""The manual's examples run, its links lead somewhere, and its `game_state` keys are the referee's."""

import ast
import asyncio
import random
import re
from collections import defaultdict
from pathlib import Path
from types import SimpleNamespace

import pytest

from glee_mcp.games import FAMILIES, PLATFORM_FAMILIES, PLAYERS, Match, PendingGame, mend, setting_keys
from glee_mcp.journal import export
from graph_agent import evaluate
from graph_agent.analysis import types as summary
from graph_agent.evaluation.game import SeatCall
from graph_agent.evaluation.plan import Plan
from graph_agent.runs import games_file, moves_file
from scripts import manual
from tests.arena.serving import served_arena
from tests.games.playouts import match_of, playout
from tests.models.serving import scripted_model

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

FAMILIES_OF_SECTION = {
    "In every family": set(FAMILIES),
    "In every family but persuasion": set(FAMILIES) - {"persuasion"},
    "In bargaining, negotiation and ultimatum": {"bargaining", "negotiation", "ultimatum"},
    "In bargaining": {"bargaining"},
    "In negotiation": {"negotiation"},
    "In persuasion": {"persuasion"},
    "In an ultimatum": {"ultimatum"},
    "In an auction": {"first-price-auction"},
}
TYPE_NAMES = {bool: "boolean", int: "integer", float: "number", str: "string", list: "list", dict: "object"}


def read(page):
    return (ROOT / "docs" / page).read_text(encoding="utf-8")


def examples(page):
    return re.findall(r"```python\n(.*?)```", read(page), re.DOTALL)


def example(page, holding=""):
    return next(each for each in examples(page) if holding in each)


def run_example(page, holding="", **names):
    exec(example(page, holding), names)
    return names


def test_the_guides_policy_makes_a_legal_move_in_each_family():
    strategy = run_example("agent.md")["strategy"]
    for family in PLATFORM_FAMILIES:
        game = match_of(family).pending("g")
        assert mend(game, strategy(game)).notes == []


def test_the_graph_of_the_agents_page_stores_each_result():
    names = run_example("agent.md", "StateGraph")
    names["graph"].on_game_end = names["on_game_end"]
    assert evaluate(names["graph"], games=2)["policies"][0]["faults"] == []
    assert len(names["store"].search(("results",))) == 6


def test_the_tools_example_plays_a_game_to_its_end(capsys):
    run_example("tools.md")
    assert "percentile" in capsys.readouterr().out


def test_the_advisors_example_weighs_the_proposed_move():
    names = run_example("opponents.md", "advise", game=match_of("bargaining", money_to_divide=10_000).pending("g"))
    assert names["advice"]["move"] == names["move"]
    assert names["advice"]["proposed"]["move"]["alice_gain"] == 5000


def test_the_fields_example_prints_a_fair_offer_and_a_rating(capsys):
    run_example("opponents.md", "FIELDS")
    offer, rating = capsys.readouterr().out.splitlines()
    assert offer.startswith("{'alice_gain': 50.0, 'bob_gain': 50.0")
    assert 2000 < float(rating) <= 6000


@pytest.mark.slow
def test_the_example_of_run_plays_three_games():
    assert len(run_example("agent.md", "graph_agent.run")["summary"]["results"]) == 3


@pytest.mark.slow
def test_the_sdks_example_plays_in_a_served_arena(home):
    with served_arena(home) as arena:
        example = examples("arena.md")[0].replace("http://127.0.0.1:8000", arena.url)
        example = example.replace("glee_arena_...", key := arena.add_agent("ann"))
        names = {}
        exec(example.replace("max_games=10", "max_games=2, poll_interval=0.01"), names)
        scores = names["GleeClient"](key, base_url=arena.url).stats()["scores"]
    assert sum(score["games_played"] for score in scores.values()) >= 2


@pytest.mark.extras
def test_the_model_players_example_plays_and_evaluates(monkeypatch):
    with scripted_model(lambda request: {"decision": "WalkAway", "product_price": 2_000_000}) as model:
        monkeypatch.setenv("OPENAI_BASE_URL", model.base_url)
        monkeypatch.setenv("OPENAI_API_KEY", "none")
        names = run_example("models.md")
    assert names["agent"].usage.calls > 10


@pytest.mark.extras
def test_the_example_of_load_run_prints_a_studys_effects(capsys):
    settings = {"messages_allowed": [True, False]}
    evaluate("random", families="bargaining", games=10, settings=settings, out="runs/messages")
    names = run_example("compare.md", "load_run")
    printed = capsys.readouterr().out
    assert "messages_allowed" in printed and names["worst"] in set(names["run"].moves.match_id)
    assert set(names["effects"].role.dropna()) == {"alice", "bob"}


@pytest.mark.slow
def test_the_example_of_load_tools_binds_the_servers_tools():
    code = compile(example("agent.md", "load_tools"), "agent.md", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    names = {"chat_model": SimpleNamespace(bind_tools=lambda tools: {tool.name for tool in tools})}
    asyncio.run(eval(code, names))
    assert {"queue", "move"} <= names["model"]


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def anchors(page):
    """The anchors that GitHub gives a page's headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_the_readme_links_to_every_page():
    assert set(re.findall(r"\(docs/([\w-]+\.md)", prose(PAGES[0]))) == {page.name for page in PAGES[1:]}


def views(family):
    """Both players' views throughout random games, games that run out of rounds, and a forfeit."""
    rng = random.Random(1)
    configs = [FAMILIES[family].draw(rng) for _ in range(40)]
    if family == "persuasion":
        configs.append(configs[0] | {"is_buyer_know_p": False})
    for seed, config in enumerate(configs):
        for match in playout(family, config, seed, stubborn=seed < 8):
            yield from map(match.view, PLAYERS)
    match = Match.start(family, configs[0], 1)
    match.forfeit("timeout")
    yield from map(match.view, PLAYERS)


def type_name(value):
    return "null" if value is None else "player" if value in PLAYERS else TYPE_NAMES[type(value)]


def observed_keys(family):
    """The types of each key that a player can see, and the keys that are sometimes absent."""
    types, shapes = defaultdict(set), defaultdict(set)
    for view in views(family):
        parts = [("", view), ("last_offer.", view.get("last_offer")), ("result.", view.get("result"))]
        for row in view["history"][-1:]:
            parts += [("history[].", row), ("last_offer.", row.get("offer"))]
        for prefix, part in parts:
            if part:
                shapes[prefix].add(frozenset(prefix + key for key in part))
                for key, value in part.items():
                    types[prefix + key].add(type_name(value))
    return types, {key for seen in shapes.values() for key in frozenset.union(*seen) - frozenset.intersection(*seen)}


def game_state_sections():
    return read("games.md").partition("\n## Game state\n")[2].split("\n### ")


def documented_keys():
    """For each key of each table: the families that it is listed for, the key, its types and its meaning."""
    for section in game_state_sections()[1:]:
        families = FAMILIES_OF_SECTION[section.partition("\n")[0]]
        for keys, types, meaning in re.findall(r"^\| (`.*?) \| (.*?) \| (.*) \|$", section, re.MULTILINE):
            for key in re.findall(r"`(.*?)`", keys):
                yield families, key, set(types.split(" or ")), meaning


def test_the_game_state_page_gives_every_key_with_its_type_and_says_which_can_be_absent():
    observed = {family: observed_keys(family) for family in FAMILIES}
    unlisted = {(family, key) for family, (types, _) in observed.items() for key in types}
    for families, key, types, meaning in documented_keys():
        unlisted -= {(family, key) for family in families}
        seen = set().union(*(observed[family][0].get(key, ()) for family in families))
        assert seen == types or (types == {"number"} and "integer" in seen and seen <= {"integer", "number"}), key
        always = all(key in observed[family][0] and key not in observed[family][1] for family in families)
        assert ("only" not in meaning.lower()) == always, key
    assert not unlisted


def test_the_game_state_page_names_the_keys_of_a_pending_game():
    opening = game_state_sections()[0]
    assert set(PendingGame.__annotations__) <= set(re.findall(r"`(\w+)`", opening))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_tables_that_come_from_the_code_are_current(page):
    text = page.read_text(encoding="utf-8")
    assert manual.renewed(text) == text, "run: python -m scripts.manual"


def named_in(page):
    return set(re.findall(r"`(\w+)`", read(page)))


def test_the_settings_page_has_each_setting_of_the_code_and_no_other():
    source = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "glee_mcp").rglob("*.py"))
    assert set(re.findall(r"^\| `(GLEE_\w+)`", read("settings.md"), re.MULTILINE)) == set(
        re.findall(r'"(GLEE_[A-Z_]*[A-Z])"', source)
    )


def test_the_files_page_has_every_column_and_key():
    plan = Plan((), (), 1, "house", "", False, 0, 1, chosen=((0, 1.0),))
    columns = {*games_file.columns(plan), *moves_file.columns(), *export.GAME_COLUMNS, *export.MOVE_COLUMNS}
    shapes = (
        summary.EvalSummary,
        summary.PolicyRating,
        summary.FamilyRating,
        summary.Comparison,
        summary.Standing,
        SeatCall,
    )
    keys = {key for shape in shapes for key in shape.__annotations__}
    assert (columns | keys) - set(setting_keys()) - named_in("files.md") == set()
