import json
from pathlib import Path

import pytest

from glee_mcp.errors import UsageError
from graph_agent.training import BaseConfig, LLMConfig, load_config

EXAMPLES = sorted((Path(__file__).parents[2] / "examples" / "training").glob("*.json"))


def loaded(text, encoding="utf-8"):
    path = Path("here", "try.json")
    path.parent.mkdir(exist_ok=True)
    path.write_text(text if isinstance(text, str) else json.dumps(text), encoding=encoding)
    return load_config(path)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('{"env": "glee",\n "seed": 1,\n}', "line [23], column"),
        ('{"env": "glee", "seed": 1, "seed": 2}', '"seed" twice'),
        ("[]", "one JSON object"),
        ("", "is empty"),
        ('```json\n{"env": "glee"}\n```', "Markdown fence"),
        (r'{"env": "glee", "run_dir": "runs\new"}', '"run_dir" must be a path, with no control character'),
        ({}, '"env" must name an environment'),
        ({"env": "chess"}, '"env": There is no environment'),
        ({"env": "glee", "num_iteration": 3}, '"num_iteration" is not a key here. Did you mean "num_iterations"'),
        ({"env": "glee", "num_iterations": True}, '"num_iterations" must be a number'),
        ({"env": "glee", "max_cost": float("nan")}, '"max_cost" must be a finite number'),
        ({"env": "glee", "paradigm": "credit"}, "\"paradigm\" must be 'central_credit' or 'central_global'"),
        ({"env": "glee", "families": ["poker"]}, "\"families\": There is no family 'poker'"),
        ({"env": "glee", "families": ["bargaining"], "roles": ["seller"]}, '"roles" has no'),
        ({"env": "glee", "num_test_tasks": 5}, '"num_test_tasks" must be at least 6'),
        ({"env": "glee", "critic_llm": {"modle": "x"}}, '"critic_llm.modle" is not a key here. Did you mean "model"'),
        ({"env": "glee", "llm": {"model": "x", "temperature": 9}}, '"llm": temperature must be'),
        ({"env": "glee", "llm": "llama"}, '"llm": That is no preset'),
        ({"env": "glee", "plugins": ["gone.py"]}, '"plugins": gone.py is no file'),
        ({"env": "pistonball", "num_pistons": 21}, '"num_pistons" must be less than or equal to 20'),
        ({"env": "pistonball", "num_agents": 15}, '"num_agents" has no effect here'),
        ({"env": "overcooked", "layout": "ring"}, "\"layout\" must be 'cramped_room'"),
        ({"env": "language", "layout": "cramped_room"}, '"layout" is not a key here'),
        ({"env": "language", "use_human_eval": True}, '"use_human_eval" goes with'),
    ],
)
def test_a_bad_config_names_the_file_and_the_key_or_line(text, complaint):
    with pytest.raises(UsageError, match=f"try.json.*{complaint}"):
        loaded(text)


@pytest.mark.parametrize("llm", ["sk-secret", {"model": "x", "apikey": "sk-secret"}, {"api_key": ["sk-secret"]}])
def test_a_misplaced_key_is_not_repeated(llm):
    with pytest.raises(UsageError) as raised:
        loaded({"env": "glee", "llm": llm})
    assert "sk-secret" not in str(raised.value)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_paths_start_at_the_files_folder(encoding):
    config = loaded({"env": "language", "tasks_file": "../tasks.jsonl"}, encoding)
    assert config.tasks_file == Path("tasks.jsonl").absolute()
    assert config.run_dir == Path("here/runs/try").absolute()


def test_each_role_has_its_own_model_or_the_common_one():
    config = BaseConfig(llm=LLMConfig.from_preset("gpt-4o-mini"), critic_llm={"preset": "claude-x", "max_tokens": 9})
    assert str(config.get_actor_llm().spec()) == str(config.get_optimizer_llm().spec()) == "openai/gpt-4o-mini"
    assert (config.get_critic_llm().provider, config.get_critic_llm().max_tokens) == ("anthropic", 9)
    routed = LLMConfig.from_preset("openrouter/maker/model", api_key="sk-secret")
    assert (routed.provider, routed.model, routed.spec().api_key) == ("openrouter", "maker/model", "sk-secret")
    assert "sk-secret" not in repr(routed)


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.name)
def test_the_examples_load(path):
    assert load_config(path).env == json.loads(path.read_text("utf-8"))["env"]
