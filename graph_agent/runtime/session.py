"""The live parts of a run: the policy, the server, the games in flight, and what has come of them so far."""

import asyncio
import math
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from glee_mcp.errors import GleeError, UsageError
from glee_mcp.games import (
    FAMILIES,
    FORFEITS,
    LOST_OUTCOME,
    OTHER,
    GameReply,
    Json,
    StatsReply,
    counted,
    ending,
    payoff_of,
)
from glee_mcp.settings import MAX_NAME_LENGTH, Settings, Timing, is_live, now
from glee_mcp.text import one_line
from graph_agent.context import Context
from graph_agent.models.recorder import Account, Recorder
from graph_agent.models.reply_counts import ReplyOutcome, reply_counts
from graph_agent.models.usage import Spending
from graph_agent.plumbing.progress import Progress
from graph_agent.plumbing.threads import in_thread
from graph_agent.policies.attempts import Attempt
from graph_agent.policies.base import Policy
from graph_agent.policies.loading import worker_for
from graph_agent.policies.move_counts import BY_MODELS, move_counts
from graph_agent.policies.runner import PolicyRunner
from graph_agent.policies.workers import Worker
from graph_agent.runtime.connection import Connection, NoAnswerError, server_parameters
from graph_agent.state import GameResult, RunSummary

STALL_TURNS = 3
"""A drain in which nothing happens for this many turn lengths is over: an opponent can take two in a row."""
CAUSES_KEPT = 20
GUARD_CAUSE = "had not moved when the turn was about to time out."


@dataclass(eq=False)
class Session:
    """What the graphs' nodes share."""

    plan: Context
    settings: Settings
    policy: Policy
    spending: Spending = field(default_factory=Spending)
    progress: Progress = field(default_factory=Progress)
    own_loop: bool = False
    """Whether a user's async function runs on the graph's event loop, and not on the background one."""
    server_flags: list[str] = field(default_factory=list)
    """Further options of the MCP server's command."""
    against_user: bool = False
    """Whether the user has the other seat, so that each ending is told from there."""

    def __post_init__(self) -> None:
        plan, settings, policy = self.plan, self.settings, self.policy
        self.practice = plan.practice_settings()
        if self.practice and not settings.local and is_live(settings.api_url):
            raise UsageError("The live platform takes no game settings. Leave them out, or play with --local.")
        self.families = sorted(plan.families, key=lambda family: family not in self.practice)
        """Those still to be joined. Practice is first, so that a platform without it refuses before any other join."""
        self.timing = Timing(settings)
        self.account = Account(Recorder(self.spending))
        self.runner = PolicyRunner(
            policy,
            self.timing.turn,
            worker=worker_for(policy, None if self.own_loop else Worker()),
            on_attempt=self._saw_attempt,
            account=self.account,
            news=self.progress,
        )
        self.agent_name = settings.agent_name or one_line(policy.name, MAX_NAME_LENGTH)
        parameters = server_parameters(
            replace(settings, agent_name=self.agent_name), "--unattended", *self.server_flags
        )
        self.server = Connection(parameters, self._saw_meta)
        self.tasks: dict[str, asyncio.Task[Any]] = {}
        """The games in flight, by id."""
        self.seen: set[str] = set()
        self.started = Counter(dict.fromkeys(plan.families, 0))
        self.inherited: dict[str, str] = {}
        """The family of each game that an earlier run left open, by its id. They are not among those `started`."""
        self.first_server = 0
        """The number of the server that began the run. A later one takes this run's own games for inherited."""
        self.given_up: list[str] = []
        """Games whose graph failed."""
        self.results: list[GameResult] = []
        self.lost: dict[str, str] = {}
        """The outcome of each game that this side forfeited, or that the platform no longer has."""
        self.stats: StatsReply | None = None
        self.summary: RunSummary | None = None
        """Set when the run is over, also if it then raises its `failure`."""
        self.moves = self.outages_in_a_row = 0
        self.fallbacks: Counter[str] = Counter()
        """By cause, in words that follow "the policy"."""
        self.replies: Counter[ReplyOutcome] = Counter()
        self.chosen_by: Counter[str] = Counter()
        """This side's moves, by `Decision.chosen_by` or `guard`."""
        self.losses_refused = 0
        self.suspended: str | None = None
        """Why the policy is no longer asked, if it is not."""
        self.draining = self.interrupted = self.abandoned = False
        self.failure: GleeError | None = None
        self.began = self.idle_seconds = 0.0
        """When play began, and for how long this process has run since anything last happened."""
        self._idle_counter: asyncio.Task[None] | None = None
        self.created_at = time.monotonic()
        self.wake = asyncio.Event()
        self._last_fallbacks: dict[str, int] = {}
        self._warned_at: dict[str, float] = {}

    @property
    def wanted(self) -> float:
        """How many games it is to start."""
        games = math.inf if self.plan.games is None else self.plan.games
        return games if self.plan.requeue else min(games, len(self.families))

    @property
    def is_stalled(self) -> bool:
        limit = self.timing.rate_limit
        return self.idle_seconds > max(STALL_TURNS * self.timing.turn + (limit.seconds if limit else 0), 10)

    def open(self) -> None:
        """Get ready for a run on the present event loop."""
        self.wake, self.idle_seconds = asyncio.Event(), 0.0
        self._idle_counter = asyncio.create_task(self._count_idle_seconds())

    async def close(self) -> None:
        """Stop the games in flight, and end the server, which leaves its queues and frees the key."""
        for task in filter(None, [*self.tasks.values(), self._idle_counter]):
            task.cancel()
        await self.server.close()
        if self.runner.worker:
            await in_thread(self.runner.worker.close)

    def drain(self, why: str, failure: GleeError | None = None, *, announce: bool = False) -> None:
        """Start no more games, and play the open ones to their end."""
        self.failure = self.failure or failure
        if not self.draining:
            self.draining, self.idle_seconds = True, 0.0
            announce = announce or bool(self.tasks)
            self.wake.set()
        if announce:
            self.progress.say(f"Finishing {counted(len(self.tasks), 'open game')}: {why}.")

    def abandon(self, failure: GleeError | None = None) -> None:
        """Stop now, leaving the open games to the next run."""
        self.failure = self.failure or failure
        self.draining = self.abandoned = True
        self.wake.set()

    def interrupt(self, why: str, insists: bool = True) -> None:
        """Drain at the first request to stop, and abandon at a second one that `insists`."""
        if self.interrupted and insists:
            self.abandon()
        else:
            self.interrupted = True
            self.drain(why, announce=True)

    async def call(self, tool: str, arguments: Json | None = None) -> Any:
        """A call that a second Ctrl+C does not have to wait for."""
        call = asyncio.create_task(self.server.call(tool, arguments))
        try:
            while not call.done() and not self.abandoned:
                await asyncio.wait([call], timeout=0.1)
            if call.done():
                return call.result()
        finally:
            call.cancel()
        raise NoAnswerError("The run was stopped.")

    async def sleep(self, seconds: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(0 if self.abandoned else seconds):
                await self.wake.wait()
        self.wake.clear()

    def warn(self, news: str) -> None:
        """Say something that may keep happening, at most once in a turn's length."""
        if now() - self._warned_at.get(news, -math.inf) > self.timing.turn:
            self._warned_at = {**dict(list(self._warned_at.items())[-CAUSES_KEPT:]), news: now()}
            self.progress.say(news)

    def fell_back(self, game_id: str, round_number: int, cause: str, by: str = "fallback") -> None:
        """Count a move that the advisor made for the policy. One that the guard made at the same time counts once."""
        if self._last_fallbacks.get(game_id) == round_number:
            return
        self._last_fallbacks[game_id] = round_number
        self.chosen_by[by] += 1
        if cause not in self.fallbacks and len(self.fallbacks) >= CAUSES_KEPT:
            cause = "failed in other ways"
        if cause not in self.fallbacks and not self.suspended:
            self.progress.say(f"The advisor moves in game {game_id}, because the policy {cause}")
        self.fallbacks[cause] += 1

    def finished(self, game: GameReply) -> None:
        family, player = game["game_family"], game["raw"]["your_player"]
        outcome, payoff = game["result"].get("outcome"), payoff_of(game["result"], player)
        self.results.append(
            GameResult(game_id=game["game_id"], game_family=family, your_player=player, outcome=outcome, payoff=payoff)
        )
        if "percentile" in game:
            self.results[-1]["percentile"] = game["percentile"]
        self.idle_seconds = 0.0
        opponent_on_turn = game["raw"]["game_state"].get("current_player") == OTHER.get(player)
        if outcome == LOST_OUTCOME or (outcome in FORFEITS and not opponent_on_turn):
            self.lost[game["game_id"]] = outcome
        self.runner.end_game(game["game_id"])
        self._last_fallbacks.pop(game["game_id"], None)
        seat = OTHER[player] if self.against_user else player
        role = FAMILIES[family].role(seat) if family in FAMILIES else seat
        rank = f" Percentile {game['percentile'] * 100:.0f}." if "percentile" in game and seat == player else ""
        self.progress.advance()
        count = len(self.results) if self.progress.total is None else f"{len(self.results)}/{self.progress.total}"
        self.progress.say(
            f"[{count}] {family} as {role.replace('_', ' ')}: {ending(family, seat, game['result'])}{rank}"
        )

    def found_again(self, game_id: str) -> None:
        """Take back the end of a game that the platform no longer had, and now shows again."""
        del self.lost[game_id]
        kept = [result for result in self.results if result["game_id"] != game_id]
        self.progress.advance(len(kept) - len(self.results))
        self.results[:] = kept
        self.progress.say(f"The platform has game {game_id} after all, so it goes on.")

    def sum_up(self, unfinished: list[str]) -> RunSummary:
        scores = self.stats.get("scores", {}) if self.stats else {}
        summary = RunSummary(results=self.results, fallbacks=self.fallbacks.total(), scores=scores)
        if self.account.usage.calls:
            summary["usage"] = self.account.usage.totals()
        elif self.spending.has_limit and self.policy.kind != "built_in":
            summary["no_calls_seen"] = [self.policy.name]
        if self.replies:
            summary["replies"] = reply_counts(self.replies)
        if self.policy.kind == "model" or self.replies or BY_MODELS & self.chosen_by.keys():
            summary["moves"] = move_counts(self.chosen_by, self.losses_refused)
        if unfinished:
            summary["unfinished"] = unfinished
        if self.lost:
            summary["lost"] = list(self.lost)
        return summary

    async def _count_idle_seconds(self) -> None:
        while True:  # in ticks, so that the time for which a laptop was closed does not count
            await asyncio.sleep(1)
            self.idle_seconds += 1

    def _saw_attempt(self, attempt: Attempt) -> None:
        if attempt.reply:
            self.replies[attempt.reply] += 1
        if attempt.fault:
            self.losses_refused += attempt.fault.subkind == "loss"
            attempt.fault.show_traceback(self.policy.name, self.progress)

    def _saw_meta(self, meta: Json) -> None:
        if limits := meta.get("glee/limits"):
            self.timing.adopt(limits)
            self.runner.seconds = self.timing.turn
        for move in meta.get("glee/guard", ()):
            self.fell_back(move["game_id"], move["round"], GUARD_CAUSE, "guard")
