"""A player whose model is cut off, refused or writes prose, and one that reasons before its move."""

import io
import json
from pathlib import Path

import pytest

from graph_agent import LangChainNegotiationAgent, evaluate
from graph_agent.models.errors import ProviderError
from graph_agent.models.usage import Spending
from graph_agent.report.terminal import show
from tests.models.commands import glee_agent, journal_turns
from tests.models.games import buyer_offered, player
from tests.models.serving import Http, completion, scripted_model

MID_THOUGHT = 'I could send {"decision": "AcceptOffer"} but that leaves'
COUNTER = {"decision": "RejectOffer", "product_price": 90}


def cut_off(request):
    return Http(200, completion(request, MID_THOUGHT, "length"))


def served_player(model, **parameters):
    return LangChainNegotiationAgent(model="m", base_url=model.base_url, **parameters)


@pytest.mark.extras
@pytest.mark.parametrize("hybrid", [False, True])
def test_an_unfinished_reply_holds_no_move_and_the_model_is_told_why(hybrid, caplog):
    with scripted_model(cut_off) as model:
        agent = served_player(model, hybrid=hybrid)
        agent(buyer_offered(110))
    assert agent.fallbacks == 1 and "cut off" in model.requests[1].user
    assert "cut off" in caplog.records[-1].message


@pytest.mark.extras
async def test_the_check_is_a_real_turn_that_prose_passes():
    with scripted_model(lambda request: "Let us talk.") as model:
        agent = served_player(model, system_prompt="Be firm.", reason_first=True, reasoning_effort="low")
        await agent.check(Spending())
    [request] = model.requests
    assert request.is_probe and request.system == "Be firm." and request["reasoning_effort"] == "low"
    assert next(iter(request["response_format"]["json_schema"]["schema"]["properties"])) == "reasoning"
    assert "- alice_gain" in request.user


@pytest.mark.extras
async def test_the_check_stops_a_model_that_is_always_cut_off():
    with scripted_model(cut_off) as model, pytest.raises(ProviderError, match=r"cut off|max_tokens"):
        await served_player(model).check(Spending())


@pytest.mark.parametrize(("hybrid", "move"), [(False, COUNTER), (True, {"choice": 1})])
@pytest.mark.parametrize("reasoning", ["My limit is 120.", "They seem keen to sell today\nI can pay 120. So I wait."])
async def test_reasoning_comes_first_is_the_moves_reason_and_stays_out_of_the_message(hybrid, move, reasoning):
    copied = reasoning.removesuffix(" So I wait.")
    agent, asked = player(
        {"reasoning": reasoning, **move, "message": f"{copied} No."}, hybrid=hybrid, reason_first=True
    )
    decision = await agent.decide(buyer_offered(150))
    assert "with these keys:\n- reasoning:" in asked[0]["user"]
    assert (decision.reason, decision.action["message"]) == (reasoning.replace("\n", " "), "No.")
    assert "reasoning" not in decision.action


@pytest.mark.slow
def test_eval_warns_before_any_rating_of_a_model_that_mostly_gave_no_move():
    mute, _ = player("Hmm.", agent_id="mute")
    wrong, _ = player({"decision": "maybe", "alice_gain": -1}, agent_id="wrong")
    summary = evaluate(mute, wrong, "advisor", families=["bargaining"], games=2, jobs=1, report="r.html")
    counts = [policy["replies"] for policy in summary["policies"]]
    assert [(each["total"], each["without_move"], each["mostly_without_move"]) for each in counts] == [
        (10, 10, True),
        (10, 0, False),
        (0, 0, False),
    ]
    show(summary, terminal := io.StringIO())
    warning = "10 of 10 replies of mute held no move"
    assert terminal.getvalue().index(warning) < terminal.getvalue().index("House rating")
    page = Path("r.html").read_text("utf-8")
    assert page.index(warning) < page.index('id="findings"') and "replies of wrong" not in page


@pytest.mark.extras
def test_play_warns_before_its_table_and_keeps_reasoning_from_the_arena(home):
    def reply(request):
        if request.is_probe or len(model.requests) % 5 == 0:
            return {"reasoning": "SECRET plan", "decision": "no", "message": "Try it. SECRET plan"}
        return cut_off(request)

    with scripted_model(reply) as model:
        Path("p.toml").write_text(f'base_url = "{model.base_url}"\nreason_first = true', encoding="utf-8")
        done = glee_agent("play", "--policy", "p.toml", "--family", "persuasion", "--games", 1)
    replies = done.summary["replies"]
    assert replies["total"] == len(model.requests) - 1 > replies["unfinished"] == replies["without_move"]
    assert done.stderr.index("held no move") < done.stderr.index("House rating") and replies["mostly_without_move"]
    assert "SECRET" not in json.dumps(journal_turns(home))
    assert any(b"SECRET" in path.read_bytes() for path in home.glob("journal.db*"))
    assert not any(b"SECRET" in path.read_bytes() for path in home.rglob("arena.db*"))
