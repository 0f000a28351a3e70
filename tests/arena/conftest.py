import sys
from contextlib import closing
from functools import partial

import pytest

from glee_mcp.arena.store import ArenaStore
from glee_mcp.cli import main
from tests.arena.classroom import Classroom
from tests.arena.driving import Stage


@pytest.fixture
def store(home):
    with closing(ArenaStore(home)) as store:
        yield store


@pytest.fixture
def staged(store):
    """Makes a served arena on the given terms, by default with no rate limit and a house that comes at once."""
    return partial(Stage, store)


@pytest.fixture
def classroom(store):
    """Makes a class of people with the given names."""
    return partial(Classroom, store)


@pytest.fixture
def run(monkeypatch, capsys):
    """Runs `glee-mcp arena` in this process, and gives its exit status, stdout and stderr."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["glee-mcp", "arena", *arguments])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, *capsys.readouterr()

    return run
