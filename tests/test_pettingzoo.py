"""`pettingzoo_env`, stepped as a training loop steps it."""

import copy
import json
import os
import pickle
import random
import sys
from contextlib import closing

import pytest

from glee_mcp.advisor import strategy
from glee_mcp.errors import UsageError
from glee_mcp.games import FAMILIES
from graph_agent import pettingzoo_env
from tests.evaluation.players import evaluated_game
from tests.test_docs import run_example

pytestmark = [
    pytest.mark.extras,
    pytest.mark.filterwarnings("ignore:Action space for each agent probably should be"),
    pytest.mark.filterwarnings("ignore:The old environment creation API"),  # importing pettingzoo.test raises it
]


def play(env, choose, **reset):
    """Each agent's last observation, reward and info."""
    env.reset(**reset)
    ends = {}
    for agent in env.agent_iter():
        observation, reward, terminated, _, info = env.last()
        assert env.observation_space(agent).contains(observation)
        if terminated:
            ends[agent] = observation, reward, info
        env.step(None if terminated else choose(info["game"]))
    return ends


@pytest.mark.parametrize("opponent", [None, "house", "random"])
@pytest.mark.parametrize("family", FAMILIES)
def test_it_passes_pettingzoos_own_tests(family, opponent):
    from pettingzoo.test import api_test, seed_test

    api_test(pettingzoo_env(family, opponent))
    seed_test(lambda: pettingzoo_env(family, opponent))


@pytest.mark.parametrize("family", FAMILIES)
def test_sampled_moves_are_legal_and_a_waiting_agent_can_be_observed(family):
    env = pettingzoo_env(family)

    def sample(game):
        assert all(env.infos[agent]["refusal"] is None and "You are" in env.observe(agent) for agent in env.agents)
        return env.action_space(env.agent_selection).sample()

    for seed in range(4):
        assert all(info["percentile"] is not None for _, _, info in play(env, sample, seed=seed).values())


@pytest.mark.parametrize("family", FAMILIES)
def test_a_seed_deals_the_games_of_eval_with_their_ranks(family):
    env = pettingzoo_env(family, "house")
    for number, reset in [(0, {"seed": 7}), (1, {}), (5, {"options": {"game": 5}})]:
        expected = evaluated_game(strategy, family, 7, number)
        [(agent, (_, reward, info))] = play(env, lambda game: json.dumps(strategy(game)), **reset).items()
        assert (agent, reward, info["opponent"]) == (
            expected["player"],
            float(expected["percentile"]),
            expected["opponent"],
        )


def test_the_fifth_refusal_forfeits_and_voids_the_game_for_the_other_side():
    env = pettingzoo_env("bargaining", money_to_divide=100)
    env.reset(seed=1)
    env.step("I want it all.")
    env.step('<think>{"alice_gain": 1}</think> So: {"alice_gain": 60, "bob_gain": 40}')
    assert env.infos["player_2"]["game"]["game_state"]["last_offer"]["player_1_gain"] == 60
    for left in (4, 3, 2, 1):
        env.step({"decision": "maybe"})
        observation, *_, info = env.last()
        assert "'maybe' is no decision" in observation and info["attempts_left"] == left
        assert "maybe" not in env.observe("player_1") + str(env.infos["player_1"])
    env.step(None)
    assert env.rewards == {"player_1": 0.5, "player_2": 0.05}
    assert env.infos["player_1"]["percentile"] is None


def test_a_seat_sees_any_message_but_no_hidden_value_and_may_take_a_loss():
    values = {"player_1_value": 777, "player_2_value": 888, "complete_information": False, "messages_allowed": True}
    env = pettingzoo_env("negotiation", lambda game: {"product_price": 900, "message": "好 🙂"}, role="buyer", **values)
    with closing(env):
        env.reset(seed=0)
        observation, *_, info = env.last()
        assert "好 🙂" in observation and env.observation_space("player_2").contains(observation)
        assert "777" not in observation + str(info["game"]["game_state"])
        with pytest.raises(UsageError, match="no agent"):
            env.observe("player_1")
        env.step({"decision": "AcceptOffer"})
        assert env.infos["player_2"]["payoff"] == -12
        assert "at a price of $900" in env.render()


def test_an_observation_does_not_tell_where_an_open_horizon_ends():
    env = pettingzoo_env("negotiation", max_rounds="open", player_1_value=80)
    env.reset(seed=0)
    assert not any(hint in env.observe(agent) for agent in env.agents for hint in ("95", "99"))


def test_an_opponents_draws_repeat_and_leave_the_callers_alone():
    def coin(game):
        return {"decision": random.choice(["yes", "no"])}

    with closing(pettingzoo_env("persuasion", coin, role="buyer", seller_message_type="binary")) as env:
        before = random.getstate()
        first, second = (play(env, lambda game: {"decision": "yes"}, seed=3)["player_2"][2] for _ in range(2))
    assert first == second and random.getstate() == before
    assert {row["seller_message"] for row in first["game_state"]["history"]} == {"yes", "no"}


def test_an_opponent_that_raises_is_reported_and_its_game_is_void(capsys):
    with closing(pettingzoo_env("bargaining", lambda game: 1 / 0, role="bob")) as env:
        [(_, reward, info)] = play(env, strategy).values()
    assert (reward, info["percentile"]) == (0.5, None)
    assert "forfeited a game" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform == "win32", reason="signal 0 is no probe there")
def test_close_ends_a_files_process(tmp_path):
    file = tmp_path / "seller.py"
    file.write_text("import os\ndef strategy(game):\n    return {'message': str(os.getpid())}\n", encoding="utf-8")
    with closing(pettingzoo_env("persuasion", str(file), role="buyer", seller_message_type="text")) as env:
        [(_, _, info)] = play(env, strategy).values()
    [pid] = {row["seller_message"] for row in info["game_state"]["history"]}
    with pytest.raises(ProcessLookupError):
        os.kill(int(pid), 0)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"family": "chess"}, "no family"),
        ({"opponent": "nobody"}, "no opponent 'nobody'"),
        ({"opponent": "house", "role": "seller"}, "no role 'seller'"),
        ({"role": "bob"}, "both seats are yours"),
        ({"delta_1": [0.8, 0.9]}, "one value"),
        ({"p": 0.5}, "no setting 'p'"),
        ({"render_mode": "rgb_array"}, "no render_mode"),
    ],
)
def test_a_wrong_argument_is_refused_at_once(arguments, words):
    with pytest.raises(UsageError, match=words):
        pettingzoo_env(**{"family": "bargaining"} | arguments)


def test_without_pettingzoo_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pettingzoo", None)
    with pytest.raises(UsageError, match=r'pip install "\.\[pettingzoo\]"'):
        pettingzoo_env("bargaining")


def test_the_manuals_example_plays_a_game(capsys):
    run_example("agent.md", "pettingzoo_env")
    assert "got $50" in capsys.readouterr().out


def test_a_wrapper_that_counts_the_seed_up_gets_both_seats():
    from pettingzoo.utils.wrappers import MultiEpisodeEnv

    env, seats = MultiEpisodeEnv(pettingzoo_env("bargaining", "house"), 4), []
    env.reset(seed=3)
    for agent in env.agent_iter():
        *_, terminated, _, info = env.last()
        seats += [agent] * terminated
        env.step(None if terminated else strategy(info["game"]))
    assert seats == ["player_1", "player_2"] * 2


@pytest.mark.parametrize("opponent", [None, "house", "advisor"])
@pytest.mark.parametrize("copied", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_from_the_same_move_by_itself(copied, opponent):
    env = copied(pettingzoo_env("persuasion", opponent))
    env.reset(seed=2)
    env.step(strategy(env.last()[-1]["game"]))
    twin, before = copied(env), env.render()
    for each in (twin, env):
        assert each.render() == before
        while not each.last()[2]:
            each.step(strategy(each.last()[-1]["game"]))
    assert twin.render() == env.render() != before and twin.rewards == env.rewards


def test_an_opponent_learns_of_a_game_that_the_agent_ends():
    def opponent(game):
        return {"alice_gain": "50%"}

    opponent.on_game_end = (ended := []).append
    with closing(pettingzoo_env("bargaining", opponent, role="bob")) as env:
        play(env, lambda game: {"decision": "accept"}, seed=0)
    assert [game["result"]["outcome"] for game in ended] == ["agreement"]
