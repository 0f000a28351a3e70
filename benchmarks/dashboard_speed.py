"""How quick the dashboard and `export` are with a large journal: python benchmarks/dashboard_speed.py [GAMES]

The advisor plays 60 real games, and their rows are repeated up to GAMES (100,000). It needs about 1 GB of
temporary disk. The page is timed only where Playwright and Chromium are installed.
"""

import os
import shutil
import sqlite3
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from itertools import islice
from pathlib import Path

import httpx

from glee_mcp.journal.export import write_csv, write_jsonl
from glee_mcp.journal.reader import JournalReader
from glee_mcp.listening import listen, url_of
from glee_mcp.web.dashboard import serving
from graph_agent import run

REAL_GAMES = 60
REPEATS = 9
EXPORTED = 10_000


def fill(home: Path, games: int) -> None:
    os.environ["GLEE_HOME"] = str(home)
    run(max_games=REAL_GAMES, concurrency=4, local=True, seed=1)
    numbers = f"WITH RECURSIVE n(i) AS (SELECT {REAL_GAMES} + 1 UNION ALL SELECT i + 1 FROM n WHERE i < {games})"
    with closing(sqlite3.connect(home / "journal.db")) as db, db:
        db.execute(
            f"""{numbers} INSERT INTO games SELECT i, seat, 'copy-' || i, family, player, started_at - i * 30,
            finished_at - i * 30, outcome, payoff, percentile, opponent, result, review, opening, state
            FROM n CROSS JOIN games ON id = i % {REAL_GAMES} + 1"""
        )
        db.execute(
            f"""{numbers} INSERT INTO turns SELECT i, round, seen_at, history_length, changes, moved_at, action,
            chosen_by, reason, usage FROM n CROSS JOIN turns ON game = i % {REAL_GAMES} + 1"""
        )
        db.execute(
            """INSERT OR REPLACE INTO ratings SELECT seat, family,
            row_number() OVER (PARTITION BY family ORDER BY finished_at), 1000 + 2000 * percentile, finished_at
            FROM games"""
        )


def report(name: str, work: Callable[[], object], repeats: int = REPEATS) -> None:
    walls, cpus = [], []
    for _ in range(repeats):
        wall, cpu = time.perf_counter(), time.process_time()
        work()
        walls.append(time.perf_counter() - wall)
        cpus.append(time.process_time() - cpu)
    print(f"{name:44}{statistics.median(walls) * 1000:9.0f} ms{statistics.median(cpus) * 1000:9.0f} ms of CPU")


def time_page(url: str) -> None:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()

        def load() -> None:
            page.goto(url)
            page.wait_for_function("() => document.querySelector('td a')")

        report("the page, until its tables show", load)


def main(games: int) -> None:
    with tempfile.TemporaryDirectory() as folder, listen("127.0.0.1", 0) as listener:
        home = Path(folder)
        fill(home, games)
        print(f"{games:,} games, {(home / 'journal.db').stat().st_size / 1e6:.0f} MB")
        report("the first overview, which counts the totals", lambda: JournalReader(home).overview(None, {}, None))
        with serving(JournalReader(home), listener), httpx.Client(base_url=url_of(listener), trust_env=False) as http:
            for name, path in {
                "a refresh": "/api/overview",
                "the oldest page": f"/api/overview?before={games - 30}",
                "a filter that matches nothing": "/api/overview?outcome=timeout",
                "a replay": f"/api/games/{games // 2}",
            }.items():
                report(name, lambda path=path: http.get(path).raise_for_status())
            print(f"a refresh has {len(http.get('/api/overview').content) / 1000:.0f} kB")
            if shutil.which("chromium"):
                time_page(url_of(listener))
        with Path(os.devnull).open("w", encoding="utf-8") as nowhere:
            for name, write in {"JSONL": write_jsonl, "CSV": write_csv}.items():
                records = islice(JournalReader(home).records(), EXPORTED)
                report(f"export of {min(games, EXPORTED):,} games as {name}", partial(write, records, nowhere), 1)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 100_000)
