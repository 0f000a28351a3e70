import hashlib
import json
import shlex
from pathlib import Path

import pytest

from glee_mcp.errors import GleeError, UsageError
from graph_agent import LangChainNegotiationAgent, evaluate
from graph_agent.policies.loading import load_policy
from graph_agent.runs.manifest import PolicyRecord
from tests.evaluation.players import HALVES, command, halves, write
from tests.evaluation.test_resume import RUN, interrupt

LAZY = """
import json

def make(unused=0):
    def strategy(game):
        from lib.helper import strategy
        return strategy(game)
    return strategy

strategy = make()
"""


@pytest.fixture(autouse=True)
def project():
    write("agent.py", LAZY)
    write("lib/__init__.py", "")
    write("lib/helper.py", HALVES.format(share=0.5))


def record(spec):
    return PolicyRecord.of(load_policy(spec, in_process=True), None)


def keeping(share):
    return lambda game: halves(game) | ({"alice_gain": share} if game["phase"] == "offer" else {})


def test_a_run_folder_has_the_users_own_files_and_a_command_that_repeats_it():
    summary = evaluate("agent.py", **RUN, settings={"delta_1": [0.8, 0.9], "max_rounds": 4}, adjust=False, out="run")
    kept = json.loads(Path("run/run.json").read_bytes())
    paths = "agent.py", "lib/__init__.py", "lib/helper.py"
    assert kept["policies"][0]["files"] == {path: hashlib.sha256(Path(path).read_bytes()).hexdigest() for path in paths}
    again = command(*shlex.split(kept["command"])[2:], "--out", "again", "--json")
    assert json.loads(again.stdout) == summary
    assert json.loads(Path("again/run.json").read_bytes())["policies"] == kept["policies"]


def test_a_fingerprint_follows_the_entry_its_arguments_its_helpers_and_the_advisor(monkeypatch):
    prints = [record(spec).fingerprint for spec in ("agent.py", "agent.py:make()", "agent.py:make(1)")]
    assert record("agent.py:strategy").fingerprint == prints[0]
    write("lib/helper.py", HALVES.format(share=0.6))
    prints.append(record("agent.py").fingerprint)
    monkeypatch.setattr("glee_mcp.advisor.VERSION", "another")
    prints.append(record("agent.py").fingerprint)
    assert len(set(prints)) == 5 and all(prints)


def test_a_module_that_is_edited_after_its_import_keeps_the_identity_of_what_plays():
    write("mine.py", HALVES.format(share=0.5))
    before = record("mine:strategy")
    write("mine.py", HALVES.format(share=0.75))
    assert record("mine:strategy") == before


def test_a_models_record_has_its_settings_and_whole_prompts_but_no_key():
    agent = LangChainNegotiationAgent(
        system_prompt="Be firm.", api_key="sk-made-up-123456", base_url="http://127.0.0.1:9"
    )
    model = record(agent).model
    assert (model["provider"], model["name"], model["temperature"]) == ("openai", "gpt-4o-mini", 0.4)
    assert model["address"].startswith("http://127.0.0.1:9") and model["prompts"]["persuasion.seller"] == "Be firm."
    assert "made-up" not in str(record(agent))


@pytest.mark.parametrize(("out", "edited"), [(None, "agent.py"), ("run", "lib/helper.py")])
def test_resuming_refuses_an_edited_file_by_name_until_the_edit_is_undone(out, edited, capsys):
    interrupt("agent.py", out=out)
    text = Path(edited).read_text(encoding="utf-8")
    write(edited, text + "\nCHANGED = True\n")
    with pytest.raises(UsageError, match=f"{Path(edited).name} has changed"):
        evaluate("agent.py", **RUN, out=out, resume=True)
    write(edited, text)
    evaluate("agent.py", **RUN, out=out, resume=True)
    assert "Resuming: 10 of 20" in capsys.readouterr().err


def test_a_closure_has_no_identity_and_only_itself_takes_up_its_games(capsys):
    first = keeping(1)
    assert record(first).fingerprint is None
    interrupt(first)
    with pytest.raises(UsageError, match="another object"):
        evaluate(keeping(2), **RUN, resume=True)
    evaluate(first, **RUN, resume=True)
    assert "Resuming: 10 of 20" in capsys.readouterr().err


CRASHES_ONCE = """
import os, pathlib, lib.helper

games = set()

def strategy(game):
    games.add(game["game_id"])
    if len(games) == 5 and not os.path.exists("crashed"):
        pathlib.Path("crashed").touch()
        with open("lib/helper.py", "a", encoding="utf-8") as helper:
            helper.write("SHARE = 0.9")
        os._exit(1)
    return lib.helper.strategy(game)
"""


def test_a_crash_after_an_edit_stops_the_run_resumably(capsys):
    write("crashes.py", CRASHES_ONCE)
    with pytest.raises(GleeError, match=r"helper\.py has changed.*finished games are kept"):
        evaluate("crashes.py", **RUN)
    write("lib/helper.py", HALVES.format(share=0.5))
    resumed = evaluate("crashes.py", **RUN, resume=True)
    assert "Resuming: 4 of 20" in capsys.readouterr().err and resumed == evaluate("crashes.py", **RUN)


def test_a_gate_cannot_judge_two_files_that_play_the_same_through_one_helper():
    write("old.py", "from lib.helper import strategy")
    gate = evaluate("agent.py", "old.py", **RUN, fail_if="worse")["gate"]
    [failure] = gate["failures"]
    assert not failure["judged"] and "helper.py" in failure["reason"] and "--out" in failure["reason"]
    write("old.py", HALVES.format(share=0.5))
    assert evaluate("agent.py", "old.py", **RUN, fail_if="worse")["gate"]["passed"]
