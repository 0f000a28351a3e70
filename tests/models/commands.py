"""Running the real commands, and reading what they left."""

import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing


def glee_agent(*arguments, timeout=280, **environment):
    """The finished process, with what it printed for `--json` as `.summary`."""
    done = subprocess.run(
        [sys.executable, "-m", "graph_agent", *map(str, arguments), "--json"],
        env=os.environ | {"PYTHONIOENCODING": "cp1252"} | environment,
        capture_output=True,
        encoding="cp1252",
        timeout=timeout,
    )
    assert "Traceback" not in done.stderr, done.stderr
    done.summary = json.loads(done.stdout or "null")
    return done


def journal_turns(home):
    with closing(sqlite3.connect(home / "journal.db")) as db:
        rows = db.execute("SELECT chosen_by, action, usage FROM turns WHERE action IS NOT NULL ORDER BY moved_at")
        return [(by, json.loads(action), json.loads(usage or "null")) for by, action, usage in rows]
