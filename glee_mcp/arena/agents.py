"""The agents' accounts: names, keys, and the cooldown after timeouts."""

import difflib
import hashlib
import secrets
import sqlite3
import unicodedata
import uuid
from collections.abc import Callable, Sequence
from typing import NamedTuple

from glee_mcp.arena.options import TIMEOUTS_BEFORE_COOLDOWN
from glee_mcp.errors import UsageError
from glee_mcp.settings import ARENA_KEY_PREFIX, PERSON_KEY_PREFIX, parse_name, parse_setting
from glee_mcp.storage import transaction
from glee_mcp.text import one_line

HOUSE_NAME = "house"
"""What a house opponent is called while its game runs. Its kind would give its strategy away."""
LOCAL_PERSON_NAME = "person"
SEAT_PAGE = "/play"

_AGENT = "SELECT id, public_id, name, active, person FROM agents"


class AgentAccount(NamedTuple):
    id: int
    public_id: str
    name: str
    active: bool
    person: bool = False
    """Whether a person plays in it. The key then also opens that person's page."""


class NewKey(NamedTuple):
    name: str
    key: str
    person: bool


KeyDelivery = Callable[[Sequence[NewKey]], None]


def new_key(person: bool = False) -> str:
    return f"{PERSON_KEY_PREFIX if person else ARENA_KEY_PREFIX}{secrets.token_hex(24)}"


def person_link(url: str, key: str) -> str:
    """The link to a person's page on the arena at `url`. The key is its fragment, which a browser never sends."""
    return f"{url.rstrip('/')}{SEAT_PAGE}#{key}"


def add_agents(
    db: sqlite3.Connection, names: Sequence[str], people: bool = False, deliver: KeyDelivery | None = None
) -> list[str]:
    """Add all of the served arena's new agents or none, and return their keys, which are stored only as hashes.

    `deliver` gets the keys before they are stored, so that none is lost if it fails, and no lock waits for it.
    """
    keys = [NewKey(_checked_name(given), new_key(people), people) for given in names]
    if deliver:
        _require_free_names(db, keys)
        deliver(keys)
    with transaction(db):
        _require_free_names(db, keys)
        db.executemany(
            "INSERT INTO agents (public_id, served, name, key_hash, person) VALUES (?, 1, ?, ?, ?)",
            [(str(uuid.uuid4()), name, _hashed(key), people) for name, key, _ in keys],
        )
    return [each.key for each in keys]


def reset_keys(
    db: sqlite3.Connection, names: Sequence[str], deliver: KeyDelivery, people: bool = False
) -> list[AgentAccount]:
    """Give all of these agents a new key or none, make them active, and return them as they were.

    With `people`, those who were added as agents become people. `deliver` is as in `add_agents`.
    """
    agents = _served_agents(db, names, "no key was changed")
    keys = [NewKey(each.name, new_key(people or each.person), people or each.person) for each in agents]
    deliver(keys)
    with transaction(db):
        for agent, new in zip(agents, keys, strict=True):
            changes = _hashed(new.key), new.person, agent.id
            db.execute("UPDATE agents SET key_hash = ?, person = ?, active = 1 WHERE id = ?", changes)
    return agents


def deactivate_agents(db: sqlite3.Connection, names: Sequence[str]) -> None:
    with transaction(db):
        for agent in _served_agents(db, names, "none was deactivated"):
            db.execute("UPDATE agents SET active = 0 WHERE id = ?", (agent.id,))
            db.execute("DELETE FROM queue WHERE agent = ?", (agent.id,))


def embedded_agent(db: sqlite3.Connection, name: str) -> AgentAccount:
    """The embedded arena's agent of this name, which is made on first use and has no stored key."""
    db.execute("INSERT OR IGNORE INTO agents (public_id, served, name) VALUES (?, 0, ?)", (str(uuid.uuid4()), name))
    return AgentAccount(*db.execute(f"{_AGENT} WHERE served = 0 AND name = ?", (name,)).fetchone())


def local_person(db: sqlite3.Connection, agent: AgentAccount) -> tuple[AgentAccount, str]:
    """The person who plays an embedded agent, and the key of their page. Both are made on first use.

    The key is stored as it is, since a link is given out again after a restart.
    """
    # No agent's name has a line break, so this one is free.
    name = f"{LOCAL_PERSON_NAME}\n{agent.name}"
    db.execute(
        "INSERT OR IGNORE INTO agents (public_id, served, name, person) VALUES (?, 0, ?, 1)", (str(uuid.uuid4()), name)
    )
    person = AgentAccount(*db.execute(f"{_AGENT} WHERE served = 0 AND name = ?", (name,)).fetchone())
    seat = agent.id, person.id, secrets.token_hex(16)
    db.execute("INSERT OR IGNORE INTO local_seats (agent, person, key) VALUES (?, ?, ?)", seat)
    key = db.execute("SELECT key FROM local_seats WHERE agent = ?", (agent.id,)).fetchone()[0]
    return person._replace(name=LOCAL_PERSON_NAME), key


def agent_with_key(db: sqlite3.Connection, key: str) -> AgentAccount | None:
    row = db.execute(f"{_AGENT} WHERE key_hash = ?", (_hashed(key),)).fetchone()
    return AgentAccount(*row) if row else None


def agent_with_id(db: sqlite3.Connection, agent: int) -> AgentAccount:
    return AgentAccount(*db.execute(f"{_AGENT} WHERE id = ?", (agent,)).fetchone())


def has_people(db: sqlite3.Connection) -> bool:
    return bool(db.execute("SELECT 1 FROM agents WHERE served AND person").fetchone())


def cooldown_end(db: sqlite3.Connection, agent: int) -> float:
    return float(db.execute("SELECT cooldown_until FROM agents WHERE id = ?", (agent,)).fetchone()[0])


def count_timeout(db: sqlite3.Connection, agent: int, cooldown_until: float) -> None:
    db.execute("UPDATE agents SET timeouts_in_a_row = timeouts_in_a_row + 1 WHERE id = ?", (agent,))
    closed = db.execute(
        "UPDATE agents SET timeouts_in_a_row = 0, cooldown_until = ? WHERE id = ? AND timeouts_in_a_row >= ?",
        (cooldown_until, agent, TIMEOUTS_BEFORE_COOLDOWN),
    )
    if closed.rowcount:
        db.execute("DELETE FROM queue WHERE agent = ?", (agent,))


def forget_timeouts(db: sqlite3.Connection, agent: int) -> None:
    db.execute("UPDATE agents SET timeouts_in_a_row = 0 WHERE id = ? AND timeouts_in_a_row", (agent,))


def _require_free_names(db: sqlite3.Connection, keys: Sequence[NewKey]) -> None:
    stored = {comparable_name(row["name"]) for row in db.execute("SELECT name FROM agents WHERE served")}
    new = [key.name for key in keys if comparable_name(key.name) not in stored]
    if len(keys) > 1 and len(new) < len(keys):
        first = next(key.name for key in keys if key.name not in new)
        raise UsageError(
            f"The name '{first}' is taken, so no agent was added. Already there: {len(keys) - len(new)} of these "
            f'{len(keys)} names. Add a latecomer by name alone, as in add-agent "{new[0] if new else "NAME"}" with the '
            "same --people and --url, if any. reset-key replaces a lost key, and with --people gives an agent a link."
        )
    taken = {HOUSE_NAME, *stored}
    for name, *_ in keys:
        if comparable_name(name) in taken:
            lost = ", or replace a lost key with reset-key" if comparable_name(name) in stored else ""
            raise UsageError(f"The name '{name}' is taken, so no agent was added. Choose another name{lost}.")
        taken.add(comparable_name(name))


def _served_agents(db: sqlite3.Connection, names: Sequence[str], or_else: str) -> list[AgentAccount]:
    """The agents of these names in any letter case, each once."""
    known = {comparable_name(row["name"]): AgentAccount(*row) for row in db.execute(f"{_AGENT} WHERE served")}
    for name in map(_checked_name, names):
        if comparable_name(name) not in known:
            near = difflib.get_close_matches(comparable_name(name), known, 1, 0.5)
            fix = f'Did you mean "{known[near[0]].name}"?' if near else "Check the name and GLEE_HOME."
            raise UsageError(f"No agent is named '{name}', so {or_else}. {fix}")
    return list(dict.fromkeys(known[comparable_name(name)] for name in names))


def _checked_name(given: str) -> str:
    return parse_setting(f"The name '{one_line(given, 40)}'", parse_name, given)


def comparable_name(name: str) -> str:
    """A form of the name that is equal for names that a reader of the leaderboard would confuse."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def _hashed(key: str) -> bytes:
    # A key is 192 random bits, so a slow hash would add nothing.
    return hashlib.sha256(key.encode()).digest()
