"""The limits on rate, size and nesting, and bodies that are wrong in other ways."""

import asyncio
import json
import sqlite3
from contextlib import closing

import pytest

from glee_mcp.arena.errors import RequestRefused
from glee_mcp.arena.http import access, request_body
from glee_mcp.arena.http.access import KEYLESS_LIMIT, RateLimiter
from glee_mcp.arena.http.request_body import MAX_BODY_BYTES, MAX_NESTING
from glee_mcp.settings import RateLimit
from tests.arena.driving import Caller


@pytest.fixture
async def seller(staged):
    """Sends a raw body as the first offer of a negotiation with messages."""
    ann = staged().agent()
    while True:
        game_id = (await ann.practice(game_family="negotiation", role="seller")).json()["game_id"]
        if (await ann.game(game_id))["game_state"]["messages_allowed"]:
            return lambda body, **more: ann.http.post(f"/agent/games/{game_id}/move", content=body, **more)


def test_the_window_slides_and_a_refused_request_does_not_count():
    times = iter([0, 30, 40, 59.5, 60, 61, 90])
    window = RateLimiter(RateLimit(2, 60), lambda: next(times))
    waits = []
    for _ in range(7):
        try:
            waits.append(window.count("ann"))
        except RequestRefused as refusal:
            waits.append(refusal.headers["Retry-After"])
    assert waits == [None, None, "20", "1", None, "29", None]


def test_a_flood_from_many_addresses_is_forgotten_oldest_first(monkeypatch):
    monkeypatch.setattr(access, "MAX_CALLERS", 2)
    window = RateLimiter(RateLimit(1, 3600))
    for address in "abca":
        window.count(address)
    with pytest.raises(RequestRefused):
        window.count("c")


async def test_each_key_has_its_own_allowance_and_our_own_routes_cost_it_nothing(staged):
    stage = staged(rate_limit=RateLimit(2, 3600))
    ann, ben = stage.agent("ann"), stage.agent("ben")
    await ann.get("/arena/stats")
    replies = [await ann.join("bargaining") for _ in range(3)]
    assert [reply.status_code for reply in replies] == [200, 200, 429]
    assert (await stage.visitor.http.get("/arena/overview")).status_code == 200
    assert 3000 < int(replies[-1].headers["Retry-After"]) <= 3600
    assert (await ben.join("bargaining")).status_code == 200


async def test_a_flood_without_a_key_is_refused_and_shuts_out_nobody_else(staged, monkeypatch):
    monkeypatch.setattr(access, "KEYLESS_LIMIT", KEYLESS_LIMIT._replace(requests=2, seconds=3600))
    stage = staged(rate_limit=RateLimit(60, 60))
    statuses = [(await Caller(stage.app, f"glee_{n}").join("bargaining")).status_code for n in range(3)]
    assert statuses == [401, 401, 429]
    assert [(await stage.visitor.http.get("/leaderboard/overall")).status_code for _ in range(3)] == [200, 200, 429]
    assert (await stage.agent().join("bargaining")).status_code == 200


async def test_a_malformed_body_is_a_400_and_costs_no_attempt(seller):
    deep = '{"action": {"x": ' + "[" * (MAX_NESTING - 1) + "]" * (MAX_NESTING - 1) + "}}"
    bodies = [b"", b"{", b"[]", b"null", b"\xff\xfe\xfd", b"{}", '{"action": 5}', '{"action": "{}"}', deep]
    for body in [*bodies, "[" * 60_000, '{"action": {"product_price": ' + "9" * 5000 + "}}"]:
        reply = await seller(body)
        assert (reply.status_code, reply.json()["detail"][:14]) == (400, "Malformed body"), body
    assert (await seller(deep.replace("[]", "1"))).json()["attempts_left"] == 4


@pytest.mark.parametrize(
    "actions",
    [
        ['"product_price": NaN', '"product_price": Infinity', '"product_price": 1e999', '"product_price": -1'],
        ['"product_price": true', '"product_price": "5"', '"product_price": [5]', '"product_price": ' + "9" * 400],
        [f'"product_price": 5, "message": {message}' for message in ('"\\ud800"', "7", json.dumps("x" * 2001))],
    ],
    ids=["not finite or negative", "no number", "no message"],
)
async def test_a_value_that_no_game_can_hold_is_an_invalid_move(seller, actions):
    for action in actions:
        assert (await seller(f'{{"action": {{{action}}}}}')).json()["valid"] is False, action
    assert (await seller('{"action": {"product_price": 0, "\\ud800": NaN}}')).json()["valid"], "extra keys are ignored"


async def test_the_longest_message_and_the_highest_price_are_taken(seller):
    action = {"product_price": 1.7e308, "message": "\N{GRINNING FACE}" * 2000}
    assert (await seller(json.dumps({"action": action}))).json()["valid"]


async def test_half_a_surrogate_pair_in_any_name_is_refused_in_words(staged):
    ann = staged().agent()
    for path, key in [("/agent/queue", "game_family"), *(("/arena/practice", k) for k in ("role", "opponent", "like"))]:
        reply = await ann.http.post(path, content=json.dumps({"game_family": "bargaining", key: "\ud800"}))
        assert reply.status_code in (400, 404)
        assert reply.json()["detail"].isprintable()


async def test_a_body_over_the_limit_is_refused_without_being_read(seller):
    sent = 0

    async def endless():
        nonlocal sent
        while True:
            sent += 1024
            yield b" " * 1024

    assert (await seller(endless(), headers={"Content-Length": str(10**12)})).status_code == 413
    assert (await seller(endless(), headers={"Authorization": "Bearer glee_wrong"})).status_code == 401
    assert sent == 0
    assert (await seller(endless())).status_code == 413
    assert sent == MAX_BODY_BYTES + 1024
    assert (await seller('{"action": {"product_price": 5}}'.ljust(MAX_BODY_BYTES))).json()["valid"]


async def test_a_body_that_never_ends_is_given_up_on(seller, monkeypatch):
    async def stalled():
        yield b"{"
        await asyncio.Event().wait()

    monkeypatch.setattr(request_body, "BODY_SECONDS", 0.01)
    assert (await seller(stalled())).status_code == 408


async def test_a_locked_store_is_a_503_that_changes_nothing(staged, store, home):
    ann = staged().agent()
    store.db.execute("PRAGMA busy_timeout = 0")
    with closing(sqlite3.connect(home / "arena.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        assert (await ann.join("bargaining")).status_code == 503
    assert await ann.pending() == []
    assert (await ann.join("bargaining")).status_code == 200
