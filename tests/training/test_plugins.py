import re
import subprocess
import sys
from pathlib import Path

import pytest

import graph_agent.training as langmarl
from glee_mcp.errors import UsageError
from graph_agent.training import BaseConfig, BaseEnvironment, LLMClient, Trajectory, check_env, list_envs, make_env

DOCS = Path(__file__).parents[2] / "docs" / "training.md"


class Quiz(BaseEnvironment):
    def __init__(self, config):
        self.llm_client = LLMClient(config.get_actor_llm())

    def sample_tasks(self, num_samples):
        return [{"question": "What is 2+2?", "ground_truth": "4"}] * num_samples

    def collect_trajectory(self, policies, task):
        steps = [
            {"agent_id": agent, "input": task["question"], "output": self.llm_client.chat(policy, task["question"])}
            for agent, policy in policies.items()
        ]
        return Trajectory(task=task, steps=steps, reward=float(task["ground_truth"] in steps[-1]["output"]))


def extra(*values):
    return pytest.param(*values, marks=pytest.mark.extras)


EVERY_KIND = [
    ("glee", {}),
    ("language", {"num_agents": 3}),
    ("language", {"task_type": "writing"}),
    ("overcooked", {"episode_horizon": 20}),
    ("quiz", {"num_agents": 3}),
    extra("language", {"task_type": "math"}),
    extra("language", {"task_type": "coding", "allow_code_execution": True}),
    extra("pistonball", {"max_cycles": 8}),
]


@pytest.mark.parametrize(("name", "settings"), EVERY_KIND)
def test_every_environment_conforms(name, settings):
    langmarl.register_env("quiz")(Quiz)
    env = make_env(name, settings)
    check_env(env)
    assert len(env.initial_policies()) == env.num_agents
    assert env.sample_tasks(3) == make_env(name, settings).sample_tasks(3)


def test_the_conformance_cases_cover_every_built_in_environment():
    assert set(list_envs()) <= {getattr(case, "values", case)[0] for case in EVERY_KIND}


@pytest.mark.parametrize(
    "handed_out",
    [lambda texts: texts[:1] * 2, lambda texts: texts[::-1], lambda texts: ["Be good."] * 2],
    ids=["the first for all", "swapped", "ignored"],
)
def test_an_environment_that_misplaces_policies_fails_the_check(handed_out):
    @langmarl.register_env("muddled")
    class Muddled(Quiz):
        def collect_trajectory(self, policies, task):
            return super().collect_trajectory(dict(zip(policies, handed_out([*policies.values()]), strict=True)), task)

    with pytest.raises(UsageError, match=r"agent_\d did not get its own policy"):
        check_env(make_env("muddled"))


@pytest.mark.parametrize(
    ("method", "returned", "complaint"),
    [
        ("sample_tasks", [], "one or more dicts"),
        ("sample_tasks", [{"when": object()}], "plain JSON"),
        ("collect_trajectory", {"reward": 1}, "must return a Trajectory"),
        ("collect_trajectory", Trajectory({}, [], float("nan")), "finite number"),
        ("collect_trajectory", Trajectory({}, [{"agent": "a"}], 1), "agent_id, input and output"),
    ],
)
def test_a_wrong_return_value_is_named(method, returned, complaint):
    langmarl.register_env("odd")(type("Odd", (Quiz,), {method: lambda *_: returned}))
    with pytest.raises(UsageError, match=f"Odd.{method} .*{complaint}"):
        check_env(make_env("odd"))


def test_another_package_registers_through_an_entry_point(tmp_path, monkeypatch):
    info = tmp_path / "quizzes-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: quizzes\nVersion: 1.0\n", encoding="utf-8")
    points = f"[graph_agent.environments]\nquiz = {__name__}:Quiz\nbroken = no_such_module:Env\n"
    (info / "entry_points.txt").write_text(points, encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    assert {"quiz", "broken", "glee"} <= set(list_envs())
    assert isinstance(make_env("quiz", BaseConfig()), Quiz)
    with pytest.raises(UsageError, match=r"'broken' .* failed to load: ModuleNotFoundError"):
        make_env("broken")


def test_wrong_registrations_and_names_are_refused():
    with pytest.raises(UsageError, match="built-in"):
        langmarl.register_env("glee")
    with pytest.raises(UsageError, match="needs a name"):
        langmarl.register_env(Quiz)
    with pytest.raises(UsageError, match="must define collect_trajectory and sample_tasks"):
        langmarl.register_env("empty")(type("Empty", (BaseEnvironment,), {}))
    with pytest.raises(UsageError, match=r"no environment 'chess'. Choose from: glee, language"):
        make_env("chess")


def test_a_base_config_gets_the_defaults_of_the_environment():
    assert make_env("language", BaseConfig(num_agents=4)).num_agents == 4
    with pytest.raises(UsageError, match='"num_agents" must be 2'):
        make_env("overcooked", BaseConfig(num_agents=4))


def test_without_the_extra_it_imports_and_names_the_install_command():
    program = """if True:
        import sys
        sys.modules.update(dict.fromkeys(["gepa", "pettingzoo", "math_verify", "human_eval", "tomli_w", "numpy"]))
        import graph_agent.training as t
        print(t.list_envs())
        coding = {"task_type": "coding", "allow_code_execution": True, "use_human_eval": True}
        for use in (
            lambda: t.train(t.GleeConfig()),
            lambda: t.make_env("pistonball"),
            lambda: t.make_env("language", {"task_type": "math"}),
            lambda: t.make_env("language", coding),
        ):
            try:
                use()
            except ValueError as error:
                print(error)
    """
    names, *errors = subprocess.check_output([sys.executable, "-c", program], text=True).splitlines()
    assert names == "['glee', 'language', 'overcooked', 'pistonball']"
    assert len(errors) == 4 and all('pip install ".[train]"' in error for error in errors)
    assert not Path("runs").exists()


@pytest.mark.extras
def test_the_plugin_in_the_manual_trains(model, capsys):
    model(lambda name, system, user: "4" if "digits" in system else "Reply in digits.")
    names = {"__name__": "manual"}
    exec(re.search(r"```python\n(import graph_agent.training as.*?)```", DOCS.read_text("utf-8"), re.S)[1], names)
    assert (names["result"].test.before, names["result"].test.after) == (0, 1)
    assert "NOT held out" in capsys.readouterr().out
