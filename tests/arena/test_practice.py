import random

import pytest

from glee_mcp.arena.practice import PracticeRequest, game_to_order
from glee_mcp.games import FAMILIES, PLAYERS, GameSettings
from tests.arena.driving import timeless


@pytest.mark.parametrize("family", FAMILIES)
async def test_like_replays_the_configuration_seat_opponent_and_draws_unrated(staged, family):
    ann = staged(seed=None).agent()
    first = await ann.play(family)
    again = (await ann.practice(game_family=family, like=first)).json()["game_id"]
    assert await ann.finish() == [again] != [first]
    assert timeless(await ann.game(again)) == timeless(await ann.game(first))
    assert await ann.review(again) == {**await ann.review(first), "rated": False, "practice": True, "handpicked": True}
    assert (await ann.stats())["scores"][family]["games_played"] == 1


async def test_every_listed_opponent_can_be_practised_against_by_name_alone(staged):
    stage = staged()
    ann, info = stage.agent(), await stage.visitor.get("/arena/info")
    assert info["families"] == list(FAMILIES)
    for family, roles in info["opponents"].items():
        assert tuple(roles) == FAMILIES[family].roles
        for kind in (kind for kinds in roles.values() for kind in kinds):
            game_id = (await ann.practice(game_family=family, opponent=kind["name"].upper())).json()["game_id"]
            stage.wait(120)
            name, character = kind["name"].removeprefix("house-"), kind["character"]
            assert (await ann.review(game_id))["opponent"] == {"type": "house", "name": name, "character": character}


async def test_a_role_is_named_as_in_the_game_or_as_a_player_and_can_turn_a_replay_round(staged):
    ann = staged().agent()
    first = (await ann.practice(game_family="bargaining", role="Bob")).json()["game_id"]
    await ann.finish()
    turned = (await ann.practice(like=first, role="player_1")).json()["game_id"]
    await ann.finish()
    assert tuple([(await ann.game(game_id))["your_player"] for game_id in (turned, first)]) == PLAYERS
    assert (await ann.review(turned))["config"] == (await ann.review(first))["config"]


async def test_a_wrong_name_gets_the_choices(staged):
    stage = staged()
    ann = stage.agent()
    sellers = (await stage.visitor.get("/arena/info"))["opponents"]["persuasion"]["seller"]
    for wish, practice_choices in [
        ({}, ", ".join(FAMILIES)),
        ({"game_family": "bargaining", "role": "seller"}, "alice, bob"),
        (
            {"game_family": "persuasion", "role": "buyer", "opponent": "nobody"},
            ", ".join(sorted(kind["name"] for kind in sellers)),
        ),
    ]:
        reply = await ann.practice(**wish)
        assert (reply.status_code, reply.json()["detail"].split("Choose from: ")[1]) == (400, practice_choices)
    reply = await ann.practice(game_family="persuasion", like=await ann.play("bargaining"))
    assert (reply.status_code, (await ann.stats())["active_games"]) == (400, 0)


async def test_what_a_game_hides_is_revealed_only_when_it_is_over(staged):
    ann = staged().agent()
    while (game := await ann.start("negotiation"))["game_state"]["complete_information"]:
        await ann.finish()
    game_id = game["game_id"]
    assert (await ann.http.get(f"/arena/games/{game_id}/review")).status_code == 400
    assert (await ann.practice(like=game_id)).status_code == 400
    await ann.finish()
    review, values = await ann.review(game_id), {"player_1_value", "player_2_value"}
    assert values < set(review["config"])
    assert review["revealed"].startswith("The product was worth")
    assert values & set((await ann.game(game_id))["game_state"]) == {f"{game['your_player']}_value"}


def test_a_game_against_a_person_lets_them_talk_unless_its_settings_say_otherwise():
    def draws(settings):
        request = PracticeRequest(opponent="person", settings=settings)
        family, rng = FAMILIES["negotiation"], random.Random(1)
        configs = [game_to_order(family, request, GameSettings(), rng).scenario.config for _ in range(40)]
        return {(config["messages_allowed"], config.get("max_rounds")) for config in configs}

    assert draws(None) == {(True, 10), (True, None)}
    assert draws("max_rounds=1") == {(True, 1)}
