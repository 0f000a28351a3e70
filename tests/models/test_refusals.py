"""What a provider's refusal or failure costs in `eval`."""

import pytest

from graph_agent import LangChainNegotiationAgent, evaluate
from graph_agent.models.errors import ProviderError
from graph_agent.report.phrases import left_out
from tests.models.providers import ending, in_turn
from tests.models.serving import scripted_model

pytestmark = pytest.mark.extras

MOVE = '{"choice": 1, "message": "Fair?"}'
REFUSAL = ending("content_filter", MOVE)


def rated(*replies, games=1):
    with scripted_model(in_turn(MOVE, *replies)) as server:  # the first reply is for the start-up check
        agent = LangChainNegotiationAgent(base_url=server.base_url, hybrid=True, timeout=5)
        [policy] = evaluate(agent, games=games, families=["bargaining"], concurrency=1)["policies"]
    return policy, policy["families"]["bargaining"]


def test_a_refusal_that_passes_costs_nothing_and_is_shown():
    policy, family = rated(REFUSAL, REFUSAL, MOVE)
    assert (family["rating"], family["illegal_moves"]) == (rated(MOVE)[1]["rating"], 0)
    [fault] = policy["faults"]
    assert (fault["kind"], fault["count"]) == ("refusal", 2) and "content_filter" in fault["example"]


def test_refusals_leave_a_model_all_five_attempts():
    _, family = rated(REFUSAL, REFUSAL, *["Hm."] * 4, MOVE)
    assert (family["illegal_moves"], family["forfeits"], family["void"]) == (4, 0, 0)


def test_a_refusal_that_lasts_voids_only_its_game():
    policy, family = rated(REFUSAL, REFUSAL, REFUSAL, MOVE, games=3)
    assert (family["games"], family["void_by_refusal"], family["forfeits"], family["deal_rate"]) == (2, 1, 0, 1)
    assert "a provider's refusal voids 1 game of bargaining" in left_out(policy)


def test_a_failure_inside_an_http_200_is_never_scored(monkeypatch):
    monkeypatch.setenv("GLEE_TURN_SECONDS", "3")
    policy, family = rated(*[ending("error", MOVE)] * 4, MOVE)
    assert (family["rating"], policy["faults"]) == (rated(MOVE)[1]["rating"], [])
    with pytest.raises(ProviderError, match=r"keeps failing.*ended with 'error'"):
        rated(ending("error", MOVE))
