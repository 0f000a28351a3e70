"""Throwing a deal away never pays, and never hurts the other side."""

import random

import pytest

from glee_mcp.arena.agents import add_agents
from glee_mcp.arena.house import FIELDS
from glee_mcp.arena.practice import PracticeRequest
from glee_mcp.arena.ratings import rate
from glee_mcp.games import FAMILIES, MAX_ATTEMPTS, OTHER, PLATFORM_FAMILIES
from tests.arena.driving import any_move

HOUSE = FIELDS["house"]


def honest_move(match):
    return HOUSE.opponent(match.family.name, match.on_turn, {}, 7).move(match.view(match.on_turn))


def play_out(stage, game_id):
    while not (game := stage.store.find_game(game_id)).match.over:
        stage.time += 1
        agent = next(agent for agent in stage.accounts if agent.id == game.agent_on_turn)
        assert stage.arena.move(agent, game_id, honest_move(game.match))["valid"]


def enter(stage, *names):
    served = stage.arena.options.served
    stage.accounts = [
        stage.store.agents.with_key(add_agents(stage.store, [name])[0]) if served else stage.store.agents.embedded(name)
        for name in names
    ]
    return stage.accounts


def start(stage, family, *agents):
    stage.time += 1
    for agent in agents:
        stage.arena.join(agent, family)
    return stage.store.db.execute("SELECT id FROM running ORDER BY started_at DESC").fetchone()[0]


def throw(stage, agent, game_id, how):
    if how == "invalid moves":
        for _ in range(MAX_ATTEMPTS):
            stage.arena.move(agent, game_id, {"message": "too long" * 300})
    else:
        stage.wait(121)


async def standing(stage, name):
    [row] = [row for row in await stage.visitor.get("/leaderboard/overall") if row["player_name"] == name]
    return row["mean_percentile"], row["rating"]


async def career(stage, games, how=None, percentiles=None, poor=0.0):
    """Ann's percentiles and standing, if she throws away each game in which playing gave `percentiles` below `poor`."""
    [ann], ids = enter(stage, "ann"), []
    for nth in range(games):
        ids.append(start(stage, PLATFORM_FAMILIES[nth % 3], ann))
        if how and percentiles[nth] < poor:
            throw(stage, ann, ids[-1], how)
        else:
            play_out(stage, ids[-1])
    return None if how else [stage.arena.review(ann, each)["percentile"] for each in ids], await standing(stage, "ann")


def restart(staged, store, **options):
    for table in ("agents", "running", "finished", "scores", "percentiles"):
        store.db.execute(f"DELETE FROM {table}")
    return staged(cooldown_seconds=0, **options)


@pytest.mark.parametrize("games", [6, pytest.param(120, marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    ("how", "options"),
    [("invalid moves", {}), ("silence", {}), ("silence", {"served": False, "turn_seconds": None})],
    ids=["invalid moves", "silence", "left open"],
)
async def test_a_player_that_foresees_its_poor_deals_gains_nothing_by_throwing_them_away(
    staged, store, how, options, games
):
    percentiles, honest = await career(restart(staged, store, **options), games)
    assert min(percentiles) < 0.4
    for poor in (0.05, 0.4):
        _, thrower = await career(restart(staged, store, **options), games, how, percentiles, poor)
        print(how, poor, "honest", honest, "thrower", thrower)
        assert thrower[0] <= honest[0] and thrower[1] <= honest[1]


async def test_a_game_left_open_counts_only_once_it_is_passed_over_and_until_it_is_played_on(staged):
    stage = staged(served=False, turn_seconds=None)
    [me] = enter(stage, "me")

    def score():
        return stage.arena.stats(me)["scores"]["persuasion"]

    stage.arena.practice(me, PracticeRequest(game_family="persuasion"))
    play_out(stage, start(stage, "persuasion", me))
    before, left = score(), start(stage, "persuasion", me)
    stage.wait(3600)
    assert score() == before, "a pause costs nothing"
    play_out(stage, start(stage, "persuasion", me))
    lowered = score()
    assert (lowered["games_played"], lowered["games_left_open"]) == (2, 1)
    stage.arena.move(me, left, honest_move(stage.store.find_game(left).match))
    assert "games_left_open" not in score() and score()["rating"] > lowered["rating"]


@pytest.mark.parametrize("how", ["invalid moves", "silence"])
async def test_a_forfeit_does_not_take_a_rivals_good_result_away(staged, how):
    stage = staged(house_after=3)
    seller, buyer, game_id = await stage.pair("persuasion")
    for _ in range(19):
        await seller.move(game_id, {"decision": "yes", "message": "Good."})
        await buyer.move(game_id, {"decision": "yes"})
    await seller.move(game_id, {"decision": "yes", "message": "Good."})
    throw(stage, stage.store.agents.with_key(buyer.key), game_id, how)
    ours, theirs = await seller.review(game_id), await buyer.review(game_id)
    assert (ours["rated"], theirs["rated"], theirs["percentile"]) == (True, True, 0.0)
    config = ours["config"]
    assert ours["percentile"] >= HOUSE.percentile("persuasion", config, "player_1", 19 * config["product_price"])
    assert len((await seller.game(game_id))["game_state"]["history"]) == 19


@pytest.mark.parametrize("family", FAMILIES)
async def test_a_forfeit_at_any_point_lowers_nothing_of_the_other_side(staged, store, caplog, family):
    stage, rng = staged(house_after=3, cooldown_seconds=0), random.Random(1)
    agents = {agent.id: agent for agent in enter(stage, "ann", "ben")}
    for agent in agents:
        rate(store, agent, "bargaining", 0.2 * agent)
    for moves in range(8):
        game_id = start(stage, family, *agents.values())
        for _ in range(moves):
            if not (game := store.find_game(game_id)).match.over:
                stage.arena.move(agents[game.agent_on_turn], game_id, any_move(game.match.pending(game_id)))
        if (game := store.find_game(game_id)).match.over:
            continue
        innocent = agents[game.agents[OTHER[game.match.on_turn]]]
        before = await standing(stage, innocent.name)
        throw(stage, agents[game.agent_on_turn], game_id, rng.choice(["invalid moves", "silence"]))
        after = await standing(stage, innocent.name)
        assert after[0] >= before[0] and after[1] >= before[1]
        assert moves or not stage.arena.review(innocent, game_id)["rated"]
    assert not caplog.records


async def test_invalid_moves_do_not_break_a_run_of_timeouts(staged):
    stage = staged()
    [ann] = enter(stage, "ann")
    for how in ("silence", "silence", "invalid moves", "silence"):
        throw(stage, ann, start(stage, "bargaining", ann), how)
    assert stage.store.db.execute("SELECT cooldown_until FROM agents").fetchone()[0] == stage.time + 1800
