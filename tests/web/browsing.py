"""A real Chromium, and a host that shows the board in it."""

import functools
import shutil
import subprocess
from contextlib import asynccontextmanager
from pathlib import Path

from tests.web.journals import FORMULA, MARKUP

HERE = Path(__file__).parent
PATIENCE_MS = 60_000
FULL_HOST = {"serverTools": {}, "updateModelContext": {"text": {}}}
PHONE = {"width": 360, "height": 740}


@asynccontextmanager
async def browser_page(**options):
    """A page that must end with no script error, no breach of its policy, and no request beyond loopback."""
    from playwright.async_api import async_playwright

    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    assert program, "Chromium is not on PATH"
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=program)
        page, faults = await browser.new_page(**options), []
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda sent: sent.url.startswith("http://127.0.0.1:") or faults.append(sent.url))
        try:
            yield page
        finally:
            await browser.close()
        assert faults == []


def expect(locator):
    from playwright.async_api import expect

    expect.set_options(timeout=PATIENCE_MS)
    return expect(locator)


async def stays_text(frame, locator):
    """The hostile text shows letter for letter, with its escapes spelled out, and none of it became an element."""
    await expect(locator).to_contain_text(FORMULA + MARKUP + r"\u001b]0;taken\u0007\u001b[2J\u202e")
    assert await frame.locator("img, #injected").count() == 0
    assert (await frame.title()).startswith("GLEE")


@functools.cache
def _host_script():
    build = "require('esbuild').buildSync({entryPoints: ['host.js'], bundle: true, write: false}).outputFiles[0].text"
    command = ["node", "--input-type=commonjs", "-e", f"process.stdout.write({build})"]
    done = subprocess.run(command, cwd=HERE, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, f"Run npm install --no-package-lock in tests/web. {done.stderr}"
    return done.stdout


async def open_board(page, client, tool, arguments, theme="light", capabilities=FULL_HOST):
    """Call `tool` as a model would, and show the board that it names. Returns the board and the tool's reply."""

    async def call(params):
        return _on_the_wire(await client.call_tool(params["name"], params["arguments"], meta=params.get("_meta")))

    listed = next(each for each in (await client.list_tools()).tools if each.name == tool)
    html = (await client.read_resource(listed.meta["ui"]["resourceUri"])).contents[0].text
    result = await client.call_tool(tool, arguments)
    if not await page.evaluate("'callTool' in window"):
        await page.expose_function("callTool", call)
        await page.add_script_tag(content=_host_script())
    await page.evaluate("document.body.replaceChildren(); document.body.style.margin = 0; told.length = 0")
    shown = {"html": html, "input": arguments, "result": _on_the_wire(result), "theme": theme}
    await page.evaluate("openBoard", shown | {"capabilities": capabilities})
    return page.frames[-1], result.structured_content


async def make_move(board, move):
    """Play `move` with the board's controls, whatever the family, and wait for them to go. One gain is enough."""
    form = await board.get_by_role("group", name="Your move").element_handle()
    for name in move.keys() - {"decision"}:
        await board.fill(f"[name={name}]", str(move[name]))
    await board.locator(f".choices [value={move.get('decision', 'send')}]").click()
    await board.wait_for_function("form => !form.isConnected", arg=form)


async def barriers(frame):
    """What axe finds against WCAG 2.1 AA, contrast included, and whether the page is wider than its window."""
    await frame.evaluate((HERE / "node_modules/axe-core/axe.min.js").read_text(encoding="utf-8"))
    # A button that is still fading in would be measured at a contrast that it has only for a moment.
    await frame.evaluate("for (const button of document.querySelectorAll('button')) button.style.transition = 'none'")
    options = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"], "preload": False}
    found = (await frame.evaluate("options => axe.run(options)", options))["violations"]
    too_wide = await frame.evaluate("document.documentElement.scrollWidth > innerWidth")
    return [(each["id"], each["nodes"][0]["html"]) for each in found] + ["too wide"] * too_wide


def _on_the_wire(result):
    return result.model_dump(mode="json", by_alias=True, exclude_none=True)
