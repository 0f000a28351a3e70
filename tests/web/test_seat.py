"""A person's seat in Chromium: against a scripted model, another browser and a policy, through reloads and restarts."""

import os
import sys
from contextlib import closing
from types import SimpleNamespace

import pytest
from mcp import Client, StdioServerParameters

from glee_mcp import create_server
from glee_mcp.arena.agents import add_agents
from glee_mcp.arena.store import ArenaStore
from glee_mcp.links import SEAT_PAGE, link_to
from tests.agent.dueling import duel
from tests.arena.driving import arena_process, command
from tests.player.simulated import BOARD
from tests.web.browsing import FULL_HOST, PHONE, barriers, browser_page, expect, make_move, open_board
from tests.web.journals import MARKUP

pytestmark = [pytest.mark.browser, pytest.mark.node]

DARK_PHONE = {"viewport": PHONE, "color_scheme": "dark", "has_touch": True, "is_mobile": True}
HAGGLE = "max_rounds=10, player_1_value=8000, player_2_value=12340, complete_information=false, messages_allowed=true"
GAMES = {  # the settings, the person's first move, the model's answer, the person's last move, and the model's
    "bargaining": ("", {"alice_gain": "60%"}, {"decision": "reject", "bob_gain": "55%"}, {"decision": "accept"}, None),
    "negotiation": (
        HAGGLE,
        {"product_price": "11,500", "message": "Hand-made."},
        {"decision": "RejectOffer", "product_price": 9000, "message": "Too dear."},
        {"decision": "AcceptOffer"},
        None,
    ),
    "persuasion": (
        "total_rounds=2, seller_message_type=text",
        {"message": "Buy it."},
        {"decision": "no"},
        {"message": "Please."},
        {"decision": "no"},
    ),
    "ultimatum": ("", {"my_share": 100}, {"decision": "reject", "my_share": 0}, {"decision": "accept"}, None),
    "first-price-auction": ("", {"decision": "talk", "message": "Bid low."}, {"bid": 0}, {"bid": 0}, None),
}


async def model_moves(client, game_id, move):
    turn = (await client.call_tool("game_state", {"game_id": game_id, "wait_seconds": 25})).structured_content
    arguments = {"game_id": game_id, "round": turn["round"], "allow_loss": True, "wait_seconds": 0}
    assert not (await client.call_tool("move", arguments | move)).is_error


async def test_the_person_plays_the_model_in_every_family_on_the_board_and_after_a_restart_at_the_link():
    server = StdioServerParameters(command=sys.executable, args=["-m", "glee_mcp"], env=dict(os.environ))
    games = {}
    async with browser_page() as chat:
        async with Client(server, mode="legacy", **BOARD) as client:
            for family, (settings, first, *_) in GAMES.items():
                order = {"game_family": family, "opponent": "person", "role": "player_2", "settings": settings}
                board, lobby = await open_board(chat, client, "queue", order, "light", FULL_HOST | {"message": {}})
                games[family] = lobby["games"][0]
                await make_move(board, first)
                await chat.wait_for_function("id => messages.at(-1)?.includes(id)", arg=games[family]["game_id"])
                assert await chat.evaluate("told") == []
                assert family != "negotiation" or "12,340" not in await board.inner_text("body")
            assert await barriers(board) == [] and await chat.evaluate("messages.length") == len(GAMES)
            phone = await chat.context.browser.new_page(**DARK_PHONE)
            await phone.goto(games["bargaining"]["link"])
            await expect(phone.get_by_text("Opponent's turn", exact=True)).to_be_visible()
        await expect(phone.get_by_text("The connection is lost")).to_be_visible()

        async with Client(server, mode="legacy", **BOARD) as client:
            await expect(phone.get_by_text("The connection is lost")).to_be_hidden()
            for family, (*_, answer, last, ending) in GAMES.items():
                await phone.goto(games[family]["link"])
                await phone.reload()
                await model_moves(client, games[family]["game_id"], answer)
                await expect(phone.get_by_role("group", name="Your move")).to_be_visible()
                assert await barriers(phone) == []
                await make_move(phone, last)
                if ending:
                    await model_moves(client, games[family]["game_id"], ending)
                await expect(phone.get_by_text("That is percentile")).to_be_visible()


async def test_the_first_move_on_a_chats_board_after_a_restart_is_played():
    order = {"game_family": "bargaining", "opponent": "person", "role": "bob"}
    async with browser_page() as chat:
        async with Client(create_server(), **BOARD) as client:
            host = SimpleNamespace(list_tools=client.list_tools, read_resource=client.read_resource)
            host.call_tool = client.call_tool
            board, lobby = await open_board(chat, host, "queue", order)
            await expect(board.get_by_role("group", name="Your move")).to_be_visible()
            await board.evaluate("Object.defineProperty(document, 'hidden', {value: true})")  # so it reads nothing
            await chat.evaluate("offline = true")
        async with Client(create_server(), **BOARD) as client:
            host.call_tool = client.call_tool
            await chat.evaluate("offline = false")
            await make_move(board, {"alice_gain": "60%"})
            turn = await client.call_tool("game_state", {"game_id": lobby["games"][0]["game_id"]})
            assert turn.structured_content["status"] == "your_turn"


async def test_an_older_phone_is_told_in_plain_words_of_a_deal_a_late_opening_and_a_replaced_link(home):
    with closing(ArenaStore(home)) as store:
        keys = add_agents(store, ["Ann", "Ben"], people=True)
    flags = ["--family", "bargaining", "--set", "money_to_divide=1000, delta_1=0.9, delta_2=0.9, max_rounds=6"]
    async with browser_page(**DARK_PHONE, timezone_id="Asia/Tokyo", locale="en-GB") as ann:
        await ann.add_init_script("delete AbortSignal.any")
        ben = await ann.context.browser.new_page(viewport=PHONE)
        with arena_process(*flags) as (_, url):
            for page, key in zip((ann, ben), keys, strict=True):
                await page.goto(link_to(url, SEAT_PAGE, key))
                await page.get_by_role("button", name="Play Bargaining").click()
            await expect(ben.get_by_text("Round 1").first).to_be_visible()
            alice, bob = (ben, ann) if await ben.get_by_role("group", name="Your move").count() else (ann, ben)
            await make_move(alice, {"alice_gain": 900})
            await make_move(bob, {"decision": "reject", "bob_gain": 600})
            await make_move(alice, {"decision": "accept"})
            await expect(alice.get_by_text("Your share was $400")).to_contain_text("inflation took $40")
        with arena_process(*flags, "--opens", "2099-03-01T00:00Z") as (_, url):
            await ann.goto(link_to(url, SEAT_PAGE, keys[0]))
            await ann.get_by_role("button", name="Play Bargaining").click()
            await expect(ann.get_by_text("Play opens on 1 Mar 2099, 09:00")).to_be_visible()
            command("reset-key", "Ann", check=True)
            await ann.evaluate("document.querySelector('button').click()")
            await expect(ann.get_by_text("This link opens no seat").first).to_be_visible()
            assert "API key" not in await ann.inner_text("body")


async def test_two_browsers_play_each_other_on_a_served_arena_and_come_back_to_their_results(home):
    with closing(ArenaStore(home)) as store:
        keys = add_agents(store, ["Ann", "<img src=x id=injected>"], people=True)
    flags = ["--family", "negotiation", "--set", HAGGLE]
    async with browser_page() as desktop:
        phone = await desktop.context.browser.new_page(**DARK_PHONE)
        with arena_process(*flags) as (_, url):
            await desktop.goto(link_to(url, SEAT_PAGE, keys[0][:-1]))
            await expect(desktop.get_by_text("This link opens no seat")).to_be_visible()
            for page, key in zip((desktop, phone), keys, strict=True):
                await page.goto(link_to(url, SEAT_PAGE, key))
                await page.get_by_role("button", name="Play Negotiation").click()
                await expect(
                    page.get_by_text("Waiting for an opponent" if page is desktop else "Round 1").first
                ).to_be_visible()
                assert await barriers(page) == []
            phone_sells = await phone.get_by_text("You are the seller").count()
            seller, buyer = (phone, desktop) if phone_sells else (desktop, phone)
            await make_move(seller, {"product_price": 11000, "message": MARKUP})
            await expect(buyer.locator(".turn blockquote")).to_contain_text(MARKUP)
        await expect(seller.get_by_text("The connection is lost")).to_be_visible()

        with arena_process(*flags, "--port", url.rpartition(":")[2]):
            await buyer.reload()
            await make_move(buyer, {"decision": "AcceptOffer"})
            await expect(seller.get_by_text("worth $12,340 to the buyer")).to_be_visible()
            assert await barriers(seller) == []
            await seller.get_by_role("button", name="Play again").click()
            await seller.get_by_role("button", name="Stop waiting").click()
            await expect(seller.get_by_role("button", name="Play Negotiation")).to_be_enabled()
            await buyer.get_by_role("link", name="Your games").click()
            assert not await seller.get_by_text("Your wait has ended").count()
            for page, paid in ((seller, "Deal: $3,000"), (buyer, "Deal: $1,340")):
                await expect(page.get_by_text(paid)).to_be_visible()
                assert await page.locator("img, #injected").count() == 0 and await barriers(page) == []
            await seller.get_by_role("button", name="Play Negotiation").click()
            await expect(seller.get_by_text("Waiting for an opponent")).to_be_visible()
            await buyer.get_by_text("Deal: $1,340").click()

        with arena_process("--family", "bargaining", "--house-after", "0", "--port", url.rpartition(":")[2]):
            await expect(seller.get_by_text("Your wait has ended with no game")).to_be_visible()
            await buyer.get_by_role("button", name="Choose a game").click()
            await expect(buyer.get_by_role("button", name="Play Bargaining")).to_be_visible()


async def test_a_duel_with_a_policy_file_tells_its_reasons_only_at_the_end_and_offers_a_rematch(tmp_path):
    (tmp_path / "firm.py").write_text(
        "def strategy(game):\n"
        f"    return {{'decision': 'RejectOffer', 'product_price': 9000, 'reason': 'Worth 12340. ' + {MARKUP!r}}}\n",
        encoding="utf-8",
    )
    arguments = "firm.py", "--role", "seller", "--set", HAGGLE
    async with browser_page() as page:
        with duel(*arguments) as link:
            await page.goto(link)
            await make_move(page, {"product_price": 11000})
            await expect(page.locator(".choices [value=AcceptOffer]")).to_be_visible()
        with duel(*arguments) as again:
            assert again == link
            await page.reload()
            await make_move(page, {"decision": "RejectOffer", "product_price": 10000})
            await expect(page.locator(".moves li")).to_have_count(4)
            assert "12340" not in await page.inner_text("body")
            await make_move(page, {"decision": "AcceptOffer"})
            await expect(page.get_by_text(f"Worth 12340. {MARKUP}")).to_have_count(2)
            await expect(page.get_by_text("worth $12,340 to the buyer")).to_be_visible()
            assert await barriers(page) == []
            await page.get_by_role("button", name="Rematch").click()
            await make_move(page, {"product_price": 11000})
            await expect(page.locator(".choices [value=AcceptOffer]")).to_be_visible()
            assert page.url != link
