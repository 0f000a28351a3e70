import shutil
from html.parser import HTMLParser
from pathlib import Path

import pytest

from graph_agent import evaluate
from graph_agent.policies.functions import FunctionPolicy
from tests.evaluation.players import quitter

MARKUP = '"><script>document.title="taken"</script><img src=x>{{ 7*7 }}'


@pytest.fixture
def report():
    def talker(game):
        if game["game_family"] == "negotiation":
            raise ValueError(MARKUP)
        if game["game_family"] == "bargaining":
            return quitter(game)
        return {"decision": "no", "message": f"Do not buy. {MARKUP} \u202e{'W' * 500}"}

    policies = FunctionPolicy(talker, MARKUP + "W" * 100), "random"
    summary = evaluate(*policies, games=24, report="report.html", by="opponent")
    return summary, Path("report.html").resolve()


def test_the_page_is_self_contained_and_a_policys_text_stays_text(report):
    tags, texts = [], []

    class Reader(HTMLParser):
        def handle_starttag(self, tag, attributes):
            tags.append(tag)
            assert not {"src", "href"} & {name for name, _ in attributes}

        def handle_data(self, data):
            texts.append(data)

    summary, path = report
    Reader().feed(path.read_text(encoding="utf-8"))
    assert not {"script", "img", "link"} & set(tags)
    assert tags.count("details") == 2 * 3 * 3
    assert any(MARKUP in text for text in texts)
    assert summary["comparisons"][0]["verdict"] in texts


@pytest.mark.browser
def test_the_page_draws_its_intervals_and_opens_its_replays_in_light_and_dark(report):
    from playwright.sync_api import sync_playwright

    _, path = report
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))))
    backgrounds, requests = set(), set()
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as browser:
        for scheme, width in (("light", 1100), ("dark", 380)):
            page = browser.new_page(color_scheme=scheme, viewport={"width": width, "height": 800})
            page.on("request", lambda request: requests.add(request.url))
            page.goto(path.as_uri())
            assert page.title().startswith("House ratings")
            dots = [page.locator("#ratings .dot").nth(place).bounding_box()["x"] for place in (0, 1)]
            assert dots[0] > dots[1]
            assert page.locator("#ratings .interval").first.bounding_box()["width"] > 0
            assert not page.locator("details table").first.is_visible()
            page.locator("summary").first.click()
            assert page.locator("details .note").first.is_visible()
            page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2
    assert requests == {path.as_uri()}


def test_forfeits_are_named_before_the_verdict(report):
    assert " of 72 games</bdi>, which lowers" in report[1].read_text(encoding="utf-8").partition("Which is better")[0]
