"""Both families as users meet them: the commands, the MCP tools and a model player."""

import os
import sys

import pytest
from mcp import Client, StdioServerParameters

from tests.families.games import AUCTION, ULTIMATUM
from tests.models.commands import glee_agent, journal_turns
from tests.models.serving import scripted_model

BOTH = ("--family", ULTIMATUM, "--family", AUCTION)


@pytest.mark.slow
async def test_a_person_practises_both_games_through_the_tools_and_gets_a_review():
    command = ["-m", "glee_mcp", "serve", "--local"]
    server = StdioServerParameters(command=sys.executable, args=command, env={**os.environ, "GLEE_SEED": "4"})
    async with Client(server) as client:

        async def call(tool, **arguments):
            reply = await client.call_tool(tool, arguments)
            return reply.content[0].text if reply.is_error else reply.structured_content

        [game] = (await call("queue", game_family=ULTIMATUM, role="responder", opponent="hardliner"))["games"]
        turn = {"game_id": game["game_id"]}
        assert "would lose you" in await call("move", **turn, round=1, my_share=0)
        assert (await call("advise", **turn, my_share=100))["proposed"]["chance"] == 0
        game = await call("move", **turn, round=1, decision="reject")
        assert (game["round"], list(game["expects"])) == (2, ["my_share", "message"])
        while game["status"] != "finished":
            game = await call("move", **(await call("advise", **turn))["move"])
        assert "'hardliner'" in game["summary"] and "reservation value was" in game["summary"]

        [game] = (await call("queue", game_family=AUCTION, role="bidder_1", opponent="candid"))["games"]
        turn = {"game_id": game["game_id"]}
        assert "above your value" in await call("move", **turn, round=1, bid=100)
        for number in range(1, 10):
            game = await call("move", **turn, round=number, message="Hm.", full=True)
        assert not [row for row in game["raw"]["game_state"]["history"] if "bid" in row]
        assert "must include 'bid'" in await call("move", **turn, round=10, message="Hm.")
        summary = (await call("move", **turn, round=10, bid=0))["summary"]
        assert summary.startswith("Your bid of $0 lost") and "move was in round 10" in summary


@pytest.mark.slow
def test_eval_rates_the_advisor_above_random_play_and_splits_by_own_value(tmp_path):
    done = glee_agent("eval", "advisor", "random", *BOTH, "--games", 60, "--report", "report.html")
    advisor, chance = (policy["families"] for policy in done.summary["policies"])
    for family in (ULTIMATUM, AUCTION):
        assert advisor[family]["rating"] > chance[family]["rating"] + 1000
        assert advisor[family]["illegal_moves"] == advisor[family]["forfeits"] == 0
        assert len(advisor[family]["breakdown"]["value"]) == 4
    assert "own value 75 to 100" in (tmp_path / "report.html").read_text(encoding="utf-8")


def action_and_payload(request):
    """Replies in the form {message, action, payload}. None can lose, whatever the value."""
    now = request.user.partition("Now: ")[2]
    if "bidders" in now:
        chats = "Round 1 of" in now
        return {
            "message": "Hi.",
            "action": "message_only" if chats else "submit_bid",
            "payload": {} if chats else {"bid": 0},
        }
    if "Accepting pays" in now:
        return {"message": "Done.", "action": "accept", "payload": {}}
    if "Round 3 of" in now or ("Round 10 of 10" in now and "Accepting" in now):
        return {"message": "No.", "action": "reject", "payload": {}} if "Accepting" in now else {"my_share": 100}
    return {"message": "All of it.", "action": "submit_offer", "payload": {"my_share": 100}}


@pytest.mark.extras
def test_a_model_that_answers_with_an_action_and_a_payload_plays_every_move_itself(home):
    with scripted_model(action_and_payload) as model:
        policy = ("--policy", "llm:openai/scripted", "--base-url", model.base_url, "--system-prompt", "by-family")
        done = glee_agent("play", "--local", "--seed", 1, "--games", 6, *BOTH, *policy)
    assert done.returncode == 0, done.stderr
    turns = journal_turns(home)
    assert {by for by, _, _ in turns} == {"model"}
    assert len([request for request in model.requests if not request.is_probe]) == len(turns) > 4
    assert {key for _, action, _ in turns for key in action} == {"decision", "my_share", "bid", "message"}
