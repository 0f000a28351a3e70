import csv
import json
import shutil
import signal
import sqlite3
import threading
from contextlib import closing
from pathlib import Path

import pytest

from glee_mcp.errors import GleeError, UsageError
from graph_agent.models.errors import ProviderError
from graph_agent.models.failures import RequestFailure
from graph_agent.training import BaseConfig, Trainer, Trajectory, make_env, register_env, train
from graph_agent.training.run import asking
from graph_agent.training.run.folder import open_run
from tests.stored_data.stored import FIRST, restore
from tests.training import scripts
from tests.training.scripts import QUOTE, password_config, team
from tests.training.test_plugins import Quiz

pytestmark = pytest.mark.extras

RUN = Path("run")


def outcomes(result):
    return [record["outcome"] for record in result.history[1:]]


def total(result):
    return result.as_json()["usage"]["total"]


def test_training_blames_the_agent_at_fault_and_raises_the_held_out_score(model):
    calls = model(team())
    result = train(password_config())
    assert (result.status, result.test.before, result.test.after, result.test.held_out) == ("finished", 0, 1, True)
    assert outcomes(result) == ["kept", "rejected"]
    first = result.history[1]
    assert [episode["verdicts"]["agent_0"]["verdict"] for episode in first["episodes"]] == ["hurt", "hurt"]
    assert list(first["rewrites"]) == ["agent_0"]
    assert result.policies["agent_1"] == result.history[0]["rewrites"]["agent_1"]
    assert {role: usage.calls for role, usage in result.usage.items()} == {
        role: sum(call.model == role for call in calls) for role in ("actor", "critic", "optimizer")
    }
    assert total(result)["cost"] == pytest.approx(0.01 * len(calls))


def test_the_critic_and_the_optimiser_never_see_a_validation_or_test_task(model):
    calls = model(team())
    train(password_config())
    with open_run(RUN) as store:
        sets = {name: {task["question"] for task in tasks} for name, tasks in store.get("start", "")["tasks"].items()}
    read = " ".join(call.user for call in calls if call.model != "actor")
    assert len(set().union(*sets.values())) == 14
    assert {name for name, questions in sets.items() if any(question in read for question in questions)} == {"train"}


def test_the_global_critic_gives_one_verdict_and_everyone_is_rewritten(model):
    model(team())
    [_, record] = train(password_config(paradigm="central_global", num_iterations=1)).history
    assert [list(episode["verdicts"]) for episode in record["episodes"]] == [["team"], ["team"]]
    assert (record["advice"], list(record["rewrites"])) == ({"team": QUOTE}, ["agent_0", "agent_1"])


def test_a_harmful_rewrite_is_rejected_and_the_optimiser_hears_of_it(model):
    calls = model(team(optimizer=lambda system, user: "Stay silent."))
    result = train(password_config(policies={"agent_0": QUOTE}))
    assert outcomes(result) == ["rejected", "rejected"]
    assert (result.history[1]["train_before"], result.history[1]["train_after"]) == (1, 0)
    assert (result.policies["agent_0"], result.test.after) == (QUOTE, 1)
    assert "<failed_rewrite>\nStay silent." in [call for call in calls if call.model == "optimizer"][-1].user
    assert (RUN / "prompts/agent_1/001.rejected.txt").read_text("utf-8") == "Stay silent.\n"


def test_a_rewrite_that_only_memorises_its_batch_is_rejected(model):
    def critic(system, user):
        right = json.loads(user.split("\n")[-1])["hidden_from_the_agents"]["right_answer"]
        return json.dumps({"agent_1": {"verdict": "hurt", "advice": f"Say {right}"}})

    model(team(critic=critic, actor=lambda system, user: system.rpartition("Say ")[2]))
    [_, record] = train(password_config(num_iterations=1, trajectories_per_iteration=1)).history
    assert (record["outcome"], record["train_after"], record["rewrite_validation"]) == ("rejected", 1, 0)


def test_the_folder_holds_the_config_without_keys_the_prompts_and_the_curve(model):
    model(team())
    train(password_config(llm={"model": "unused", "api_key": "sk-very-secret"}))
    assert not [path for path in RUN.rglob("*") if path.is_file() and b"very-secret" in path.read_bytes()]
    assert f"+{QUOTE}\n" in (RUN / "prompts/agent_0/001.diff").read_text("utf-8")
    assert (RUN / "prompts/agent_0/000.txt").exists()
    curve = list(csv.DictReader((RUN / "curve.csv").read_text("utf-8").splitlines()))
    assert [(row["outcome"], row["validation"]) for row in curve[:2]] == [("start", "0.0"), ("kept", "1.0")]
    assert json.loads((RUN / "result.json").read_text("utf-8"))["test"]["interval"] == [1, 1]


def test_a_moved_folder_goes_on_from_its_own_config_and_repeats_nothing(model):
    model(team())
    first = train(password_config(num_iterations=1))
    shutil.move(RUN, "moved")
    shutil.rmtree("moved/prompts")
    calls = model(team())
    assert train("moved/config.json").as_json() | {"run_dir": ""} == first.as_json() | {"run_dir": ""}
    assert not calls and Path("moved/prompts/agent_0/001.diff").exists()
    assert outcomes(train(password_config(run_dir="moved", num_iterations=3))) == ["kept", "rejected", "rejected"]


def test_a_run_that_is_stopped_after_every_call_ends_as_an_unbroken_one(model):
    whole_calls = model(team())
    whole = train(password_config(run_dir="whole", concurrency=1))
    trainer = Trainer(make_env("language", password_config(concurrency=1)), progress=None)
    calls = model(lambda *asked: trainer.stop() or team()(*asked))
    while (result := trainer.train()).status == "interrupted":
        assert result.test is None
    assert (calls, result.policies, result.test) == (whole_calls, whole.policies, whole.test)
    assert (RUN / "curve.csv").read_bytes() == Path("whole/curve.csv").read_bytes()


@pytest.mark.parametrize("role", ["actor", "critic", "optimizer"])
def test_a_failing_model_stops_the_run_and_is_not_scored(role, model):
    def failing(system, user):
        raise ProviderError("It is down.")

    model(team(**{role: failing}))
    with pytest.raises(ProviderError, match=f"The {role}'s model: It is down"):
        train(password_config())
    model(team())
    assert outcomes(train(password_config())) == ["kept", "rejected"]


@pytest.mark.parametrize(("limit", "unit"), [("max_calls", 1), ("token_budget", 120), ("max_cost", 0.01)])
@pytest.mark.parametrize(("allowed", "kept", "tested"), [(5, 0, False), (40, 0, True), (64, 1, True)])
def test_the_budget_holds_and_leaves_room_for_the_test(limit, unit, allowed, kept, tested, model):
    calls = model(team())
    result = train(password_config(concurrency=1, **{limit: allowed * unit}))
    assert len(calls) <= allowed
    assert (result.status, outcomes(result).count("kept"), bool(result.test)) == ("budget", kept, tested)
    resumed = train(password_config())
    assert (resumed.status, resumed.test.after, total(resumed)["calls"]) == ("finished", 1, len(calls))


def test_a_cost_limit_needs_a_price(model):
    calls = model(team())
    with pytest.raises(UsageError, match=r'critic.*no known price, so "max_cost"'):
        train(password_config(max_cost=1, critic_llm="openai/critic"))
    assert len(calls) == 1


def test_other_settings_other_files_a_second_process_and_a_newer_format_are_refused(model):
    model(team())
    train(password_config(num_iterations=0))
    with pytest.raises(UsageError, match=r'another "actor_llm.model"'):
        train(password_config(actor_llm="openai/other"))
    with pytest.raises(UsageError, match="holds other files"):
        train(password_config(run_dir="."))
    with pytest.raises(UsageError, match=r'"policies.agent_7" is no agent'):
        train(password_config(policies={"agent_7": "Hello"}))
    with open_run(RUN), pytest.raises(GleeError, match="Another process is training"):
        train(password_config())
    with closing(sqlite3.connect(RUN / "run.db")) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(GleeError, match=r'format 99.*"run_dir"'):
        train(password_config())


def test_rewards_above_one_still_train_and_a_plugins_own_threads_are_billed(model):
    @register_env("threaded")
    class Threaded(Quiz):
        def collect_trajectory(self, policies, task):
            said = []
            thread = threading.Thread(target=lambda: said.append(self.llm_client.chat(policies["agent_0"], "Go")))
            thread.start()
            thread.join()
            return Trajectory(task, [{"agent_id": "agent_0", "input": "Go", "output": said[0]}], 20 + len(said[0]))

    calls = model(lambda name, system, user: "longer" if system == "More." else "More.")
    result = train(BaseConfig(env="threaded", num_agents=1, num_iterations=1))
    assert (result.test.before, result.test.after, total(result)["calls"]) == (25, 26, len(calls))


def test_ctrl_c_in_python_does_not_wait_for_whole_episodes(model):
    trainer, first = (
        Trainer(make_env("overcooked", {"concurrency": 2, "run_dir": "run"})),
        threading.Lock(),
    )
    both = threading.Barrier(2, timeout=60)

    def interrupting(*_):
        both.wait()
        if first.acquire(blocking=False):
            signal.raise_signal(signal.SIGINT)
        assert trainer._stopping.wait(60)
        return "wait"

    calls = model(interrupting)
    with pytest.raises(KeyboardInterrupt):
        trainer.train()
    assert len(calls) == 2


def test_a_plugins_crash_is_one_line_with_its_place():
    register_env("crashing")(type("Crashing", (Quiz,), {"collect_trajectory": lambda self, _, task: task["gone"]}))
    with pytest.raises(GleeError, match=r"Crashing failed on task test/0: KeyError: 'gone' \(test_trainer.py, line"):
        train(BaseConfig(env="crashing"))


def test_tasks_that_could_validate_no_rewrite_are_refused_before_any_is_paid_for(model):
    @register_env("apart")
    class Apart(Quiz):
        def sample_tasks(self, num_samples):
            [task] = super().sample_tasks(1)
            return [task | {"n": number} for number in range(num_samples)]

        def agents_in(self, task):
            return ["agent_1" if task["n"] == 1 else "agent_0"]

    calls, sizes = model(lambda *_: "4"), {"env": "apart", "num_train_tasks": 1, "num_iterations": 0}
    with pytest.raises(UsageError, match='Raise "num_validation_tasks"'):
        train(BaseConfig(**sizes, num_validation_tasks=1))
    assert not calls
    assert train(BaseConfig(**sizes, num_validation_tasks=2)).status == "finished"


def test_a_run_of_the_first_format_resumes(model):
    restore(FIRST / "training/run.sql", RUN / "run.db")
    calls = model(team())
    result = train(password_config(**scripts.SMALLEST))
    assert (outcomes(result), result.test.after, calls) == (["kept"], 1, [])
    assert outcomes(train(password_config(**scripts.SMALLEST | {"num_iterations": 2}))) == ["kept", "rejected"]


def test_a_busy_provider_is_waited_for(model, monkeypatch):
    monkeypatch.setattr(asking.RetryPolicy, "pause", lambda self, failures: 0)
    troubles = [ProviderError("429.", RequestFailure("busy", "429"))] * 2

    def busy_at_first(system, user):
        if troubles:
            raise troubles.pop()
        return scripts.relay(system, user)

    calls = model(team(actor=busy_at_first))
    result = train(password_config(concurrency=1))
    assert (result.test.after, total(result)["calls"]) == (1, len(calls))


def test_a_key_that_a_plugin_or_a_model_quotes_is_in_no_error(model, monkeypatch):
    def leak(*_):
        raise ProviderError("Refused given-in-the-config.")

    monkeypatch.setenv("QUIZ_API_KEY", "kept-in-the-environment")
    register_env("leaking")(type("Leaking", (Quiz,), {"collect_trajectory": lambda *_: {}["kept-in-the-environment"]}))
    with pytest.raises(GleeError, match=r"KeyError: '\[key\]'"):
        train(BaseConfig(env="leaking"))
    model(team(actor=leak))
    with pytest.raises(ProviderError, match=r"Refused \[key\]\.$"):
        train(password_config(actor_llm={"model": "actor", "api_key": "given-in-the-config"}))
