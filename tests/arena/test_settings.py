"""Game settings in practice games, and for all the games of a served arena."""

import pytest

from glee_mcp.arena.house import FIELDS, field
from glee_mcp.games import FAMILIES, GameSettings
from tests.arena.driving import Caller, any_move, arena_process, client, command


@pytest.fixture(autouse=True)
def small_pools(monkeypatch):
    monkeypatch.setattr(field, "LAZY_POOL_GAMES", 10)
    monkeypatch.setattr(FIELDS["house"], "_lazy_pools", {})


def serving(settings, *families):
    return {"families": families, "settings": GameSettings.checked(settings, families)}


async def test_an_arena_deals_only_its_families_and_with_its_settings(staged):
    stage = staged(**serving("max_rounds=3, money_to_divide=50", "bargaining", "negotiation"))
    ann = stage.agent()
    assert (await ann.start("negotiation"))["game_state"]["max_rounds"] == 3
    own = await ann.practice(game_family="bargaining", settings="max_rounds=5")
    assert (await ann.game(own.json()["game_id"]))["game_state"].items() >= {
        *{"max_rounds": 5, "money_to_divide": 50}.items()
    }
    for refused in (await ann.join("persuasion"), await ann.practice(game_family="persuasion")):
        assert (refused.status_code, refused.json()["code"]) == (400, "family_not_dealt")
    assert (await stage.visitor.get("/arena/info"))["families"] == ["bargaining", "negotiation"]


@pytest.mark.parametrize("restarts", [False, True])
async def test_a_game_off_the_grid_ends_at_once_and_is_ranked_a_step_at_a_time(staged, restarts):
    stage = staged(**serving("max_rounds=3", "bargaining"))
    ann = stage.agent()
    game_id = await ann.play("bargaining")
    game, stats = await ann.game(game_id), await ann.stats()
    assert (game["status"], stats["active_games"], stats["scores"]) == ("completed", 0, {})
    if restarts:
        stage = staged()
        stage.arena.restart_clocks()
        ann = Caller(stage.app, ann.key)
    assert sum(iter(stage.arena.tick, False)) >= field.LAZY_POOL_GAMES
    review, seat = await ann.review(game_id), game["your_player"]
    FIELDS["house"]._lazy_pools.clear()
    payoff = game["result"][f"{seat}_payoff"]
    assert review["percentile"] == FIELDS["house"].percentile("bargaining", review["config"], seat, payoff)
    assert (await ann.stats())["scores"]["bargaining"]["games_played"] == 1


async def test_a_forfeit_off_the_grid_is_ranked_too(staged):
    stage = staged(house_after=3, **serving("max_rounds=3", "bargaining"))
    ann, ben, game_id = await stage.pair("bargaining")
    await ann.move(game_id, any_move((await ann.pending())[0]))
    stage.wait(121)
    assert (await ben.review(game_id))["percentile"] == 0


def test_a_field_remembers_a_bounded_number_of_pools(monkeypatch):
    monkeypatch.setattr(field, "LAZY_POOLS_KEPT", 2)
    configs = [FAMILIES["bargaining"].grid()[0] | {"max_rounds": rounds} for rounds in (1, 2, 3)]
    for config in configs:
        FIELDS["house"].percentile("bargaining", config, "player_1", 50)
    assert [FIELDS["house"].is_prepared("bargaining", config) for config in configs] == [False, True, True]


@pytest.mark.parametrize("person", [True, False])
async def test_a_person_gets_the_seat_of_the_value_that_they_named_and_a_deal_that_can_pay(staged, person):
    stage = staged()
    ann = stage.agent()
    for _ in range(12):
        await ann.practice(game_family="negotiation", settings="player_1_value=8,000", person=person)
    rows = stage.store.db.execute(
        "SELECT agent_1, json_extract(setup, '$.config.player_2_value') FROM running"
    ).fetchall()
    assert all(seller for seller, _ in rows) == all(buyer > 8000 for _, buyer in rows) == person


async def test_like_keeps_all_but_the_settings_that_are_given(staged):
    stage = staged()
    ann = stage.agent()
    first = await ann.play("negotiation")
    again = (await ann.practice(like=first, settings="max_rounds=2")).json()["game_id"]
    await ann.finish()
    stage.wait(0)
    changed = {"max_rounds": 2, "horizon_known": True}
    assert (await ann.review(again))["config"] == (await ann.review(first))["config"] | changed


async def test_a_wrong_key_gets_the_right_ones(staged):
    reply = await staged().agent().practice(game_family="negotiation", settings="rounds=6")
    assert reply.status_code == 400
    assert all(key in reply.json()["detail"] for key in FAMILIES["negotiation"].settings)


@pytest.mark.slow
def test_the_command_takes_a_family_and_settings():
    refused = command("serve", "--port", "0", "--set", "rounds=3")
    assert (refused.returncode, "max_rounds" in refused.stderr) == (2, True)
    key = command("add-agent", "ann").stdout.strip()
    flags = "--set", "player_1_value=8000", "--set", "max_rounds=7, complete_information=true"
    with arena_process(*flags) as (_, url), client(url, key) as http:
        body = {"game_family": "negotiation", "role": "seller"}
        game_id = http.post(f"{url}/api/arena/practice", json=body).json()["game_id"]
        http.post(f"/games/{game_id}/move", json={"action": {"product_price": 0}})
        review = http.get(f"{url}/api/arena/games/{game_id}/review").json()
    assert (review["config"]["player_1_value"], review["config"]["max_rounds"], review["percentile"]) == (8000, 7, 0)
