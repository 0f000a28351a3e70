"""Training goes on from the run folders that f5684ea wrote, whose `run.db` has format 2."""

import json

import pytest

from tests.models.serving import scripted_model
from tests.stored_data.running import Installed
from tests.stored_data.stored import SECOND, assert_as_released, assert_holds, facts, restore, stored

pytestmark = pytest.mark.extras

START, TRAINED = "Walk away.", "Take any offer."
VERDICT = {"reason": "It left money behind.", "verdict": "hurt", "advice": "Accept."}


def model_reply(request):
    if request["model"] == "critic":
        return {"bargaining_bob": VERDICT}
    if request["model"] == "optimizer":
        return f"```\n{TRAINED}\n```"
    return {"decision": "accept" if TRAINED in request.system else "walkaway"}


@pytest.fixture
def model(monkeypatch):
    with scripted_model(model_reply) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.base_url)
        yield server


def train(folder, name):
    restore(SECOND / "training" / name, folder / name)
    result = Installed(folder).summary(f"train --config {name}/config.json")
    del result["run_dir"]
    return result


def test_a_finished_run_gives_its_result_again_and_calls_no_model(tmp_path, model):
    printed = json.loads(stored(SECOND / "gave/training_finished.json"))
    assert_holds(facts(train(tmp_path, "finished")), printed)
    assert not model.requests


def test_an_interrupted_run_goes_on_and_plays_no_stored_episode_again(tmp_path, model):
    result = train(tmp_path, "interrupted")
    assert result["policies"] == {"bargaining_bob": TRAINED}
    assert model.requests and not any(START in request.system for request in model.requests)
    assert_as_released({key: result[key] for key in ("status", "iterations", "kept", "test")}, "training_resumed")
