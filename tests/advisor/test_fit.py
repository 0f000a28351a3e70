import json
import subprocess
import sys
from pathlib import Path
from statistics import correlation, fmean

import pytest

from glee_mcp.advisor.curves import FORMAT, fitted
from glee_mcp.games import PLATFORM_FAMILIES


def fit(*arguments):
    command = [sys.executable, "-m", "scripts.fit_advisor", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[2])


def numbers(table):
    if isinstance(table, dict):
        return [number for key in sorted(table) for number in numbers(table[key])]
    return [number for each in table for number in numbers(each)] if isinstance(table, list) else [table]


def comparable(tables):
    """Each table's numbers by setting. Two fits cluster opponents differently, so kinds are compared by their mean."""
    tables = {name: table for name, table in tables.items() if name != "format"}
    for setting, found in tables.pop("tempers", {}).items():
        shares = [kind["share"] for kind in found["kinds"]]
        for column in ("demands", "limits"):
            tables.setdefault(column, {})[setting] = fmean([kind[column][0] for kind in found["kinds"]], shares)
    return tables


@pytest.mark.slow
@pytest.mark.parametrize("family", PLATFORM_FAMILIES)
def test_a_small_fit_comes_close_to_every_table_that_the_advisor_ships(family, tmp_path):
    assert fit(family, "--effort", 0.05, "--out", tmp_path).returncode == 0
    written = json.loads((tmp_path / f"{family}.json").read_bytes())
    assert written["format"] == fitted(family)["format"] == FORMAT
    tables, shipped = comparable(written), comparable(fitted(family))
    assert tables.keys() == shipped.keys()
    for name, table in tables.items():
        assert table.keys() == shipped[name].keys(), name
        new, old = numbers(table), numbers(shipped[name])
        # A twentieth of the games leaves mean errors of up to 0.08, and correlations down to 0.78.
        assert fmean(abs(a - b) for a, b in zip(new, old, strict=True)) < 0.1, name
        assert correlation(new, old) > 0.7, name


@pytest.mark.slow
def test_an_unknown_family_is_refused_before_any_work():
    done = fit("chess")
    assert (done.returncode, "there is no fit for 'chess'" in done.stderr) == (2, True)
