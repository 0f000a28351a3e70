"""The served arena over real HTTP: the official SDK, kills, pauses, other processes and a fuzzer."""

import http.client
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import httpx
import pytest

from glee_mcp.arena.agents import add_agents
from glee_mcp.games import FAMILIES, PLATFORM_FAMILIES
from tests.arena.driving import any_move, arena_process, client, until
from tests.arena.serving import served_arena

SDK_AGENT = """
import sys
from importlib.metadata import version
from glee_sdk import GleeClient
from glee_mcp import strategy

GleeClient(api_key=sys.argv[2], base_url=sys.argv[1]).run(strategy, poll_interval=0.01, max_time=0, concurrency=3)
print(version("glee-sdk"))
"""

EMBEDDED_AGENT = """
import asyncio, pathlib, sys
from glee_mcp.arena.embedded import embedded_arena
from tests.arena.driving import Caller

async def play():
    with embedded_arena(pathlib.Path(sys.argv[1]), sys.argv[2], 1) as (app, key):
        me = Caller(app, key)
        for _ in range(10):
            await me.play("persuasion")
        print((await me.stats())["scores"]["persuasion"]["games_played"])

asyncio.run(play())
"""


@pytest.mark.parametrize("version", ["0.0.5", pytest.param("0.0.1", marks=pytest.mark.slow)])
def test_the_official_sdk_plays_all_three_families_against_the_house(home, tmp_path, version):
    environment = dict(os.environ)
    if version != "0.0.5":
        environment["PYTHONPATH"] = folder = str(tmp_path / "sdk")
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", folder]
        subprocess.run([*pip, f"glee-sdk=={version}"], check=True)
    with served_arena(home) as arena:
        key = arena.add_agent("sdk")
        agent = [sys.executable, "-c", SDK_AGENT, arena.url, key]
        ran = subprocess.run(agent, env=environment, capture_output=True, text=True, timeout=200)
        with client(arena.url, key) as api:
            stats = api.get("/stats").json()
    assert (ran.stdout.strip(), ran.stderr) == (version, ""), "it logs a warning for any refusal"
    assert (tuple(stats["scores"]), stats["active_games"]) == (PLATFORM_FAMILIES, 0)


def test_a_chunked_body_is_taken_and_an_endless_one_is_refused_while_it_is_being_sent(home):
    with served_arena(home, house_after=0.01, house_thinks=(0.01, 0.02)) as arena:
        key = arena.add_agent("ann")
        with client(arena.url, key) as api, closing(http.client.HTTPConnection("127.0.0.1", arena.port, 120)) as raw:
            assert api.post("/queue", content=iter([b'{"game_family":', b' "bargaining"}'])).status_code == 200
            raw.putrequest("POST", "/api/agent/queue")
            raw.putheader("Authorization", f"Bearer {key}")
            raw.putheader("Transfer-Encoding", "chunked")
            raw.endheaders(b"11000\r\n" + b" " * 0x11000 + b"\r\n")
            with raw.getresponse() as reply:
                assert reply.status == 413
            assert until(lambda: api.get("/games/pending").json())[0]["game_family"] == "bargaining"


@pytest.mark.slow
def test_a_kill_in_mid_play_loses_no_acknowledged_move(store):
    keys = add_agents(store, ["ann", "ben", "cat"])
    acknowledged, enough = [], threading.Event()

    def play(url, key, goal):
        with client(url, key) as api, suppress(httpx.TransportError):
            while True:
                api.post("/queue", json={"game_family": "persuasion"})
                while games := api.get("/games/pending").json():
                    game, action = games[0], any_move(games[0])
                    assert api.post(f"/games/{game['game_id']}/move", json={"action": action}).json()["valid"]
                    move = game["game_state"]["round"], game["your_player"], action
                    acknowledged.append((key, game["game_id"], move))
                    if len(acknowledged) >= goal:
                        enough.set()

    flags = "--rate-limit", "off", "--house-after", "0"
    for goal in (25, 70, 130):
        enough.clear()
        with ThreadPoolExecutor(len(keys)) as pool, arena_process(*flags) as (_, url):
            players = [pool.submit(play, url, key, goal) for key in keys]
            assert enough.wait(120)
        for player in players:
            player.result()
    with arena_process(*flags) as (_, url):
        for key, game_id, move in acknowledged:
            with client(url, key) as api:
                played = FAMILIES["persuasion"].moves(api.get(f"/games/{game_id}").json()["game_state"])
                assert move in [each[:3] for each in played]
    assert store.db.execute("PRAGMA integrity_check").fetchone()[0] == "ok"
    assert store.db.execute("SELECT sum(games) FROM scores").fetchone()[0] == len(
        store.db.execute("SELECT 1 FROM finished").fetchall()
    )


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="it sends POSIX signals")
def test_neither_a_kill_nor_a_pause_longer_than_a_turn_times_anybody_out(store):
    [key], turn = add_agents(store, ["ann"]), 3
    flags = "--rate-limit", "off", "--house-after", "0", "--turn-seconds", str(turn)

    def still_in_time(api):
        time.sleep(0.2)  # several ticks of the clock
        [game] = api.get("/games/pending").json()
        return api.post(f"/games/{game['game_id']}/move", json={"action": any_move(game)}).json()["valid"]

    with arena_process(*flags) as (_, url), client(url, key) as api:
        api.post("/queue", json={"game_family": "persuasion"}).raise_for_status()
    time.sleep(turn + 0.5)
    with arena_process(*flags) as (process, url), client(url, key) as api:
        assert still_in_time(api)
        process.send_signal(signal.SIGSTOP)
        time.sleep(turn + 0.5)
        process.send_signal(signal.SIGCONT)
        assert still_in_time(api)
        [game] = until(lambda: api.get(f"{url}/api/arena/finished").json()["games"])
        assert game["outcome"] == "timeout", "the clock does run"


@pytest.mark.slow
def test_three_processes_play_in_one_new_home_while_it_is_served(home, request):
    with served_arena(home, turn_seconds=0.001), ThreadPoolExecutor(3) as pool:
        commands = [[sys.executable, "-c", EMBEDDED_AGENT, str(home), name] for name in "abc"]
        runs = [pool.submit(subprocess.check_output, each, cwd=request.config.rootpath, text=True) for each in commands]
        assert [run.result().strip() for run in runs] == ["10"] * 3


@pytest.mark.slow
def test_schemathesis_finds_no_server_error(home, tmp_path):
    statuses = []

    def watched(app):
        async def watching(scope, receive, send):
            async def noting(message):
                if "status" in message:
                    statuses.append((scope["path"].rpartition("/")[2], message["status"]))
                await send(message)

            await app(scope, receive, noting)

        return watching

    with served_arena(home, wrap=watched) as arena:
        key = arena.add_agent("fuzzer")
        with client(arena.url, key) as api:
            api.post("/queue", json={"game_family": "negotiation"})
            game_id = api.get("/games/pending").json()[0]["game_id"]
        # With ids of its own making, it would never get past a 404 to the referee.
        config = f'[[operations]]\ninclude-path-regex = "move$|review$"\nparameters = {{ game_id = "{game_id}" }}\n'
        (tmp_path / "schemathesis.toml").write_text(config, encoding="utf-8")
        flags = f"--checks not_a_server_error --mode all --seed 1 --max-examples {os.environ.get('FUZZ_EXAMPLES', 40)}"
        fuzzer = [sys.executable, "-m", "schemathesis.cli", "run", f"{arena.url}/openapi.json", *flags.split()]
        ran = subprocess.run([*fuzzer, "-H", f"Authorization: Bearer {key}"], capture_output=True, encoding="utf-8")
    print(f"{len(statuses)} requests")
    assert ran.returncode == 0, ran.stdout + ran.stderr
    assert max(status for _, status in statuses) < 500
    assert {("move", 200), ("move", 400), ("practice", 200), ("queue", 200), ("finished", 400)} < set(statuses)
