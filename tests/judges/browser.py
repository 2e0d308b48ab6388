"""Reports in a real headless browser."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Locator, Page, expect, sync_playwright

from support.lake import ROOT, Lake

_HANG_MILLIS = 60_000


@contextmanager
def chromium() -> Iterator[Browser]:
    found = subprocess.run([ROOT / "tools/ensure_browser.sh"], stdout=subprocess.PIPE, text=True, check=True)
    expect.set_options(timeout=_HANG_MILLIS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=found.stdout.strip(), args=["--disable-gpu", "--disable-quic"]
        )
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def served(lake: Lake, model: Path) -> Iterator[str]:
    """The address of `sandur report --serve`."""
    command = lake.command("report", model, "--serve", "--port=0")
    with subprocess.Popen(command, env=lake.env, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            address = server.stdout.readline().strip()
            assert address.startswith("http://127.0.0.1:"), "the report server did not start"
            yield address
        finally:
            server.terminate()


class ReportPage:
    """An open report. It notes each console error and each request."""

    def __init__(self, page: Page, address: str):
        self.page = page
        self.errors: list[str] = []
        self.requests: list[str] = []
        page.set_default_timeout(_HANG_MILLIS)
        page.on("console", lambda entry: self.errors.append(entry.text) if entry.type == "error" else None)
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("request", lambda request: self.requests.append(request.url))
        page.goto(address)
        self.settle()

    def settle(self) -> None:
        """Waits until every visual shows the answer to what was last chosen."""
        self.page.wait_for_selector('.grid[aria-busy="false"]')

    def visual(self, title: str) -> Locator:
        return self.page.get_by_role("region", name=title, exact=True)

    def figure(self, title: str) -> Locator:
        return self.visual(title).locator(".figure")

    def texts(self, title: str) -> list[str]:
        """What is written in a chart."""
        return self.visual(title).locator("svg text").all_text_contents()

    def marks(self, title: str) -> Locator:
        """The bars or points of a chart's first series."""
        return self.visual(title).locator('svg path[fill="#1f82a3"]')

    def click_mark(self, title: str, index: int) -> None:
        self.marks(title).nth(index).click()
        self.look_away()
        self.settle()

    def check_tooltip(self, title: str, index: int, text: str) -> None:
        self.marks(title).nth(index).hover(force=True)
        expect(self.visual(title).locator(".tooltip")).to_have_text(text)
        self.look_away()

    def look_away(self) -> None:
        """A mark under the pointer has another colour and comes last, until a frame after it leaves."""
        self.page.mouse.move(0, 0)
        self.page.evaluate(
            "() => new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
        )

    def toggle(self, slicer: str, *values: str) -> None:
        box = self.page.locator(".slicer").filter(has=self.page.get_by_text(slicer, exact=True))
        box.locator("summary").click()
        for value in values:
            box.get_by_label(value, exact=True).click()
        self.page.keyboard.press("Escape")
        self.settle()


def cells(parent: Locator) -> list[list[str]]:
    """The rows of the table in `parent`."""
    script = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    rows: list[list[str]] = parent.locator("tbody tr").evaluate_all(script)
    return rows


@contextmanager
def opened(browser: Browser, address: str, **options: Any) -> Iterator[ReportPage]:
    """The page must log no error, and load nothing from anywhere else."""
    with browser.new_context(locale="en-US", timezone_id="UTC", **options) as context:
        report = ReportPage(context.new_page(), address)
        yield report
        assert report.errors == []
        assert [url for url in report.requests if not url.startswith(address)] == []
