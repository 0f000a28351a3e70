import gzip
import json
import sys
from pathlib import Path

import pytest

from glee_mcp.errors import UsageError
from graph_agent.models.errors import ProviderError
from graph_agent.training import make_env
from graph_agent.training.environments.language import mathematics

CODING = {"task_type": "coding", "allow_code_execution": True}
ADD = {
    "prompt": 'import math\n\ndef add(a, b):\n    """Add."""\n',
    "entry_point": "add",
    "test": "def check(f):\n    assert f(1, 2) == 3",
}
HOTPOT = {"_id": "1", "question": "Where?", "answer": "Torvale", "context": [["Mill", ["It is", " in Torvale."]]]}


def answered(env, task, reply):
    env.reset(task)
    env.step("agent_0", "Over to you.")
    _, reward, done, info = env.step("agent_1", reply)
    assert done
    return reward, info


def test_each_agent_sees_the_earlier_replies_and_the_last_one_answers(model):
    calls = model(lambda name, system, user: {"A": "Torvale?", "B": "Surely.", "C": "Answer: Dunmere"}[system])
    env = make_env("language", {"num_agents": 3})
    episode = env.collect_trajectory({"agent_0": "A", "agent_1": "B", "agent_2": "C"}, HOTPOT)
    assert [("Torvale?" in call.user, "Surely." in call.user) for call in calls] == [(0, 0), (1, 0), (1, 1)]
    assert "Mill: It is in Torvale." in calls[0].user
    assert (episode.reward, episode.metadata["right_answer"]) == (0, "Torvale")


def test_playing_out_of_turn_is_refused():
    env = make_env("language")
    with pytest.raises(UsageError, match="Call reset"):
        env.step("agent_0", "Hello")
    assert list(env.reset(HOTPOT)) == ["agent_0"]
    with pytest.raises(UsageError, match="not agent_1's turn"):
        env.step("agent_1", "Hello")


@pytest.mark.parametrize(
    ("right", "reply", "exact", "f1"),
    [
        ("the Salt Lighthouse", "Thinking.\n**Answer:** Salt lighthouse.", 1, 1),
        ("river snails", "Answer: small river snails", 0, 0.8),
        ("yes", "Answer: yes indeed", 0, 0),
        (1921, "1921", 1, 1),
        (1921.0, "1921", 1, 1),
        ("Zoe\u0308", "Zo\xeb", 1, 1),
        ("slate", "", 0, 0),
    ],
)
def test_questions_are_scored_as_hotpotqa_scores_them(right, reply, exact, f1):
    task = {"question": "?", "answer": right}
    assert answered(make_env("language"), task, reply)[0] == pytest.approx(f1)
    assert answered(make_env("language", {"qa_metric": "exact_match"}), task, reply)[0] == exact


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.jsonl", f"\r\n{json.dumps(HOTPOT)}\r\n\r\n".encode("utf-16")),
        ("t.json", json.dumps([HOTPOT], indent=1).encode()),
        ("t.jsonl", json.dumps({f"{key.title()} ": value for key, value in HOTPOT.items()}).encode()),
        ("t.jsonl.gz", gzip.compress(json.dumps(HOTPOT).encode(), mtime=0)),
        (
            "t.jsonl",
            json.dumps(HOTPOT | {"context": {"title": ["Mill"], "sentences": [["It is", " in Torvale."]]}}).encode(),
        ),
    ],
    ids=["utf-16", "array", "headings as keys", "gzip", "hugging face"],
)
def test_task_files_are_read_as_they_are_published(name, content):
    Path(name).write_bytes(content)
    [task] = make_env("language", {"tasks_file": name}).sample_tasks(5)
    assert task == {key: HOTPOT[key] for key in ("question", "answer", "context")}


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ('{"question": "?"', "line 3, column 17 is not JSON"),
        ('{"question": "?"}', 'line 3 is no qa task: "answer" is missing'),
        ('{"question": " ", "answer": "a"}', 'line 3 .*"question" must not be blank'),
        ('{"question": "?", "answer": "a", "context": [3]}', 'line 3 .*"context.0"'),
        ("```", "line 3 starts with a Markdown fence"),
        ('"text"', "line 3 is not a JSON object"),
    ],
)
def test_a_bad_task_file_names_the_line(line, complaint):
    Path("t.jsonl").write_text(f"{json.dumps(HOTPOT)}\n\n{line}\n", encoding="utf-8")
    with pytest.raises(UsageError, match=f"t.jsonl, {complaint}"):
        make_env("language", {"tasks_file": "t.jsonl"})


def test_the_judge_marks_writing_against_the_tasks_rubric(model):
    calls = model(lambda *_: 'Marks: {"criterion_1": 5, "criterion_2": 3}')
    env = make_env("language", {"task_type": "writing", "judge_llm": "openai/judge"})
    reward, info = answered(env, {"prompt": "A poem", "rubric": ["Rhymes", "Short"]}, "Roses.")
    assert (reward, info["marks_out_of_5"]) == (0.75, {"Rhymes": 5, "Short": 3})
    assert (calls[0].model, json.loads(calls[0].user)["piece"]) == ("judge", "Roses.")


def test_a_judge_that_gives_no_marks_is_not_the_writers_fault(model):
    model(lambda *_: '{"criterion_1": 11}')
    with pytest.raises(ProviderError, match="judge_llm"):
        answered(make_env("language", {"task_type": "writing"}), {"prompt": "A poem", "rubric": "Rhymes"}, "Roses.")


@pytest.mark.extras
def test_mathematics_is_compared_by_value_and_an_endless_answer_is_wrong(monkeypatch):
    env = make_env("language", {"task_type": "math"})
    for task in env.sample_tasks(100):
        assert answered(env, task, rf"So \boxed{{{task['answer']}}}")[0] == 1
    half = {"problem": "?", "answer": r"\frac{1}{2}"}
    assert [answered(env, half, reply)[0] for reply in (r"\boxed{0.5}", r"\boxed{2}", "No idea")] == [1, 0, 0]
    assert answered(env, {"question": "?", "answer": "3 + 1 = 4\n#### 1,200"}, r"\boxed{1200}")[0] == 1
    with monkeypatch.context() as patch:
        patch.setattr(mathematics, "COMPARE_SECONDS", 0.5)
        reward, info = answered(env, half, r"\boxed{9^{9^{9^{9}}}}")
    assert reward == 0 and "too long" in info["problem"]
    assert answered(env, half, "It is 1/2")[0] == 1


def test_code_runs_only_on_explicit_opt_in():
    with pytest.raises(UsageError, match=r'no sandbox.*"allow_code_execution": true'):
        make_env("language", {"task_type": "coding"})


@pytest.mark.extras
@pytest.mark.parametrize(
    ("reply", "result"),
    [
        ("```python\ndef add(a, b):\n    return math.floor(a + b)\n```\nUse:\n```\nadd(1, 2)\n```", "passed"),
        ("return a + b", "passed"),
        ("    return a - b", "failed: AssertionError"),
        ("I cannot.", "failed: SyntaxError"),
        ("import sys; sys.exit(0)", "failed: SystemExit"),
        ("import os; os._exit(0)", "stopped"),
        ("import os; return 3 + ('OPENAI_API_KEY' in os.environ)", "passed"),
    ],
)
def test_code_passes_only_by_passing_its_tests_and_sees_no_key(reply, result, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
    reward, info = answered(make_env("language", CODING), ADD, reply)
    assert info["tests"].startswith(result) and reward == (result == "passed")


@pytest.mark.extras
def test_code_is_held_to_its_limits():
    assert "over 0.3 s" in answered(make_env("language", CODING | {"code_seconds": 0.3}), ADD, "while 1: 0")[1]["tests"]
    env = make_env("language", CODING)
    assert answered(env, ADD, "open('left.txt', 'w').close(); return 3")[0] == 1
    assert not Path("left.txt").exists()
    if sys.platform == "linux":
        assert "MemoryError" in answered(env, ADD, "bytearray(2 << 30)")[1]["tests"]


@pytest.mark.extras
def test_humanevals_own_solutions_pass():
    from human_eval.data import read_problems

    env = make_env("language", CODING | {"use_human_eval": True})
    assert len(env.sample_tasks(1000)) == 164
    for problem in [*read_problems().values()][::40]:
        assert answered(env, problem, problem["canonical_solution"])[0] == 1
