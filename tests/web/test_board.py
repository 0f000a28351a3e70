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
from tests.player.simulated import BOARD
from tests.web.browsing import PHONE, barriers, browser_page, expect, make_move, open_board, stays_text
from tests.web.journals import HOSTILE, MARKUP

pytestmark = [pytest.mark.browser, pytest.mark.node]


@pytest.fixture(autouse=True)
def seeded(monkeypatch, home):
    monkeypatch.setenv("GLEE_SEED", "3")


def order(family, role, settings):
    return {"game_family": family, "role": role, "settings": settings}


def own_moves(home):
    *_, game = JournalReader(home).records()
    return [turn["action"] for turn in game["turns"] if turn["action"]]


HAGGLE = "max_rounds=4, player_1_value=777, player_2_value=1234.5, messages_allowed=true"
GAMES = [
    (order("bargaining", "alice", "money_to_divide=7777, max_rounds=3"), {"alice_gain": "100%"}),
    (order("bargaining", "bob", "money_to_divide=7777, max_rounds=3"), {"decision": "reject", "bob_gain": "7.777"}),
    (order("negotiation", "seller", HAGGLE), {"product_price": "$12k", "message": "Final."}),
    (order("negotiation", "buyer", HAGGLE), {"decision": "RejectOffer", "product_price": "1,5"}),
    (order("persuasion", "seller", "total_rounds=2, seller_message_type=text"), {"message": "Buy it."}),
    (order("persuasion", "buyer", "total_rounds=2, is_buyer_know_p=false"), {"decision": "yes"}),
    (order("ultimatum", "proposer", "max_rounds=2"), {"my_share": 100}),
    (order("ultimatum", "responder", "max_rounds=2"), {"decision": "reject", "my_share": 100}),
    (order("first-price-auction", "bidder_1", "max_rounds=1"), {"bid": 0}),
    (order("first-price-auction", "bidder_2", "max_rounds=3"), {"decision": "talk", "message": "Bid low."}),
]


async def test_both_seats_of_every_family_are_played_to_the_end_on_the_board(home):
    server = StdioServerParameters(command=sys.executable, args=["-m", "glee_mcp"], env=dict(os.environ))
    async with Client(server, mode="legacy", **BOARD) as client, browser_page() as page:
        for arguments, move in GAMES:
            board, lobby = await open_board(page, client, "queue", arguments)
            await make_move(board, move)
            while await board.get_by_role("group", name="Your move").count():
                last = await board.locator(".choices button").nth(-1).get_attribute("value")
                refusal = await board.locator(".choices [value=walkaway i], .choices [value^=reject i]").all()
                ending = {"talk": {"bid": 0}}.get(last, move)
                await make_move(board, {"decision": await refusal[0].get_attribute("value")} if refusal else ending)
            await expect(board.get_by_text("That is percentile")).to_be_visible()
            await expect(board.get_by_role("button")).to_have_count(0)
            told = await page.evaluate("told.at(-1)")
            assert lobby["games"][0]["game_id"] in told and "finished" in told
    games = list(JournalReader(home).records())
    assert {game["game_family"] for game in games} == set(FAMILIES)
    assert {turn["by"] for game in games for turn in game["turns"]} == {"person"}
    assert [turn["action"] for turn in games[1]["turns"][:2]] == [
        {"decision": "reject"},
        {"alice_gain": 0, "bob_gain": 7777},
    ]
    assert [game["turns"][0]["action"]["product_price"] for game in games[2:4]] == [12000, 1.5]


async def test_the_board_keeps_up_with_the_model_and_keeps_what_is_being_typed():
    async with Client(create_server(), **BOARD) as client, browser_page(viewport=PHONE) as page:
        arguments = order("bargaining", "alice", "money_to_divide=10000, delta_1=0.9")
        board, lobby = await open_board(page, client, "queue", arguments, "dark")
        game_id, theirs = lobby["games"][0]["game_id"], board.get_by_label("Bob gets", exact=True)
        await board.get_by_text("Rules", exact=True).click()
        await theirs.fill("0")
        await expect(board.get_by_text("If Bob accepts")).to_contain_text("you gain $10,000")
        polls = await page.evaluate("calls")
        await page.wait_for_function("polls => calls > polls + 1", arg=polls)
        await expect(theirs).to_be_focused()
        await expect(board.get_by_role("listitem").filter(has_text="your money loses 10%")).to_be_visible()
        assert await theirs.input_value() == "0"
        assert await barriers(board) == []

        await client.call_tool("move", {"game_id": game_id, "round": 1, "alice_gain": 10000})
        await expect(board.get_by_text("Accepting pays you")).to_be_visible()
        await expect(board.get_by_text("The game moved on")).to_contain_text("Alice proposes $10,000 for Alice")
        await expect(board.locator(".chart circle[data-step]")).to_have_count(2)
        await page.evaluate("bridge.setHostContext({theme: 'light'})")
        await expect(board.locator("html")).to_have_attribute("data-theme", "light")
        assert await barriers(board) == []
        await client.call_tool("autoplay", {"game_id": game_id})
        await expect(board.get_by_text("That is percentile")).to_be_visible()
        assert await page.evaluate("told") == []


async def test_a_typed_amount_is_shown_back_on_the_main_button_or_refused_with_an_example(home):
    meant = dict.fromkeys(
        ("1.200", "1,200", "1 200", "1\u202f200", "1200$", "1'200", "1.2k", "\uff11200 USD"), "$1,200"
    )
    meant |= dict.fromkeys(("1.200,50", "1,200.50", "1200,5", "$ 1 200.5"), "$1,200.50")
    meant |= {"$12k": "$12,000", "1.200.000": "$1,200,000", "1,5m": "$1,500,000", "12,50": "$12.50", ".5": "$0.50"}
    async with Client(create_server(), **BOARD) as client, browser_page() as page:
        board, _ = await open_board(page, client, "queue", order("negotiation", "buyer", HAGGLE))
        price, alert = board.get_by_label("Your price"), board.get_by_role("group").get_by_role("alert")
        for typed, amount in meant.items():
            await price.fill(typed)
            await expect(board.locator("button.primary")).to_have_text([f"Counter at {amount}"])
        for typed in ("lots", "-5", "60%", "1.250m", "1.200.50", "1,2000", "12 5", "1e3", "€5", ".", "9" * 400):
            await price.fill(typed)
            await price.press("Enter")
            await expect(alert).to_have_text("Type an amount in dollars, such as 1200 or 1,200.50.")
        for typed, why in (("", "Type an amount in"), ("2000", "would lose you $765.50")):
            await price.fill(typed)
            await price.press("Enter")
            await expect(alert).to_contain_text(why)
        assert own_moves(home) == []
        for typed in ("3000", "2000"):
            await board.get_by_label("Allow a deal at a loss").check()
            await price.fill(typed)
            await price.press("Enter")
            await expect(alert).to_contain_text("tick the box")
        await board.get_by_label("Allow a deal at a loss").check()
        await price.press("Enter")
        await expect(board.get_by_text("Buyer rejects and offers $2,000", exact=True)).to_be_visible()

        for family, role, why in (
            ("persuasion", "seller", "Write a message"),
            (GAMES[-1][0]["game_family"], "", "Type"),
        ):
            settings = "seller_message_type=text" if role else ""
            board, _ = await open_board(page, client, "queue", order(family, role, settings))
            await board.locator("[value=send]").click()
            await expect(board.get_by_role("group").get_by_role("alert")).to_contain_text(why)
            assert own_moves(home) == []


async def test_the_board_asks_what_a_bare_60_means_tells_of_a_rejection_and_sends_a_sellers_own_words(home):
    async with Client(create_server(), **BOARD) as client, browser_page(viewport=PHONE) as page:
        arguments = order("bargaining", "alice", "money_to_divide=1000000, max_rounds=12")
        board, _ = await open_board(page, client, "queue", arguments)
        for typed, choice, sent in (("60", "Only $60", "$60"), ("99", "99%", "$990,000")):
            await board.get_by_label("You get", exact=True).fill(typed)
            await board.locator("[value=send]").click()
            await board.get_by_role("button", name=choice).click()
            await expect(board.locator("[value=send]")).to_have_text(f"Offer to keep {sent}")
        assert own_moves(home) == []
        await make_move(board, {})
        await expect(board.get_by_text("Your offer was rejected")).to_be_in_viewport()
        assert own_moves(home) == [{"alice_gain": 990_000, "bob_gain": 10_000}]

        board, _ = await open_board(page, client, "queue", order("persuasion", "seller", "seller_message_type=text"))
        for played, pitch in enumerate(("Hand-made.", ""), 1):
            await board.get_by_label("Your message").fill(pitch)
            await board.get_by_role("button", name="Recommend it").click()
            await expect(board.get_by_text(f"Round {played + 1} of 20")).to_be_visible()
        assert own_moves(home) == [{"message": "Hand-made."}, {"message": "I recommend this unit."}]


async def test_a_double_click_a_double_tap_and_a_held_key_each_play_one_move(home):
    async with Client(create_server(), **BOARD) as client, browser_page(has_touch=True) as page:
        board, _ = await open_board(page, client, "queue", order("persuasion", "buyer", "seller_message_type=binary"))
        buy, keys = board.get_by_role("button", name="Buy for"), page.keyboard
        # The page times the second click itself, so that a busy machine cannot stretch the pause.
        again = """gap => addEventListener("click",
            () => setTimeout(() => document.querySelector("[value=yes]").click(), gap), {once: true})"""
        for played, (gap, press) in enumerate(((200, buy.click), (325, buy.tap), (450, buy.click)), 1):
            await board.evaluate(again, gap)
            await press()
            await expect(board.get_by_text(f"Round {played + 1} of 20")).to_be_visible()
            await expect(buy).to_be_enabled()
            assert len(own_moves(home)) == played
        await buy.dblclick(delay=300)
        await expect(board.get_by_text("Round 5 of 20")).to_be_visible()
        await expect(buy).to_be_enabled()
        await buy.focus()
        await keys.down("Enter")
        await expect(board.get_by_text("Round 6 of 20")).to_be_visible()
        await expect(buy).to_be_enabled()
        for key in ("Enter", "Tab", "Enter"):
            await keys.down(key)
        await expect(buy).to_be_focused()
        await expect(buy).to_be_enabled()
        assert len(own_moves(home)) == 5


async def test_a_click_that_loses_to_the_model_is_told_and_a_lost_connection_is_forgotten_once_it_is_back(home):
    async with Client(create_server(), **BOARD) as client, browser_page() as page:
        board, lobby = await open_board(page, client, "queue", order("persuasion", "buyer", ""))
        await page.wait_for_function("calls > 3")
        await page.evaluate("offline = true")
        await board.get_by_role("button", name="Pass").click()
        await expect(board.get_by_text("Your move did not get through")).to_be_visible()
        await expect(board.get_by_role("button", name="Try again")).to_be_visible()
        await expect(board.get_by_text("Connection lost")).to_be_visible()
        await page.evaluate("offline = false")
        await expect(board.get_by_text("Connection lost")).to_have_count(0)

        move = {"game_id": lobby["games"][0]["game_id"], "round": 1, "decision": "yes"}
        overtake = """move => { const send = (window.realCall = callTool);
            window.callTool = async (call) =>
            (call.name === "move" && await send({...call, arguments: move}), send(call)) }"""
        await page.evaluate(overtake, move)
        await board.get_by_role("button", name="Pass").click()
        await expect(board.get_by_text("The game moved on")).to_contain_text("Round 1 stands as played: Buyer buys")
        assert own_moves(home) == [{"decision": "yes"}]

        board, _ = await open_board(page, client, "queue", order("bargaining", "bob", "max_rounds=12"))
        lose_reply = """() => { window.callTool = async (call) => {
            const reply = await realCall(call); if (call.name === "move") throw new Error("Lost"); return reply } }"""
        await page.evaluate(lose_reply)
        await make_move(board, {"decision": "reject", "bob_gain": "99%"})
        await expect(board.get_by_text("Your move was played")).to_be_visible()
        assert "do not repeat" in await page.evaluate("told.at(-1)")


async def test_a_host_that_lets_the_board_call_nothing_still_shows_the_turn():
    async with Client(create_server(), **BOARD) as client, browser_page() as page:
        board, lobby = await open_board(page, client, "queue", {"game_family": "persuasion"}, capabilities={})
        await expect(board.get_by_text(lobby["games"][0]["summary"])).to_be_visible()
        await expect(board.get_by_role("button", name="Try again")).to_be_visible()


async def test_the_board_offers_every_game_of_a_lobby_that_was_cut_short_for_the_model():
    async with Client(create_server(), **BOARD) as client, browser_page() as page:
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
        async with rival, Client(create_server(), **BOARD) as client, browser_page() as page:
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
            await stays_text(board, board.locator(".turn blockquote"))
            await expect(board.get_by_text("the board only watches")).to_be_visible()
            await expect(board.get_by_text("Your turn", exact=True)).to_be_visible()
            assert await board.locator("button:visible, input, textarea").count() == 0
