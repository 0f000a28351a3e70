"""The person's seat in a host that has elicitation and no board."""

import asyncio
import json
import re
from contextlib import asynccontextmanager

import pytest
from mcp import Client
from mcp.types import INTERNAL_ERROR, ElicitResult, ErrorData

from glee_mcp import create_server, strategy
from glee_mcp.games import FAMILIES, PLAYERS
from glee_mcp.server import person_form
from tests.player.simulated import BOARD, Host
from tests.server.test_person_opponent import HIDDEN, page_at

both_protocols = pytest.mark.parametrize("mode", ["legacy", "auto"])


@asynccontextmanager
async def terminal(mode, *answers, **options):
    """A host whose person gives these answers in turn, and the forms that they were shown."""
    forms, left = [], list(answers)

    async def elicit(context, form):
        forms.append(form)
        answer = left.pop(0)
        answer = await answer(form) if callable(answer) else answer
        return ElicitResult(action="accept", content=answer) if isinstance(answer, dict) else answer

    async with Client(server := create_server(), mode=mode, elicitation_callback=elicit, **options) as client:
        host = Host(client)
        host.server = server
        yield host, forms


async def start(host, role="buyer", family="negotiation", settings=HIDDEN):
    return (await host.queue(game_family=family, opponent="person", role=role, settings=settings))["games"][0]


def wait(host, game):
    return host.game_state(game_id=game["game_id"], wait_seconds=20)


@both_protocols
async def test_a_whole_game_needs_no_browser_and_the_model_is_told_nothing_of_the_persons_seat(mode):
    answers = {"product_price": "$9,500", "message": "Take it."}, {"decision": "AcceptOffer"}
    async with terminal(mode, *answers) as (host, forms):
        told = [game := await start(host, settings=f"{HIDDEN}, messages_allowed=true")]
        told.append(game := await wait(host, game))
        assert (game["status"], game["opponent_message"]) == ("your_turn", "Take it.")
        told.append(game := await host.play(game, product_price=9000, message="No.\n\x1b[2JOnly you see this"))
        assert len(forms) == 1 and game["status"] == "waiting" and "asks the person" in game["summary"]
        over = await wait(host, game)
    assert over["your_payoff"] == 876 and not re.search(r"\b8,?123\b", json.dumps(told))
    assert all("$8,123" in form.message and "9,876" not in form.message for form in forms)
    assert 'The model says: "No. \\x1b[2JOnly you see this"' in forms[1].message
    assert forms[1].requested_schema["properties"]["decision"]["enumNames"][0] == "Accept: sell at $9,000"


@both_protocols
async def test_an_illegal_move_or_a_loss_is_explained_to_the_person_alone_and_costs_no_attempt(mode):
    wrong = [{"product_price": "lots"}] * 5 + [{"product_price": "9.500"}, {"product_price": 8000, "allow_loss": False}]
    async with terminal(mode, *wrong, {"product_price": "$8k", "allow_loss": True}) as (host, forms):
        game = await wait(host, await start(host))
        assert game["status"] == "waiting" and len(forms) == person_form.TRIES and "lots" not in json.dumps(game)
        game = await wait(host, game)
    assert game["status"] == "your_turn" and "$8,000" in game["summary"] and "$123" not in json.dumps(game)
    assert all("must be a number" in form.message for form in forms[1:6])
    assert "Write 9,500 or 9.50" in forms[6].message and "lose you $123" in forms[7].message
    assert ["allow_loss" in form.requested_schema["properties"] for form in forms] == [False] * 7 + [True]


@both_protocols
async def test_a_counteroffer_is_one_form_and_a_tiny_share_is_asked_about(mode):
    counter = {"decision": "reject", "bob_gain": "60"}
    async with terminal(mode, counter, counter | {"bob_gain": "60%"}) as (host, forms):
        game = await start(host, "alice", "bargaining", "money_to_divide=1000000")
        game = await wait(host, await host.play(game, alice_gain=900_000))
    assert "If you meant 60%" in forms[1].message
    assert game["round"] == 2 and "offers you $400,000" in game["summary"]


async def never(form):
    await asyncio.Event().wait()


UNANSWERED = [(mode, ElicitResult(action=action)) for mode in ("legacy", "auto") for action in ("decline", "cancel")]
UNANSWERED += [("legacy", ErrorData(code=INTERNAL_ERROR, message="No screen")), ("legacy", never)]


@pytest.mark.parametrize(("mode", "answer"), UNANSWERED)
async def test_a_form_that_is_not_answered_loses_nothing(mode, answer, monkeypatch):
    monkeypatch.setattr(person_form, "ANSWER_SECONDS", 0.2 if answer is never else 600)
    async with terminal(mode, answer) as (host, forms):
        game = await wait(host, await start(host))
        assert game["status"] == "waiting" and "end your reply" in game["summary"]
        async with page_at(game["link"]) as page:
            move = {"game_id": game["game_id"], "round": 1, "move": {"product_price": 9500}}
            (await page.post("/api/seat/move", json=move)).raise_for_status()
        game = await host.play(await wait(host, game), product_price=9000, wait_seconds=0)
        await host.game_state(game_id=game["game_id"], wait_seconds=0.01)
    assert len(forms) == 1  # whoever plays at the link is not asked here too


@both_protocols
async def test_an_answer_to_a_turn_that_was_played_at_the_link_meanwhile_is_dropped(mode):
    async def at_the_link_first(form):
        async with page_at(game["link"]) as page:
            await page.post("/api/seat/move", json={**turn, "move": {"product_price": 9500}})
        return {"product_price": "9600"}

    async with terminal(mode, at_the_link_first) as (host, _):
        game = await start(host)
        turn = {"game_id": game["game_id"], "round": 1}
        assert "$9,500" in (await wait(host, game))["summary"]


async def test_a_host_with_a_board_shows_no_form():
    async with terminal("auto", **BOARD) as (host, forms):
        game = await host.game_state(game_id=(await start(host))["game_id"], wait_seconds=0.01)
    assert game["status"] == "waiting" and not forms


@pytest.mark.slow
@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("seat", PLAYERS)
async def test_each_seat_of_each_family_can_be_played_to_the_end_in_forms(family, seat, monkeypatch):
    async def as_the_advisor(form):
        player = host.server.player()
        move = strategy(player.person.turn(player.tracker.find(game["game_id"])))
        assert set(form.requested_schema["required"]) <= move.keys()
        return {name: str(value) for name, value in move.items() if name in form.requested_schema["properties"]}

    monkeypatch.setenv("GLEE_SEED", "1")
    async with terminal("auto", *[as_the_advisor] * 200) as (host, forms):
        game = await start(host, seat, family, "total_rounds=3" if family == "persuasion" else "max_rounds=4")
        while game["status"] != "finished":
            if game["status"] == "waiting":
                game = await wait(host, game)
            else:
                game = await host.move(**(await host.advise(game_id=game["game_id"]))["move"])
    assert forms and not any("Not played" in form.message for form in forms)
