"""Training with models that think, are cut off, are refused or give no move."""

import json
import sqlite3
import tomllib
from contextlib import closing
from pathlib import Path

import pytest

from glee_mcp.errors import UsageError
from graph_agent.models.errors import ProviderError
from graph_agent.models.responses import Reply
from graph_agent.models.usage import Usage
from graph_agent.policies.loading import load_policy
from graph_agent.training import GleeConfig, make_env, train
from graph_agent.training.run.folder import open_run
from tests.models.serving import Http, completion, scripted_model
from tests.stored_data.stored import FIRST, restore
from tests.training import scripts
from tests.training.scripts import QUOTE, SMALLEST, over_http, password_config, relay, team
from tests.training.test_language import ADD, CODING, answered

pytestmark = pytest.mark.extras

RUN = Path("run")
CUT_OFF = Reply("", Usage(), "unfinished", "cut off")
REFUSED = Reply("", Usage(), "refusal", "content_filter")


def episodes():
    with open_run(RUN) as store:
        return store.all("episode")


def restore_format_1():
    restore(FIRST / "training/run.sql", RUN / "run.db")


def test_no_role_is_read_with_its_thinking():
    def reply(request):
        return '<thinking>Answer: Oban? {"agent_1": "Stay silent."}</thinking>' + over_http(team())(request)

    with scripted_model(reply) as server:
        result = train(password_config(server.base_url, **SMALLEST))
    assert (result.test.after, result.warnings()) == (1, [])
    assert "Oban" not in json.dumps([result.history, episodes()])


def test_answers_are_read_past_thinking_braces_and_future_imports(model):
    question = {"question": "Where?", "answer": "Port Ellen"}
    assert answered(make_env("language"), question, "<think>Answer: Oban? No.</think>Port Ellen")[0] == 1
    assert answered(make_env("language", {"qa_metric": "exact_match"}), question | {"answer": "A"}, "")[0] == 0
    code = "```python\nfrom __future__ import annotations\n\ndef add(a: Unknown, b):\n    return a + b\n```"
    assert answered(make_env("language", CODING), ADD, code)[0] == 1
    model(lambda *_: 'The set {1, 2} is small. {"criterion_1": 4}')
    assert answered(make_env("language", {"task_type": "writing"}), {"prompt": "?", "rubric": "Fine"}, "Hi")[0] == 0.75


@pytest.mark.parametrize(
    ("reply", "cause"), [(CUT_OFF, "max_tokens"), (REFUSED, "content_filter"), ("<think>Hm.</think>", "empty")]
)
@pytest.mark.parametrize("role", ["actor", "critic", "optimizer"])
def test_a_model_that_gives_nothing_usable_stops_the_run_before_anything_is_scored(role, reply, cause, model):
    model(lambda name, system, user: reply if name == role else team()(name, system, user))
    with pytest.raises(ProviderError, match=f"The {role}'s model .*{cause}"):
        train(password_config(**SMALLEST))
    assert episodes() == []
    model(team())
    assert train(password_config(actor_llm={"model": "actor", "max_tokens": 999}, **SMALLEST)).test.after == 1


def test_a_failure_inside_a_200_reply_is_never_scored():
    def reply(request):
        if request["model"] != "actor" or "replied:" not in request.user:
            return over_http(team())(request)
        body = completion(request, "", "error")
        body["choices"][0]["error"] = {"code": 402, "message": "Insufficient credits"}
        return Http(200, body)

    with scripted_model(reply) as server, pytest.raises(ProviderError, match="Insufficient credits"):
        train(password_config(server.base_url, **SMALLEST))
    assert episodes() == []


@pytest.mark.parametrize("role", ["critic", "optimizer"])
def test_a_cut_off_reply_is_no_verdict_and_no_prompt_and_the_result_says_so(role):
    def reply(request):
        text = over_http(team())(request)
        return Http(200, completion(request, text, "length")) if request["model"] == role and text != "{}" else text

    with scripted_model(reply) as server:
        result = train(password_config(server.base_url, **SMALLEST))
    assert (result.history[1]["outcome"], result.replies[role]["unfinished"]) == ("unchanged", 1)
    assert str(result).index(f"replies of the {role} held no") < str(result).index("Held-out reward")


def test_advice_whose_merge_was_cut_off_is_used_as_it_is(model):
    model(team(optimizer=lambda system, user: CUT_OFF if "You merge" in system else scripts.optimizer(system, user)))
    assert train(password_config(num_iterations=1)).history[1]["advice"] == {"agent_0": QUOTE}


def test_an_actors_stored_reply_keeps_its_kind(model):
    model(team(actor=lambda system, user: REFUSED if "replied:" in user else relay(system, user)))
    first = train(password_config(num_iterations=0, concurrency=1))
    with closing(sqlite3.connect(RUN / "run.db")) as db, db:
        db.execute("DELETE FROM records WHERE kind = 'episode'")
        [key] = db.execute("SELECT key FROM calls WHERE kind = 'refusal'").fetchone()
    calls = model(team())
    assert (train(password_config(num_iterations=0)).replies, calls) == (first.replies, [])
    assert first.replies["actor"]["refused"] == first.replies["actor"]["total"] / 2
    with open_run(RUN) as store:
        assert (store.reply(key, None).kind, store.reply(key, None).detail) == ("refusal", "content_filter")


@pytest.mark.parametrize(
    ("text", "max_tokens", "used"),
    [("<think>Hm.</think>Yes", 21, "Yes"), ("Yes", 20, None), ("<think>Yes", None, None), ("", None, None)],
)
def test_a_reply_of_the_first_format_is_used_only_if_it_was_a_whole_answer(text, max_tokens, used):
    restore_format_1()
    with closing(sqlite3.connect(RUN / "run.db")) as db, db:
        db.execute("INSERT INTO calls VALUES ('k', 'test', 'actor', ?, 1, 100, 20, NULL)", [json.dumps(text)])
    with open_run(RUN) as store:
        reply = store.reply("k", max_tokens)
    assert (reply and reply.text) == used


def test_a_setting_that_an_old_run_lacks_counts_as_changed_once_it_is_set():
    restore_format_1()
    actor = {"model": "actor", "input_price": 1, "output_price": 5, "reasoning_effort": "high"}
    with pytest.raises(UsageError, match=r'another "actor_llm.reasoning_effort"'):
        train(password_config(actor_llm=actor, **SMALLEST))


def test_training_on_a_model_that_writes_prose_says_so_before_its_reward(model):
    model(lambda *_: "Lovely weather.")
    result = train(GleeConfig(families="persuasion", roles="buyer", **SMALLEST | {"num_iterations": 0}))
    actor = result.as_json()["replies"]["actor"]
    assert (actor["total"], actor["without_move"], actor["mostly_without_move"]) == (10, 10, True)
    assert str(result).index("10 of 10 replies") < str(result).index("Held-out reward")


def test_the_actors_settings_are_trained_with_and_exported(model):
    calls = model(lambda *_: '{"reasoning": "Too dear.", "decision": "no"}')
    settings = {"reasoning_effort": "low", "context_window": 9000, "request_fields": {"seed": 1}, "reason_first": True}
    env = make_env("glee", {"families": "persuasion", "roles": "buyer", "llm": {"model": "m", **settings}})
    env.collect_trajectory(env.initial_policies(), env.sample_tasks(1)[0])
    assert "- reasoning:" in calls[0].user
    text = env.export(env.initial_policies())["policy.toml"]
    Path("policy.toml").write_text(text, encoding="utf-8")
    assert tomllib.loads(text).items() >= settings.items() and load_policy("policy.toml").reason_first
    with pytest.raises(UsageError, match='"reason_first" is for the glee environment'):
        make_env("language", {"llm": {"model": "m", "reason_first": True}})
