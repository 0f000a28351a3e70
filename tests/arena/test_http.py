"""The served arena's HTTP, as clients other than ours speak it."""

import http.client
import json
import re
import socket

import pytest

from glee_mcp.arena.agents import deactivate_agents, reset_keys
from tests.arena.driving import client
from tests.arena.serving import served_arena

pytestmark = pytest.mark.slow

MAX_HEAD_BYTES = 16 * 1024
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
    ],
    ids=["endless header", "endless path", "no host", "two hosts"],
)
def test_an_invalid_head_is_refused(connection, sent):
    assert reply_to(connection, sent) == (400, b"Invalid HTTP request received.")


def test_the_bound_is_for_one_head_and_not_for_the_connection(connection):
    request = INFO + b"Host: a\r\nCookie: " + b"x" * (MAX_HEAD_BYTES // 2) + b"\r\n\r\n"
    assert [reply_to(connection, request)[0] for _ in range(4)] == [200] * 4


def test_a_body_in_two_parts_is_taken_and_pipelined_requests_are_answered_in_order(arena, connection):
    fields, body = f"Host: a\r\nAuthorization: Bearer {arena.add_agent('late')}\r\n", b'{"game_family":"bargaining"}'
    connection.sendall(f"POST /api/agent/queue HTTP/1.1\r\n{fields}Content-Length: {len(body)}\r\n\r\n{{".encode())
    assert reply_to(connection, body[1:])[0] == 200
    stats = f"GET /api/agent/stats HTTP/1.1\r\n{fields}\r\n".encode()
    connection.sendall(stats + INFO + b"Host: a\r\n\r\n" + stats + INFO + b"Host: a\r\nConnection: close\r\n\r\n")
    with connection.makefile("rb") as replies:
        assert re.findall(rb'\r\n\r\n{"(\w+)', replies.read()) == [b"agent_id", b"families"] * 2


def test_a_key_that_has_been_used_stops_working_at_once(home, store):
    with served_arena(home) as arena, client(arena.url, arena.add_agent("ann")) as api:
        assert api.get("/stats").status_code == 200
        deactivate_agents(store, ["ann"])
        assert api.get("/stats").status_code == 403
        reset_keys(store, ["ann"], lambda keys: None)
        assert api.get("/stats").status_code == 401
