import re
from contextlib import closing
from pathlib import Path

from glee_mcp import arena
from glee_mcp.arena.store import FILE_NAME, MIGRATIONS, ArenaStore
from glee_mcp.storage import open_store

ARENA = Path(arena.__file__).parent
SQL = re.compile(r"sqlite3|\.db\.|\.execute(many|script)?\(|\b(SELECT|INSERT|UPDATE|DELETE|PRAGMA)\s")


def test_only_the_store_holds_sql():
    files = [*ARENA.rglob("*.py"), *ARENA.parent.glob("cli/arena*.py")]
    holders = {file.parent for file in files if SQL.search(file.read_text(encoding="utf-8"))}
    assert holders == {ARENA / "store"}


def old_home(home, *statements):
    """A store of format 4 with an agent and a person, who both wait for a game."""
    with closing(open_store(home / FILE_NAME, MIGRATIONS[:4])) as db:
        db.execute("INSERT INTO agents (public_id, served, name, person) VALUES ('a', 1, 'bot', 0), ('b', 1, 'Ann', 1)")
        db.execute("INSERT INTO queue VALUES ('bargaining', 1, 0), ('ultimatum', 2, 0)")
        for statement in statements:
            db.execute(statement)
    return closing(ArenaStore(home))


def test_format_5_keeps_an_agents_join_where_there_was_no_exercise(home):
    with old_home(home) as store:
        assert [(join.agent.name, join.family) for join in store.queue.joins(None)] == [("bot", "bargaining")]


def test_format_5_hides_the_games_of_people_and_those_that_may_have_a_fixed_hidden_value(home):
    settings = {"drawn": "{}", "shown": '{"delta_1":[1],"complete_information":[true]}', "hidden": '{"delta_1":[1]}'}
    exercises = [f"INSERT INTO exercises VALUES ('{label}', '[]', '{each}')" for label, each in settings.items()]
    games = [
        f"""INSERT INTO finished VALUES
            (NULL, '{label}{agent}', 'bargaining', 1, {agent}, NULL, 0, 0, '', '{{}}', '{{}}', '{{}}', '', '{label}')"""
        for label in settings
        for agent in (1, 2)
    ]
    with old_home(home, *exercises, *games) as store:
        assert [row.id for row in store.finished.oldest_first() if not row.private] == ["drawn1", "shown1"]
        assert store.queue.joins(None) == []
