"""Chromium against a real `pagedex run`."""

from contextlib import ExitStack, closing

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import needs
from tests.support.daemon import Running
from tests.support.orchard import plant
from tests.support.workspace import Workspace

SECONDS = 60
OWN = ("http://127.0.0.1:", "chrome-extension://", "chrome://")  # the last two are the PDF viewer's
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]

expect.set_options(timeout=SECONDS * 1000)


@pytest.fixture
def start():
    """Starts a daemon that ends with the test."""
    with ExitStack() as daemons:
        yield lambda workspace, **options: daemons.enter_context(closing(Running(workspace, **options)))


@pytest.fixture(scope="session")
def url(tmp_path_factory):
    """A daemon over files that no test changes."""
    workspace = Workspace(tmp_path_factory.mktemp("orchard"))
    plant(workspace)
    with closing(Running(workspace)) as daemon:
        yield f"{daemon.settled().url}/"
        daemon.stop()


@pytest.fixture(scope="module")
def chromium():
    executable = needs.program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=OFFLINE)


@pytest.fixture
def visit(chromium):
    """Opens an address, after `prepare`. The test fails if a script does, breaks the policy or asks another host."""
    contexts, faults = [], []

    def open_page(address, prepare=lambda page: None, **options):
        contexts.append(chromium.new_context(**{"viewport": {"width": 1300, "height": 800}, **options}))
        page = contexts[-1].new_page()
        page.set_default_timeout(SECONDS * 1000)
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
        page.on("request", lambda asked: asked.url.startswith(OWN) or faults.append(asked.url))
        prepare(page)
        page.goto(address)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
