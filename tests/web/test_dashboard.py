"""The dashboard's data, over a real journal."""

import sqlite3
import sys
from contextlib import closing

import httpx
import pytest

from glee_mcp.journal import reader as reading
from glee_mcp.journal.dashboard import KEY_FILE, dashboard_app, stored_key
from glee_mcp.journal.reader import PAGE, JournalReader
from glee_mcp.journal.totals import CURVE_POINTS
from glee_mcp.settings import LIVE_URL
from tests.web.journals import journal_of, record


@pytest.fixture
def get(home, monkeypatch):
    monkeypatch.setattr(reading, "REST_PER_COUNT", 0)
    transport = httpx.ASGITransport(dashboard_app(JournalReader(home), "right"))

    async def get(path="/api/overview", host="127.0.0.1:8765", key="right", **query):
        headers = {"Host": host, **({"Authorization": f"Bearer {key}"} if key else {})}
        async with httpx.AsyncClient(transport=transport, trust_env=False) as client:
            return await client.get(f"http://127.0.0.1{path}", params=query, headers=headers)

    return get


@pytest.mark.parametrize("key", [None, "wrong", "righ"])
async def test_without_its_key_nothing_of_the_journal_is_given(home, get, key):
    with journal_of(home) as journal:
        record(journal, "g")
    for path in ("/api/overview", "/api/games/1", "/api/games/2"):
        reply = await get(path, key=key)
        assert (reply.status_code, set(reply.json())) == (403, {"detail", "code"})
        assert "glee-mcp dashboard prints" in reply.text


def test_a_home_keeps_its_key_for_its_owner_until_that_is_deleted_or_damaged(home):
    keys = [stored_key(home), stored_key(home)]
    assert sys.platform == "win32" or (home / KEY_FILE).stat().st_mode & 0o077 == 0
    for damage in (b"", b"\xff"):
        (home / KEY_FILE).write_bytes(damage)
        keys.append(stored_key(home))
    assert keys[0] == keys[1] and len(set(keys)) == 3 and stored_key(home) == keys[-1]


def test_a_home_that_cannot_be_written_has_a_new_key_each_time(home):
    home.touch()
    assert stored_key(home) != stored_key(home)


async def test_it_makes_no_journal_and_finds_a_journal_that_appears_later(home, get):
    assert (await get()).json()["seats"] == []
    assert not home.exists()
    with journal_of(home) as journal:
        record(journal, "g", "persuasion", turns=2)
        (game,) = (await get()).json()["open"]
    assert (game["game_id"], game["round"], game["our_turn"], game["role"]) == ("g", 3, True, "Seller")


async def test_it_reads_while_a_writer_holds_the_journal_and_changes_nothing(home, get):
    with journal_of(home) as journal:
        record(journal, "g")
    before = (home / "journal.db").read_bytes()
    with closing(sqlite3.connect(home / "journal.db", isolation_level=None)) as writer:
        writer.execute("BEGIN IMMEDIATE")
        writer.execute("DELETE FROM games")
        assert len((await get()).json()["games"]) == 1
        writer.execute("ROLLBACK")
    assert (home / "journal.db").read_bytes() == before


async def test_results_add_up_by_family_and_role_and_follow_a_late_review(home, get):
    with journal_of(home) as journal:
        for seed, (me, rank) in enumerate([("player_1", 0.2), ("player_1", 0.6), ("player_2", None)]):
            record(journal, f"g{seed}", me=me, seed=seed, percentile=rank)
        found = (await get()).json()
        alice, bob = found["results"]
        payoffs = [game["payoff"] for game in found["games"] if game["role"] == "Alice"]
        assert (alice["games"], alice["mean_percentile"]) == (2, pytest.approx(0.4))
        assert (alice["mean_payoff"], bob["mean_percentile"]) == (pytest.approx(sum(payoffs) / 2), None)
        journal.reviewed("g2", {"percentile": 1.0})
        found = (await get()).json()
    assert found["results"][1]["mean_percentile"] == 1
    assert [point[2] for point in found["families"][0]["form"]] == [0.2, 0.4, 0.6]


async def test_a_long_rating_curve_is_thinned_and_ends_with_the_newest(home, get):
    with journal_of(home) as journal:
        record(journal, "g")
        for games in range(1, 1000, 2):
            journal.saw_stats({"agent_name": "ann", "scores": {"bargaining": {"games_played": games, "rating": games}}})
    curve = [point[2] for point in (await get()).json()["families"][0]["ratings"]]
    assert CURVE_POINTS / 2 < len(curve) <= CURVE_POINTS + 1
    assert (curve[0], curve[-1], curve) == (1, 999, sorted(set(curve)))


async def test_pages_hold_each_game_once_even_where_games_ended_together(home, get):
    with journal_of(home) as journal:
        for seed in range(2 * PAGE + 3):
            record(journal, f"g{seed}", ("bargaining", "negotiation")[seed % 2], seed=seed)
    with closing(sqlite3.connect(home / "journal.db")) as db, db:
        db.execute("UPDATE games SET finished_at = id / 7")
    seen, before = [], ""
    while before is not None:
        page = (await get(before=before)).json()
        seen, before = seen + [game["number"] for game in page["games"]], page["next_before"]
    assert seen == list(range(2 * PAGE + 3, 0, -1))
    assert {game["family"] for game in (await get(family="negotiation")).json()["games"]} == {"negotiation"}
    assert (await get(outcome="' OR 1=1 --")).json()["games"] == []


@pytest.mark.parametrize("sort", ["percentile", "-percentile"])
async def test_sorted_pages_hold_each_game_once_with_the_unranked_last(home, get, monkeypatch, sort):
    monkeypatch.setattr(reading, "PAGE", 2)
    with journal_of(home) as journal:
        for seed, rank in enumerate([0.5, None, 0.9, 0.5, None, 0.0, 0.5]):
            record(journal, f"g{seed}", seed=seed, percentile=rank)
    seen, before = [], ""
    while before is not None:
        page = (await get(before=before, sort=sort)).json()
        seen, before = seen + [game["number"] for game in page["games"]], page["next_before"]
    assert seen == ([6, 1, 4, 7, 3, 2, 5] if sort == "percentile" else [3, 7, 4, 1, 6, 5, 2])
    assert (await get(sort="id; DROP TABLE games")).status_code == 400


async def test_rewound_and_undone_games_are_listed_and_are_in_no_mean(home, get):
    with journal_of(home) as journal:
        for name in ("own", "undone", "rewound"):
            record(journal, name, percentile=0.25 if name == "own" else 1.0)
        journal.finished(journal.finished_game("undone"), {"outcome": "undone", "player_1_payoff": -1})
        journal.reviewed("rewound", {"percentile": 1.0, "rewound_from": {"game_id": "undone", "round": 1}})
    found = (await get()).json()
    ((result,), (family,)), games = (found["results"], found["families"]), found["games"]
    assert [game["rewound"] for game in games] == [True, False, False]
    assert (result["games"], result["ranked"], result["mean_percentile"]) == (3, 1, 0.25)
    assert (result["mean_payoff"], [point[2] for point in family["form"]]) == (games[2]["payoff"], [0.25])


async def test_each_platform_has_its_own_reason_for_missing_percentiles(home, get):
    for platform in (LIVE_URL, "http://127.0.0.1:1", "local"):
        with journal_of(home, platform=platform) as journal:
            record(journal, "g")
    reasons = {seat["platform"]: seat["why_unranked"] for seat in (await get()).json()["seats"]}
    assert "live platform" in reasons[LIVE_URL] and "rate limit" in reasons["http://127.0.0.1:1"]
    assert reasons["local"].startswith("Undone, rewound")


async def test_each_agent_has_its_own_view_and_no_digest_of_a_key_shows(home, get):
    with journal_of(home) as ann, journal_of(home, "0123456789abcdef", "http://127.0.0.1:1") as other:
        record(ann, "first")
        record(other, "second")
    newest, chosen, replay = await get(), await get(seat=1), await get("/api/games/2")
    assert [reply.json()["games"][0]["game_id"] for reply in (newest, chosen)] == ["second", "first"]
    assert "0123456789abcdef" not in newest.text + replay.text


@pytest.mark.parametrize("host", ["evil.example", "127.0.0.1.evil.example:8765", "localhost@evil.example", ""])
async def test_another_sites_name_is_refused(get, host):
    assert [(await get(path, host)).status_code for path in ("/", "/api/overview")] == [421, 421]


@pytest.mark.parametrize("host", ["127.0.0.1:8765", "localhost:9000", "[::1]:8765", "LOCALHOST"])
async def test_the_page_comes_with_a_policy_that_allows_only_itself(get, host):
    page = await get("/", host)
    policy = page.headers["content-security-policy"]
    assert page.status_code == 200 and policy.startswith("default-src 'none'; script-src 'sha256-")
    assert "unsafe" not in policy and " src=" not in page.text


async def test_a_wrong_number_is_named(get):
    replies = [await get(seat="x"), await get(before="9" * 30), await get("/api/games/-1"), await get("/api/games/7")]
    assert [reply.status_code for reply in replies] == [400, 400, 400, 404]
    assert replies[0].json() == {"detail": "seat must be a whole number."}


async def test_a_journal_that_breaks_later_is_reported_on_the_page(home, get):
    home.mkdir()
    (home / "journal.db").write_bytes(b"not a database" * 100)
    reply = await get()
    assert reply.status_code == 503 and "is damaged" in reply.json()["detail"]
