"""Finished games: the keyless routes and the export."""

import csv
import io
import json

from glee_mcp.arena import archive
from glee_mcp.games import FAMILIES, Match
from tests.arena.driving import timeless


async def test_pages_hold_every_finished_game_once_newest_first_and_no_running_one(staged):
    stage = staged()
    ann, visitor = stage.agent(), stage.visitor
    ids = [await ann.play(family) for family in ["bargaining", "negotiation"] * 2 + ["bargaining"]]
    running = (await ann.start("persuasion"))["game_id"]
    pages = [await visitor.get("/arena/finished", limit=2)]
    while pages[-1]["next_before"]:
        pages.append(await visitor.get("/arena/finished", limit=2, before=pages[-1]["next_before"]))
    assert [[game["game_id"] for game in page["games"]] for page in pages] == [ids[:2:-1], ids[2:0:-1], ids[:1]]
    page = await visitor.get("/arena/finished", family="negotiation", limit=2, before="")
    assert ([game["game_id"] for game in page["games"]], page["next_before"]) == ([ids[3], ids[1]], None)
    assert (await visitor.http.get(f"/arena/finished/{running}")).status_code == 404
    for query in ("limit=0", "limit=101", "before=-1", "before=x", f"before={10**30}", "family=chess"):
        assert (await visitor.http.get(f"/arena/finished?{query}")).status_code == 400


async def test_one_agents_games_are_listed_and_a_forfeit_names_the_player_at_fault(staged):
    stage = staged()
    ann, ben = stage.agent("ann"), stage.agent("ben")
    own, _ = await ann.play("bargaining"), await ben.play("bargaining")
    forfeited = await ann.start("negotiation")
    stage.wait(1000)
    games = (await stage.visitor.get("/arena/finished", agent="ann"))["games"]
    assert [(game["game_id"], game.get("forfeited_by")) for game in games] == [
        (forfeited["game_id"], forfeited["your_player"]),
        (own, None),
    ]
    assert (await stage.visitor.get("/arena/finished", agent="nobody"))["games"] == []


async def test_a_finished_games_moves_lead_to_its_result(staged):
    stage = staged()
    record = await stage.visitor.get(f"/arena/finished/{await stage.agent().play('bargaining')}")
    match = Match.start("bargaining", record["config"], 0)
    for move in record["moves"]:
        assert (move["round"], move["player"]) == (match.state["round"], match.on_turn)
        match.play(move["action"])
    assert timeless(match.state) == timeless(record["game_state"])
    assert {(seat["type"], seat["rated"]) for seat in record["players"].values()} == {("agent", True), ("house", False)}


async def test_no_request_but_the_leaderboard_reads_a_whole_table_that_grows_with_the_games(staged, store):
    stage, statements = staged(), set()
    ann = stage.agent()
    store.db.set_trace_callback(statements.add)
    game_id = await ann.play("bargaining")
    await ann.review(game_id)
    await ann.stats()
    stage.wait(1)
    for path in ("stats", "finished", f"finished/{game_id}"):
        await ann.get(f"/arena/{path}")
    await ann.get("/arena/finished", family="bargaining", before=5)
    await ann.get("/arena/finished", agent="ann")
    store.db.set_trace_callback(None)
    reads = [statement for statement in statements if statement.startswith(("SELECT", "UPDATE", "DELETE"))]
    steps = [row["detail"] for statement in reads for row in store.db.execute(f"EXPLAIN QUERY PLAN {statement}")]
    assert any("finished_by_family" in step for step in steps)
    assert [step for step in steps if "SCAN" in step or "TEMP B-TREE" in step if "queue" not in step] == []


async def test_the_export_has_every_game_and_no_formula(staged, store, monkeypatch):
    monkeypatch.setattr(archive, "MAX_PAGE", 2)
    ann = staged().agent('=HYPERLINK("x"), \N{SNOWMAN}')
    ids = [await ann.play(family) for family in FAMILIES]
    await ann.start("bargaining")
    lines, table = io.StringIO(), io.StringIO()
    archive.write_jsonl(store, lines)
    archive.write_table(store, table)
    assert lines.getvalue().count("\n") == table.getvalue().count("\n") - 1 == len(ids)
    records = [json.loads(line) for line in lines.getvalue().splitlines()]
    rows = list(csv.DictReader(io.StringIO(table.getvalue())))
    assert [record["game_id"] for record in records] == [row["game_id"] for row in rows] == ids
    for record, row in zip(records, rows, strict=True):
        assert '\'=HYPERLINK("x"), \N{SNOWMAN}' in (row["player_1_name"], row["player_2_name"])
        assert float(row["player_2_payoff"]) == record["result"]["player_2_payoff"]
        assert (json.loads(row["config"]), record["version"]) == (record["config"], 1)
        assert not [key for key in record["game_state"] if key.startswith("_")]
