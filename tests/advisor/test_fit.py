import json
import subprocess
import sys
from pathlib import Path

import pytest

from glee_mcp.advisor.curves import FORMAT, fitted
from glee_mcp.games import PLATFORM_FAMILIES


def fit(*arguments):
    command = [sys.executable, "-m", "scripts.fit_advisor", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[2])


@pytest.mark.slow
def test_a_small_fit_writes_every_table_that_the_advisor_ships(tmp_path):
    assert fit("--effort", 0.05, "--out", tmp_path).returncode == 0
    for family in PLATFORM_FAMILIES:
        tables, shipped = json.loads((tmp_path / f"{family}.json").read_bytes()), dict(fitted(family))
        assert tables.pop("format") == shipped.pop("format") == FORMAT
        assert {name: set(table) for name, table in tables.items()} == {
            name: set(table) for name, table in shipped.items()
        }


@pytest.mark.slow
def test_an_unknown_family_is_refused_before_any_work():
    done = fit("chess")
    assert (done.returncode, "there is no fit for 'chess'" in done.stderr) == (2, True)
