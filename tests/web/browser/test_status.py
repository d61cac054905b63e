import httpx
from playwright.sync_api import expect

from connector.web import schema
from tests.support.browser import button, edit_answers
from tests.support.orchard import FILES


def test_unread_files_are_not_up_to_date_and_each_has_a_plain_cause_and_a_remedy(visit, url):
    page = visit(f"{url}?view=status")
    status = page.locator("#status")
    expect(status.locator("h2")).to_have_text(f"3 of {FILES} files could not be read in full")
    expect(page.locator("#state-dot")).to_have_attribute("data-tone", "warn")
    expect(status.locator(".tally")).to_contain_text(f"pages in {FILES} files")
    expect(status.locator("li", has_text=".docx")).to_contain_text("The file is damaged or incomplete")
    expect(status).not_to_contain_text("zip file")
    expect(status.locator("li", has_text="locked.pdf")).to_contain_text("parsing.passwords.Then have the daemon reload")
    button(page, "1 of a type that is not read").click()
    expect(status.locator("li:has(.cause) strong")).to_have_text(["docs/program.bin"])
    assert schema.Status(**httpx.get(f"{url}api/status", trust_env=False).json()).failed == 1


def test_an_emptied_second_page_of_failures_leads_back_to_the_first(visit, url):
    page = visit(
        f"{url}?view=status",
        lambda page: edit_answers(page, "**/failures?*offset=0", lambda body: body.update(more=True)),
    )
    with page.expect_response("**/failures?*offset=100"), page.expect_response("**/failures?*offset=0"):
        button(page, "Next").click()
    expect(page.locator("#status")).to_contain_text("locked.pdf")
    expect(button(page, "Previous")).to_be_hidden()
    page.unroute_all(behavior="ignoreErrors")


def test_pending_stages_and_a_source_that_is_not_followed_are_shown(visit, url):
    def behind(body):
        body["stages"] = [{"name": "ocr", "files": 2, "pages": 1200, "seconds_left": 600, "delayed": None}]
        body["daemon"]["followed"] = []

    page = visit(f"{url}?view=status", lambda page: edit_answers(page, "**/api/status?", behind))
    expect(page.locator("li", has_text="Reading scans")).to_contain_text("1,200 pages in 2 filesAbout 10 minutes left")
    expect(page.locator("#status .notice")).to_contain_text("docs: not followed")
    page.unroute_all(behavior="ignoreErrors")
