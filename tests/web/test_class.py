"""The manual's page for teachers, in Chromium: three lessons, with students on phones."""

import codecs
import csv
import re
import shlex
from collections import defaultdict
from contextlib import contextmanager
from statistics import fmean

import pytest

from glee_mcp.games import PLAYERS
from tests.arena.driving import arena_process, command
from tests.models.serving import free_port
from tests.web.browsing import HERE, PHONE, barriers, browser_page, expect, make_move
from tests.web.journals import MARKUP

pytestmark = [pytest.mark.browser, pytest.mark.node]

MANUAL = (HERE.parents[1] / "docs" / "arena.md").read_text(encoding="utf-8").partition("## Teach a class")[2]
ADD, SERVE = re.findall(r"^glee-mcp arena (.*)$", MANUAL, re.MULTILINE)[:2]
NAMES = ["Ann Lee", "José Núñez", "Jo Roth", "Di Park"]
LABEL = MARKUP[:64]


def printed(*words):
    return list(csv.DictReader(command(*words, "--label", LABEL, "--format", "csv", check=True).stdout.splitlines()))


def marks_from_the_export():
    seats = defaultdict(lambda: defaultdict(list))
    for game in printed("export"):
        for player in PLAYERS:
            if game[f"{player}_rated"] == "True":
                seats[game[f"{player}_name"]][player].append(float(game[f"{player}_percentile"]))
    return {name: 100 * fmean(map(fmean, own.values())) for name, own in seats.items()}


async def play_out(pages, offer):
    """Whoever of these is on turn makes the `offer`, and then the others accept."""
    for page in pages:
        await expect(page.get_by_role("timer")).to_be_visible()
    first = [page for page in pages if await page.get_by_role("group", name="Your move").count()]
    for page in first:
        await make_move(page, offer)
    for page in pages:
        if page not in first:
            await make_move(page, {"decision": "accept"})
    for page in pages:
        await expect(page.get_by_text("That is percentile")).to_be_visible()


async def test_three_lessons_from_a_class_list_to_marks_that_hold(tmp_path):
    port = str(free_port())
    url = f"http://127.0.0.1:{port}"
    (tmp_path / "class.csv").write_text("\n".join(["Name", *NAMES]), encoding="utf-8")
    command(*shlex.split(ADD.replace("http://192.168.1.20:8000", url)), cwd=tmp_path, check=True)
    links = [row["link"] for row in csv.DictReader((tmp_path / "links.csv").read_text("utf-8").splitlines())]

    @contextmanager
    def lesson(*flags):
        with arena_process(*flags, "--port", port) as (process, _):
            yield next(found[0] for line in process.stderr if (found := re.search(r"http://\S+/teach#\w+", line)))

    async def start_round(family, students):
        await expect(teacher.get_by_text(f"{students} here with no game")).to_be_visible()
        await teacher.get_by_role("button", name=f"Start a round of {family}").click()
        await expect(teacher.get_by_text(f"The round has started for {students} students.")).to_be_visible()

    def row_of(name):
        return teacher.get_by_role("row").filter(has=teacher.get_by_role("link", name=name))

    async with browser_page() as teacher:
        teacher.on("dialog", lambda dialog: dialog.accept(MARKUP[:40]))
        phones = ann, jose, jo, di = [await teacher.context.browser.new_page(viewport=PHONE) for _ in NAMES]
        flags = shlex.split(SERVE.replace("0.0.0.0", "127.0.0.1").replace("--label week3", ""))[1:]
        with lesson(*flags, "--label", LABEL) as link:
            await teacher.goto(links[0].replace("/play", "/teach"))
            await expect(teacher.get_by_role("alert")).to_contain_text("Only the teacher's link opens this")
            await teacher.goto(link)
            for page, own in zip((ann, jose), links, strict=False):
                await page.goto(own)
            await start_round("bargaining", 2)
            await play_out([ann, jose], {"alice_gain": 60})

            await jo.goto(links[2])  # late
            await row_of("Di Park").get_by_role("button", name="New link").click()
            await di.goto(await teacher.locator(".told code").inner_text())
            await start_round("bargaining", 4)
            await play_out(phones, {"alice_gain": 55})

            async with teacher.context.expect_page() as opened:
                await teacher.get_by_role("link", name="Open the projector's view").click()
            projector = await opened.value
            await expect(projector.get_by_role("figure")).to_contain_text("3 games, 3 offers, 3 accepted")
            await expect(projector.get_by_text("Alice asks for 24.7% of the pot")).to_be_visible()
            await expect(projector.get_by_label("Exercise", exact=True)).to_have_text(LABEL)
            assert link.partition("#")[2] not in projector.url and await barriers(projector) == []
            assert not re.search("|".join(NAMES), await projector.content())
            await projector.screenshot(path=tmp_path / "projector.png")
            await projector.close()

            await start_round("bargaining", 4)
            await expect(di.get_by_text("Round 1").first).to_be_visible()
            await di.goto("data:,")  # leaves
            await expect(row_of("Di Park")).to_contain_text("Has left a game against")
            await teacher.screenshot(path=tmp_path / "teacher.png", full_page=True)
            assert await barriers(teacher) == []
            await row_of("Di Park").get_by_role("button", name="Void game").click()
            await expect(teacher.get_by_text("The game is void.")).to_be_visible()
        first_week = printed("standings")
        assert [row["unfinished"] for row in first_week].count("1") == 2

        with lesson("--label", "later", "--family", "ultimatum", "--set", "max_rounds=1"):
            await jo.get_by_role("link", name="Your games").click()
            await expect(jo.get_by_role("button", name="Play Ultimatum")).to_be_visible()
            await jo.screenshot(path=tmp_path / "phone.png", full_page=True)
            assert not re.search("Ann Lee|José|Di Park", await jo.inner_text("body")) and await barriers(jo) == []
            await start_round("ultimatum", 3)
            for page in (ann, jose, jo):
                await expect(page.get_by_role("heading", name="Ultimatum")).to_be_visible()
        assert printed("standings") == first_week

        with lesson("--label", LABEL):
            await expect(teacher.get_by_text("1 here with no game · 2 playing")).to_be_visible()
            assert printed("standings") == first_week
            paused = {row["name"] for row in first_week if row["unfinished"] == "1"}
            pair = [page for page, name in zip(phones, NAMES, strict=True) if name in paused]
            for page in pair:
                await expect(page.get_by_role("heading", name="Bargaining")).to_be_visible()
            await play_out(pair, {"alice_gain": 70})
            await row_of("Jo Roth").get_by_role("button", name="Rename").click()
            await expect(jo.get_by_role("banner")).to_contain_text(MARKUP[:40].strip())
            async with teacher.expect_download() as download:
                await teacher.get_by_role("button", name="Download the marks").click()
            saved = (await (await download.value).path()).read_bytes()
            assert await teacher.locator("img, #injected").count() == 0
            await expect(teacher.get_by_text("The marks are downloaded")).to_be_visible()
            marks_then, from_the_export = printed("standings"), marks_from_the_export()
            await pair[0].get_by_role("button", name="Play again").click()
            await pair[1].get_by_role("button", name="Play again").click()
            await expect(teacher.get_by_text("The marks are downloaded")).to_be_hidden()
    marks = list(csv.DictReader(saved.decode("utf-8-sig").splitlines()))
    assert marks == marks_then
    assert saved.startswith(codecs.BOM_UTF8), "Excel would garble José's name"
    assert {row["name"]: float(row["mark"]) for row in marks} == pytest.approx(from_the_export, abs=0.051)
