"""What `play` shows when it is over: whose record the games went to, the results by family, and the fallbacks."""

import sqlite3
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from statistics import fmean

from rich.console import Console

from glee_mcp.errors import StoreError
from glee_mcp.games import FORFEITS, PROVISIONAL_GAMES, Json, counted, game_rating
from glee_mcp.statistics import Mean, average
from glee_mcp.storage import open_store
from glee_mcp.terminal import Rows
from glee_mcp.text import one_line
from graph_agent.models.reply_counts import no_move_warning
from graph_agent.models.usage import no_calls_warning
from graph_agent.policies.move_counts import moves_in_words
from graph_agent.runtime.session import Session
from graph_agent.state import RunSummary

LOSSES = {
    "timeout": "to a timeout",
    "invalid_moves_exceeded": "to invalid moves",
    "unknown": "that the platform no longer has",
}
MIGRATIONS = [
    [
        "CREATE TABLE sources (platform TEXT NOT NULL, agent TEXT NOT NULL, source TEXT NOT NULL, "
        "PRIMARY KEY (platform, agent, source))"
    ]
]
"""Of GLEE_HOME/policies.db: which policies have played under each agent's name."""


def show_closing_table(session: Session, summary: RunSummary) -> None:
    say, stats = session.progress.say, session.stats
    if warning := no_move_warning(session.policy.name, summary.get("replies")):
        say(warning)
    if summary["results"]:
        agent = stats.get("agent_name", session.agent_name) if stats else session.agent_name
        where = "in the local arena" if session.settings.local else f"on {session.settings.platform}"
        say(f"Agent '{agent}', {where}:")
        house = _house_ratings(summary, session)
        session.progress.write(_table(summary, house, stats.get("recent", {}) if stats else {}, session))
        for sentence in _ratings_in_words(summary, house, session):
            say(sentence)
        is_rated = any(result["game_family"] not in session.practice for result in summary["results"])
        if is_rated and (others := _other_sources(session, agent)):
            fix = "Set GLEE_AGENT_NAME" if session.settings.local else "Use another key"
            say(f"This record is continued from {', '.join(others)}, so its rating mixes them. {fix} to start another.")
        played = f"{counted(len(summary['results']), 'game')}, {counted(session.moves, 'move')}"
        say(f"{played}, {time.monotonic() - session.created_at:.1f} s.")
    if session.account.usage.calls:
        say(f"{session.account.usage}.")
    if "no_calls_seen" in summary:
        say(no_calls_warning(summary["no_calls_seen"]))
    if (moves := summary.get("moves")) and moves["total"]:
        say(moves_in_words(session.policy.name, moves))
    for cause, count in session.fallbacks.most_common():
        say(f"Fallbacks to the advisor: {count}, because the policy {cause}")
    for outcome, words in LOSSES.items():
        if lost := [game_id for game_id, each in session.lost.items() if each == outcome]:
            say(f"Lost {counted(len(lost), 'game')} {words}:", details="\n".join(lost))
    if unfinished := summary.get("unfinished"):
        games = counted(len(unfinished), "game")
        say(f"{games} unfinished, for the next run to take up:", details="\n".join(unfinished))


def _other_sources(session: Session, agent: str) -> list[str]:
    """Note this run's policy under the agent's name, and return the others that have played under it."""
    row = session.settings.platform, agent, one_line(session.policy.source or session.policy.name, 1000)
    try:
        with closing(open_store(session.settings.home / "policies.db", MIGRATIONS)) as db:
            db.execute("INSERT OR IGNORE INTO sources VALUES (?, ?, ?)", row)
            query = "SELECT source FROM sources WHERE platform = ? AND agent = ? AND source != ? ORDER BY rowid DESC"
            return [source for (source,) in db.execute(query, row)]
    except (StoreError, sqlite3.Error) as error:
        session.progress.say(f"Cannot tell which policies have played under this name: {error}")
        return []


def _house_ratings(summary: RunSummary, session: Session) -> dict[str, Mean]:
    """By family, over this run's games. Only in the local arena are all the opponents the house's."""
    ratings = defaultdict(list)
    for result in summary["results"] if session.settings.local else ():
        if "percentile" in result:
            ratings[result["game_family"]].append(game_rating(result["percentile"]))
    return {family: Mean.of(each) for family, each in ratings.items()}


def _with_margin(rating: Mean) -> str:
    return f"{rating.mean:.0f}" + ("" if rating.margin is None else f" +/-{rating.margin:.0f}")


def _is_provisional(score: Json) -> bool:
    return score.get("rating") is not None and (score.get("games_played") or 0) < PROVISIONAL_GAMES


def _ratings_in_words(summary: RunSummary, house: dict[str, Mean], session: Session) -> Iterator[str]:
    if overall := average([*house.values()]):
        spread = "from too few games for an interval" if overall.margin is None else "with its 95% interval"
        yield f"House rating: {_with_margin(overall)}, {spread}. The simulated opponents rate 2000."
    rated = {result["game_family"] for result in summary["results"]} - {*session.practice}
    if any(_is_provisional(summary["scores"].get(family) or {}) for family in rated):
        yield f"* Provisional: a leaderboard rating starts at 1000, and takes {PROVISIONAL_GAMES:,} games to settle."


def _table(summary: RunSummary, house: dict[str, Mean], recent: dict[str, Json], session: Session) -> str:
    """With no house rating, it has the mean percentile: this run's of practice games, or else the platform's latest."""
    level = ["House rating"] if house else ["Percentile"] if recent or session.practice else []
    rows = []
    for family in sorted({result["game_family"] for result in summary["results"]}):
        results = [result for result in summary["results"] if result["game_family"] == family]
        score = summary["scores"].get(family) or {}
        listed = "-" if score.get("rating") is None else f"{score['rating']:.0f}{'*' * _is_provisional(score)}"
        percentile = (recent.get(family) or {}).get("recent_mean_percentile")
        if family in session.practice:
            percentiles = [result["percentile"] for result in results if "percentile" in result]
            listed, percentile = "practice", fmean(percentiles) if percentiles else None
        if house:
            shown = _with_margin(house[family]) if family in house else "-"
        else:
            shown = "-" if percentile is None else f"{percentile:.0%}"
        in_profit = sum((result["payoff"] or 0) > 0 for result in results)
        forfeits = sum(session.lost.get(result["game_id"]) in FORFEITS for result in results)
        rows.append(
            [one_line(family, 30), f"{len(results)}", *[shown] * len(level), f"{in_profit}", f"{forfeits}", listed]
        )
    console = Console(stderr=True, force_jupyter=False, color_system=None)
    with console.capture() as captured:
        console.print(Rows(["Family", "Games", *level, "In profit", "Forfeits", "Leaderboard rating"], rows))
    return captured.get().removesuffix("\n")
