import base64
import re
import zlib
from collections import Counter
from html import unescape
from html.parser import HTMLParser
from pathlib import Path

import pytest

from graph_agent import evaluate
from graph_agent.policies.functions import FunctionPolicy
from graph_agent.report.findings import findings
from tests.evaluation.players import halves, quitter
from tests.figures import parts_of, words_of
from tests.web.browsing import PHONE, browser_page, expect

MARKUP = '"><script>document.title="taken"</script><img src=x>{{ 7*7 }}'


def talker(game):
    if game["game_family"] == "negotiation":
        raise ValueError(MARKUP)
    if game["game_family"] == "bargaining":
        return quitter(game)
    return {"decision": "no", "message": f"Do not buy. {MARKUP} \u202e{'W' * 500}"}


def reported(*policies, **options):
    return evaluate(*policies, report="report.html", **options), Path("report.html").read_text(encoding="utf-8")


def figures_in(page):
    return re.findall("<svg.*?</svg>", page)


@pytest.fixture
def report():
    return reported(FunctionPolicy(talker, MARKUP + "W" * 100), "random", games=24, by="opponent")


def test_the_page_is_self_contained_and_a_policys_text_stays_text(report):
    tags, texts, addresses = [], [], []

    class Reader(HTMLParser):
        def handle_starttag(self, tag, attributes):
            tags.append(tag)
            addresses.extend(value for name, value in attributes if name in ("src", "href"))

        def handle_data(self, data):
            texts.append(data)

    _, page = report
    Reader().feed(page)
    assert not {"script", "img", "link"} & set(tags)
    assert all(address.startswith(("#part-", "data:image/svg+xml;")) for address in addresses)
    assert page.count('<details class="replay">') == 2 * 3 * 3
    assert any(rf"{MARKUP} \u202eWWW" in text for text in texts) and "\u202e" not in page


def test_the_page_opens_with_its_findings_and_the_forfeits(report):
    summary, page = report
    opening = unescape(page.partition("<nav")[0])
    assert findings(summary)[1:] and all(finding in opening for finding in findings(summary))
    assert " of 72 games, which lowers" in opening


def test_every_figure_names_its_family_and_its_bars_and_is_saved_as_it_is_shown(report):
    _, page = report
    saved = [base64.b64decode(each).decode() for each in re.findall('base64,(.*?)"', page)]
    assert saved == figures_in(page) and len(saved) > 20
    for words in map(words_of, saved):
        assert re.search("bargaining|negotiation|persuasion", words) and "95% interval" in words


def test_five_in_a_round_robin_have_a_grid_of_who_beat_whom():
    entrants = [FunctionPolicy(quitter, f"quitter {n}") for n in range(3)]
    summary, page = reported(halves, "random", *entrants, games=40, families="bargaining", round_robin=True)
    names = [each["name"] for each in summary["standings"]]
    rows = re.findall('<th scope="row">.*?</tr>', page, re.DOTALL)
    grid = [[re.sub("<.*?>", "", cell) for cell in re.findall("<td.*?</td>", row)] for row in rows]
    assert len(grid) == 5 and any(pair["better"] for pair in summary["head_to_head"])
    for pair in summary["head_to_head"]:
        first, second, star = names.index(pair["first"]), names.index(pair["second"]), "*" * bool(pair["better"])
        gap = round(pair["difference"])
        assert (grid[first][second], grid[second][first]) == (f"{gap:+}{star}", f"{-gap:+}{star}")


def starts_in_pdf(pdf):
    """Where each bar and each dot begins, in its own figure's coordinates."""
    streams = re.findall(rb"/FlateDecode[^>]*>> stream\n(.*?)\nendstream", pdf, re.DOTALL)
    drawn = b"".join(map(zlib.decompress, streams))
    found = re.findall(rb"([\d.]+) ([\d.]+) m\n(?:\S+ \2 l\nS|(?:\S+ ){6}c)", drawn)
    return Counter((round(float(x), 2), float(y)) for x, y in found)


@pytest.mark.browser
@pytest.mark.parametrize("policies", [2, 7])
async def test_the_page_printed_with_the_defaults_has_every_mark_also_of_folded_figures(policies):
    settings = {"delta_1": [0.8, 0.95], "messages_allowed": [True, False]}
    others = (FunctionPolicy(halves, f"halves {n}") for n in range(policies - 1))
    _, html = reported("random", *others, games=24, families="bargaining", settings=settings)
    marks = Counter()
    for figure in figures_in(html):
        dots = (map(float, map(dot.get, ("cx", "cy", "r"))) for dot in parts_of(figure, "circle"))
        marks.update((round(x + radius, 2), y) for x, y, radius in dots)
        bars = (bar.get("d") for bar in parts_of(figure, "path") if bar.get("stroke-width") == "3")
        ends = (map(float, re.findall(r"[\d.]+", bar)) for bar in bars)
        marks.update((start, y) for start, y, end in ends if start != end)
    async with browser_page() as page:
        await page.set_content(html)
        await expect(page.locator("details svg").first).to_be_hidden()
        printed = starts_in_pdf(await page.pdf())
    assert marks.total() > 300
    assert dict(marks - printed) == {}


@pytest.mark.browser
async def test_on_a_phone_the_worst_games_are_a_tap_away_and_a_saved_figure_stands_alone(report):
    text_outside = """() => [...document.querySelectorAll('svg text')].filter(text => {
        const {x, y, width, height} = text.getBBox(), frame = text.ownerSVGElement.viewBox.baseVal;
        return x < 0 || y < 0 || x + width > frame.width || y + height > frame.height;
    }).map(text => text.textContent)"""
    async with browser_page(viewport=PHONE, color_scheme="dark") as page:
        await page.route("http://127.0.0.1:1/", lambda route: route.fulfill(path="report.html"))
        await page.goto("http://127.0.0.1:1/")
        await page.get_by_role("navigation").get_by_text("Worst games").click()
        await expect(page.locator(".replay summary").first).to_be_in_viewport()
        await page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert await page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
        assert await page.evaluate(text_outside) == []
        await expect(page.locator("svg rect").first).not_to_have_css("fill", "rgb(255, 255, 255)")

        async with page.expect_download() as saving:
            await page.get_by_text("Save as SVG").first.click()
        file = await saving.value
        await file.save_as(file.suggested_filename)
        alone = await page.context.browser.new_page(color_scheme="dark")
        await alone.goto(Path("house-rating-in-bargaining-negotiation-persuasion.svg").resolve().as_uri())
        await expect(alone.locator("rect")).to_have_css("fill", "rgb(255, 255, 255)")
        await expect(alone.locator("circle").first).to_have_css("fill", "rgb(32, 89, 201)")
        await expect(alone.get_by_text("Each bar is a 95% interval")).to_be_visible()
