"""The dashboard and the served arena's page in Chromium."""

import queue
import re
import subprocess
import sys

import httpx
import pytest

from glee_mcp.cli.dashboard import dashboard_beside
from glee_mcp.journal.dashboard import serving
from glee_mcp.journal.reader import JournalReader
from glee_mcp.listening import listen
from glee_mcp.settings import RateLimit
from tests.arena.serving import served_arena
from tests.figures import parts_of, words_of
from tests.models.serving import free_port
from tests.web.browsing import PHONE, barriers, browser_page, expect, stays_text
from tests.web.journals import HOSTILE, MARKUP, journal_of, record

pytestmark = [pytest.mark.browser, pytest.mark.node]

# It makes the move of round N once a file of that name exists, so the test sets the pace.
PACED_POLICY = """
import pathlib, time

def buy(game):
    while not any(int(each.stem) >= game["game_state"]["round"] for each in pathlib.Path().glob("*.go")):
        time.sleep(0.02)
    return {"decision": "yes"} if "decision" in game["valid_actions"]["fields"] else {"message": "Buy it."}
"""


async def test_the_dashboard_follows_a_running_agent(tmp_path):
    (tmp_path / "paced.py").write_text(PACED_POLICY, encoding="utf-8")
    options = ["--policy", "paced.py:buy", "--games", "1", "--family", "persuasion", "--dashboard"]
    command = [sys.executable, "-m", "graph_agent", "play", *options]
    async with browser_page() as page:
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as agent:
            try:
                await page.goto(re.search(r"http://\S+", agent.stderr.readline())[0])
                flight = page.locator(".flights a")
                await expect(flight).to_contain_text("Round 1")
                await flight.focus()
                (tmp_path / "2.go").touch()
                await expect(flight).to_contain_text("Round 3")
                await page.keyboard.press("Enter")
                await expect(page.locator(".moves .tag")).to_have_text(["policy"] * 2)
                (tmp_path / "5.go").touch()
                await expect(page.locator(".moves .tag")).to_have_text(["policy"] * 5)
                (tmp_path / "20.go").touch()
                assert agent.wait(120) == 0
            finally:
                agent.kill()
        await expect(page.get_by_role("alert")).to_contain_text("does not answer")


async def test_the_dashboard_fills_as_games_end_by_keyboard_in_both_themes_and_on_a_phone(home):
    with listen("127.0.0.1", 0) as listener, serving(JournalReader(home), listener, "key") as link:
        async with browser_page() as page:
            await page.goto(link)
            await expect(page.get_by_text("No games yet")).to_be_visible()
            with journal_of(home, MARKUP) as journal:
                for seed in range(24):
                    family = ("bargaining", "negotiation", "persuasion")[seed % 3]
                    record(journal, f"g{seed}", family, seed=seed, percentile=seed / 24, text=HOSTILE)
                    scores = {family: {"games_played": seed, "rating": 1000 + seed}}
                    journal.saw_stats({"agent_name": MARKUP, "scores": scores})
                record(journal, "open", "persuasion", turns=1, text=HOSTILE)
            games = page.locator("td a[data-game]")
            await expect(page.locator(".tiles strong")).to_have_text(
                ["24", "1,500 ±2,048 house rating", "1,833 ±2,048 house rating", "2,167 ±2,048 house rating"]
            )
            await stays_text(page, page.locator(".flights bdi"))
            await stays_text(page, page.locator("td bdi").first)
            assert await barriers(page) == []
            async with page.expect_download() as saving:
                await page.get_by_text("Save as SVG").first.click()
            saved = (await (await saving.value).path()).read_text(encoding="utf-8")
            assert (
                words_of(saved).startswith(f"{MARKUP}: leaderboard rating Bargaining")
                and len(parts_of(saved, "polyline")) == 3
            )

            await page.get_by_role("link", name="Percentile").last.click()
            await expect(page.locator("[aria-sort=descending]")).to_have_text("Percentile")
            await page.get_by_role("link", name="Percentile").last.click()
            await expect(games.first).to_have_attribute("data-game", "1")
            await page.get_by_role("link", name="Newest first").click()
            await page.get_by_role("link", name="Older games").press("Enter")
            await expect(games).to_have_count(4)
            await page.get_by_label("Family").select_option("persuasion")
            await expect(games).to_have_count(8)
            await page.get_by_label("Horizontal axis").select_option("time")
            await expect(page.get_by_role("figure").first).to_contain_text("Date")
            await page.emulate_media(color_scheme="dark")
            await page.set_viewport_size(PHONE)
            await page.get_by_role("navigation").get_by_role("button", name="Finished games").click()
            await expect(games.first).to_be_in_viewport()
            assert await barriers(page) == []

            await expect(page.get_by_role("link", name="Percentile").last).to_be_visible()
            await games.nth(1).press("Enter")
            await expect(page.get_by_text("Move 40 of 40")).to_be_visible()
            await stays_text(page, page.locator("blockquote").first)
            await stays_text(page, page.locator(".credit").first)
            assert await barriers(page) == []
            await page.get_by_role("slider").press("Home")
            await page.get_by_role("button", name="Next").press("Enter")
            await expect(page.locator(".moves li")).to_have_text([re.compile("Seller speaks of")])
            await page.mouse.wheel(0, 2000)
            for part in (page.get_by_role("button", name="Next"), page.get_by_label("This move")):
                await expect(part).to_be_in_viewport(ratio=1)
            await page.go_back()
            await expect(games.nth(1)).to_be_focused()

            with journal_of(home, "ben") as journal:
                record(journal, "his", percentile=1.0)
            await expect(page.get_by_text("ben is playing too")).to_be_visible()
            await page.reload()
            await expect(page.locator(".tiles strong").first).to_have_text("24")
            await page.get_by_label("Compare with").select_option("2")
            await expect(page.get_by_role("group", name="Results side by side")).to_contain_text(
                "\u221256too few games"
            )
            await page.get_by_role("button", name="Side by side").click()
            await expect(page.get_by_text("too few games")).to_be_in_viewport(ratio=1)
            assert await barriers(page) == []
            for bad in ("game=999", "seat=7", "before=x"):
                await page.goto(f"{link}&{bad}")
                await page.get_by_role("link", name="Back to all games").click()
                await expect(page.locator(".tiles")).to_be_visible()
            await page.get_by_role("link", name="GLEE dashboard").click()
            await page.reload()
            await expect(page.locator(".tiles")).to_be_visible()


async def test_only_its_link_opens_the_dashboard_and_a_tab_outlasts_a_restart(home, monkeypatch):
    opened, port = queue.Queue(), free_port()
    monkeypatch.setattr("webbrowser.open", opened.put)
    with journal_of(home) as journal:
        record(journal, "g")
    async with browser_page() as page:
        alert, games = page.get_by_role("alert"), page.locator("td a[data-game]")
        with dashboard_beside(home, port, opens=True):
            await page.goto(opened.get(timeout=60))
            await expect(games).to_be_visible()
        await expect(alert).to_contain_text("does not answer")
        with dashboard_beside(home, port, opens=False):
            await expect(page.get_by_text("Live")).to_be_visible()
            for end in ("#wrong", "#seat=1&game=1", ""):
                await page.goto(f"http://127.0.0.1:{port}/{end}")
                await expect(alert).to_contain_text("Use the one that glee-mcp dashboard prints")
                await expect(games).to_be_hidden()
            assert await barriers(page) == []


async def test_the_arenas_page_shows_finished_games_and_nothing_of_a_running_one(home):
    ben = "Microeconomics II, Tuesday group, Bén"
    serving_arena = served_arena(home, house_after=None, rate_limit=RateLimit(60, 60))
    with serving_arena as arena, httpx.Client(base_url=f"{arena.url}/api/agent") as http:
        keys = [{"Authorization": f"Bearer {arena.add_agent(each)}"} for each in (MARKUP, ben)]

        def move(**action):
            ((key, game),) = [(key, game) for key in keys for game in http.get("/games/pending", headers=key).json()]
            assert http.post(f"/games/{game['game_id']}/move", json={"action": action}, headers=key).json()["valid"]
            return game["game_id"]

        def start(message):
            for key in keys:
                http.post("/queue", json={"game_family": "ultimatum"}, headers=key)
            return move(my_share=60, message=message)

        start(HOSTILE)
        move(decision="accept")
        start("")
        ((key, game),) = [(key, game) for key in keys for game in http.get("/games/pending", headers=key).json()]
        for _ in range(5):
            http.post(f"/games/{game['game_id']}/move", json={"action": {"decision": "maybe"}}, headers=key)
        offender = (MARKUP, ben)[keys.index(key)]
        running = start("a secret")
        assert {http.get(arena.url + path).status_code for path in ("/", "/api/arena/overview") * 60} == {200}
        async with browser_page(viewport=PHONE) as page:
            await page.goto(arena.url)
            leaders = page.get_by_role("group", name="Leaderboard: Ultimatum")
            await expect(leaders).to_contain_text(MARKUP)
            await expect(page.get_by_role("cell").filter(has_text="Forfeit: invalid moves")).to_contain_text(offender)
            await page.get_by_label("Find a name").fill("ben")
            await expect(leaders.locator("td a")).to_have_text([ben])
            await leaders.get_by_role("link", name=ben).click()
            await expect(page.get_by_text("The rank and games of")).to_contain_text(ben)
            await page.get_by_label("Family").select_option("ultimatum")
            assert await barriers(page) == [] and running not in await page.content()
            await page.get_by_role("link", name="Ultimatum").last.press("Enter")
            await stays_text(page, page.locator("blockquote"))
            await expect(page.locator("circle[data-step]")).to_have_count(1)
            await page.get_by_role("slider").press("Home")
            await expect(page.locator("circle[data-step]")).to_have_count(0)
            await expect(page.locator(".payoffs")).to_contain_text(MARKUP)
            assert await page.get_by_text("hidden").count() == 0
            await page.goto(f"{arena.url}/#game={running}")
            await expect(page.get_by_role("alert")).to_have_text(
                "No finished game that is public has this id. Back to all games"
            )
            assert "a secret" not in await page.content()
