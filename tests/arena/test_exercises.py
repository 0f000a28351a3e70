"""An exercise: its label, its marks and its picture."""

import csv
import io
import json
import re
from statistics import fmean

import pytest

from glee_mcp.arena.classes.exercises import open_exercise
from glee_mcp.arena.classes.standings import standings
from glee_mcp.arena.options import ArenaOptions
from glee_mcp.errors import UsageError
from glee_mcp.figures import as_svg
from glee_mcp.games import FAMILIES, GameSettings
from tests.arena.classroom import SPLIT
from tests.arena.driving import any_move
from tests.figures import dots_of, words_of


def options(label, family=None, settings=None):
    families = (family,) if family else ()
    return ArenaOptions(label=label, families=families, settings=GameSettings.checked(settings, families))


@pytest.fixture
def exercise(store, staged):
    def serve(label="week3", family="bargaining", settings=SPLIT, **more):
        opened = open_exercise(store, options(label, family, settings))
        return staged(label=label, families=opened.families, settings=opened.settings, **more)

    return serve


async def meet(stage, agents):
    """Where there is no house, two who have just met do so again after a wait."""
    for agent in agents:
        await agent.join("bargaining")
    stage.wait(3)


async def split(stage, agents, alice_gain=60):
    """Two agents meet, and whoever is Bob accepts the first offer."""
    await meet(stage, agents)
    alice, bob = agents if await agents[0].pending() else agents[::-1]
    game_id = (await alice.pending())[0]["game_id"]
    await alice.move(game_id, {"alice_gain": alice_gain, "bob_gain": 100 - alice_gain})
    await bob.move(game_id, {"decision": "accept"})


def marks(stage, label="week3"):
    return {row.name: row for row in standings(stage.store, label)}


async def test_a_label_keeps_its_settings_once_it_has_a_game(store, exercise):
    exercise(settings="max_rounds=2")
    await exercise().agent().start("bargaining")
    assert open_exercise(store, options("week3")) == options("week3", "bargaining", SPLIT)
    with pytest.raises(UsageError, match="choose another label"):
        exercise(settings="max_rounds=2")


async def test_marks_agree_with_the_export_and_list_everyone(exercise, run):
    await exercise("week2").agent("old").play("bargaining")
    stage = exercise()
    ann, _ = stage.agent("ann"), stage.agent("absent")
    for _ in range(4):
        await ann.play("bargaining")
    await ann.practice(game_family="bargaining")
    await ann.finish()
    games = list(csv.DictReader(io.StringIO(run("export", "--format", "csv")[1])))
    assert [game["label"] for game in games] == ["week2", *["week3"] * 4, ""]
    own = [float(game[f"player_{1 if game['player_1_name'] == 'ann' else 2}_percentile"]) for game in games[1:5]]
    first, *others = json.loads(run("standings", "--label", "week3", "--format", "json")[1])
    assert first["mark_low"] < first["mark"] == pytest.approx(100 * fmean(own), abs=0.051)
    assert (first["player_1_games"], first["player_2_games"], first["mean_percentile"]) == (2, 2, round(fmean(own), 4))
    assert [(row["name"], row["games"], row["mark"]) for row in others] == [("absent", 0, None), ("old", 0, None)]
    assert "Choose from: week3, week2" in run("standings", "--label", "week4")[2]


async def test_standings_say_when_they_pool_exercises(exercise, staged, run):
    for at, label in enumerate([None, "week3", None, "week3", None, "week4", None]):
        await (exercise(label) if label else staged()).agent(f"student {at}").play("bargaining")
    assert "pool every rated game" in run("standings")[2]
    assert [json.loads(line)["number"] for line in run("export", "--label", "week3")[1].splitlines()] == [2, 4]
    assert run("export", "--label", "week5", "--format", "csv")[:2] == (2, "")


async def test_equal_play_gets_equal_marks_whichever_seats_it_had(exercise):
    stage = exercise(house_after=None)
    for pair, games in enumerate([1, 1, 1, 2, 3]):
        agents = [stage.agent(f"{pair}{letter}") for letter in "ab"]
        for _ in range(games):
            await split(stage, agents)
    rows = marks(stage).values()
    assert len({row.mark for row in rows}) == 1
    assert max(row.mean_percentile for row in rows) - min(row.mean_percentile for row in rows) > 0.3


@pytest.mark.parametrize(("turn_seconds", "counted"), [(120, "forfeits"), (None, "left_open")])
async def test_a_game_that_is_thrown_away_lowers_the_mark(exercise, turn_seconds, counted):
    stage = exercise(turn_seconds=turn_seconds, house_after=None)
    pair, others = ([stage.agent(f"{name}{n}") for n in (1, 2)] for name in "ab")
    await split(stage, pair)
    await split(stage, pair)
    before = marks(stage)
    await meet(stage, pair)
    quitter, rival = ("a1", "a2") if await pair[0].pending() else ("a2", "a1")
    stage.time += 1000  # as if the arena had been stopped
    assert marks(stage)[quitter] == before[quitter]._replace(unfinished=1)
    stage.wait(0)
    await split(stage, others)
    after = marks(stage)
    assert (getattr(after[quitter], counted), after[rival].mark) == (1, before[rival].mark)
    assert (after[quitter].void, after[rival].void) == (0, counted == "forfeits")
    assert after[quitter].mark < before[quitter].mark


async def test_a_practice_game_does_not_give_away_a_fixed_hidden_value(exercise):
    ann = exercise(
        family="negotiation", settings="player_1_value=123, max_rounds=3, complete_information=false"
    ).agent()
    await ann.practice(game_family="negotiation", role="seller", settings="complete_information=true")
    [game] = await ann.pending()
    assert game["game_state"]["player_1_value"] != 123 and game["game_state"]["max_rounds"] == 3


@pytest.mark.parametrize(
    ("family", "settings", "drawn", "hidden"),
    [
        ("bargaining", SPLIT, ["messages_allowed"], []),
        ("ultimatum", "player_1_value=5, max_rounds=1", ["player_2_value"], ["player_1_value"]),
        ("persuasion", "p=0.5, v=200, product_price=100, seller_message_type=text", ["is_seller_know_cv"], ["v"]),
    ],
)
def test_an_exercise_knows_what_it_leaves_to_the_draw_and_what_it_cannot_hide(family, settings, drawn, hidden):
    given = GameSettings.checked(settings, [family])
    assert (given.drawn_keys(family), given.hidden_keys(family)) == (drawn, hidden)


@pytest.fixture
def serve(run, monkeypatch):
    """What `arena serve` says before it serves."""
    monkeypatch.setattr("glee_mcp.arena.served.ArenaServer.run", lambda server, listeners: None)
    monkeypatch.setattr("signal.signal", lambda number, handler: None)
    monkeypatch.setattr("gc.freeze", lambda: None)
    return lambda *flags: run("serve", "--port", "0", *flags)[2]


@pytest.mark.slow
def test_serve_tells_what_a_teacher_may_have_forgotten(serve, run):
    assert "Warning" not in (plain := serve()) and "For people" not in plain
    assert "The new exercise 'week3'" in serve("--label", "week3", "--family", "bargaining")
    assert "The exercise 'week3' serves bargaining\n" in serve("--label", "Week3")
    assert "Did you mean 'week3'?" in serve("--label", "wek3")
    run("add-agent", "Ann", "--people")
    told = serve("--closes", "2020-01-01T10:00")
    assert "count in no exercise. To go on with 'week3'" in told and "2020-01-01 10:00" in told and "passed" in told
    assert "For people: turn clock 240 s, house after 30 s" in told


@pytest.mark.slow
def test_serve_tells_of_drawn_settings_and_gives_the_same_teachers_link_each_week(serve):
    told = serve("--label", "week3", "--family", "bargaining", "--set", SPLIT)
    assert "Still drawn for each bargaining game: messages_allowed." in told
    assert told.partition("/teach#")[2] == serve("--label", "later").partition("/teach#")[2] != ""


async def test_the_picture_has_the_offers_of_finished_games_beside_theory(exercise):
    stage = exercise(house_after=3)
    agents = [stage.agent(name) for name in ("ann", "ben")]
    for count, gain in enumerate((60, 60, 50)):
        shown = (await stage.visitor.get("/arena/overview"))["exercise"]
        assert sum(picture["games"] for picture in shown["pictures"]) == count
        await split(stage, agents, gain)
    [picture] = (await stage.visitor.get("/arena/overview"))["exercise"]["pictures"]
    assert dots_of(picture["figure"]) == ["Accepted: 1 at 50%. Round: 1", "Accepted: 2 at 60%. Round: 1"]
    assert "37.8%" in picture["theory"]


@pytest.mark.slow
@pytest.mark.parametrize("family", FAMILIES)
async def test_every_family_has_a_picture_and_says_where_its_games_differ(exercise, family):
    stage = exercise(family=family, settings=None)
    ann = stage.agent()
    for _ in range(6):
        await ann.start(family)
        while games := await ann.pending():
            await ann.move(games[0]["game_id"], any_move(games[0]))
    [picture] = (await stage.visitor.get("/arena/overview"))["exercise"]["pictures"]
    figure, markup = picture["figure"], as_svg(picture["figure"])
    drawn = [dot.split(": ")[1].split()[0] for dot in dots_of(figure)] + re.findall(
        r"(\d+) \w+ beyond", words_of(figure)
    )
    assert sum(map(int, drawn)) == int(re.search(r"6 games, (\d+) ", markup)[1]) > 0
    assert ("<polyline" in markup) == (family == "first-price-auction")
    assert ("These games differ in" in picture["theory"]) == (family in ("bargaining", "negotiation", "persuasion"))


SHOWN = {"complete_information": True}
VALUES = {**SHOWN, "player_1_value": 80, "player_2_value": 120}
UNITS = {"p": 1 / 3, "v": 200, "u": 0, "product_price": 100, "total_rounds": 20, "is_seller_know_cv": True}


@pytest.mark.parametrize(
    ("family", "config", "heights"),
    [
        ("bargaining", {**SHOWN, "delta_1": 0.8, "delta_2": 0.8, "max_rounds": 12}, [0.517]),
        ("bargaining", {**SHOWN, "delta_1": 0.95, "delta_2": 0.9, "max_rounds": 12}, [0.420]),
        ("bargaining", {**SHOWN, "delta_1": 1, "delta_2": 0.8, "max_rounds": 12}, [0.738]),
        ("bargaining", {**SHOWN, "delta_1": 0.8, "delta_2": 0.9}, [0.1 / 0.28]),
        ("bargaining", {**SHOWN, "delta_1": 1, "delta_2": 1}, []),
        ("bargaining", {"complete_information": False, "delta_1": 0.8, "delta_2": 0.9}, []),
        ("bargaining", {"complete_information": False, "delta_1": 0.8, "delta_2": 0.9, "max_rounds": 1}, [1]),
        ("negotiation", {**VALUES, "max_rounds": 1}, [120]),
        ("negotiation", {**VALUES, "max_rounds": 10}, [80]),
        ("negotiation", VALUES, []),
        ("negotiation", {**VALUES, "max_rounds": 1, "player_2_value": 70}, []),
        ("persuasion", UNITS, [1, 0.5]),
        ("persuasion", {**UNITS, "u": 20}, [1, 0.625]),
        ("persuasion", {**UNITS, "p": 0.8}, [1, 1]),
        ("persuasion", {**UNITS, "total_rounds": 1}, [0, 0]),
        ("persuasion", {**UNITS, "is_buyer_know_p": False}, []),
        ("ultimatum", {"max_rounds": 1}, [50]),
    ],
)
def test_theory_predicts_the_known_outcomes(family, config, heights):
    assert [points[0][1] for _, points in FAMILIES[family].theory.predict(config).lines] == pytest.approx(
        heights, abs=6e-4
    )
