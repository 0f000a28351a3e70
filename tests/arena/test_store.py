import re
from pathlib import Path

from glee_mcp import arena

ARENA = Path(arena.__file__).parent
SQL = re.compile(r"sqlite3|\.db\.|\.execute(many|script)?\(|\b(SELECT|INSERT|UPDATE|DELETE|PRAGMA)\s")


def test_only_the_store_holds_sql():
    files = [*ARENA.rglob("*.py"), *ARENA.parent.glob("cli/arena*.py")]
    holders = {file.parent for file in files if SQL.search(file.read_text(encoding="utf-8"))}
    assert holders == {ARENA / "store"}
