"""`stats.summary` and `past_games`."""

import random
import sqlite3
from contextlib import closing

import pytest

from glee_mcp.coach.progress import OwnGames
from glee_mcp.journal.writer import MIGRATIONS, Attribution, Journal
from tests.advisor.playing import bargaining, turn
from tests.server.test_tools import chat
from tests.stored_data.stored import FIRST, restore


@pytest.fixture
def journal(home):
    with closing(Journal(home, "local", "me")) as opened:
        yield opened


def record(journal, percentiles, by="host", family="bargaining", mistake=None):
    for percentile in percentiles:
        game = turn(bargaining()) | {"game_id": f"g{journal.count_finished()}", "game_family": family}
        journal.saw_turn(game)
        journal.moved(game["game_id"], 1, {"alice_gain": 0, "bob_gain": 10_000}, Attribution(by))
        journal.finished(game, {"outcome": "agreement"})
        review = {"percentile": percentile, "rated": True, "config": {}, "mistake": mistake, "advisor_payoff": None}
        journal.reviewed(game["game_id"], review)


def test_a_trend_is_claimed_only_from_enough_games_and_beyond_luck(journal):
    assert "too few to tell" in OwnGames(journal).summary()
    record(journal, [0.1, 0.2, 0.1, 0.9, 0.8, 0.9])
    assert "too few to tell" in OwnGames(journal).summary()
    record(journal, [0.2, 0.9, 0.1, 0.7])
    assert "no clear change" in OwnGames(journal).summary()
    record(journal, [0.9] * 10, by="rule")
    assert "You are getting better" in OwnGames(journal).summary()
    record(journal, [0.05] * 20)
    assert "You are doing worse" in OwnGames(journal).summary()


def test_changing_to_an_easier_family_is_no_trend(journal):
    record(journal, [0.2] * 10)
    record(journal, [0.9] * 10, family="negotiation")
    summary = OwnGames(journal).summary()
    assert "no clear change" in summary and "lowest average is in bargaining: percentile 20" in summary


@pytest.mark.parametrize("by", ["advisor", "guard", "fallback", "policy"])
def test_games_that_others_played_move_no_trend(journal, by):
    rng = random.Random(1)
    record(journal, [rng.uniform(0.2, 0.4) for _ in range(30)])
    before = OwnGames(journal)
    record(journal, [0.99] * 30, by=by)
    after = OwnGames(journal)
    assert after.rated_trend("bargaining") == before.rated_trend("bargaining") is not None
    assert after.summary().startswith(before.summary()) and "leaves out 30 games" in after.summary()


def test_the_commonest_mistake_comes_with_a_drill(journal):
    for mistake in ("held_out", "held_out", None, "gave_up"):
        record(journal, [0.3], mistake=mistake)
    progress = OwnGames(journal)
    assert "is turning down a good offer, in 2 of your last 4 games" in progress.summary()
    assert progress.drill()["role"] == "alice"


async def test_the_tools_tell_own_games_from_assisted_ones(monkeypatch):
    monkeypatch.setenv("GLEE_SEED", "1")
    async with chat() as host:
        order = {"role": "alice", "opponent": "fair", "settings": "max_rounds=1"}
        own, asked, followed = [await host.start("bargaining", **order) for _ in range(3)]
        await host.advise(game_id=asked["game_id"])
        for game in (own, asked):
            await host.play(game, alice_gain=0)
        advised = (await host.advise(game_id=followed["game_id"]))["move"]
        await host.play(followed, alice_gain=str(advised["alice_gain"]), message="My own words")
        await host.autoplay(game_id=(await host.start("ultimatum"))["game_id"])
        stats, past = await host.stats(), await host.past_games()
    assert "2 games on your own" in stats["summary"] and "leaves out 2 games" in stats["summary"]
    assert "offering the other side too much" in stats["summary"] and "max_rounds=1" in stats["retry"]["settings"]
    assert asked["game_id"] not in stats["summary"] and "in no average if you chose its opponent" in stats["summary"]
    marks = [(game.get("practice"), game.get("assisted")) for game in past["games"]]
    assert marks == [(None, True), (True, True), (True, None), (True, None)] and past["games"][-1]["opponent"] == "fair"
    assert f"{past['games'][0]['percentile']} means percentile" in past["notes"][0]


@pytest.mark.parametrize("follows", [False, True])
async def test_where_the_message_is_the_whole_move_only_the_advised_one_counts_as_assisted(follows):
    async with chat() as host:
        game = await host.start("persuasion", role="seller", settings="total_rounds=1, seller_message_type=text")
        advised = (await host.advise(game_id=game["game_id"]))["move"]["message"]
        await host.play(game, message=advised if follows else "My own words")
        stats, [past] = await host.stats(), (await host.past_games())["games"]
    assert past.get("assisted", False) == ("leaves out 1 game" in stats["summary"]) == follows


@pytest.mark.parametrize("asked_first", [False, True])
async def test_a_move_that_the_advisor_only_confirmed_is_the_persons_own(asked_first):
    async with chat() as host:
        game = await host.start("bargaining", role="bob", opponent="fair", settings="max_rounds=1")
        if asked_first:
            await host.advise(game_id=game["game_id"])
        assert (await host.advise(game_id=game["game_id"], decision="accept"))["move"]["decision"] == "accept"
        await host.play(game, decision="accept")
        [past] = (await host.past_games())["games"]
    assert past.get("assisted", False) == asked_first


@pytest.mark.slow
async def test_an_undone_game_and_its_copy_are_not_own_and_the_first_spoils_nothing():
    async with chat() as host:
        game = await host.play(await host.start("persuasion", role="buyer", settings="total_rounds=2"), decision="no")
        copy = await host.start("persuasion", like=game["game_id"], from_round=1)
        [undone] = (await host.past_games())["games"]
        await host.finish(copy, lambda turn: {"decision": "no"})
        stats, past = await host.stats(), await host.past_games()
    assert undone.get("opponent") in (None, "house") and past["games"][0]["rewound"]
    assert "not finished a game on your own" in stats["summary"] and "leaves out 2 games" in stats["summary"]


@pytest.mark.slow
async def test_a_risk_that_brought_the_most_possible_is_no_mistake_to_try_again():
    async with chat() as host:
        game = await host.start(
            "persuasion", role="seller", opponent="easy", settings="total_rounds=8, p=0.3, product_price=100, v=200"
        )
        game = await host.autoplay(game_id=game["game_id"], style="always")
        stats = await host.stats()
    assert "the most possible" in game["summary"]
    assert "no costly mistake" in stats["summary"] and "retry" not in stats


def test_the_first_releases_journal_is_migrated_and_its_own_games_are_coached(home):
    restore(FIRST / "home/journal.sql", home / "journal.db")
    with closing(sqlite3.connect(home / "journal.db")) as db, db:
        db.execute("UPDATE turns SET chosen_by = 'host' WHERE chosen_by IS NOT NULL")
    with closing(Journal(home, "local", "ada")) as journal:
        summary = OwnGames(journal).summary()
        assert "5 games on your own" in summary and "no costly mistake" in summary
        assert all("account" in game.review for game in journal.own_games(5))
        assert journal.telling("messages") and not journal.telling("messages")
    with closing(sqlite3.connect(home / "journal.db")) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (len(MIGRATIONS),)
