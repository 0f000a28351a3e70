"""Puts stored data in place, and compares what it gives now with what its release gave."""

import csv
import hashlib
import io
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

FIRST = Path(__file__).with_name("43662a8")
SECOND = Path(__file__).with_name("f5684ea")

WORDING = {"summary", "notes", "prompt", "expects", "cause", "example", "verdict"}
MARGINS = {"stderr", "interval", "better", "judged", "clearly_below_leader", "costliest", "largest_costs", "adjusted"}
MARGIN_ENDINGS = ("_stderr", "_interval", "_low", "_high")
OLD_MEASURES = ("deal_rate", "efficiency", "fairness", "own_gain", "undefined")
UNIT_COUNTS = ("bought_", "passed_")


def stored(path):
    return path.read_bytes().decode()


def local_values(folder, model_url=""):
    """What the releases store about the place where they run, by the mark that stands for it in our copies.

    The digests are taken as f5684ea takes them. They describe stored bytes, so they never follow a change of the code.
    """

    def sha256(text):
        return hashlib.sha256(text.encode()).hexdigest()

    def digest(*policies):
        return sha256(json.dumps(policies, separators=(",", ":")))[:20]

    players = str(folder.resolve() / "players.py")
    prompts = ["Split evenly."] * 4 + ["Say yes."] * 2 + ["Split evenly."] * 4
    model = json.dumps(["openai", "small", 0.25, None, model_url, prompts, 400, False, None, None, None, False])
    return {
        "<players.py>": players.replace("'", "''"),
        "<digest of players.py>": digest(players),
        "<digest of players.py twice>": digest(players, players),
        "<digest of model.toml>": digest(model),
        "<fingerprint of model.toml>": sha256(model),
    }


def restore(source, path, values=None):
    """Copy a file or a folder to `path`, with `values` for their marks. An SQL dump becomes its database."""
    if source.is_dir():
        for each in source.iterdir():
            restore(each, path / each.name.removesuffix(".sql"), values)
        return
    text = stored(source)
    for mark, value in (values or {}).items():
        text = text.replace(mark, value)
    path.parent.mkdir(parents=True, exist_ok=True)
    if source.suffix == ".sql":
        with closing(sqlite3.connect(path)) as db:
            db.executescript(f"PRAGMA synchronous = OFF; {text}")
    else:
        path.write_bytes(text.encode())


def records(text, name):
    """The rows of a CSV file, or the lines of a JSONL file."""
    if name.endswith(".csv"):
        return list(csv.DictReader(io.StringIO(text, newline="")))
    return [json.loads(line) for line in text.splitlines()]


def records_in(path):
    return records(stored(path), path.name)


def facts(value):
    """`value`, less its sentences for people and all that follows from the formula of an interval."""
    if isinstance(value, list):
        return [facts(each) for each in value]
    if not isinstance(value, dict):
        return value
    found = {key: facts(each) for key, each in value.items() if key not in WORDING and not _is_margin(key)}
    if "effects" in found:
        found["effects"] = [effect for effect in found["effects"] if not effect.get("role")]
    if "worst_games" in found:
        found["worst_games"] = [[game["match_id"], len(game["moves"])] for game in value["worst_games"]]
    return found


def _is_margin(key):
    return key in MARGINS or (key.endswith(MARGIN_ENDINGS) and not key.startswith(UNIT_COUNTS))


def _has_forfeits(figures):
    """The releases measured a forfeit as a game without trade."""
    in_a_row = figures.get("outcome") in ("timeout", "invalid_moves_exceeded")
    return in_a_row or figures.get("forfeits") or figures.get("own_gain_undefined")


def assert_holds(now, released, where="the result"):
    """`now` has all of `released`. Its objects may have further keys, and its numbers another last digit."""
    if isinstance(released, dict) and isinstance(now, dict):
        assert not released.keys() - now.keys(), f"{where} has lost keys"
        for key, value in released.items():
            if not (key.startswith(OLD_MEASURES) and _has_forfeits(now)):
                assert_holds(now[key], value, f"{where} > {key}")
    elif isinstance(released, list) and isinstance(now, list):
        assert len(now) == len(released), where
        for place, pair in enumerate(zip(now, released, strict=True)):
            assert_holds(*pair, f"{where} > {place}")
    elif isinstance(released, float) and where.endswith(OLD_MEASURES):  # a mean is rounded, and a tie goes either way
        assert now == pytest.approx(released, abs=1.01e-4), where
    else:
        assert now == (pytest.approx(released, rel=1e-9) if isinstance(released, float) else released), where


def assert_export_as_released(text, path):
    assert_holds(records(text, path.name), records_in(path), path.name)


def assert_as_released(value, name):
    """Compare with what f5684ea gave when it took the same steps on the same stored data."""
    assert_holds(facts(value), json.loads(stored(SECOND / "gave" / f"{name}.json")), name)
