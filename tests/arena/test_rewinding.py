"""`like` with `from_round`: going back in a finished game, and in the embedded arena in an open one."""

import io
import json

import pytest

from glee_mcp.arena.agents import add_agents
from glee_mcp.arena.archive import write_jsonl, write_table
from glee_mcp.arena.house import FIELDS
from glee_mcp.arena.http.access import AccessControl
from glee_mcp.arena.http.routes import create_app
from glee_mcp.arena.platform import Arena
from glee_mcp.arena.practice import PracticeRequest
from glee_mcp.arena.ratings import rate, record_shortfall, scores_of
from glee_mcp.games import FAMILIES, PLAYERS
from tests.arena.driving import Caller, timeless


def embedded(stage, name="me"):
    return Caller(create_app(stage.arena, AccessControl(stage.store.agents.embedded, None)), name)


def play_on(arena: Arena, agent, game_id, turns=6):
    """Play as a house opponent would, and return each turn's round, view and move."""
    played = []
    while len(played) < turns and not (game := arena.store.find_game(game_id)).match.over:
        match = game.match
        kind = {"bargaining": "anchor", "negotiation": "hard", "ultimatum": "hardliner"}.get(match.family.name)
        view = match.view(match.on_turn)
        move = FIELDS["house"].opponent(match.family.name, match.on_turn, {}, 3, kind).move(view)
        assert arena.move(agent, game_id, move)["valid"]
        played.append((view["round"], view, move))
    return played


@pytest.mark.parametrize("role", PLAYERS)
@pytest.mark.parametrize("family", FAMILIES)
def test_each_round_leads_to_the_players_last_turn_up_to_it_and_the_game_goes_the_same_way(staged, family, role):
    stage = staged(served=False, turn_seconds=None, seed=4)
    arena, me = stage.arena, stage.store.agents.embedded("me")
    first = arena.practice(me, PracticeRequest(game_family=family, role=role))["game_id"]
    turns = play_on(arena, me, first)
    for number in range(1, turns[-1][0] + 1):
        later = turns[sum(at <= number for at, _, _ in turns) - 1 :]
        started = arena.practice(me, PracticeRequest(like=first, from_round=number))
        assert started["played"].items() <= later[0][2].items()
        assert play_on(arena, me, started["game_id"], len(later)) == later


async def test_a_round_that_the_game_never_had_is_refused_and_closes_nothing(staged):
    me = embedded(staged(served=False, turn_seconds=None))
    game_id = (await me.start("persuasion"))["game_id"]
    for wish, fix in [
        ({"like": game_id, "from_round": 2}, "only to round 1"),
        ({"like": game_id, "from_round": 1, "opponent": "nobody"}, "Choose from"),
        ({"like": game_id, "from_round": 1, "settings": "p=0.5"}, "Leave out settings"),
        ({"like": game_id}, "set from_round"),
        ({"game_family": "persuasion", "from_round": 1}, "needs like"),
    ]:
        reply = await me.practice(**wish)
        assert (reply.status_code, fix in reply.json()["detail"]) == (400, True)
    assert [game["game_id"] for game in await me.pending()] == [game_id]


async def test_an_undone_game_is_closed_unrated_and_spoils_nothing(staged):
    stage = staged(served=False, turn_seconds=None)
    me = embedded(stage)
    first = await me.start("first-price-auction")
    assert (await embedded(stage, "other").practice(like=first["game_id"], from_round=1)).status_code == 403
    started = (await me.practice(like=first["game_id"], from_round=1)).json()
    assert (started["undone"], timeless(await me.pending())) == (True, [timeless(first)])
    review = await me.review(first["game_id"])
    assert [review[key] for key in ("undone", "rated", "percentile", "revealed")] == [True, False, None, ""]
    await me.finish()
    assert (await me.review(started["game_id"]))["rewound_from"] == {"game_id": first["game_id"], "round": 1}
    stage.time += 1000
    await me.play("first-price-auction")
    [score] = (await me.stats())["scores"].values()
    assert (score["games_played"], "games_left_open" in score) == (1, False)
    lines = io.StringIO()
    write_jsonl(stage.store, lines)
    write_table(stage.store, table := io.StringIO())
    assert lines.getvalue().count("\n") == table.getvalue().count("\n") - 1 == 3
    assert json.loads(lines.getvalue().splitlines()[0])["outcome"] == "undone"


async def test_undoing_a_poor_game_lowers_nothing_and_is_made_up_for_by_later_gains(staged):
    stage = staged(served=False, turn_seconds=None)
    me, agent = embedded(stage), stage.store.agents.embedded("me").id
    rate(stage.store, agent, "persuasion", 1.0)
    before = (await me.stats())["scores"]
    await me.practice(like=(await me.start("persuasion"))["game_id"], from_round=1)
    assert (await me.stats())["scores"] == before
    assert stage.store.db.execute("SELECT owed FROM shortfalls").fetchone()[0] > 0

    rate(stage.store, agent, "bargaining", 0.5)
    for heading in (0.1, 0.9):
        record_shortfall(stage.store, agent, "bargaining", heading)
    counted = [rate(stage.store, agent, "bargaining", percentile) for percentile in (0.8, 0.2, 0.9, 0.9)]
    assert counted == pytest.approx([0.5, 0.2, 0.8, 0.9])
    assert scores_of(stage.store, agent)["bargaining"].games == 5


async def test_nothing_of_a_running_served_game_is_copied(staged):
    stage = staged()
    ann = stage.agent()
    done = await ann.play("negotiation")
    copy = (await ann.practice(like=done, from_round=1)).json()["game_id"]
    running = (await ann.start("negotiation"))["game_id"]
    eve, local = Caller(stage.app, add_agents(stage.store, ["eve"])[0]), embedded(staged(served=False))
    for game_id in (running, copy):
        replies = [await caller.practice(like=game_id, from_round=1) for caller in (ann, eve, local)]
        assert [reply.status_code for reply in replies] == [400, 403, 404]
    assert (await ann.stats())["active_games"] == 2


async def test_a_turn_that_timed_out_can_be_played_after_all(staged):
    stage = staged()
    ann = stage.agent()
    first = await ann.start("bargaining")
    stage.wait(121)
    assert (await ann.practice(like=first["game_id"], from_round=1)).json()["played"] is None
    assert timeless(await ann.pending()) == [timeless(first)]
