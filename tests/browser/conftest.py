"""Fixtures that open the site in Chromium and Firefox."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from helpers import report_missing_program

expect.set_options(timeout=30_000)


@pytest.fixture(scope="package")
def playwright():
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="package")
def chromium(playwright):
    """Playwright can emulate a dark theme and disable JavaScript here, but not in Firefox ESR."""
    executable = (
        shutil.which("chromium")
        or shutil.which("google-chrome")
        or report_missing_program("Chromium")
    )
    with playwright.chromium.launch(executable_path=executable) as browser:
        yield browser


@pytest.fixture(scope="package")
def chromium_page(chromium, site):
    """Shared, because each new page takes seconds to compile Plotly."""
    return chromium.new_page(base_url=site)


@pytest.fixture(scope="package")
def firefox(playwright):
    executable = shutil.which("firefox-esr") or report_missing_program("Firefox ESR")
    with playwright.firefox.launch(channel="moz-firefox", executable_path=executable) as browser:
        yield browser


@pytest.fixture
def firefox_page(firefox, site):
    """Not shared, because a page that earlier tests have used can lose the keyboard focus."""
    with firefox.new_page(base_url=site) as page:
        yield page


@pytest.fixture
def page(request, site):
    """A page that fails the test on any JavaScript error or any request to another host.

    The browser is Chromium, unless the test is marked with `helpers.both_browsers`.
    """
    page = request.getfixturevalue(f"{getattr(request, 'param', 'chromium')}_page")
    errors = []

    def record_console_error(message):
        if message.type == "error" and "status of 4" not in message.text:
            errors.append(message.text)

    listeners = {
        "console": record_console_error,
        "pageerror": lambda error: errors.append(error),
        "request": lambda page_request: (
            page_request.url.startswith((site, "data:")) or errors.append(page_request.url)
        ),
    }
    page.set_viewport_size({"width": 1280, "height": 720})
    for event, listener in listeners.items():
        page.on(event, listener)
    yield page
    for event, listener in listeners.items():
        page.remove_listener(event, listener)
    page.unroute_all()
    page.goto("about:blank")
    assert errors == []
