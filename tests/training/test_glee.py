import asyncio
import json
import tomllib

import pytest

from glee_mcp.advisor import strategy
from glee_mcp.errors import UsageError
from glee_mcp.games.scoring import FORFEIT_PERCENTILE
from graph_agent.policies.loading import load_policy
from graph_agent.training import make_env
from tests.evaluation.players import evaluated_game
from tests.models.serving import scripted_model

BUYER = {"families": ["persuasion"], "roles": ["buyer"]}


def test_there_is_a_prompt_for_each_family_and_role_and_the_tasks_deal_them_in_turn():
    env = make_env("glee")
    agents = list(env.initial_policies())
    assert len(agents) == 6 and {"bargaining_alice", "persuasion_buyer"} <= set(agents)
    assert [env.agents_in(task)[0] for task in env.sample_tasks(12)] == agents * 2


def test_the_reward_is_the_rank_that_eval_gives_the_same_moves():
    env = make_env("glee")
    for task in env.sample_tasks(6):
        by_game = {}

        def noted(game, by_game=by_game):
            by_game.setdefault(game["game_id"], []).append(move := strategy(game))
            return move

        played = evaluated_game(noted, task["family"], task["seed"], task["number"])
        [agent] = env.reset(task)
        assert "refused" in env.step(agent, "nonsense")[3]
        *_, (_, reward, done, _) = [env.step(agent, move) for move in by_game[played["game_id"]]]
        assert (reward, done) == (float(played["percentile"]), True)


async def test_the_critic_sees_what_was_hidden_and_the_advisors_move_and_the_player_does_not(model):
    calls = model(lambda *_: '{"decision": "no"}')
    env = make_env("glee", BUYER)
    episode = env.collect_trajectory({"persuasion_buyer": "Never buy."}, env.sample_tasks(1)[0])
    assert episode.metadata["hidden"] and any("quality" in move for move in episode.metadata["moves"])
    assert episode.metadata["character"] and all(
        step["advisor_move"]["decision"] in ("yes", "no") for step in episode.steps
    )
    assert not any("advisor" in call.user or episode.metadata["hidden"] in call.user for call in calls)


def test_a_model_that_never_moves_forfeits_and_no_advisor_stands_in(model):
    model(lambda *_: "Lovely weather.")
    env = make_env("glee", BUYER)
    episode = env.collect_trajectory(env.initial_policies(), env.sample_tasks(1)[0])
    assert episode.reward == FORFEIT_PERCENTILE and "refused" in episode.steps[0]


def test_a_task_from_another_field_is_refused():
    env = make_env("glee")
    with pytest.raises(UsageError, match="began against house field 0"):
        env.reset(env.sample_tasks(1)[0] | {"field": "0"})


@pytest.mark.extras
@pytest.mark.parametrize(
    ("hybrid", "prompt"), [(False, "Pass"), (True, "Say \"\"\"no\"\"\" \\ to ünder\n\t'''priced''' goods.")]
)
def test_the_exported_player_sends_the_very_requests_that_were_trained(hybrid, prompt, tmp_path):
    policies = {"persuasion_buyer": prompt}
    with scripted_model(lambda request: {"decision": "no", "choice": 1}) as server:
        llm = {"model": "m", "base_url": server.base_url, "temperature": 0.1, "api_key": "sk-very-secret"}
        env = make_env("glee", BUYER | {"llm": llm, "hybrid": hybrid})
        [task] = env.sample_tasks(1)
        reward = env.collect_trajectory(policies, task).reward
        trained, server.requests = server.requests, []
        for name, text in env.export(policies).items():
            (tmp_path / name).write_text(text, encoding="utf-8")
        player = load_policy("policy.toml")
        played = evaluated_game(lambda game: asyncio.run(player.decide(game)).action, "persuasion", task["seed"], 1)
    assert json.dumps(server.requests[-len(trained) :]) == json.dumps(trained)
    assert float(played["percentile"]) == reward
    assert "secret" not in text and tomllib.loads(text)["version"] == 1
