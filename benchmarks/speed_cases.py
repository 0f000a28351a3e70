"""What `benchmarks.speed` times. Each function runs in a process of its own, and imports only what it needs."""

import asyncio
import os
import random
import sys
from contextlib import closing
from itertools import cycle, islice
from pathlib import Path

from glee_mcp.games import FAMILIES, PLATFORM_FAMILIES
from tests.agent.strategies import plain

HALF = {"alice_gain": 50, "bob_gain": 50, "decision": "accept"}
GRAPH = """
from typing import TypedDict
from langgraph.graph import StateGraph
from mine import strategy

State = TypedDict("State", {"game": dict, "move": dict})
graph = StateGraph(State).add_node("move_", lambda state: {"move": strategy(state["game"])})
graph = graph.set_entry_point("move_").compile()
"""


def seed():
    return int(os.environ["GLEE_SEED"])


def families(games):
    return islice(cycle(PLATFORM_FAMILIES), games)


def write_dataset(games):
    from glee_mcp.arena.house import FIELDS
    from tests.evaluation.paper_games import config_file, paper_args, paper_moves, write_game

    rng = random.Random(seed())
    for number, family in enumerate(families(games)):
        config, models = FAMILIES[family].draw(rng), rng.sample("abcdef", 2)
        moves = paper_moves(FIELDS["holdout"].self_play(family, config, rng.getrandbits(32)))
        write_game(Path("Data"), f"{number:06}", config_file(family, paper_args(family, config), models), moves)


def evaluate(games):
    from graph_agent import evaluate

    evaluate(plain, games=games, field="holdout")


def round_robin(games):
    from graph_agent import evaluate

    evaluate(plain, lambda game: plain(game), games=games, round_robin=True)


def model(games):
    from graph_agent import evaluate
    from tests.models.serving import scripted_model

    with scripted_model(lambda request: HALF) as server:
        run = {"families": "bargaining", "settings": "money_to_divide=100", "field": "holdout", "adjust": False}
        evaluate("llm:openai/scripted", base_url=server.base_url, games=games, **run)


def train(tasks):
    from graph_agent.training import GleeConfig, train
    from tests.models.serving import scripted_model
    from tests.training.scripts import optimizer

    def reply(request):
        if request.system.startswith("You are the critic"):
            return {"bargaining_bob": {"verdict": "hurt", "reason": "It left.", "advice": "Take the offer."}}
        if request.system.startswith(("You merge", "You rewrite")):
            return optimizer(request.system, request.user)
        return {"decision": "accept" if "Take the offer." in request.system else "walkaway"}

    with scripted_model(reply) as server:
        sizes = {f"num_{part}_tasks": tasks for part in ("train", "validation", "test")}
        llm = {"model": "scripted", "base_url": server.base_url}
        train(GleeConfig(families="bargaining", roles="bob", llm=llm, run_dir="trained", **sizes))


def load_run(games):
    from graph_agent import load_run

    run = load_run("run")
    assert len(run.moves) > len(run.games) >= games


def run(games):
    from graph_agent import run

    run(plain, max_games=games, local=True)


def pettingzoo(games):
    from graph_agent import pettingzoo_env

    env = pettingzoo_env("negotiation", opponent="house", field="holdout")
    for number in range(games):
        env.reset(seed=seed() + number)
        for agent in env.agent_iter():
            env.step(None if env.last()[2] else env.action_space(agent).sample())


def chat(games):
    """Each turn asks for advice and moves. Each game ends with its review, and a look at the record."""
    from mcp import Client

    from glee_mcp import create_server

    async def play():
        async def call(tool, **arguments):
            result = await client.call_tool(tool, arguments)
            assert not result.is_error, result
            return result.structured_content

        async with Client(create_server(local=True)) as client:
            for family in families(games):
                game = (await call("queue", game_family=family))["games"][0]
                while game["status"] != "finished":
                    game = await call("move", **(await call("advise", game_id=game["game_id"]))["move"])
                await call("stats")
                await call("past_games")

    asyncio.run(play())


def http_client(url, key=None):
    import httpx

    hooks = {"response": [httpx.Response.raise_for_status]}
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    return httpx.Client(base_url=url, headers=headers, event_hooks=hooks, trust_env=False, timeout=60)


def arena(games):
    from tests.arena.serving import served_arena

    with served_arena(os.environ["GLEE_HOME"], seed=seed()) as served:
        http = http_client(served.url, served.add_agent("agent"))
        for family in families(games):
            http.post("/api/agent/queue", json={"game_family": family})
            while turns := http.get("/api/agent/games/pending").json():
                http.post(f"/api/agent/games/{turns[0]['game_id']}/move", json={"action": plain(turns[0])})
            for page in ("agent/stats", "leaderboard/overall", "arena/overview", "arena/finished"):
                http.get(f"/api/{page}")


def seats(people):
    """Each person of a class loads their page, and plays a game."""
    from tests.arena.serving import served_arena

    with served_arena("class", seed=seed()) as served:
        http = http_client(served.url)
        for number in range(people):
            http.headers["Authorization"] = f"Bearer {served.add_agent(f'student {number}', person=True)}"
            game_id = http.post("/api/seat/join", json={"game_family": "bargaining"}).json()["open"][0]["game_id"]
            play_seat(http, game_id)


def seat_move(game):
    move = {"decision": "accept"} if game["board"]["controls"]["decisions"] else {"alice_gain": "50%"}
    return {"game_id": game["game_id"], "round": game["round"], "move": move}


def play_seat(http, game_id):
    """As a person's page does in bargaining: it moves, or holds a request until the other side has."""
    state = http.get("/api/seat", params={"game": game_id}).json()
    while (game := state["game"])["status"] != "finished":
        if game["status"] == "your_turn":
            state = http.post("/api/seat/move", json=seat_move(game)).json()
        else:
            state = http.get("/api/seat", params={"game": game_id, "after": state["version"]}).json()


def duel(games):
    """A person plays the command's policy, and asks for a rematch after each game."""
    from tests.agent.dueling import duel

    with duel("mine.py") as link:
        url, _, fragment = link.partition("/play#")
        key, game_id = fragment.split("/")
        http = http_client(url, key)
        play_seat(http, game_id)
        for _ in range(games - 1):
            game_id = http.post("/api/seat/rematch", json={"game_id": game_id}).json()["game"]["game_id"]
            play_seat(http, game_id)


def teacher(people):
    """A teacher starts a round, looks at the class after each move, and then uses every other button once."""
    from glee_mcp.arena.agents import teacher_key
    from glee_mcp.arena.store import ArenaStore
    from tests.arena.serving import served_arena

    with served_arena("class", seed=seed(), label="week1") as served, closing(ArenaStore(served.home)) as store:
        desk, page = http_client(served.url, teacher_key(store)), http_client(served.url)
        keys = [{"Authorization": f"Bearer {served.add_agent(f'student {n}', person=True)}"} for n in range(people)]

        def press(button, **body):
            return desk.post(f"/api/teacher/{button}", json=body).json()

        for key in keys:
            page.get("/api/seat", headers=key)
        assert press("round", game_family="bargaining")["students"] == people
        for key in keys * 2:  # each game ends in its first round, so two passes finish them all
            state = page.get("/api/seat", headers=key).json()
            for game_id in (each["game_id"] for each in state["open"]):
                game = page.get("/api/seat", params={"game": game_id}, headers=key).json()["game"]
                if game["status"] == "your_turn":
                    page.post("/api/seat/move", json=seat_move(game), headers=key)
                    press("class")
        shown = press("class")
        assert not any(row["game_id"] for row in shown["rows"])
        desk.get("/api/arena/overview", params={"only": "picture", "key": shown["picture_key"]})
        press("void", game_id=shown["games"][0]["game_id"])
        for button in ("marks", "rename", "let-in", "new-link"):
            press(button, id=shown["rows"][0]["id"], name="renamed")


def dashboard(games):
    """A person looks at the overview and at a game, 20 times."""
    from glee_mcp.journal.dashboard import serving
    from glee_mcp.journal.reader import JournalReader
    from glee_mcp.listening import listen, url_of

    reader = JournalReader(Path(os.environ["GLEE_HOME"]))
    with listen("127.0.0.1", 0) as listener, serving(reader, listener, "key"):
        http = http_client(url_of(listener), "key")
        for number in range(20):
            http.get("/api/overview")
            http.get(f"/api/games/{games - number}")


if __name__ == "__main__":
    globals()[sys.argv[1]](int(sys.argv[2]))
