"""Check the arena and the advisor against payloads that were recorded on the live platform.

    python benchmarks/live_payloads.py FOLDER

FOLDER holds pending_games.jsonl, get_game.jsonl, moves.jsonl, results.jsonl, stats.jsonl and valid_actions.json.
For each record, two agents play a served arena over HTTP into the recorded situation, and its reply must have the
same keys, types and numbers: 1 and 1.0 differ. Ids, times, ratings and the prompt need only have the same type.
"""

import argparse
import json
import sys
import tempfile
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import httpx

from glee_mcp.advisor import strategy
from glee_mcp.arena.agents import add_agents
from glee_mcp.arena.options import ArenaOptions
from glee_mcp.arena.platform import Arena
from glee_mcp.arena.referee import ArenaScenario
from glee_mcp.arena.served import ArenaServer
from glee_mcp.arena.store import ArenaStore
from glee_mcp.games import FAMILIES, PLAYERS, Action, IllegalMove, Json, Match, Player, mend
from glee_mcp.games.turn import as_pending, menu_of, situation
from glee_mcp.listening import listen, url_of
from glee_mcp.text import read_text

TERMS = ArenaOptions(rate_limit=None, turn_seconds=None)
TYPE_ONLY = {"game_id", "agent_id", "agent_name", "name", "response_time_ms", "rating", "games_played", "active_games"}
Script = Callable[[Json], Action]
"""The move of whoever is on turn, from the referee's state."""


def differences(live: Any, ours: Any, path: str = "") -> Iterator[str]:
    if type(live) is not type(ours):
        yield f"{path}: live {live!r}, ours {ours!r}"
    elif isinstance(live, dict):
        for key in live.keys() ^ ours.keys():
            yield f"{path}.{key}: only {'live' if key in live else 'ours'}"
        for key in live.keys() & ours.keys():
            yield from differences(live[key], ours[key], f"{path}.{key}")
    elif isinstance(live, list):
        if len(live) != len(ours):
            yield f"{path}: live has {len(live)} rows, ours {len(ours)}"
        for index, pair in enumerate(zip(live, ours, strict=False)):
            yield from differences(*pair, f"{path}[{index}]")
    elif live != ours and path.rpartition(".")[2] not in TYPE_ONLY:
        yield f"{path}: live {live!r}, ours {ours!r}"


class Table:
    """Two agents of a served arena. Only the deal is fixed behind its back; every move goes over HTTP."""

    def __init__(self, arena: Arena, http: httpx.Client) -> None:
        self.arena, self.http, self.game_id = arena, http, ""
        self.keys = dict(zip(PLAYERS, add_agents(arena.store, PLAYERS), strict=True))

    def ask(self, player: Player, path: str, body: Json | None = None) -> Any:
        headers = {"Authorization": f"Bearer {self.keys[player]}"}
        return self.http.request("POST" if body else "GET", path, json=body, headers=headers).raise_for_status().json()

    def move(self, player: Player, action: object) -> Any:
        return self.ask(player, f"/games/{self.game_id}/move", {"action": action})

    def pending(self, player: Player) -> Any:
        return next(game for game in self.ask(player, "/games/pending") if game["game_id"] == self.game_id)

    def set_up(self, family: str, config: Json, qualities: list[str], disclosed: bool = False) -> None:
        first, second = (self.arena.store.agents.with_key(key) for key in self.keys.values())
        assert first is not None
        game = self.arena.referee.start(
            ArenaScenario(FAMILIES[family], config, 0, 0, "player_1", disclosed), first, second
        )
        game.match = started(family, config, qualities)
        self.arena.store.running.save(game, served=True)
        self.game_id = game.id

    def play(self, moves: list[tuple[Player, Action]]) -> Any:
        reply = None
        for player, action in moves:
            if not (reply := self.move(player, action))["valid"]:
                raise IllegalMove(f"the arena refused {action}: {reply['error']}")
        return reply

    def restage(self, game: Json, result: Json | None = None) -> None:
        """Play into a recorded view. Its hidden fields are those of a configuration that fits, and gives `result`."""
        family, view = FAMILIES[game["game_family"]], game["game_state"]
        qualities = [row.get("quality", "low") for row in view["history"]] + [view.get("current_quality", "low")]
        moves = [(player, action) for _, player, action, *_ in family.moves(view)]
        result = result or view.get("result")
        for config in family.grid():
            if all(view.get(key, value) == value for key, value in config.items()):
                match = started(family.name, config, qualities)
                for _, action in moves + ([(game["your_player"], game["next"])] if "next" in game else []):
                    match.play(action)
                if not result or not match.over or result.items() <= match.state["result"].items():
                    self.set_up(family.name, config, qualities, game.get("opponent", {}).get("type") != "hidden")
                    self.play(moves)
                    return
        raise LookupError("no configuration of the grid fits")

    def reach(self, family: str, result: Json) -> Any:
        """The last reply of a game that is played to end as `result` did, of which nothing else is known."""
        script, qualities = script_for(family, result)
        for config in FAMILIES[family].grid():
            match, moves = started(family, config, qualities), []
            try:
                while not match.over:
                    moves.append((match.on_turn, match.play(script(match.state))))
            except IllegalMove:
                continue
            if match.view(moves[-1][0])["result"] == result:
                self.set_up(family, config, qualities)
                return self.play(moves)
        raise LookupError("no configuration of the grid gives this result")


def started(family: str, config: Json, qualities: list[str]) -> Match:
    match = Match.start(family, config, 0)
    if "_qualities" in match.state:
        match.state.update(_qualities=qualities + ["low"] * config["total_rounds"], current_quality=qualities[0])
    return match


def script_for(family: str, result: Json) -> tuple[Script, list[str]]:
    def ends(state: Json) -> bool:
        walks = state["current_player"] == result.get("walked_away_by")
        return bool(walks or state["round"] == result.get("agreed_round"))

    def bargain(state: Json) -> Action:
        if state["phase"] == "offer":
            alice, bob = result.get("agreed_player_1_gain", 50), result.get("agreed_player_2_gain", 50)
            return {"alice_gain": alice, "bob_gain": bob}
        return {"decision": ("walkaway" if "walked_away_by" in result else "accept") if ends(state) else "reject"}

    def negotiate(state: Json) -> Action:
        ending = "WalkAway" if "walked_away_by" in result else "AcceptOffer"
        return {"decision": ending if ends(state) else "RejectOffer", "product_price": result.get("agreed_price", 100)}

    def persuade(state: Json) -> Action:
        return {"decision": "yes" if state["round"] <= result["rounds_bought"] else "no", "message": "Here it is."}

    qualities = ["high"] * result.get("bought_high", 0) + ["low"]
    return {"bargaining": bargain, "negotiation": negotiate, "persuasion": persuade}[family], qualities


class Checks:
    """One method for each file. Each yields what differs in one record."""

    def __init__(self, table: Table, pending: dict[str, Json]) -> None:
        self.table, self.pending = table, pending

    def pending_games(self, record: Json) -> Iterator[str]:
        game = record["game"]
        if menu_of(game) is None or situation(game) not in as_pending(game)["prompt"]:
            yield "it does not parse"
        self.table.restage(game)
        ours = self.table.pending(game["your_player"])
        # Some logs left these two out.
        unrecorded = {key: ours[key] for key in ("opponent", "prompt")}
        yield from differences(unrecorded | game, ours)
        self.table.play([(game["your_player"], mend(game, strategy(game)).action)])

    def get_game(self, record: Json) -> Iterator[str]:
        game = record["response"]
        self.table.restage(game)
        yield from differences(game, self.table.ask(game["your_player"], f"/games/{self.table.game_id}"))

    def moves(self, record: Json) -> Iterator[str]:
        live, action = record["response"], record["request"]["action"]
        if record["pending_name"]:
            game = self.pending[record["pending_name"]]
            self.table.restage({**game, "next": action}, live["result"])
            yield from differences(live, self.table.move(game["your_player"], action))
        else:
            yield from differences(live, self.table.reach("persuasion", live["result"]))

    def results(self, record: Json) -> Iterator[str]:
        for family in [record["game_family"]] if record["game_family"] else ["bargaining", "negotiation"]:
            yield from differences(record["result"], self.table.reach(family, record["result"])["result"])

    def stats(self, record: Json) -> Iterator[str]:
        yield from differences(record["response"], self.table.ask("player_1", "/stats"))

    def valid_actions(self, record: Json) -> Iterator[str]:
        family = record["name"].partition(".")[0]
        for config in FAMILIES[family].grid():
            match = started(family, config, ["low"])
            moves: list[tuple[Player, Action]] = []
            for _ in PLAYERS:
                player, game = match.on_turn, match.pending("")
                if game["valid_actions"] == record["menu"]:
                    self.table.set_up(family, config, ["low"])
                    self.table.play(moves)
                    yield from differences(record["menu"], self.table.pending(player)["valid_actions"])
                    return
                if player == "player_1":
                    moves.append((player, match.play(strategy(game))))
        yield "no turn has this menu"


@contextmanager
def served_table() -> Iterator[Table]:
    with (
        tempfile.TemporaryDirectory() as home,
        closing(ArenaStore(Path(home))) as its,
        closing(ArenaStore(Path(home))) as ours,
        listen("127.0.0.1", 0) as listener,
        httpx.Client(base_url=f"{url_of(listener)}/api/agent", trust_env=False, timeout=60) as http,
    ):
        server = ArenaServer(Arena(its, TERMS))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield Table(Arena(ours, TERMS), http)
        finally:
            server.should_exit = True
            thread.join()


def read_records(folder: Path) -> dict[str, list[Json]]:
    records = {
        kind: [json.loads(line) for line in read_text(folder / f"{kind}.jsonl").split("\n") if line.strip()]
        for kind in ("pending_games", "get_game", "moves", "results", "stats")
    }
    menus = json.loads(read_text(folder / "valid_actions.json"))
    return records | {"valid_actions": [{"name": name, "menu": menu} for name, menu in menus.items()]}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    try:
        records = read_records(parser.parse_args().folder)
    except ValueError as error:
        parser.error(str(error))
    same: Counter[str] = Counter()
    with served_table() as table:
        checks = Checks(table, {record["name"]: record["game"] for record in records["pending_games"]})
        for kind, of_kind in records.items():
            for line, record in enumerate(of_kind, 1):
                try:
                    found = sorted(getattr(checks, kind)(record))
                except (LookupError, IllegalMove) as error:
                    found = [repr(error)]
                same[kind] += not found
                for difference in found:
                    print(f"{kind} {record.get('name', line)}: {difference}")
            print(f"{kind}: {same[kind]} of {len(of_kind)} the same")
    return int(same.total() < sum(map(len, records.values())))


if __name__ == "__main__":
    sys.exit(main())
