"""A host closes stdin, sends SIGTERM after 2 seconds and SIGKILL after 4 (on Windows it kills after 2)."""

import asyncio
import signal
import threading
from contextlib import closing

import httpx
import pytest
from mcp import Client

from glee_mcp.arena.store import ArenaStore
from tests.arena.serving import served_arena
from tests.hosts.hosting import HELLO, PATIENCE, bare, eventually, on_stdio, over_http, posix

pytestmark = pytest.mark.slow

GRACE_SECONDS = 2


class Platform:
    """An arena that matches nobody, where our key is queued for persuasion by some other program."""

    def __init__(self):
        self.stalls, self.stalled, self.go_on = None, threading.Event(), threading.Event()

    def wrap(self, app):
        async def stalling(scope, receive, send):
            if scope["method"] == self.stalls:
                self.stalled.set()
                await asyncio.to_thread(self.go_on.wait, PATIENCE)
            await app(scope, receive, send)

        return stalling

    def queued(self):
        return {row["family"] for row in self.store.db.execute("SELECT family FROM queue")}


@pytest.fixture
def platform(tmp_path, home):
    platform = Platform()
    with (
        served_arena(tmp_path / "arena", house_after=None, wrap=platform.wrap) as arena,
        closing(ArenaStore(arena.home)) as platform.store,
    ):
        key = arena.add_agent("chat")
        platform.env = bare(GLEE_HOME=home, GLEE_API_URL=arena.url, GLEE_API_KEY=key)
        headers = {"Authorization": f"Bearer {key}"}
        httpx.post(f"{arena.url}/api/agent/queue", json={"game_family": "persuasion"}, headers=headers)
        yield platform
        platform.go_on.set()


def stop(server, how):
    if how == "stdin":
        server.process.stdin.close()
    else:
        server.process.send_signal(getattr(signal, how))


def begin_queue(server, family):
    server.begin("tools/call", {"name": "queue", "arguments": {"game_family": family, "wait_seconds": 25}})


@pytest.mark.parametrize("how", ["stdin", *(pytest.param(name, marks=posix) for name in ("SIGTERM", "SIGINT"))])
def test_a_stdio_server_leaves_its_own_queues_in_time_even_while_a_call_waits(platform, how):
    with on_stdio(platform.env) as server:
        server.call("queue", game_family="bargaining", wait_seconds=0)
        begin_queue(server, "negotiation")
        eventually(lambda: platform.queued() == {"bargaining", "negotiation", "persuasion"})
        stop(server, how)
        eventually(lambda: platform.queued() == {"persuasion"}, GRACE_SECONDS)
        assert server.process.wait(PATIENCE) == 0 and server.log == ""
        assert platform.queued() == {"persuasion"}


def test_the_second_copy_that_a_host_starts_leaves_the_first_ones_queue_alone(platform):
    with on_stdio(platform.env) as first, on_stdio(platform.env) as second:
        first.call("queue", game_family="bargaining", wait_seconds=0)
        second.call("stats")
        stop(second, "stdin")
        assert second.process.wait(PATIENCE) == 0
        assert platform.queued() == {"bargaining", "persuasion"}


@posix
def test_a_join_that_is_under_way_is_left_too_and_a_second_signal_does_not_cut_that_short(platform):
    with on_stdio(platform.env) as server:
        platform.stalls = "POST"
        begin_queue(server, "bargaining")
        assert platform.stalled.wait(PATIENCE)
        for how in ("stdin", "SIGTERM", "SIGINT"):
            stop(server, how)
        platform.go_on.set()
        assert server.process.wait(PATIENCE) == 0 and server.log == ""
        assert platform.queued() == {"persuasion"}


def test_a_platform_that_hangs_does_not_keep_the_server_alive(platform):
    with on_stdio(platform.env) as server:
        server.call("queue", game_family="bargaining", wait_seconds=0)
        platform.stalls = "DELETE"
        stop(server, "stdin")
        assert server.process.wait(PATIENCE / 4) == 0
        assert "Could not leave the queue of bargaining" in server.log


def test_a_host_that_dies_with_both_pipes_still_gets_its_queues_left(platform):
    with on_stdio(platform.env) as server:
        begin_queue(server, "bargaining")
        eventually(lambda: "bargaining" in platform.queued())
        server.process.stdout.close()
        server.begin("ping")
        stop(server, "stdin")
        server.process.wait(PATIENCE)
        assert platform.queued() == {"persuasion"} and "Traceback" not in server.log


@posix
@pytest.mark.parametrize("how", ["SIGTERM", "SIGINT", "SIGHUP"])
async def test_an_http_server_outlives_a_session_and_leaves_its_own_queues_with_streams_open(platform, how):
    with over_http(platform.env) as server:
        async with Client(server.url, mode="legacy") as client:
            await client.call_tool("queue", {"game_family": "bargaining", "wait_seconds": 0})
        with httpx.Client(headers={"Accept": "application/json, text/event-stream"}, timeout=PATIENCE) as http:
            hello = http.post(server.url, json={"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO})
            http.headers["Mcp-Session-Id"] = hello.headers["Mcp-Session-Id"]
            http.post(server.url, json={"jsonrpc": "2.0", "method": "notifications/initialized"})
            join = {"name": "queue", "arguments": {"game_family": "negotiation", "wait_seconds": 25}}
            call = {"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": join}
            with http.stream("GET", server.url), http.stream("POST", server.url, json=call):
                eventually(lambda: platform.queued() == {"bargaining", "negotiation", "persuasion"})
                stop(server, how)
                eventually(lambda: platform.queued() == {"persuasion"}, GRACE_SECONDS)
                assert server.process.wait(PATIENCE) == 0
        assert server.log.count("\n") == 1
