"""What the page says when the index changes under it, is not complete, or cannot be reached."""

import re
from contextlib import closing

import httpx
import pytest
from playwright.sync_api import expect

from tests.support.browser import button, control_clock, expect_page, pass_time
from tests.support.daemon import Running
from tests.support.pdfs import make_pdf
from tests.support.workspace import Workspace

TOKEN = {"Authorization": "Bearer hush"}
READER = {"extra_http_headers": TOKEN | {"X-User": "bob"}}


def gated(workspace):
    """It has a token, and a `.slow` file is read only once the file `gate` exists."""
    wait = f'until [ -e {workspace.folder}/gate ]; do sleep 0.2; done; cat "$0"'
    workspace.settings |= {
        "daemon": {"token": "hush", "settle_seconds": 0.1},
        "access": {"user_header": "X-User"},
        "parsing": {
            "rules": [{"parser": "command", "path": ["*.slow"], "options": {"command": ["sh", "-c", wait, "{input}"]}}]
        },
    }
    return workspace


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    """A daemon whose files change."""
    workspace = gated(Workspace(tmp_path_factory.mktemp("live")))
    for number in range(6):
        workspace.write(f"{number}.txt", f"Ballast {number}")
    make_pdf(workspace.docs / "shared.pdf", ["Shared"])
    with closing(Running(workspace)) as daemon:
        workspace.url = f"{daemon.url}/"
        workspace.finds = lambda query, *names: daemon.until(lambda: names_found(daemon, query) == sorted(names))
        daemon.until(lambda: daemon.passes)
        yield workspace
        daemon.stop()


def names_found(daemon, query):
    hits = daemon.get("/api/search", params={"q": query}, headers=TOKEN).json()["hits"]
    return sorted(hit["file"]["filename"] for hit in hits)


def test_enter_searches_again_and_an_original_that_is_gone_gets_a_page(visit, live):
    path = live.write("sloes.md", "Sloes are bitter")
    live.finds("sloes", "sloes.md")
    page = visit(f"{live.url}?q=sloes", **READER)
    expect(page.locator(".text")).to_have_text("Sloes are bitter")
    path.write_text("Sloes are sweet")
    live.finds("sweet", "sloes.md")
    page.get_by_role("searchbox").press("Enter")
    expect(page.locator(".text")).to_have_text("Sloes are sweet")

    path.rename(live.docs / "gin.md")
    live.finds("sloes", "gin.md")
    with page.expect_popup() as opened:
        page.get_by_role("link", name="Download").click()
    expect(opened.value.get_by_role("alert")).to_have_text("This file is not in the index.")
    opened.value.get_by_role("link", name="Go to the search").click()
    expect(opened.value).to_have_url(live.url)
    page.get_by_role("searchbox").press("Enter")
    expect(page.locator(".file h2")).to_have_text(["gin.md"])


def test_a_reader_is_told_that_results_are_incomplete_and_then_that_they_have_changed(visit, live):
    live.write("early.txt", "Medlars")
    live.finds("medlars", "early.txt")
    live.write("late.slow", "More medlars")
    page = visit(f"{live.url}?q=medlars", control_clock, **READER)
    pass_time(page, page.get_by_text("The results may be incomplete. New and changed files are being indexed."))
    expect(page.locator("#status-link")).to_be_hidden()
    (live.folder / "gate").touch()
    live.finds("medlars", "early.txt", "late.slow")
    pass_time(page, page.get_by_text("The results have changed, and are now 2 pages in 2 files."))
    expect(page.locator(".file")).to_have_count(1)
    button(page, "Show them").click()
    expect(page.locator(".file")).to_have_count(2)
    expect(page.locator("#remarks")).to_be_empty()


def test_results_are_incomplete_until_the_first_pass_ends(visit, start, workspace):
    gated(workspace).write("a.slow", "Medlars")
    page = visit(f"{start(workspace).url}/?q=medlars", control_clock, **READER)
    pass_time(page, page.get_by_text("Files are still being indexed for the first time."), seconds=5)
    (workspace.folder / "gate").touch()
    pass_time(page, page.locator("#results:has(#remarks:empty) .hit"), seconds=5)


def test_a_shared_link_to_an_original_leads_through_the_sign_in(visit, live):
    with httpx.Client(base_url=live.url, headers=TOKEN, trust_env=False) as client:
        file = client.get("api/search?q=shared").json()["hits"][0]["file"]["id"]
    link = f"{live.url}api/files/{file}/original/shared.pdf#page=1"
    page = visit(link)
    page.get_by_label("Token").fill("hush")
    with page.expect_response(lambda answer: answer.status == 200 and "/original/" in answer.url) as shown:
        page.keyboard.press("Enter")
    assert shown.value.headers["content-type"] == "application/pdf"
    expect(page).to_have_url(link)


def test_after_a_failed_request_pages_still_turn_and_it_can_be_tried_again(visit, url):
    page = visit(f"{url}?q=harvest")
    expect_page(page, 4)
    page.route(re.compile(r"/pages/[23]\?"), lambda route: route.abort())
    for number in 3, 2:
        button(page, "Previous page").click()
        expect_page(page, number)
        expect(page.get_by_text("This page cannot be shown")).to_be_visible()
    page.unroute_all()
    button(page, "Try again").click()
    expect(page.get_by_alt_text("Page 2 of almanac.pdf")).to_be_visible()


def test_a_daemon_that_hangs_is_not_taken_for_healthy(visit, url):
    page = visit(f"{url}?q=jam", control_clock)
    expect(page.locator(".text")).to_be_visible()
    held = []
    page.route("**/api/**", lambda route: held.append(route))
    pass_time(page, page.locator("#outage", has_text="The server has not answered for 10 seconds"))
    expect(page.locator("#state-dot")).to_have_attribute("data-tone", "bad")
    pass_time(page, page.get_by_text("These results may be out of date"))
    for route in held:
        route.abort()
    page.unroute_all()
    pass_time(page, page.locator("#state-dot:not([data-tone=bad])"), seconds=5)
    expect(page.locator("#outage")).to_be_empty()


def test_a_change_to_best_matches_is_not_counted_as_exact_results(visit, live):
    live.write("one.txt", "Rowan")
    both = live.write("both.txt", "Rowan and hawthorn")
    live.finds("rowan", "both.txt", "one.txt")
    page = visit(f"{live.url}?q=rowan+hawthorn", control_clock, **READER)
    expect(page.locator(".file h2")).to_have_text(["both.txt"])
    both.unlink()
    live.finds("rowan", "one.txt")
    pass_time(page, page.get_by_text("The results have changed"))
    expect(page.locator("#remarks")).to_contain_text("There are now only best matches: 1 page in 1 file.")


def test_next_hit_does_not_stop_at_a_file_that_has_gone(visit, live):
    for name in "a", "b", "c":
        live.write(f"elder-{name}.txt", "\f".join(f"Elder {name} {n}" for n in range(5 if name == "b" else 1)))
    live.finds("elder", "elder-a.txt", *["elder-b.txt"] * 3, "elder-c.txt")
    page = visit(f"{live.url}?q=elder&sort=name", **READER)
    expect(page.locator("#hit-count")).to_have_text("1 of 1")
    (live.docs / "elder-b.txt").unlink()
    live.finds("elder", "elder-a.txt", "elder-c.txt")
    button(page, "Next hit").click()
    expect(page.get_by_text("This page cannot be shown")).to_be_visible()
    button(page, "Next hit").click()
    expect(page.locator("#viewer-name")).to_have_text("elder-c.txt")


def test_a_late_answer_does_not_pass_for_a_change(visit, url):
    page, held = visit(f"{url}?q=jam", control_clock), []
    expect(page.locator(".text")).to_be_visible()
    page.route("**/api/search?*", lambda route: held.append(route), times=1)
    check = "import('./static/search.js').then(({current}) => (window.checks ??= []).push(current().check()))"
    with page.expect_request("**/api/search?*"):
        page.evaluate(check)
    page.evaluate(check)
    page.evaluate("checks[1]")
    held[0].fulfill(json=held[0].fetch().json() | {"total_pages": 7})
    page.evaluate("checks[0]")
    assert page.locator("#remarks").text_content() == ""
