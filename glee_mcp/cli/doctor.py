"""`glee-mcp doctor`: what is set, where from, and whether it works."""

import asyncio
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from glee_mcp.cli.install.hosts import HOSTS
from glee_mcp.cli.install.obstacles import examine
from glee_mcp.errors import GleeError, UsageError
from glee_mcp.settings import LIVE_URL, Settings, Timing, load_settings
from glee_mcp.storage import damaged, make_private_folder, refuse_newer, store_error
from glee_mcp.text import one_line

LIVE_SEASON_CLOSED_AT = datetime(2026, 8, 30, 11, 59, 59, tzinfo=UTC)


def doctor(
    context: typer.Context,
    local: Annotated[bool, typer.Option("--local", help="Check the local arena, whatever key is set.")] = False,
) -> None:
    """Show each setting and its source, and check the key, season, stores and hosts. It starts no game."""
    settings = load_settings(local=local or bool(context.find_root().params.get("local")))
    print("Settings")
    for name, value in _values(settings).items():
        print(f"  {name:<18} {one_line(value)}  ({one_line(settings.sources.get(name, 'default'))})")
    sections = {"Platform": _platform(settings), "Stores": _stores(settings), "Hosts": _hosts()}
    raise typer.Exit(max(_section(title, findings) for title, findings in sections.items()))


def _section(title: str, findings: Iterator[str | GleeError]) -> int:
    print(title)
    status = 0
    for finding in findings:
        if isinstance(finding, GleeError):
            status = max(status, finding.exit_status)
        print(f"  {'FAIL' if isinstance(finding, GleeError) else 'ok  '} {one_line(finding, 1000)}")
    return status


def _values(settings: Settings) -> dict[str, object]:
    ignored = "ignored" if "GLEE_API_KEY" in settings.sources else "none"
    return {
        "GLEE_API_KEY": ignored if settings.local else "set",
        "GLEE_API_URL": "not used" if settings.local else settings.api_url,
        "GLEE_HOME": settings.home,
        "GLEE_AGENT_NAME": settings.name,
        "GLEE_SEED": "random" if settings.seed is None else settings.seed,
        "GLEE_RATE_LIMIT": settings.rate_limit or "off",
        "GLEE_TURN_SECONDS": f"{settings.turn_seconds:g}",
        "GLEE_GUARD": "on" if settings.guard else "off",
    }


def _platform(settings: Settings) -> Iterator[str | GleeError]:
    from glee_mcp.player.errors import KeyInUseError
    from glee_mcp.player.lock import KeyLock

    if settings.local:
        yield "local: the embedded arena, which needs no key and is always open."
        return
    lock = KeyLock(settings, unattended=False)
    try:
        lock.take()
        yield f"{settings.api_url}: no other process here is playing this key."
    except KeyInUseError:
        yield f"{settings.api_url}: being played by {lock.holder()}."
    except GleeError as error:
        yield error
    finally:
        lock.release()
    yield from asyncio.run(_key_and_season(settings))


async def _key_and_season(settings: Settings) -> list[str | GleeError]:
    from glee_mcp.client.errors import BadRequestError
    from glee_mcp.player.connection import PlatformConnection

    findings: list[str | GleeError] = []
    async with PlatformConnection(settings, Timing(settings)) as connection:
        try:
            stats = await connection.retried(connection.read_stats)
            findings.append(
                f"The key works: agent '{stats.get('agent_name')}', {stats.get('active_games')} games open."
            )
            # Only a join tells the season's state, and one for no family cannot start a game.
            with suppress(BadRequestError):
                await connection.retried(lambda: connection.queue(""))
            if await connection.retried(connection.arena_info) is not None:
                findings.append("Season: open. This is a glee-mcp arena, which has no seasons.")
            elif settings.api_url == LIVE_URL:
                findings.append(f"Season: no refusal seen, but 2026's closed at {LIVE_SEASON_CLOSED_AT.isoformat()}.")
            else:
                findings.append("Season: open, as far as the platform tells without a real join.")
        except GleeError as error:
            findings.append(error)
    return findings


def _stores(settings: Settings) -> Iterator[str | GleeError]:
    import tempfile

    from glee_mcp.arena import store as arena
    from glee_mcp.journal import writer as journal

    try:
        make_private_folder(settings.home)
        tempfile.TemporaryFile(dir=settings.home).close()
        yield f"{settings.home} can be written."
    except OSError as error:
        yield store_error(settings.home, error)
        return
    for store, table in ((journal, "games"), (arena, "finished")):
        path = settings.home / store.FILE_NAME
        try:
            yield _health(path, len(store.MIGRATIONS), table)
        except sqlite3.Error as error:
            yield store_error(path, error)
        except GleeError as error:
            yield error


def _hosts() -> Iterator[str | GleeError]:
    setups = [(host, examine(host, host.config())) for host in HOSTS.values()]
    for host, setup in setups:
        for obstacle in setup.obstacles:
            yield UsageError(f"{host.title}: {obstacle}")
        if not setup.obstacles:
            yield from (f"{host.title}: {entry.program or 'a URL'}, in {entry.place}" for entry in setup.entries)
    if not any(setup.entries or setup.obstacles for _, setup in setups):
        yield "No host has an entry. To add one, run: glee-mcp install HOST"


def _health(path: Path, newest: int, table: str) -> str:
    if not path.exists():
        return f"{path.name} is made by the first game."
    with closing(sqlite3.connect(path)) as db:
        version = refuse_newer(db, path, newest)
        if (verdict := db.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
            raise damaged(path, verdict)
        games = db.execute(f"SELECT count(*) FROM {table}").fetchone()[0] if version else 0
    return f"{path.name} is sound: format {version}, {games:,} games, {path.stat().st_size / 1e6:.1f} MB."
