"""The tools in the embedded arena, through a real MCP client."""

import asyncio
import json
import sqlite3
from contextlib import asynccontextmanager, closing

import pytest
from mcp import Client, MCPError
from mcp.types import INVALID_PARAMS

from glee_mcp import create_server
from glee_mcp.arena import embedded
from glee_mcp.arena.store import ArenaStore
from glee_mcp.cli.running import new_app, run_app
from glee_mcp.errors import GleeError
from glee_mcp.games import FAMILIES, PLATFORM_FAMILIES
from glee_mcp.journal.writer import Journal
from tests.agent.strategies import plain
from tests.arena.driving import timeless
from tests.player.faults import assert_journal_matches_arena, journal_rows
from tests.player.simulated import Host, Refused, simulated_platform, skipping_waits


@pytest.fixture(autouse=True)
def seeded(monkeypatch):
    monkeypatch.setenv("GLEE_SEED", "1")


@asynccontextmanager
async def chat(**options):
    async with Client(create_server(), **options) as client:
        yield Host(client)


async def refusal(call):
    with pytest.raises(Refused) as raised:
        await call
    return raised.value


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_game_of_each_family_is_played_rated_and_journalled(home, mode):
    async with chat(mode=mode) as host:
        for family in PLATFORM_FAMILIES:
            game = await host.start(family)
            assert set(game) - {"opponent_message"} == {
                *("game_id", "game_family", "status", "round", "summary", "expects", "raw"),
            }
            assert len(game["raw"]) == 8
            last = await host.finish(game, plain)
            assert "percentile" in last["summary"]
        stats, past = await host.stats(), (await host.past_games(limit=2))["games"]
    assert (stats["platform"], stats["agent_name"], stats["active_games"]) == ("local", "me", 0)
    assert all(0 <= stats["recent"][family]["recent_mean_percentile"] <= 1 for family in PLATFORM_FAMILIES)
    assert [game["game_family"] for game in past] == ["persuasion", "negotiation"]
    assert assert_journal_matches_arena(home, home) == 3


async def test_a_move_can_be_repeated_and_another_for_a_past_round_is_refused():
    async with chat() as host:
        game = await host.start("bargaining", role="bob")
        after = await host.play(game, decision="Reject")
        assert after["notes"] == ["Read 'Reject' as a rejection."]
        again = await host.play(game, decision="reject")
        assert again["round"] == after["round"] == 2
        assert (await refusal(host.play(game, decision="accept"))).code == "stale_turn"
        assert (await refusal(host.play(game | {"round": 9}, decision="accept"))).code == "stale_turn"


async def test_a_mistake_costs_no_attempt():
    async with chat() as host:
        game = await host.start("bargaining", role="alice")
        for wrong in (1, True, "NaN", -1, [1], 1e300):
            refused = await refusal(host.play(game, alice_gain=wrong, bob_gain=1))
            assert refused.code == "illegal_move"
            assert "A legal move now has: alice_gain (0 to" in str(refused)
            assert str(refused) == "{problem} {advice} Nothing was sent.".format(**refused.meta["glee/refusal"])
        assert (await host.play(game, alice_gain="$0"))["result"]["outcome"] == "agreement"


async def test_a_loss_is_refused_unless_it_is_allowed():
    async with chat() as host:
        game = await host.start("negotiation", role="seller")
        refused = await refusal(host.play(game, product_price=0))
        assert "allow_loss" in str(refused)
        assert refused.meta["glee/refusal"]["advice"] == "Choose another move."
        assert (await host.play(game, product_price=0, allow_loss="true"))["result"]["player_1_payoff"] < 0


@pytest.mark.parametrize("form", [dict, json.dumps])
async def test_the_sdks_form_works_without_a_round(form):
    async with chat() as host:
        game = await host.start("bargaining", role="bob")
        reply = await host.move(game_id=game["game_id"], action=form({"decision": "accept"}))
        assert reply["status"] == "finished"


@pytest.mark.parametrize(
    ("tool", "arguments", "why"),
    [
        ("queue", {"game_family": "poker"}, "one of bargaining, negotiation, persuasion"),
        ("queue", {"role": "buyer"}, "needs game_family"),
        ("queue", {"game_family": "bargaining", "wait_seconds": 26}, "from 0 to 25"),
        ("queue", {"game_family": "bargaining", "role": "seller"}, "alice"),
        ("queue", {"gamefamily": "bargaining"}, "Did you mean game_family"),
        ("past_games", {"limit": 1.5}, "a whole number from 1 to 100, not 1.5"),
        ("pending_games", {"full": 1}, "true or false, not 1"),
        ("pending_games", {"wait_seconds": "NaN"}, "a number from 0 to 25"),
        ("queue", {"game_family": "bargaining", "like": "nothing"}, "no such game as 'nothing'"),
        ("game_state", {"game_id": 7}, "no game '7'"),
        ("move", {"game_id": "g", "decision": "accept"}, "needs round"),
        ("move", {"game_id": "g", "round": True}, "whole number, not true"),
        ("move", {"game_id": "g", "round": 1, "desicion": "accept"}, "Did you mean decision"),
    ],
)
async def test_a_wrong_call_names_its_fix(tool, arguments, why):
    async with chat() as host:
        assert why in str(await refusal(getattr(host, tool)(**arguments)))


async def test_a_game_waits_for_tomorrow_and_two_chats_cannot_play_one_turn_twice():
    async with chat() as yesterday:
        game = await yesterday.start("persuasion", role="buyer")
    async with chat() as first, chat() as second:
        for host in (first, second):
            assert [each["game_id"] for each in (await host.pending_games())["games"]] == [game["game_id"]]
        await first.play(game, decision="yes")
        assert (await refusal(second.play(game, decision="no"))).code == "stale_turn"
        assert (await second.play(game, decision="yes"))["round"] == 2


@pytest.mark.parametrize("decisions", [("yes", "yes"), ("yes", "no")])
@pytest.mark.parametrize("overtaken", [False, True])
async def test_two_servers_that_send_one_rounds_move_at_once_play_it_once(home, decisions, overtaken):
    servers, sending, landed = [create_server(), create_server()], asyncio.Barrier(2), asyncio.Event()

    def hold_until_both_send(connection, wins):
        send = connection.send_move

        async def held(*arguments):
            await sending.wait()
            if not wins:
                await landed.wait()
            reply = await send(*arguments)
            landed.set()
            return reply

        connection.send_move = held

    async with Client(servers[0]) as first, Client(servers[1]) as second:
        hosts, winner = [Host(first), Host(second)], int(overtaken)
        game = await hosts[0].start("persuasion", role="buyer")
        await hosts[1].pending_games()
        moves = []
        for place, (server, host) in enumerate(zip(servers, hosts, strict=True)):
            hold_until_both_send(server.player().connection, place == winner)
            moves.append(host.play(game, decision=decisions[place], _meta={"glee/move": {"by": f"chat {place}"}}))
        loser = (await asyncio.gather(*moves, return_exceptions=True))[1 - winner]
        assert (await hosts[0].game_state(game_id=game["game_id"]))["round"] == 2
    assert "already made" in loser["notes"][0] if decisions[0] == decisions[1] else loser.code == "stale_turn"
    recorded = journal_rows(
        home, "SELECT json_extract(action, '$.decision'), chosen_by FROM turns WHERE action IS NOT NULL"
    )
    assert recorded == [(decisions[winner], f"chat {winner}")]


@pytest.mark.parametrize("tool", ["queue", "move", "autoplay"])
async def test_a_full_disk_is_the_stores_error_and_play_goes_on_once_there_is_room(home, tool, monkeypatch):
    stores = []
    monkeypatch.setattr(embedded, "ArenaStore", lambda home: stores.append(ArenaStore(home)) or stores[0])
    async with chat() as host:
        game = await host.start("persuasion", role="buyer")
        call = {
            "queue": lambda: host.queue(game_family="bargaining"),
            "move": lambda: host.play(game, decision="no"),
            "autoplay": lambda: host.autoplay(game_id=game["game_id"]),
        }[tool]
        # Each write to a game then needs new pages, and the file may have none.
        stores[0].db.execute("CREATE TABLE ballast (bytes BLOB)")
        for write in ("INSERT", "UPDATE"):
            grow = "INSERT INTO ballast VALUES (zeroblob(20000))"
            stores[0].db.execute(f"CREATE TRIGGER grow_{write} AFTER {write} ON running BEGIN {grow}; END")
        stores[0].db.execute("PRAGMA max_page_count = 1")
        refused = await refusal(call())
        assert refused.code == "store" and "arena.db: database or disk is full" in str(refused)
        stores[0].db.execute("PRAGMA max_page_count = 1000000")
        assert not any("could not" in note for note in (await call()).get("notes", ()))


async def test_advice_is_ready_to_pass_to_move_and_weighs_a_proposal():
    async with chat() as host:
        game = await host.start("bargaining", role="alice")
        advice = await host.advise(game_id=game["game_id"], alice_gain=0)
        assert advice["proposed"]["expected_payoff"] < advice["expected_payoff"]
        assert "notes" not in await host.move(**advice["move"])


@pytest.mark.parametrize("family", FAMILIES)
async def test_a_host_that_fills_every_argument_gets_advice_and_plays(family):
    blank = {"decision": "", "message": "", "alice_gain": 0, "bob_gain": 0, "product_price": 0, "my_share": 0, "bid": 0}
    async with chat() as host:
        game = await host.start(family)
        advice = await host.advise(game_id=game["game_id"], **blank)
        assert "proposed" not in advice
        filled = blank | advice["move"]
        weighed = await host.advise(**{key: value for key, value in filled.items() if key != "round"})
        assert weighed["proposed"]["move"].items() <= advice["move"].items()
        assert "0 means unset" in (await host.move(**filled))["notes"][0]


async def test_autoplay_finishes_a_game_and_the_journal_says_who_chose_each_move(home):
    async with chat() as host:
        game = await host.start("persuasion", role="buyer")
        game = await host.play(game, decision="no")
        told = {"glee/move": {"by": "model", "reason": "a hunch", "usage": {"calls": 1}}}
        await host.play(game, decision="no", _meta=told)
        assert (await host.autoplay(game_id=game["game_id"]))["status"] == "finished"
        assert (await refusal(host.advise(game_id=game["game_id"]))).code == "stale_turn"
    rows = journal_rows(home, "SELECT chosen_by, reason, usage FROM turns ORDER BY round")
    assert rows[:2] == [("host", None, None), ("model", "a hunch", '{"calls":1}')]
    assert [by for by, reason, _ in rows[2:] if reason] == ["advisor"] * 18


async def test_a_key_in_a_moves_reason_stays_out_of_the_journal(home, monkeypatch):
    monkeypatch.setenv("AZURE_OPENAI_KEY", "0123456789abcdef")
    async with chat() as host:
        told = {"glee/move": {"by": "fallback", "reason": "ValueError: 0123456789abcdef was refused"}}
        await host.play(await host.start("bargaining", role="bob"), decision="accept", _meta=told)
    assert journal_rows(home, "SELECT reason FROM turns") == [("ValueError: [key] was refused",)]


async def test_reading_a_game_as_a_resource_leaves_its_notes_for_the_model():
    server = create_server()
    async with Client(server) as client:
        game_id = (await Host(client).start("bargaining"))["game_id"]
        server.player().tracker.find(game_id).notes.append("For the model.")
        await client.read_resource(f"glee://games/{game_id}")
        first, second = [await Host(client).game_state(game_id=game_id) for _ in range(2)]
    assert first["notes"] == ["For the model."] and "notes" not in second


def test_a_command_prints_no_key_in_an_error(monkeypatch, capsys):
    monkeypatch.setenv("AZURE_OPENAI_KEY", "0123456789abcdef")
    monkeypatch.setattr("sys.argv", ["glee"])
    app = new_app("Fails.")

    @app.command()
    def fail():
        raise GleeError("0123456789abcdef was refused")

    with pytest.raises(SystemExit, match="1"):
        run_app(app, "glee")
    assert capsys.readouterr().err == "glee: [key] was refused\n"


async def test_a_practice_game_is_unrated_reviewed_and_can_be_tried_again():
    async with chat() as host:
        game = await host.start("bargaining", role="alice")
        summary = (await host.play(game, alice_gain=0))["summary"]
        assert "unrated" in summary
        assert "costliest move was in round 1" in summary
        assert (await host.stats())["scores"] == {}
        again = await host.start("bargaining", like=game["game_id"])
        assert again["raw"]["game_state"] == game["raw"]["game_state"]


async def test_like_takes_another_local_agents_game_and_names_an_unknown_one(monkeypatch):
    async with chat() as host:
        game = await host.start("bargaining")
        await host.finish(game, plain)
    monkeypatch.setenv("GLEE_AGENT_NAME", "another")
    monkeypatch.setenv("GLEE_SEED", "2")
    async with chat() as host:
        with pytest.raises(Refused, match="no such game"):
            await host.start("bargaining", like="00000000-0000-4000-8000-000000000000")
        again = await host.start("bargaining", like=game["game_id"])
        assert timeless(again["raw"]["game_state"]) == timeless(game["raw"]["game_state"])


async def test_the_journal_gives_back_every_turn_as_it_was_seen(home):
    seen = {}

    def watching(game):
        seen.setdefault(game["game_id"], {})[game["game_state"]["round"]] = game["game_state"]
        return plain(game) if game["game_family"] == "persuasion" else plain(game) | {"message": "'); DROP TABLE games"}

    async with chat() as host:
        for family in ("negotiation", "persuasion"):
            await host.finish(await host.start(family), watching)
    with closing(Journal(home, "local", "me")) as journal:
        for game_id, turns in seen.items():
            assert {at: turn.game["game_state"] for at, turn in journal.turns(game_id).items()} == turns


async def test_a_journal_that_cannot_be_written_costs_no_game(home, caplog):
    async with chat() as host:
        game = await host.start("bargaining", role="bob")
        with closing(sqlite3.connect(home / "journal.db")) as db:
            db.execute("CREATE TRIGGER full BEFORE UPDATE ON turns BEGIN SELECT raise(FAIL, 'disk full'); END")
        assert (await host.play(game, decision="accept"))["status"] == "finished"
    assert "disk full" in caplog.text


async def test_prompts_resources_and_completion():
    async with chat() as host:
        client, game = host.client, await host.start("bargaining")
        prompts = [prompt.name for prompt in (await client.list_prompts()).prompts]
        assert prompts == ["play_for_me", "coach_me", "review_last_game"]
        coaching = await client.get_prompt("coach_me", {"game_family": "Persuasion"})
        assert "persuasion" in coaching.messages[0].content.text
        for resource in (await client.list_resources()).resources:
            assert (await client.read_resource(str(resource.uri))).contents[0].text
        template = {"type": "ref/resource", "uri": "glee://games/{game_id}"}
        completed = await client.complete(template, {"name": "game_id", "value": game["game_id"][:3]})
        assert completed.completion.values == [game["game_id"]]
        read = await client.read_resource(f"glee://games/{game['game_id']}")
        assert json.loads(read.contents[0].text)["summary"] == game["summary"]
        with pytest.raises(MCPError, match="no game"):
            await client.read_resource("glee://games/nothing")


async def test_only_what_exists_is_completed():
    async with chat() as host:
        complete, family = host.client.complete, {"name": "game_family", "value": "b"}
        assert (await complete({"type": "ref/prompt", "name": "coach_me"}, family)).completion.values == ["bargaining"]
        for other in (
            {"type": "ref/prompt", "name": "review_last_game"},
            {"type": "ref/resource", "uri": "glee://scoring"},
        ):
            assert (await complete(other, family)).completion.values == []
        for unknown in ({"type": "ref/prompt", "name": "nothing"}, {"type": "ref/resource", "uri": "glee://{nothing}"}):
            with pytest.raises(MCPError, match="nothing") as raised:
                await complete(unknown, family)
            assert raised.value.code == INVALID_PARAMS


@skipping_waits
async def test_on_a_platform_nobody_is_coached_and_a_wait_reports_progress(home):
    async with simulated_platform(home, house_after=None) as platform, platform.host() as host:
        assert "no person may choose" in host.client.instructions
        assert "coach_me" not in [prompt.name for prompt in (await host.client.list_prompts()).prompts]
        heard = []

        async def hear(progress, total, message):
            heard.append(progress)

        await host.client.call_tool("queue", {"game_family": "bargaining", "wait_seconds": 3.5}, progress_callback=hear)
        assert heard == [1, 2, 3]
