from contextlib import closing
from functools import partial

import pytest

from glee_mcp.arena.store import open_arena_store
from tests.arena.driving import Stage


@pytest.fixture
def db(home):
    with closing(open_arena_store(home)) as db:
        yield db


@pytest.fixture
def staged(db):
    """Makes a served arena on the given terms, by default with no rate limit and a house that comes at once."""
    return partial(Stage, db)
