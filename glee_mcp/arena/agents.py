"""The agents' accounts: their names and keys."""

import difflib
import secrets
import unicodedata
from collections.abc import Callable, Sequence
from typing import NamedTuple

from glee_mcp.arena.store import ArenaStore
from glee_mcp.arena.store.agents import AgentAccount
from glee_mcp.errors import UsageError
from glee_mcp.settings import ARENA_KEY_PREFIX, PERSON_KEY_PREFIX, parse_name, parse_setting
from glee_mcp.text import one_line, without_joiners

HOUSE_NAME = "house"
"""What a house opponent is called while its game runs. Its kind would give its strategy away."""
LOCAL_PERSON_NAME = "person"


class NewKey(NamedTuple):
    name: str
    key: str
    person: bool


KeyDelivery = Callable[[Sequence[NewKey]], None]


def new_key(person: bool = False) -> str:
    return f"{PERSON_KEY_PREFIX if person else ARENA_KEY_PREFIX}{secrets.token_hex(24)}"


def teacher_key(store: ArenaStore, *, renew: bool = False) -> str:
    """It is made on first use, and stored as it is, since every `serve` prints it."""
    if renew or not (key := store.people.note("teacher_key")):
        store.people.save_note("teacher_key", key := f"{ARENA_KEY_PREFIX}teacher_{secrets.token_hex(24)}")
    return key


def add_agents(
    store: ArenaStore, names: Sequence[str], people: bool = False, deliver: KeyDelivery | None = None
) -> list[str]:
    """Add all of the served arena's new agents or none, and return their keys, which are stored only as hashes.

    `deliver` gets the keys before they are stored, so that none is lost if it fails, and no lock waits for it.
    """
    keys = [NewKey(_checked_name(given), new_key(people), people) for given in names]
    if deliver:
        _require_free_names(store, keys)
        deliver(keys)
    with store.transaction():
        _require_free_names(store, keys)
        for name, key, person in keys:
            store.agents.add_served(name, key, person)
    return [each.key for each in keys]


def reset_keys(
    store: ArenaStore, names: Sequence[str], deliver: KeyDelivery, people: bool = False
) -> list[AgentAccount]:
    """Give all of these agents a new key or none, let them back in, and return them as they were.

    With `people`, those who were added as agents become people. `deliver` is as in `add_agents`.
    """
    agents = _served_agents(store, names, "no key was changed")
    keys = [NewKey(each.name, new_key(people or each.person), people or each.person) for each in agents]
    deliver(keys)
    with store.transaction():
        for agent, new in zip(agents, keys, strict=True):
            store.agents.replace_key(agent.id, new.key, new.person)
            store.agents.let_in(agent.id)
    return agents


def deactivate_agents(store: ArenaStore, names: Sequence[str]) -> None:
    with store.transaction():
        for agent in _served_agents(store, names, "none was deactivated"):
            store.agents.deactivate(agent.id)
            store.queue.remove_everywhere(agent.id)


def rename_agent(store: ArenaStore, agent: AgentAccount, given: str) -> None:
    name = _checked_name(given)
    with store.transaction():
        taken = {HOUSE_NAME, *(comparable_name(each.name) for each in store.agents.served() if each.id != agent.id)}
        if comparable_name(name) in taken:
            raise UsageError(f"The name '{name}' is taken, so nothing was changed. Choose another.")
        store.agents.rename(agent.id, name)


def local_person(store: ArenaStore, agent: AgentAccount) -> tuple[AgentAccount, str]:
    """The person who plays an embedded agent, and the key of their page. Both are made on first use."""
    # No agent's name has a line break, so this one is free.
    person = store.agents.embedded(f"{LOCAL_PERSON_NAME}\n{agent.name}", person=True)
    return person._replace(name=LOCAL_PERSON_NAME), store.people.page_key(agent.id, person.id, secrets.token_hex(16))


def _require_free_names(store: ArenaStore, keys: Sequence[NewKey]) -> None:
    stored = {comparable_name(agent.name) for agent in store.agents.served()}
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


def _served_agents(store: ArenaStore, names: Sequence[str], or_else: str) -> list[AgentAccount]:
    """The agents of these names in any letter case, each once."""
    known = {comparable_name(agent.name): agent for agent in store.agents.served()}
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
    return " ".join(unicodedata.normalize("NFKC", without_joiners(name)).casefold().split())
