import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from mcp import Client

from glee_mcp.settings import load_settings
from graph_agent import load_tools
from graph_agent.runtime.connection import server_parameters
from tests.models.serving import Http, completion, scripted_model

EXAMPLE = Path(__file__).parents[2] / "examples" / "tools_agent.py"


@pytest.mark.slow
async def test_the_tools_are_the_servers_own_and_a_refusal_is_an_answer():
    async with Client(server_parameters(load_settings(local=True))) as client:
        listed = {tool.name: (tool.description, tool.input_schema) for tool in (await client.list_tools()).tools}
    async with load_tools(local=True, agent_name="mine", seed=1) as loaded:
        tools = {tool.name: tool for tool in loaded}
        assert {name: (tool.description, tool.args_schema) for name, tool in tools.items()} == listed
        assert json.loads(await tools["stats"].ainvoke({}))["agent_name"] == "mine"
        refusal = await tools["queue"].ainvoke({"type": "tool_call", "id": "1", "args": {"game_family": "chess"}})
        assert refusal.status == "error" and "bargaining" in refusal.text
    with pytest.raises(RuntimeError, match="only inside"):
        await tools["stats"].ainvoke({})


def follow_the_advisor(request):
    """A tool-calling model: it queues, then asks for advice and plays it, until the game is over."""
    if len(request["messages"]) == 1:
        name, arguments = "queue", {"game_family": "bargaining"}
    elif "why" in (told := json.loads(request.user)):
        name, arguments = "move", told["move"]
    elif (game := told.get("games", [told])[0])["status"] == "your_turn":
        name, arguments = "advise", {"game_id": game["game_id"]}
    else:
        return f"It ended in {game['result']['outcome']}."
    body = completion(request, None, "tool_calls")
    call = {"id": "1", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
    body["choices"][0]["message"]["tool_calls"] = [call]
    return Http(200, body)


@pytest.mark.extras
def test_the_example_plays_a_whole_game():
    with scripted_model(follow_the_advisor) as model:
        settings = {"OPENAI_BASE_URL": model.base_url, "OPENAI_API_KEY": "none", "GLEE_SEED": "1"}
        done = subprocess.run([sys.executable, EXAMPLE], env=os.environ | settings, capture_output=True, text=True)
    assert done.stdout == "It ended in agreement.\n", done.stderr
    assert {"queue", "move", "advise"} <= {tool["function"]["name"] for tool in model.requests[0]["tools"]}
