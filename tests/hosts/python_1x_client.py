"""Plays one game of each family with mcp 1.x, in an environment of its own. Arguments: the server's URL or command."""

import asyncio
import json
import os
import sys

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client


async def play(session):
    async def call(name, arguments=None):
        result = await session.call_tool(name, arguments)
        assert not result.isError, result.content
        return result.structuredContent

    await session.initialize()
    queue = next(tool for tool in (await session.list_tools()).tools if tool.name == "queue")
    played = []
    for family in queue.inputSchema["properties"]["game_family"]["enum"]:
        game = (await call("queue", {"game_family": family}))["games"][0]
        while game["status"] != "finished":
            game = await call("move", (await call("advise", {"game_id": game["game_id"]}))["move"])
        played.append(game)
    await call("stats")
    return {
        "played": played,
        "past": (await call("past_games", {"limit": len(played)}))["games"],
        "refusal": (await session.call_tool("queue", {"game_family": "chess"})).model_dump(mode="json"),
        "rules": (await session.read_resource("glee://rules/bargaining")).model_dump(mode="json"),
        "prompt": (await session.get_prompt("play_for_me")).model_dump(mode="json"),
    }


async def main(target, *args):
    if target.startswith("http://"):
        transport = streamable_http_client(target)
    else:
        env = {"GLEE_HOME": os.environ["GLEE_HOME"]}
        transport = stdio_client(StdioServerParameters(command=target, args=list(args), env=env))
    async with transport as streams, ClientSession(*streams[:2]) as session:
        print(json.dumps(await play(session)))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
