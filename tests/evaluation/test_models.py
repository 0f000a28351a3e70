import json
import threading

import pytest

from graph_agent import LangChainNegotiationAgent, evaluate
from graph_agent.models.errors import ProviderError
from graph_agent.policies.base import Decision, Policy
from tests.evaluation.players import bargaining, command, halves
from tests.models.serving import Http, scripted_model

RUN = {"games": 30, "families": "bargaining"}
MOVE = {"decision": "accept", "alice_gain": 50}


class Remote(Policy):
    name = "remote"

    def __init__(self, fails=lambda calls: False):
        self.fails, self.calls = fails, 0

    async def decide(self, game):
        self.calls += 1
        if self.fails(self.calls):
            raise ProviderError("The provider is down.")
        return Decision(halves(game), "policy")


def test_a_providers_passing_failures_are_retried_and_unscored(monkeypatch):
    monkeypatch.setenv("GLEE_TURN_SECONDS", "6")
    summary = evaluate(Remote(lambda calls: calls in (2, 3, 9)), halves, **RUN)
    assert bargaining(summary) == bargaining(summary, 1)


def test_a_policy_that_fails_its_check_plays_no_game():
    class Keyless(Remote):
        async def check(self, spending, unassisted=False):
            raise ProviderError("The key is wrong.")

    policy = Keyless()
    with pytest.raises(ProviderError, match="key is wrong"):
        evaluate(policy, **RUN)
    assert policy.calls == 0


@pytest.mark.extras
def test_the_advisor_never_stands_in_for_a_model_that_answers_in_prose():
    with scripted_model(lambda request: "Let me think about it.") as server:
        agent = LangChainNegotiationAgent(base_url=server.base_url)
        summary = evaluate(agent, games=2, families="bargaining")
    assert [bargaining(summary)[key] for key in ("rating", "forfeits", "illegal_moves")] == [-1600, 2, 10]
    assert summary["usage"]["calls"] == len(server.requests) == 11
    assert sum("was refused" in request.user for request in server.requests) == 8
    assert summary["policies"][0]["faults"][0]["example"].startswith("The reply held no complete JSON object")


def test_a_models_losing_move_is_reported_without_advice_that_it_cannot_follow():
    agent = LangChainNegotiationAgent(runnable=lambda given: {"bid": 100})
    fault = evaluate(agent, games=1, families="first-price-auction")["policies"][0]["faults"][0]
    assert fault["example"].endswith("Choose another move.")


@pytest.mark.extras
def test_failures_that_go_on_end_in_status_1_and_the_same_command_resumes():
    mended = threading.Event()

    def reply(request):
        return MOVE if mended.is_set() or len(server.requests) < 25 else Http(500)

    with scripted_model(reply) as server:
        arguments = "llm:openai/gpt-4o-mini", "--base-url", server.base_url, "--games", "40", "--family", "bargaining"
        failed = command(*arguments, "--json", GLEE_TURN_SECONDS="6")
        assert (failed.returncode, failed.stdout) == (1, "")
        assert "keeps failing" in failed.stderr and "Traceback" not in failed.stderr
        assert "Projected cost" in failed.stderr
        mended.set()
        resumed = command(*arguments, "--json", GLEE_TURN_SECONDS="6", OPENAI_API_KEY="a-new-key")
    assert "Resuming" in resumed.stderr
    summary = json.loads(resumed.stdout)
    assert [bargaining(summary)[key] for key in ("games", "forfeits", "exceptions")] == [40, 0, 0]
    assert summary["usage"]["input_tokens"] > 0


@pytest.mark.extras
@pytest.mark.parametrize("change", [{"temperature": 0.9}, {"system_prompt": "Be brief."}, {"model": "gpt-4o"}])
def test_a_model_with_other_settings_starts_over(change, capsys):
    with scripted_model(lambda request: MOVE) as server:
        for settings, words in (({}, "Stopped"), ({}, "Resuming"), (change, "Starting over"), ({}, "Resuming")):
            evaluate(LangChainNegotiationAgent(base_url=server.base_url, **settings), **RUN, token_budget=500)
            assert words in capsys.readouterr().err


@pytest.mark.extras
@pytest.mark.parametrize("change", [{"unassisted": True}, {"out": "run"}])
def test_a_changed_option_does_not_pay_for_a_models_games_again_in_silence(change, capsys):
    with scripted_model(lambda request: MOVE) as server:
        for options in ({}, change):
            evaluate(LangChainNegotiationAgent(base_url=server.base_url), **RUN, **options, token_budget=500)
            assert ("an interrupted run of these policies waits" in capsys.readouterr().err) == bool(options)
