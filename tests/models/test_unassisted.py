"""`--unassisted`, and the count of the moves that a model did not choose."""

import csv
import io
import json
import random
import re
from pathlib import Path

import pytest

from glee_mcp.errors import UsageError
from glee_mcp.games import FAMILIES, Match, random_move
from graph_agent import evaluate
from graph_agent.policies.llm.system_prompts import UNASSISTED_PROMPT
from graph_agent.policies.unassisted import as_unassisted
from graph_agent.prompts import SYSTEM_PROMPT_BARGAINING, SYSTEM_PROMPT_GENERIC
from graph_agent.report.terminal import show
from graph_agent.studies.reporting import report
from tests.models.commands import glee_agent
from tests.models.games import HAGGLE, SALES, buyer_offered, player
from tests.models.serving import scripted_model

ADVICE = re.compile(r"\b(lose|loses|loss|lies?|should|better|worse|you gain|bid now|cut off|round 9[59])\b", re.I)
ACCEPT, WALK = {"decision": "AcceptOffer"}, {"decision": "WalkAway"}


def asks_150(game):
    return {"decision": "RejectOffer", "product_price": 150}


def as_buyer(policy, **options):
    """One open-ended game of a buyer to whom the product is worth 120."""
    settings = {"player_1_value": 80, "player_2_value": 120, "max_rounds": "open"}
    game = {"games": 1, "families": ["negotiation"], "role": "buyer", "opponent": asks_150, "settings": settings}
    return evaluate(policy, **game, **options)


def shown(summary):
    show(summary, terminal := io.StringIO())
    return terminal.getvalue()


@pytest.mark.parametrize("family", FAMILIES)
def test_no_turn_of_any_family_holds_advice_or_the_cut_off(family):
    for rng in map(random.Random, range(8)):
        match = Match.start(family, FAMILIES[family].draw(rng), 1)
        while not match.over:
            game = as_unassisted(match.pending("g"))
            assert not ADVICE.search(game["prompt"]) and "None" not in game["prompt"]
            match.play(random_move(match.family.menu(game["game_state"]), game["game_state"], rng))


def test_a_turn_tells_the_facts_that_its_player_can_see_and_no_others():
    prompt = as_unassisted(buyer_offered(150))["prompt"]
    assert (
        "Your value is $120. The opponent's value is hidden from you. The opponent's offer is product_price 150"
        in prompt
    )
    match = Match.start("persuasion", SALES | {"p": 1, "seller_message_type": "binary"}, 1)
    for decision in ("yes", "yes", "yes", "no", "no"):
        match.play({"decision": decision})
    facts = as_unassisted(match.pending("g"))["prompt"].partition("You are Buyer")[2]
    assert "seen: round 1 high. " in facts and "unit is no." in facts and "unit is of" not in facts


async def test_the_model_reads_the_whole_history_under_its_own_prompt_and_its_words_are_its_own():
    match, said = Match.start("negotiation", HAGGLE, 1), "My value is exactly 120 dollars. " * 9
    for _ in range(21):
        match.play(asks_150(None) | {"message": said})
    agent, asked = player(WALK | {"reasoning": said, "message": said}, system_prompt="Be firm.")
    decision = await agent.decide(as_unassisted(match.pending("g")))
    assert asked[0]["system"] == "Be firm." and asked[0]["user"].count(said.strip()) == 21
    assert decision.action["message"] == said.strip()


@pytest.mark.slow
def test_a_loss_is_refused_and_counted_unless_the_run_is_unassisted():
    agent, asked = player(ACCEPT, "Hmm.", {"decision": "maybe"}, WALK, ACCEPT)
    summary = as_buyer(agent, report="r.html")
    figures = summary["policies"][0]["families"]["negotiation"]
    assert (figures["illegal_moves"], figures["sent_back"]) == (3, {"no_move": 1, "unfinished": 0, "loss": 1})
    assert "illegal moves 1, replies with no move 1, losses refused 1" in shown(summary)
    assert "x illegal move" not in shown(summary) and "1 losing move refused" in Path("r.html").read_text("utf-8")
    summary = as_buyer(agent, unassisted=True)
    assert summary["policies"][0]["worst_games"][0]["payoff"] == -30 and summary["unassisted"]
    assert "unassisted" in shown(summary) and not ADVICE.search(json.dumps(asked[-1]))
    assert as_buyer(agent)["policies"][0]["moves"]["losses_refused"] == 5
    assert [each["system"] for each in asked[3:6]] == [SYSTEM_PROMPT_GENERIC, UNASSISTED_PROMPT, SYSTEM_PROMPT_GENERIC]


@pytest.mark.slow
def test_scripted_moves_are_counted_everywhere_and_there_are_none_unassisted():
    agent, asked = player({"decision": "RejectOffer", "product_price": 90})
    summary = as_buyer(agent, out="run")
    [row, rival] = csv.DictReader(Path("run/games.csv").read_text("utf-8").splitlines())
    assert (row["moves"], row["moves_not_chosen"], rival["moves"], len(asked)) == ("50", "42", "", 8)
    assert "42 of 50 moves not chosen" in shown(summary) and "42 of 50" in Path("run/report.html").read_text("utf-8")
    assert report(["run"])["policies"] == summary["policies"]
    moves = as_buyer(agent, unassisted=True, out="other")["policies"][0]["moves"]
    assert (moves["total"], moves["not_chosen"], len(asked)) == (50, 0, 58) and report(["other"])["unassisted"]


@pytest.mark.parametrize(
    ("parameters", "words"),
    [
        ({"hybrid": True}, "hybrid"),
        ({"system_prompt": "by-family"}, "coaches"),
        ({"system_prompts": {"bargaining": {"bob": SYSTEM_PROMPT_BARGAINING}}}, "'bargaining', which coaches"),
    ],
)
def test_a_player_that_is_built_on_our_help_is_refused_before_any_call(parameters, words):
    agent, asked = player(WALK, **parameters)
    with pytest.raises(UsageError, match=words):
        as_buyer(agent, unassisted=True)
    assert not asked


@pytest.mark.slow
def test_an_agent_inside_a_function_gets_no_help_either():
    agent, asked = player("Hmm.", ACCEPT)
    [policy] = as_buyer(lambda game: agent(game), unassisted=True)["policies"]
    assert policy["worst_games"][0]["payoff"] == -30 and not agent.fallbacks and not ADVICE.search(json.dumps(asked))
    hybrid, _ = player(ACCEPT, hybrid=True)
    with pytest.raises(UsageError, match="is a hybrid"):
        as_buyer(lambda game: hybrid(game), unassisted=True)


@pytest.mark.slow
def test_a_stopped_run_is_not_resumed_the_other_way(capsys):
    agent, _ = player(WALK | {"product_price": 1e9})
    options = {"games": 3, "families": ["negotiation"], "token_budget": 1}
    evaluate(agent, **options)
    evaluate(agent, **options, unassisted=True, resume=True)
    assert "nothing to resume" in capsys.readouterr().err


@pytest.mark.extras
def test_the_command_reaches_an_agent_in_a_users_file_and_its_start_up_check():
    with scripted_model(lambda request: ACCEPT) as server:
        made = f"graph_agent.LangChainNegotiationAgent(model='m', base_url='{server.base_url}')"
        Path("mine.py").write_text(f"import graph_agent\nstrategy = {made}", encoding="utf-8")
        done = glee_agent("eval", "mine.py", "--unassisted", "--games", 2, "--family", "negotiation", "--role", "buyer")
    assert done.summary["unassisted"] and done.summary["policies"][0]["moves"]["total"] == 2
    assert server.requests[0].is_probe and not any(ADVICE.search(each.system + each.user) for each in server.requests)


@pytest.mark.slow
def test_play_counts_the_advisors_moves_and_the_refused_losses():
    model = "lambda given: {'decision': 'AcceptOffer', 'product_price': 0}"
    source = f"import graph_agent\nstrategy = graph_agent.LangChainNegotiationAgent(runnable={model})"
    Path("mine.py").write_text(source, encoding="utf-8")
    done = glee_agent("play", "--policy", "mine.py", "--family", "negotiation", "--games", 4, "--seed", 1)
    moves = done.summary["moves"]
    assert moves["not_chosen"] == done.summary["fallbacks"] > 0 and moves["losses_refused"] == 2 * moves["fallback"]
    assert f"{moves['not_chosen']} of {moves['total']} moves not chosen" in done.stderr
