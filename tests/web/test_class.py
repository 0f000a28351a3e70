"""The manual's page for teachers, command by command, with two students in Chromium."""

import csv
import re
import shlex

import pytest

from tests.arena.driving import arena_process, command
from tests.web.browsing import HERE, PHONE, barriers, browser_page, expect, make_move
from tests.web.journals import MARKUP

pytestmark = [pytest.mark.browser, pytest.mark.node]

MANUAL = (HERE.parents[1] / "docs" / "teach-a-class.md").read_text(encoding="utf-8")
ADD, SERVE, STANDINGS, RESET = re.findall(r"^glee-mcp arena (.*?)(?: >.*)?$", MANUAL, re.MULTILINE)
ROSTER = "Econ 101;\r\n\r\nFirst name;Last name\r\nAnn;Lee\r\nJosé;Núñez\r\nJo;Roth\r\n"


async def test_a_teacher_gets_from_a_roster_to_marks_and_a_picture(tmp_path):
    def run(line):
        words = shlex.split(line.replace("http://192.168.1.20:8000", url))
        return command(*words, *["--label", label] * ("--label" in words), cwd=tmp_path, check=True).stdout.splitlines()

    (tmp_path / "class.csv").write_bytes(ROSTER.encode("utf-8-sig"))
    label = MARKUP[:64]
    with arena_process(*shlex.split(SERVE.replace("0.0.0.0", "127.0.0.1"))[1:], "--label", label) as (_, url):
        run(ADD)
        links = [row["link"] for row in csv.DictReader((tmp_path / "links.csv").read_text("utf-8").splitlines())]
        async with browser_page() as ann:
            jose = await ann.context.browser.new_page(viewport=PHONE)
            for page, link in zip((ann, jose), links, strict=False):
                await page.goto(link)
                await page.get_by_role("button", name="Play Bargaining").click()
            await expect(jose.get_by_text("Round 1").first).to_be_visible()
            _, new_link = run(RESET)
            await ann.reload()
            await expect(ann.get_by_text("This link opens no seat")).to_be_visible()
            await ann.goto(new_link)
            alice, bob = (jose, ann) if await jose.get_by_role("group", name="Your move").count() else (ann, jose)
            await make_move(alice, {"alice_gain": 60})
            await make_move(bob, {"decision": "accept"})

            await jose.get_by_role("link", name="Your games").click()
            await expect(jose.get_by_text("1 game counted in this exercise")).to_be_visible()
            await expect(jose.get_by_role("banner")).to_contain_text(label)

            await ann.goto(url)
            await expect(ann.get_by_role("row").filter(has_text=label)).to_contain_text("Ann Lee")
            await expect(ann.get_by_text("They are not the marks")).to_be_visible()
            await ann.get_by_role("link", name="Show alone, with no names").click()
            await expect(ann.get_by_text("Ann Lee").locator("visible=true")).to_have_count(0)
            assert ann.url.removeprefix(url) in MANUAL
            picture = ann.get_by_role("figure")
            await expect(picture).to_contain_text("1 game, 1 offer, 1 accepted")
            await expect(ann.get_by_text("Alice asks for 24.7% of the pot")).to_be_visible()
            await expect(picture).to_contain_text("the pot is $100, Alice's inflation is 10%")
            await expect(picture.locator("circle > title")).to_have_text("Accepted: 1 at 60%. Round: 1")
            await expect(ann.get_by_label("Exercise", exact=True)).to_have_text(label)
            assert await barriers(ann) == []
    marks = {row["name"]: (row["games"], bool(row["mark"])) for row in csv.DictReader(run(STANDINGS))}
    assert marks == {"Ann Lee": ("1", True), "José Núñez": ("1", True), "Jo Roth": ("0", False)}
