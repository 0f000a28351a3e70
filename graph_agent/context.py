"""What a run is asked to do, and what its graphs share while it lasts."""

import asyncio
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property

from glee_mcp.errors import GleeError, UsageError
from glee_mcp.games import PLATFORM_FAMILIES, Json
from glee_mcp.games.turn import payoff_of
from glee_mcp.settings import MAX_NAME_LENGTH, Settings, Timing, load_settings, now
from glee_mcp.text import one_line
from graph_agent.connection import Connection, server_parameters
from graph_agent.families import chosen_families
from graph_agent.policies import Policy, load_policy
from graph_agent.progress import Progress, counted
from graph_agent.usage import Spending

CAUSES_KEPT = 20


@dataclass
class Context:
    """A run's plan. It is plain data, so that LangGraph's own tools can show it as a form."""

    policy: str = "advisor"
    families: list[str] = field(default_factory=lambda: list(PLATFORM_FAMILIES))
    games: int | None = 3
    max_time: float | None = None
    concurrency: int = 4
    requeue: bool = True
    local: bool = False

    def __post_init__(self) -> None:
        self.families = chosen_families(self.families)
        if not isinstance(self.concurrency, int) or self.concurrency < 1:
            raise UsageError("concurrency must be a whole number, 1 or more.")
        if self.games is not None and (not isinstance(self.games, int) or self.games < 0):
            raise UsageError("The number of games must be a whole number, 0 or more.")
        if self.max_time is not None and not self.max_time >= 0:
            raise UsageError("The time limit must be a number of seconds, 0 or more.")

    @cached_property
    def session(self) -> "Session":
        """`run` and the command set their own; under LangGraph's tools it follows from the plan."""
        return Session(load_settings(local=self.local), load_policy(self.policy))


class Session:
    """The live parts of a run: the server, the games in flight, and what has come of them."""

    def __init__(
        self,
        settings: Settings,
        policy: Policy,
        *,
        progress: Progress | None = None,
        spending: Spending | None = None,
        poll_interval: float | None = None,
    ) -> None:
        self.settings, self.policy, self.timing = settings, policy, Timing.of(settings)
        self.progress, self.spending = progress or Progress(), spending or Spending()
        flags = ["--unattended", *([] if poll_interval is None else [f"--poll-interval={poll_interval}"])]
        name = settings.agent_name or one_line(policy.name, MAX_NAME_LENGTH)
        self.server = Connection(server_parameters(replace(settings, agent_name=name), *flags))
        self.tasks: dict[str, asyncio.Task[None]] = {}
        self.seen: set[str] = set()
        self.given_up: list[str] = []
        """Games whose graph failed."""
        self.results: list[Json] = []
        self.recent: Json = {}
        """Our arena's recent mean percentiles, read at the end."""
        self.fallbacks: Counter[str] = Counter()
        self.provider_failures = 0
        self.benched: str | None = None
        """Why the policy is no longer asked, if it is not."""
        self.draining: str | None = None
        self.interrupted = self.abandoned = False
        self.failure: GleeError | None = None
        self.began = self.progressed_at = 0.0
        self.wake = asyncio.Event()
        self._told: dict[str, float] = {}

    def drain(self, why: str, failure: GleeError | None = None, *, announce: bool = False) -> None:
        """Start no more games, and play the open ones to their end."""
        self.failure = self.failure or failure
        if self.draining is None:
            self.draining, self.progressed_at = why, now()
            announce = announce or bool(self.tasks)
            self.wake.set()
        if announce:
            self.progress.say(f"Finishing {counted(len(self.tasks), 'open game')}: {why}.")

    def abandon(self, failure: GleeError | None = None) -> None:
        """Stop now, leaving the open games to the next run."""
        self.failure, self.abandoned = self.failure or failure, True
        self.draining = self.draining or "abandoned"
        self.wake.set()

    def tell(self, news: str) -> None:
        """Say something that may keep happening, at most once a turn's length."""
        if now() - self._told.get(news, -float("inf")) > self.timing.turn:
            self._told = {**dict(list(self._told.items())[-CAUSES_KEPT:]), news: now()}
            self.progress.say(news)

    def fell_back(self, game_id: str, cause: str) -> None:
        if cause not in self.fallbacks and len(self.fallbacks) >= CAUSES_KEPT:
            cause = "failed in other ways"
        if cause not in self.fallbacks and not self.benched:
            self.progress.say(f"The advisor moves in game {game_id}, because the policy {cause}")
        self.fallbacks[cause] += 1

    def finished(self, game: Json) -> None:
        player = game["raw"]["your_player"]
        result = {
            "game_id": game["game_id"],
            "game_family": game["game_family"],
            "your_player": player,
            "outcome": game["result"].get("outcome"),
            "payoff": payoff_of(game["result"], player),
        }
        self.results.append(result)
        self.progressed_at = now()
        self.progress.finished(result)
