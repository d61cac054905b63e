"""The main paths with a server index, with a remote source and in Firefox, and the page as axe-core judges it."""

import pytest
from playwright.sync_api import expect

from tests.support import needs
from tests.support.browser import button, expect_page, search_for
from tests.support.firefox import ENTER, RIGHT, SHIFT, firefox
from tests.support.pdfs import new_pdf
from tests.support.web import zipped
from tests.support.workspace import ROOT

AXE = ROOT / ".cache/axe.min.js"
SCREENS = {
    "": "#greeting h2",
    "?q=harvest+type:pdf": ".box",
    "?q=scion+in+spring": ".text table",
    "?q=enclosures": "#members a",
    "?q=beekeeper&as=text": ".notes",
    "?q=invoice": ".paging",
    "?q=zebra": "#list .message",
    "?view=status": ".cause",
    f"api/files/{'0' * 32}/original/a": "h1",
}


@pytest.mark.parametrize("setting", ["server index", "remote source"])
def test_facets_exclusion_the_viewer_and_originals(visit, start, workspace, request, setting):
    put = workspace.write
    if setting == "server index":
        workspace.use(request.getfixturevalue("server_settings"))
    else:
        store = request.getfixturevalue("sftp")
        workspace.source |= {"url": store.url(), "options": store.options}
        put = store.put
    put("reports/year.pdf", new_pdf([f"Cherries, part {number}" for number in range(5)]).tobytes())
    put("notes.txt", b"Cherries, a draft")
    put("old.zip", zipped({"memo.md": "Cherries in a memo"}))
    daemon = start(workspace).settled()
    daemon.finds("cherries", "/reports/year.pdf", "/notes.txt", "/old.zip!/memo.md")

    page = visit(f"{daemon.url}/?q=cherries+-draft&sort=name")
    expect(page.locator(".file h2")).to_have_text(["memo.md", "year.pdf"])
    with page.expect_download() as saved:
        page.get_by_role("link", name="Download").click()
    assert saved.value.path().read_text() == "Cherries in a memo"
    page.locator("#parent a").click()
    expect(page.locator("#members a")).to_have_text(["memo.md"])
    page.locator(".facet[title='/reports']").click()
    expect(page.locator(".file h2")).to_have_text(["year.pdf"])
    button(page, "2 more pages").click()
    expect(page.locator(".hit")).to_have_count(5)
    page.locator(".hit").first.click()
    for number in range(1, 5):
        expect(page.locator("#hit-count")).to_have_text(f"{number} of 5")
        expect_page(page, number)
        button(page, "Next hit").click()
    expect(page.get_by_alt_text("Page 5 of year.pdf")).to_be_visible()
    expect(page.locator(".box")).to_have_count(1)
    assert page.request.get(f"{daemon.url}/{page.locator('#original').get_attribute('href')}").body()[:4] == b"%PDF"
    search_for(page, "Which memo mentions cherries?")
    expect(page.locator(".file h2").filter(has_text="memo.md")).to_be_visible()
    expect(page.locator("#remarks")).to_contain_text("Best matches")
    page.close()
    daemon.stop()


def test_the_main_paths_in_firefox(url, tmp_path):
    with firefox(tmp_path) as browser:
        browser.send("Navigate", url=url)
        browser.type("#query", f"harvest OR plums -jam{ENTER}")
        browser.shows("#summary", "17 pages in 13 files")
        browser.click(".facet[title=pdf]")
        browser.shows("#hit-count", "1 of 5")
        browser.click("#next-hit")
        browser.shows("img[alt='Page 5 of almanac.pdf'] ~ .box")
        browser.type("#page-area", SHIFT + RIGHT * 7)
        assert browser.evaluate("getSelection().toString()") == "Harvest"
        browser.send("Navigate", url=browser.evaluate("document.getElementById('original').href"))
        browser.shows("#numPages", "8")
        browser.send("Navigate", url=f"{url}?q=loquat")
        browser.shows("td mark", "Loquat")


@pytest.mark.parametrize(("theme", "width"), [("light", 1300), ("dark", 1300), ("dark", 360)])
def test_axe_finds_nothing_serious(visit, url, theme, width):
    if not AXE.exists():
        needs.missing("axe-core (scripts/axe-core)")
    page, found = visit(url, color_scheme=theme, viewport={"width": width, "height": 800}), []

    def check(screen):
        page.evaluate(AXE.read_text())
        violations = page.evaluate("axe.run({preload: false, resultTypes: ['violations']})")["violations"]
        serious = (each for each in violations if each["impact"] in {"serious", "critical"})
        found.extend((screen, each["id"], node["html"]) for each in serious for node in each["nodes"])

    for address, ready in SCREENS.items() if width > 800 else [("?q=harvest+type:pdf", ".hit")]:
        page.goto(url + address)
        expect(page.locator(ready).first).to_be_visible()
        check(address)
    if width > 800:
        page.goto(url)
        button(page, "Help").click()
    else:
        page.locator(".hit").first.click()
        expect(page.locator(".box")).to_be_visible()
    check("the help or the viewer")
    assert found == []
