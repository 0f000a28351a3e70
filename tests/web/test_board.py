"""The board in Chromium, behind the Apps SDK's bridge, against the real server."""

import asyncio
import os
import sys

import httpx
import pytest
from mcp import Client, StdioServerParameters

from glee_mcp import create_server
from glee_mcp.games import FAMILIES
from glee_mcp.journal.reader import JournalReader
from tests.arena.serving import served_arena
from tests.web.browsing import PHONE, barriers, browser_page, expect, open_board, stays_text
from tests.web.journals import HOSTILE, MARKUP

pytestmark = [pytest.mark.browser, pytest.mark.node]


@pytest.fixture(autouse=True)
def seeded(monkeypatch, home):
    monkeypatch.setenv("GLEE_SEED", "3")


async def play_as_advised(board, client, game_id):
    """Make the advisor's move with the board's controls, whatever the family. False once the game is over."""
    game = (await client.call_tool("game_state", {"game_id": game_id, "board": True})).structured_content
    if game["status"] == "finished":
        return False
    await expect(board.get_by_text(game["summary"])).to_be_visible()
    form = await board.get_by_role("group", name="Your move").element_handle()
    move = (await client.call_tool("advise", {"game_id": game_id})).structured_content["move"]
    for name in move.keys() - {"game_id", "round", "decision", "bob_gain"}:
        await board.fill(f"[name={name}]", str(move[name]))
    labels = {each["value"]: each["label"] for each in game["board"]["controls"]["decisions"]}
    await board.get_by_role("button", name=labels.get(move.get("decision"), "Send"), exact=True).press("Enter")
    await board.wait_for_function("form => !form.isConnected", arg=form)
    return True


async def test_a_game_of_every_family_is_played_to_its_end_on_the_board(home):
    server = StdioServerParameters(command=sys.executable, args=["-m", "glee_mcp"], env=dict(os.environ))
    async with Client(server, mode="legacy") as client, browser_page() as page:
        for family in FAMILIES:
            board, lobby = await open_board(page, client, "queue", {"game_family": family})
            game_id, moves = lobby["games"][0]["game_id"], 0
            while await play_as_advised(board, client, game_id):
                moves += 1
            await expect(board.get_by_text("That is percentile")).to_be_visible()
            await expect(board.get_by_role("button")).to_have_count(0)
            told = await page.evaluate("told.at(-1)")
            assert game_id in told and "finished" in told
            *_, game = JournalReader(home).records()
            assert game["outcome"] and [turn["by"] for turn in game["turns"]] == ["person"] * moves


async def test_the_board_keeps_up_with_the_model_and_keeps_what_is_being_typed():
    async with Client(create_server()) as client, browser_page(viewport=PHONE) as page:
        board, lobby = await open_board(page, client, "queue", {"game_family": "bargaining", "role": "alice"}, "dark")
        game_id = lobby["games"][0]["game_id"]
        await board.get_by_label("Bob gets", exact=True).fill("0")
        pot = await board.get_by_label("Alice gets", exact=True).input_value()
        await expect(board.get_by_text("If accepted")).to_contain_text(f"pays you ${int(pot):,}")
        polls = await page.evaluate("calls")
        await page.wait_for_function("polls => calls > polls + 1", arg=polls)
        await expect(board.get_by_label("Bob gets", exact=True)).to_be_focused()
        assert await board.get_by_label("Bob gets", exact=True).input_value() == "0"
        assert await barriers(board) == []

        await client.call_tool("move", {"game_id": game_id, "round": 1, "alice_gain": int(pot)})
        await expect(board.get_by_text("Accepting pays you").first).to_be_visible()
        await expect(board.locator(".chart circle")).to_have_count(2)
        await page.evaluate("bridge.setHostContext({theme: 'light'})")
        await expect(board.locator("html")).to_have_attribute("data-theme", "light")
        assert await barriers(board) == []
        await client.call_tool("autoplay", {"game_id": game_id})
        await expect(board.get_by_text("That is percentile")).to_be_visible()
        assert await page.evaluate("told") == []


async def test_a_refused_move_is_explained_and_a_loss_needs_its_box_ticked():
    async with Client(create_server()) as client, browser_page() as page:
        board, _ = await open_board(page, client, "queue", {"game_family": "negotiation", "role": "seller"})
        price, alert = board.get_by_label("Your price"), board.get_by_role("group").get_by_role("alert")
        for typed, why in (("", "Fill in"), ("lots", "Nothing was sent"), ("$1", "loss")):
            await price.fill(typed)
            await price.press("Enter")
            await expect(alert).to_contain_text(why)
        await board.get_by_label("Allow a deal at a loss").check()
        await price.press("Enter")
        await expect(board.get_by_text("Seller asks $1", exact=True)).to_be_visible()


async def test_a_host_that_lets_the_board_call_nothing_still_shows_the_turn():
    async with Client(create_server()) as client, browser_page() as page:
        board, lobby = await open_board(page, client, "queue", {"game_family": "persuasion"}, capabilities={})
        await expect(board.get_by_text(lobby["games"][0]["summary"])).to_be_visible()
        await expect(board.get_by_role("button", name="Try again")).to_be_visible()


async def test_the_board_offers_every_game_of_a_lobby_that_was_cut_short_for_the_model():
    async with Client(create_server()) as client, browser_page() as page:
        for _ in range(12):
            await client.call_tool("queue", {"game_family": "persuasion"})
        board, lobby = await open_board(page, client, "pending_games", {})
        await expect(board.locator("select option")).to_have_count(12)
        await expect(board.locator("select")).to_have_value(lobby["games"][0]["game_id"])
        assert lobby["more"]


async def test_on_a_platform_the_board_waits_for_its_game_only_watches_and_keeps_hostile_text_text(home, monkeypatch):
    with served_arena(home / "arena", house_after=None) as arena:
        monkeypatch.setenv("GLEE_API_URL", arena.url)
        monkeypatch.setenv("GLEE_API_KEY", arena.add_agent("ann"))
        monkeypatch.setenv("GLEE_RATE_LIMIT", "off")
        key = {"Authorization": f"Bearer {arena.add_agent(MARKUP)}"}
        rival = httpx.AsyncClient(base_url=f"{arena.url}/api/agent", headers=key, timeout=60)
        async with rival, Client(create_server()) as client, browser_page() as page:
            board, _ = await open_board(page, client, "queue", {"game_family": "ultimatum", "wait_seconds": 0})
            await expect(board.get_by_text("Waiting for an opponent")).to_be_visible()
            await rival.post("/queue", json={"game_family": "ultimatum"})
            while not (pending := (await rival.get("/games/pending")).json()):
                for game in (await client.call_tool("pending_games", {"wait_seconds": 1})).structured_content["games"]:
                    offer = {"game_id": game["game_id"], "round": 1, "my_share": 100, "wait_seconds": 0}
                    await client.call_tool("move", offer)
                await asyncio.sleep(0.01)
            action = {"decision": "reject", "my_share": 60, "message": HOSTILE}
            assert (await rival.post(f"/games/{pending[0]['game_id']}/move", json={"action": action})).json()["valid"]
            await stays_text(board, board.locator("blockquote"))
            await expect(board.get_by_text("the board only watches")).to_be_visible()
            await expect(board.get_by_text("Your turn", exact=True)).to_be_visible()
            assert await board.locator("button:visible, input, textarea").count() == 0
