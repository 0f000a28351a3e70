"""Settings: from flags, then the environment, then `.env` in the working folder, then `.env` in GLEE_HOME."""

import difflib
import hashlib
import math
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TypeVar
from urllib.parse import urlsplit

from glee_mcp.errors import UsageError
from glee_mcp.settings.addresses import LIVE_URL, PERSON_KEY_PREFIX, is_live, is_loopback, refuse_arena_key_at_live
from glee_mcp.settings.env_file import SETTING_NAMES, EnvFile, read_env_file
from glee_mcp.settings.home import default_home
from glee_mcp.text import one_line, remember_keys, without_joiners

MAX_NAME_LENGTH = 64
"""Of a name that is made from a policy's. Its games are kept under it."""
MAX_GIVEN_NAME_LENGTH = 128
_URL_SYNONYM = re.compile(r"GLEE(?:(?:API|ARENA|PLATFORM)?(?:BASE)?U(?:R[LI]|LR)|API(?:BASE|HOST|ENDPOINT|ADDRESS))")

T = TypeVar("T")
Default = TypeVar("Default")


class RateLimit(NamedTuple):
    requests: int
    seconds: float

    def __str__(self) -> str:
        return f"{self.requests}/{self.seconds:g}"

    @property
    def interval(self) -> float:
        """The seconds that one request is worth."""
        return self.seconds / self.requests


LIVE_RATE_LIMIT = RateLimit(60, 60.0)
LIVE_TURN_SECONDS = 120.0
PERSON_TURNS = 2
"""A person's turn in our arena is this many times an agent's. An agent stops waiting for a game after 2.25."""


@dataclass(frozen=True)
class Settings:
    home: Path
    api_key: str | None = field(default=None, repr=False)
    api_url: str = LIVE_URL
    agent_name: str | None = None
    seed: int | None = None
    rate_limit: RateLimit | None = LIVE_RATE_LIMIT
    turn_seconds: float = LIVE_TURN_SECONDS
    guard: bool = True
    sources: Mapping[str, str] = field(default_factory=dict, compare=False)
    """Where each setting that is not a default came from, by its variable's name."""

    @property
    def local(self) -> bool:
        return self.api_key is None

    @property
    def has_person_key(self) -> bool:
        """Whether the key is a person's on our served arena. Such a key is never sent to the live platform."""
        return (self.api_key or "").startswith(PERSON_KEY_PREFIX)

    @property
    def person_plays(self) -> bool:
        """Whether a person may choose the moves."""
        return self.local or self.has_person_key

    @property
    def platform(self) -> str:
        return "local" if self.local else self.api_url

    @property
    def name(self) -> str:
        """The player's name in the local arena."""
        return self.agent_name or "me"

    @property
    def page_marker(self) -> Path:
        """An empty file that exists from the start of a game against a person until a server finds none open.

        It tells a server, as it starts, that the person's link is in use. Looking for it opens no store.
        """
        return self.home / "locks" / f"{hashlib.sha256(self.name.encode()).hexdigest()[:16]}-page.open"

    def is_chosen(self, name: str) -> bool:
        """Whether the field `name` was set by the user, even if to its default."""
        return f"GLEE_{name.upper()}" in self.sources or getattr(self, name) != getattr(Settings, name)

    def as_environment(self) -> dict[str, str]:
        """The variables that give a child process these settings (with `--local` where `local`)."""
        values = {
            "GLEE_HOME": self.home,
            "GLEE_API_KEY": self.api_key,
            "GLEE_API_URL": None if self.local else self.api_url,
            "GLEE_AGENT_NAME": self.agent_name,
            "GLEE_SEED": self.seed,
            "GLEE_RATE_LIMIT": (self.rate_limit or "off") if self.is_chosen("rate_limit") else None,
            "GLEE_TURN_SECONDS": self.turn_seconds if self.is_chosen("turn_seconds") else None,
            "GLEE_GUARD": "on" if self.guard else "off",
        }
        return {name: str(value) for name, value in values.items() if value is not None}


class Sources:
    """The places that a setting can come from, first to last. Blank means unset."""

    def __init__(self, flags: Mapping[str, object] | None = None) -> None:
        given = {name: str(value) for name, value in (flags or {}).items() if value is not None}
        self._layers: dict[str, Mapping[str, str]] = {"a flag": given, "the environment": os.environ}
        self._files: dict[str, EnvFile] = {}
        self.folder_file = self._add_file(Path.cwd())
        chosen = self.get("GLEE_HOME")
        chosen = chosen and os.path.expanduser(chosen)  # noqa: PTH111 (Path's raises on an unknown user)
        self.home = Path(chosen).absolute() if chosen else default_home()
        self.home_file = self._add_file(self.home)

    def get(self, name: str) -> str | None:
        source = self.source(name)
        return self._layers[source][name].strip() if source else None

    def source(self, name: str) -> str | None:
        return next((source for source, values in self._layers.items() if values.get(name, "").strip()), None)

    def parsed(self, name: str, parse: Callable[[str], T], default: Default) -> T | Default:
        text = self.get(name)
        return default if text is None else parse_setting(f"{name} (from {self.source(name)})", parse, text)

    def refuse_misdirected_key(self) -> None:
        """Raise a `UsageError` if GLEE_API_KEY would go to the live platform although it was meant for another."""
        key, url = self.get("GLEE_API_KEY"), self.parsed("GLEE_API_URL", parse_url, None)
        if not key:
            return
        for name in (name for values in self._layers.values() for name in values):
            if not url and _resembles_url_setting(name) and not is_live(self.get(name) or LIVE_URL):
                raise UsageError(
                    f"{self._named(name)} is not a setting, so the key would go to the live platform. "
                    f"Rename it to GLEE_API_URL, or add GLEE_API_URL={LIVE_URL} if you mean that."
                )
        refuse_arena_key_at_live(key, url or LIVE_URL, key_name=self._named("GLEE_API_KEY"), url_name="GLEE_API_URL")

    def _named(self, name: str) -> str:
        source = str(self.source(name))
        line = f", line {self._files[source].lines[name]}" if source in self._files else ""
        return f"{one_line(name)} (from {source}{line})"

    def _add_file(self, folder: Path) -> str:
        path = folder / ".env"
        if os.path.isfile(path):  # noqa: PTH113 (Path's raises in a folder that we may not enter)
            file = self._files.setdefault(str(path), read_env_file(path))
            self._layers[str(path)] = file.values
            remember_keys(file.values)
        return str(path)


def load_settings(*, local: bool = False, flags: Mapping[str, object] | None = None) -> Settings:
    """Read and check every setting. `flags` maps a variable's name to a value that overrides it."""
    found = Sources(flags)
    key = None if local else found.parsed("GLEE_API_KEY", parse_key, None)
    url = None if local else found.parsed("GLEE_API_URL", parse_url, None)
    url_source = found.source("GLEE_API_URL")
    if url and not key:
        raise UsageError(
            f"GLEE_API_URL is set (from {url_source}) but GLEE_API_KEY is not. "
            "Set the key for that platform, or play in the local arena with --local."
        )
    # An IDE may open anyone's folder, whose .env must not redirect a key that is kept elsewhere.
    from_folder = url_source == found.folder_file != found.home_file
    elsewhere = url and url != LIVE_URL and not is_loopback(urlsplit(url).hostname or "")
    if from_folder and elsewhere and found.source("GLEE_API_KEY") != url_source:
        raise UsageError(
            f"{url_source} points GLEE_API_URL at {url}, but the key comes from {found.source('GLEE_API_KEY')}, "
            "so it was not sent. Set both in the same place, or use --local."
        )
    if key:
        found.refuse_misdirected_key()
    return Settings(
        home=found.home,
        api_key=key,
        api_url=url or LIVE_URL,
        agent_name=found.parsed("GLEE_AGENT_NAME", parse_name, None),
        seed=found.parsed("GLEE_SEED", _parse_seed, None),
        rate_limit=found.parsed("GLEE_RATE_LIMIT", parse_rate_limit, LIVE_RATE_LIMIT),
        turn_seconds=found.parsed("GLEE_TURN_SECONDS", parse_seconds, LIVE_TURN_SECONDS),
        guard=found.parsed("GLEE_GUARD", _parse_switch, True),
        sources={name: source for name in SETTING_NAMES if (source := found.source(name))},
    )


def parse_setting(name: str, parse: Callable[[str], T], text: str) -> T:
    """What `parse` reads in `text`, or a `UsageError` that opens with `name`.

    Each parser raises a ValueError whose text follows the setting's name. None repeats the value it was
    given, since a key pasted into the wrong line would then be printed.
    """
    try:
        return parse(text.strip())
    except ValueError as error:
        raise UsageError(f"{name} {error}") from None


def parse_key(text: str) -> str:
    if not re.fullmatch(r"[!#-&(-~]+", text):
        raise ValueError("has a space, a quote or a character that no key has. Copy the key again, alone.")
    return text


def parse_url(text: str) -> str:
    """The platform's root, from its address with or without `/api/agent` or a trailing slash."""
    try:
        parts = urlsplit(text)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or parts.query or parts.fragment or "@" in parts.netloc or re.search(r"[^!-~]", text):
        raise ValueError("is not a plain http(s) address. Write it like http://127.0.0.1:8000.")
    return f"{parts.scheme}://{parts.netloc.lower()}{parts.path.rstrip('/').removesuffix('/api/agent')}"


def parse_name(text: str) -> str:
    if not 0 < len(shown := without_joiners(text)) <= len(text) <= MAX_GIVEN_NAME_LENGTH or not shown.isprintable():
        raise ValueError(f"must be 1 to {MAX_GIVEN_NAME_LENGTH} printable characters.")
    return text


def parse_rate_limit(text: str) -> RateLimit | None:
    if text.lower() == "off":
        return None
    match = re.fullmatch(r"(\d{1,9})\s*/\s*(\d{1,9}(?:\.\d+)?)\s*s?", text)
    if not match or int(match[1]) == 0 or float(match[2]) == 0:
        raise ValueError("must be requests/seconds, like 60/60, or off.")
    return RateLimit(int(match[1]), float(match[2]))


def parse_seconds(text: str) -> float:
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds < math.inf:
        raise ValueError("must be a number of seconds above 0, like 120.")
    return seconds


def _parse_seed(text: str) -> int:
    if not re.fullmatch(r"-?\d{1,18}", text):
        raise ValueError("must be a whole number of at most 18 digits, like 7.")
    return int(text)


def _parse_switch(text: str) -> bool:
    if text.lower() not in ("on", "true", "yes", "1", "off", "false", "no", "0"):
        raise ValueError("must be on or off.")
    return text.lower() in ("on", "true", "yes", "1")


def _resembles_url_setting(name: str) -> bool:
    """Whether a name is another word for GLEE_API_URL, or is it with a letter lost, added, changed or moved."""
    given, ours = re.sub(r"[\W_]", "", name.upper()), "GLEEAPIURL"
    is_typo = given.isalpha() and abs(len(given) - len(ours)) <= 1 and difflib.get_close_matches(given, [ours], 1, 0.9)
    return bool(is_typo or _URL_SYNONYM.fullmatch(given))
