"""A class over a term: students with pages, a teacher, and one `serve` after another on one store."""

import sqlite3
from contextlib import contextmanager

from glee_mcp.arena.agents import add_agents, teacher_key
from glee_mcp.arena.classes.exercises import open_exercise
from glee_mcp.arena.classes.standings import standings
from glee_mcp.arena.options import ArenaOptions
from glee_mcp.arena.served import ArenaClock
from glee_mcp.games import GameSettings
from tests.arena.driving import Caller, Stage

SPLIT = "money_to_divide=100, delta_1=0.9, delta_2=0.9, max_rounds=12, complete_information=true"


class Person(Caller):
    async def state(self, game="", after=""):
        return await self.get("/seat", game=game, after=after)

    async def post(self, action, **body):
        return await self.http.post(f"/seat/{action}", json=body)

    async def enter(self, family="bargaining", **more):
        return (await self.post("join", game_family=family, **more)).raise_for_status().json()

    async def live_games(self):
        return [game for game in (await self.state())["open"] if not game["held"]]

    async def play_turn(self, game_id, alice_gain=60):
        """Offer, or accept, in bargaining."""
        game = (await self.state(game_id))["game"]
        move = {"decision": "accept"} if game["board"]["controls"]["decisions"] else {"alice_gain": f"{alice_gain}%"}
        return await self.post("move", game_id=game_id, round=game["round"], move=move, allow_loss=True)


class Classroom:
    def __init__(self, store, names):
        self.store, self.stage = store, None
        self.keys = dict(zip(names, add_agents(store, names, people=True), strict=True))

    def serve(self, label="week1", family="bargaining", settings=SPLIT, *, after=3600, **more):
        """Stop whatever is served, and `after` so many seconds serve `label`. No page is open yet."""
        options = ArenaOptions(label=label, families=(family,), settings=GameSettings.checked(settings, [family]))
        if label:
            open_exercise(self.store, options)
        if self.stage:
            more["time"] = self.stage.time + after
        terms = {"label": label, "families": options.families, "settings": options.settings, "house_after": 3}
        self.stage = Stage(self.store, **terms | more)
        self.clock, self.label, self.present = ArenaClock(self.stage.arena), label, set()
        self.pages = {name: Person(self.stage.app, key) for name, key in self.keys.items()}
        return self

    def __getitem__(self, name):
        return self.pages[name]

    async def arrive(self, *names):
        self.present |= set(names or self.keys)
        await self.wait(0)

    async def wait(self, seconds):
        """The pages of those who are `present` stay open meanwhile."""
        self.stage.time += seconds
        for name in sorted(self.present):
            await self[name].state()
        self.stage.wait(0)

    async def teacher(self, action, **body):
        return await Caller(self.stage.app, teacher_key(self.store)).http.post(f"/teacher/{action}", json=body)

    async def roll(self):
        return {row["player_name"]: row for row in (await self.teacher("class")).json()["rows"]}

    async def round(self):
        """Start a round, and return its pairs."""
        (await self.teacher("round", game_family="bargaining")).raise_for_status()
        return self.pairs()

    def pairs(self):
        """Who is in a game that is not paused, as the two names in order, with "house" for the house."""
        games = [game.setup["seats"].values() for game in self.store.running.rated(self.label) if not game.paused]
        return sorted(
            tuple(sorted("house" if seat["type"] == "house" else seat["name"] for seat in seats)) for seats in games
        )

    async def finish(self, *names, alice_gain=60):
        """These students, or all who are present, play until none of them is on turn."""
        names = names or sorted(self.present)
        while turns := [(name, game) for name in names for game in await self[name].live_games() if game["your_turn"]]:
            for name, game in turns:
                (await self[name].play_turn(game["game_id"], alice_gain)).raise_for_status()

    def marks(self, label=None):
        return {row.name: row for row in standings(self.store, label or self.label)}

    @contextmanager
    def full_disk(self):
        def refuse_writes(action, *_):
            writes = (sqlite3.SQLITE_INSERT, sqlite3.SQLITE_UPDATE, sqlite3.SQLITE_DELETE)
            return sqlite3.SQLITE_DENY if action in writes else sqlite3.SQLITE_OK

        self.store.db.set_authorizer(refuse_writes)
        try:
            yield
        finally:
            self.store.db.set_authorizer(None)
