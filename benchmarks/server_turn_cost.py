"""What a turn costs a model: tool calls, and characters of arguments and reply without the opponent's message.

    python benchmarks/server_turn_cost.py [--games 30]

Ordinary games are played with the advisor's moves, through a real client in the embedded arena. A turn is the reply
that shows it and the call that answers it; the last column adds the call that starts a game and the reply with its
result. Games of 99 rounds are played by two agents that never give in, on a served arena.
"""

import argparse
import asyncio
import json
import sys
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from mcp import Client
from mcp.types import TextContent

from glee_mcp.advisor import strategy
from glee_mcp.arena.agents import add_agents
from glee_mcp.arena.options import ArenaOptions
from glee_mcp.arena.platform import Arena
from glee_mcp.arena.served import ArenaServer
from glee_mcp.arena.store import ArenaStore
from glee_mcp.games import FAMILIES, Action, Json
from glee_mcp.games.types import ROUND_CAP
from glee_mcp.listening import listen, url_of
from glee_mcp.server.app import GleeServer
from glee_mcp.settings import Settings

TARGET_CHARACTERS = 800
TARGET_LISTING = 6000
MOST_TRIES = 50
POLL_SECONDS = 0.02


@dataclass
class Call:
    arguments: int
    reply: int
    round: int | None
    """The round of the turn that the reply shows; None for a result."""


def compact(value: Json) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def stubborn_bargainer(game: Json) -> Action:
    if game["phase"] != "offer":
        return {"decision": "reject"}
    pot, alice = game["game_state"]["money_to_divide"], game["your_player"] == "player_1"
    return {"alice_gain": pot * alice, "bob_gain": pot * (not alice)}


def stubborn_trader(game: Json) -> Action:
    me, view = game["your_player"], game["game_state"]
    price = view[f"{me}_value"] * (3 if FAMILIES["negotiation"].role(me) == "seller" else 0.1)
    return {"product_price": price} if game["phase"] == "offer" else {"decision": "RejectOffer", "product_price": price}


STUBBORN = {"bargaining": stubborn_bargainer, "negotiation": stubborn_trader}


async def play(client: Client, family: str, policy: Callable[[Json], Action]) -> tuple[list[Call], int]:
    """A game's calls, and the number of its turns."""
    calls, turns = [], 0
    tool = "queue"
    arguments: Json = {"game_family": family}
    while True:
        result = await client.call_tool(tool, arguments)
        (block,) = result.content
        assert isinstance(block, TextContent) and not result.is_error, block
        reply = json.loads(block.text)
        game = reply["games"][0] if tool == "queue" else reply
        said = len(json.dumps(game["opponent_message"], ensure_ascii=False)) if "opponent_message" in game else 0
        ours, named = game["status"] == "your_turn", {"game_id": game["game_id"]}
        calls.append(Call(len(compact(arguments)), len(block.text) - said, game["round"] if ours else None))
        if game["status"] == "finished":
            return calls, turns
        tool, arguments = "game_state", named | {"wait_seconds": 20}
        if ours:
            # Our policies read the raw game. A model reads the summary, so this call is no part of a turn.
            raw = (await client.call_tool("game_state", named | {"full": True})).structured_content["raw"]
            tool, arguments, turns = "move", named | {"round": game["round"], **policy(raw)}, turns + 1


async def ordinary_games(client: Client, games: int) -> bool:
    print(
        f"{'Per turn':<20} {'turns':>6} {'calls':>6} {'reply':>6} {'with arguments':>15} {'with start and result':>22}"
    )
    met = True
    for family in FAMILIES:
        played = [await play(client, family, strategy) for _ in range(games)]
        calls, turns = [call for each, _ in played for call in each], sum(count for _, count in played)
        reply = sum(call.reply for call in calls if call.round) / turns
        arguments = sum(call.arguments for each, _ in played for call in each[1:]) / turns
        everything = sum(call.reply + call.arguments for call in calls) / turns
        per_turn = (len(calls) - games) / turns
        print(f"{family:<20} {turns:>6} {per_turn:>6.2f} {reply:>6.0f} {reply + arguments:>15.0f} {everything:>22.0f}")
        met &= per_turn == 1 and reply + arguments <= TARGET_CHARACTERS
    return met


async def long_games(one: Client, other: Client) -> bool:
    met = True
    for family, policy in STUBBORN.items():
        for _ in range(MOST_TRIES):
            seats = await asyncio.gather(play(one, family, policy), play(other, family, policy))
            calls = [call for each, _ in seats for call in each]
            if any(call.round == ROUND_CAP for call in calls):
                break
        else:
            print(f"{family}: none of {MOST_TRIES} games had {ROUND_CAP} rounds.")
            return False
        sizes = {at: mean(call.reply for call in calls if call.round == at) for at in (1, 2, ROUND_CAP)}
        per_turn = (len(calls) - len(seats)) / sum(turns for _, turns in seats)
        replies = ", ".join(f"{size:.0f} in round {at}" for at, size in sizes.items())
        print(f"A long {family} game: {per_turn:.2f} calls a turn; characters a reply, {replies}")
        met &= per_turn == 1 and sizes[ROUND_CAP] <= TARGET_CHARACTERS
    return met


@asynccontextmanager
async def two_agents(home: Path) -> AsyncIterator[tuple[Client, Client]]:
    """A served arena without the house, which would walk away long before the last round."""
    with closing(ArenaStore(home)) as store, listen("127.0.0.1", 0) as listener:
        arena = ArenaServer(Arena(store, ArenaOptions(rate_limit=None, house_after=None, seed=1)))
        serving = asyncio.create_task(arena.serve([listener]))
        one, other = (
            GleeServer(Settings(home, key, url_of(listener), rate_limit=None), poll_interval=POLL_SECONDS)
            for key in add_agents(store, ["one", "other"])
        )
        async with Client(one) as first, Client(other) as second:
            yield first, second
        arena.should_exit = True
        await serving


async def measure(home: Path, games: int) -> bool:
    async with Client(GleeServer(Settings(home=home, seed=1))) as client:
        tools = (await client.list_tools()).tools
        listing = sum(len(tool.name + (tool.description or "") + json.dumps(tool.input_schema)) for tool in tools)
        print(f"Names, descriptions and input schemas: {listing} characters, target under {TARGET_LISTING}")
        ordinary = await ordinary_games(client, games)
    async with two_agents(home / "served") as clients:
        return await long_games(*clients) and ordinary and listing < TARGET_LISTING


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the calls and characters that a turn costs a model.")
    parser.add_argument("--games", type=int, default=30, help="ordinary games of each family")
    with tempfile.TemporaryDirectory() as home:
        met = asyncio.run(measure(Path(home), parser.parse_args().games))
    print(f"Target, one call and at most {TARGET_CHARACTERS} characters a turn: {'met' if met else 'MISSED'}")
    sys.exit(not met)


if __name__ == "__main__":
    main()
