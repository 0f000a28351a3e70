"""The served arena's HTTP, as clients other than ours speak it."""

import http.client
import json
import re
import socket
import time

import pytest

from glee_mcp.arena import served
from glee_mcp.arena.agents import deactivate_agents, reset_keys
from glee_mcp.arena.http_protocol import HOLD_SECONDS, MAX_HEAD_BYTES
from tests.arena.driving import any_move, client
from tests.arena.serving import served_arena

pytestmark = pytest.mark.slow

INFO = b"GET /api/arena/info HTTP/1.1\r\n"


@pytest.fixture(scope="module")
def arena(tmp_path_factory):
    with served_arena(tmp_path_factory.mktemp("home")) as arena:
        yield arena


@pytest.fixture
def connection(arena):
    with socket.create_connection(("127.0.0.1", arena.port), 60) as connection:
        yield connection


def reply_to(connection, *parts):
    for part in parts:
        connection.sendall(part)
    with http.client.HTTPResponse(connection) as reply:
        reply.begin()
        return reply.status, reply.read()


def test_a_request_that_offers_http_2_keeps_its_body_and_its_connection(arena, connection):
    body = b'{"game_family":"bargaining"}'
    head = (
        f"POST /api/agent/queue HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer {arena.add_agent('java')}\r\n"
        f"Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nContent-Length: {len(body)}\r\n\r\n"
    ).encode()
    for parts in ([head + body], [head, body], [head[:50], head[50:] + body[:5], body[5:]]):
        status, text = reply_to(connection, *parts)
        assert (status, json.loads(text)["status"]) == (200, "queued")


@pytest.mark.parametrize(
    "sent",
    [
        INFO + b"Host: a\r\nCookie: " + b"x" * MAX_HEAD_BYTES,
        b"GET /" + b"x" * MAX_HEAD_BYTES,
        INFO + b"\r\n",
        INFO + b"Host: a\r\nHost: b\r\n\r\n",
        b"CONNECT a:1 HTTP/1.1\r\nHost: a\r\n\r\n",
    ],
    ids=["endless header", "endless path", "no host", "two hosts", "tunnel"],
)
def test_an_invalid_head_is_refused(connection, sent):
    assert reply_to(connection, sent) == (400, b"Invalid HTTP request received.")


def test_the_bound_is_for_one_head_and_not_for_the_connection(connection):
    request = INFO + b"Host: a\r\nCookie: " + b"x" * (MAX_HEAD_BYTES // 2) + b"\r\n\r\n"
    assert [reply_to(connection, request)[0] for _ in range(4)] == [200] * 4


def session(arena):
    """Every reply to one agent's good and bad requests, without what differs between two plays."""
    replies = []
    with client(arena.url, arena.add_agent("ann")) as api:

        def call(method, path, **options):
            replies.append(api.request(method, path, **options))
            return replies[-1].json()

        for body in (b"", b"[]", b"\xff", b'{"game_family":1}', b'{"game_family":"\\ud800"}', b"[" * 20, b" " * 70_000):
            call("POST", "/queue", content=body)
        call("GET", "/stats", headers={"Authorization": "Bearer wrong"})
        call("POST", "/stats")
        call("GET", f"/games/{'0' * 36}")
        call("POST", "/queue", json={"game_family": "negotiation"})
        while games := call("GET", "/games/pending"):
            path, move = f"/games/{games[0]['game_id']}", {"action": any_move(games[0])}
            for body in ({"action": {"decision": "é"}}, {**move, "round": 0}, {"action": {"a": [[[]]] * 9}}, move):
                call("POST", f"{path}/move", json=body)
        call("POST", f"{path}/move", json=move)
        call("GET", path)
        while replies[-1].status_code != 429:
            call("GET", "/stats")
    varying = r'[0-9a-f-]{36}|"response_time_ms":\d+|again in \d+'
    return [
        (each.status_code, [*each.headers], each.headers["content-type"], re.sub(varying, "", each.text))
        for each in replies
    ]


def test_the_short_path_answers_as_the_app_does_and_shares_its_rate_limit(tmp_path):
    with (
        served_arena(tmp_path / "a", "70/600") as direct,
        served_arena(tmp_path / "b", "70/600", wrap=lambda app: app) as plain,
    ):
        replies = session(direct)
        assert replies == session(plain)
    assert {reply[0] for reply in replies} == {200, 400, 401, 404, 405, 413, 429}


def test_a_late_body_is_taken_and_pipelined_requests_are_answered_in_order(arena, connection):
    fields, body = f"Host: a\r\nAuthorization: Bearer {arena.add_agent('late')}\r\n", b'{"game_family":"bargaining"}'
    connection.sendall(f"POST /api/agent/queue HTTP/1.1\r\n{fields}Content-Length: {len(body)}\r\n\r\n{{".encode())
    time.sleep(4 * HOLD_SECONDS)
    assert reply_to(connection, body[1:])[0] == 200
    stats = f"GET /api/agent/stats HTTP/1.1\r\n{fields}\r\n".encode()
    connection.sendall(stats + INFO + b"Host: a\r\n\r\n" + stats + INFO + b"Host: a\r\nConnection: close\r\n\r\n")
    with connection.makefile("rb") as replies:
        assert re.findall(rb'\r\n\r\n{"(\w+)', replies.read()) == [b"agent_id", b"families"] * 2


def test_a_connection_is_closed_only_when_it_is_idle(home, monkeypatch):
    monkeypatch.setattr(served, "KEEP_ALIVE_SECONDS", 1)
    with served_arena(home) as arena, socket.create_connection(("127.0.0.1", arena.port), 60) as connection:
        stats = f"GET /api/agent/stats HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer {arena.add_agent('ann')}\r\n\r\n"
        for _ in range(8):
            time.sleep(0.2)
            assert reply_to(connection, stats.encode())[0] == 200
        assert connection.recv(1) == b""


def test_a_key_that_has_been_used_stops_working_at_once(home, db):
    with served_arena(home) as arena, client(arena.url, arena.add_agent("ann")) as api:
        assert api.get("/stats").status_code == 200
        deactivate_agents(db, ["ann"])
        assert api.get("/stats").status_code == 403
        reset_keys(db, ["ann"], lambda keys: None)
        assert api.get("/stats").status_code == 401
