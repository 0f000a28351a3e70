"""`glee-agent train` as a process, against a model server on loopback."""

import json
import os
import signal
import subprocess
import sys
import threading
from collections import Counter
from pathlib import Path

import pytest

from graph_agent.policies.loading import load_policy
from graph_agent.training import GleeConfig, LanguageTaskConfig, train
from tests.models.serving import SILENCE, real_model, scripted_model
from tests.training.scripts import SMALLEST, optimizer, over_http, password_settings, team


def start(*arguments):
    return subprocess.Popen(
        [sys.executable, "-m", "graph_agent", *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
    )


def training(settings):
    Path("config.json").write_text(json.dumps(settings), encoding="utf-8")
    return start("train", "--config", "config.json", "--json")


def output(process):
    out, err = process.communicate(timeout=200)
    assert process.returncode == 0, err
    return json.loads(out)


@pytest.mark.slow
def test_a_bad_config_is_one_line_and_status_2():
    process = training({"env": "overcooked", "layuot": "cramped_room"})
    assert process.communicate() == (
        "",
        'glee-agent: config.json: "layuot" is not a key here. Did you mean "layout"?\n',
    )
    assert process.returncode == 2


@pytest.mark.slow
def test_a_plugins_traceback_hides_a_key_and_its_prints_stay_off_stdout(monkeypatch):
    monkeypatch.setenv("QUIZ_API_KEY", "kept-in-the-environment")
    plugin = """if True:
        import os
        from graph_agent.training import BaseEnvironment, register_env

        @register_env("leaking")
        class Leaking(BaseEnvironment):
            sample_tasks = collect_trajectory = None

            def __init__(self, config):
                os.write(1, b"Hello")
                raise RuntimeError(os.environ["QUIZ_API_KEY"])
    """
    Path("leaking.py").write_text(plugin, encoding="utf-8")
    process = training({"env": "leaking", "plugins": "leaking.py"})
    out, err = process.communicate()
    assert (process.returncode, out, err.splitlines()[-1]) == (1, "", "RuntimeError: [key]")
    assert "Hello" in err


@pytest.mark.extras
def test_a_killed_run_resumes_and_no_answered_question_is_asked_again():
    answered, reached = [], threading.Event()

    def reply(request):
        if len(answered) == 33 and not reached.is_set():  # halfway through an episode of the first rewrite
            reached.set()
            return SILENCE
        answered.append((request.system, request.user))
        return over_http(team())(request)

    with scripted_model(reply) as server:
        settings = password_settings(server.base_url, concurrency=1, num_iterations=1)
        with training(settings) as process:
            assert reached.wait(200)
            process.kill()
        result = output(training(settings))
    assert (result["status"], result["kept"], result["test"]["before"], result["test"]["after"]) == (
        "finished",
        1,
        0,
        1,
    )
    assert result["usage"]["total"]["calls"] == len(answered) == len(server.requests) - 1
    assert [asked for asked, times in Counter(answered).items() if times > 1 and "ready" not in asked[1]] == []


@pytest.mark.extras
@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl+C cannot be sent to one process")
def test_ctrl_c_waits_for_the_calls_in_flight_and_stores_them():
    reached, released = threading.Event(), threading.Event()

    def reply(request):
        if request["model"] == "actor":
            reached.set()
            released.wait(200)
        return over_http(team())(request)

    with scripted_model(reply) as server, training(password_settings(server.base_url)) as process:
        assert reached.wait(200)
        process.send_signal(signal.SIGINT)
        assert any("Ctrl+C again" in line for line in process.stderr)
        released.set()
        result = output(process)
    assert (result["status"], result["test"]) == ("interrupted", None)
    assert result["usage"]["total"]["calls"] == len(server.requests) <= 6


@pytest.mark.extras
def test_training_on_glee_writes_a_policy_that_eval_rates_higher():
    def reply(request):
        if request.system.startswith("You are the critic"):
            return {"bargaining_bob": {"verdict": "hurt", "reason": "It left.", "advice": "Take the offer."}}
        if request.system.startswith(("You merge", "You rewrite")):
            return optimizer(request.system, request.user)
        return {"decision": "accept" if "Take the offer." in request.system else "walkaway"}

    with scripted_model(reply) as server:
        sizes = {"num_iterations": 1, "num_train_tasks": 2, "num_validation_tasks": 4, "num_test_tasks": 12}
        llm = {"model": "m", "base_url": server.base_url}
        result = train(GleeConfig(families="bargaining", roles="bob", llm=llm, run_dir="run", **sizes))
        assert result.test.interval[0] > 0
        arguments = ("--family", "bargaining", "--games", "8", "--seed", "1", "--jobs", "1", "--json")
        rated = output(start("eval", "run/policy.toml", "run/start/policy.toml", *arguments))
    trained, untrained = (policy["families"]["bargaining"]["rating"] for policy in rated["policies"])
    assert trained > untrained


@pytest.mark.model
def test_the_real_model_runs_an_iteration_on_glee_and_on_language():
    with real_model() as server:
        llm = {"model": "smollm2", "base_url": server.base_url, "temperature": 0, "max_tokens": 48}
        common = {"llm": llm, "critic_llm": llm | {"max_tokens": 96}, "max_episode_chars": 600, **SMALLEST}
        short = {"bargaining_bob": "You bargain. Answer in JSON."}
        on_glee = train(GleeConfig(families="bargaining", roles="bob", policies=short, **common))
        on_language = train(LanguageTaskConfig(**common))
    for result in (on_glee, on_language):
        assert (result.status, len(result.history), result.test.held_out) == ("finished", 2, True)
        assert all(result.usage[role].output_tokens > 0 for role in ("actor", "critic"))
    # It rambles past the token limit, and a rewrite that was cut off must not become a prompt.
    rewriting = [result for result in (on_glee, on_language) if "optimizer" in result.replies]
    assert rewriting
    assert all(each.history[1]["rewrites"] or each.replies["optimizer"]["unfinished"] for each in rewriting)
    assert load_policy(str(on_glee.run_dir / "policy.toml")).model == "smollm2"
