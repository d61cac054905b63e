import io

from PIL import Image
from playwright.sync_api import expect

from tests.support.browser import button, expect_page
from tests.support.orchard import FILES, MARKUP
from tests.support.pdfs import make_pdf


def test_from_typing_to_the_marked_page_and_the_original(visit, url):
    page = visit(url)
    expect(page.locator("#greeting")).to_contain_text(f"pages in {FILES} files")
    page.keyboard.type("waln")
    expect(page.locator("#summary")).to_have_text("1 page in 1 file, for waln*")
    page.keyboard.type("ut ripen")
    expect(page.locator(".hit mark")).to_have_text("Walnuts ripen")
    expect(page.get_by_alt_text("Page 3 of almanac.pdf")).to_be_visible()
    page.wait_for_function("() => !document.getElementById('page-area').ariaBusy")
    shot = Image.open(io.BytesIO(page.locator(".box").screenshot())).convert("RGB")
    colours = [colour for _, colour in sorted(shot.getcolors(1 << 16), reverse=True)]
    assert colours[0] == (0xFF, 0xDF, 0x5E)
    assert min(map(sum, colours)) < 200, "there is print under the mark"
    page.keyboard.press("Enter")
    expect(page.locator(".hit")).to_be_focused()
    page.keyboard.press("z")
    expect(page.locator(".picture img")).to_have_js_property("naturalWidth", 1600)
    expect(page.locator(".box")).to_be_in_viewport()

    with page.expect_popup() as opened:
        page.get_by_role("link", name="Open").click()
    expect(opened.value).to_have_url(url + page.locator("#original").get_attribute("href"))
    assert opened.value.url.endswith("/almanac.pdf#page=3")
    assert opened.value.evaluate("document.contentType") == "application/pdf"


def test_markup_in_a_document_a_name_or_a_query_stays_text(visit, url):
    page = visit(url)
    page.get_by_role("searchbox").fill(f"literal {MARKUP}")
    expect(page.locator(".file h2")).to_have_text(f"{MARKUP}.txt")
    for shown in (".snippet", ".text"):
        expect(page.locator(shown)).to_have_text(f"Literal {MARKUP} and <b>bold")
    page.locator("#status-link").click()
    expect(page.locator("#status")).to_contain_text(f"docs/{MARKUP}.docx")
    assert page.locator("main :is(img, b)").count() == 0


def test_a_web_page_among_the_files_is_saved_and_not_opened(visit, url):
    page = visit(f"{url}?q=hypertext")
    with page.expect_download() as saved:
        page.get_by_role("link", name="Download").click()
    assert saved.value.suggested_filename == "page.html"


def test_keys_step_through_hits_and_pages_and_the_address_can_be_shared(visit, url):
    page = visit(f"{url}?q=harvest")
    expect_page(page, 4)
    for key, place in [("j", 5), ("ArrowDown", 6), ("k", 5), ("ArrowLeft", 4), ("ArrowLeft", 3), ("j", 4), ("j", 5)]:
        page.keyboard.press(key)
        expect_page(page, place)
    page.keyboard.press("t")
    expect(page.locator(".text")).to_have_text("Harvest of year 1")
    shared = visit(page.url)
    expect(shared.locator(".text mark")).to_have_text("Harvest")
    expect(shared.locator(".hit[aria-current]")).to_contain_text("Page 5")

    page.keyboard.press("/")
    page.keyboard.type("jam\n")
    expect(page.locator(".hit:focus")).to_contain_text("Jam of plums")
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("turn the page")


def test_more_pages_and_copies_unfold(visit, url):
    page = visit(f"{url}?q=harvest")
    button(page, "2 more pages").click()
    expect(page.locator(".hit")).to_have_count(5)
    page.get_by_text("1 identical copy").click()
    expect(page.get_by_text("z/copy.pdf")).to_be_visible()


def test_paging_facets_and_the_back_button(visit, url):
    page = visit(f"{url}?q=plums")
    page.get_by_role("navigation", name="Paging").get_by_text("Next").click()
    expect(page.locator(".file")).to_have_count(3)
    expect(page.locator(".text mark")).to_have_text("Plums")
    button(page, "Previous hit").click()
    expect(page.locator(".file:nth-child(10) .hit[aria-current]")).to_be_visible()

    page.locator(".facet[title=md]").click()
    expect(page.get_by_role("searchbox")).to_have_value("plums type:md")
    expect(page.locator(".file h2")).to_have_text(["jam.md"])
    page.locator(".facet[aria-pressed=true]").click()
    expect(page.locator(".file")).to_have_count(10)
    page.go_back()
    expect(page.locator(".file h2")).to_have_text(["jam.md"])


def test_no_hit_offers_the_wider_scope(visit, url):
    page = visit(f"{url}?q=quince+walnuts")
    button(page, "Find them anywhere in a file").click()
    expect(page.locator("#remarks")).to_be_empty()
    expect(page.locator(".hit")).to_have_count(2)
    page.get_by_label("on one page").check()
    expect(page.locator("#remarks")).to_contain_text("No page has all the words")


def test_faults_are_explained(visit, url):
    page = visit(f"{url}?q=after:2020-55&offset=x&scope=y")
    expect(page.get_by_role("alert")).to_contain_text("is not a date")
    page.goto(f"{url}?q=jam&file={'0' * 32}&page=1")
    expect(page.get_by_role("alert")).to_contain_text("This page is not in the index")
    page.context.set_offline(True)
    page.get_by_role("searchbox").fill("plums")
    expect(page.locator("#list")).to_contain_text("The server does not answer")
    expect(page.locator("#summary")).to_have_text("Not searched")
    page.context.set_offline(False)
    page.keyboard.press("Enter")
    expect(page.locator(".file")).to_have_count(10)


def test_on_a_phone_the_page_covers_the_list_until_one_goes_back(visit, url):
    page = visit(f"{url}?q=harvest", viewport={"width": 360, "height": 700}, is_mobile=True, has_touch=True)
    hit = page.locator(".hit").nth(1)
    for leave in (page.go_back, button(page, "Back to the results").tap):
        hit.tap()
        expect(page.get_by_alt_text("Page 5 of almanac.pdf")).to_be_in_viewport(ratio=1)
        expect(button(page, "Zoom in")).to_be_in_viewport(ratio=1)
        expect(hit).to_be_hidden()
        leave()
        expect(hit).to_be_focused()
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_the_theme_follows_the_system_until_one_is_chosen(visit, url):
    page = visit(url, color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(21, 23, 28)")
    button(page, "light and dark").click()
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(247, 247, 245)")


def test_an_empty_index_fills_while_one_waits_and_held_deletions_show(visit, start, workspace):
    page = visit(start(workspace).settled().url)
    expect(page.get_by_text("Nothing is indexed yet")).to_be_visible()
    page.keyboard.type("medlars")
    expect(page.get_by_text("No page matches")).to_be_visible()
    path = workspace.write("a.txt", "Medlars")
    expect(page.locator(".text mark")).to_have_text("Medlars")
    path.unlink()
    page.locator("#status-link").click()
    expect(page.locator("#status .notice")).to_contain_text("1 deletion held back")


def test_signing_in_leads_to_the_shared_page_which_is_text_if_the_file_has_changed(visit, start, workspace):
    workspace.settings["daemon"] = {"watch": False}
    path = make_pdf(workspace.docs / "a.pdf", ["Sloes"])
    daemon = start(workspace, env={"PAGEDEX_TOKEN": "open-sesame"})
    daemon.until(lambda: daemon.passes)
    page = visit(f"{daemon.url}/?q=sloes")
    make_pdf(path, ["Damsons"])
    page.get_by_label("Token").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_have_text("That is not the token.")
    page.get_by_label("Token").fill("open-sesame")
    page.keyboard.press("Enter")
    expect(page.locator("#page-area .notice")).to_contain_text("The file has changed")
    expect(page.locator(".text mark")).to_have_text("Sloes")
    assert "sesame" not in page.url + daemon.text
    button(page, "Sign out").click()
    expect(page.get_by_label("Token")).to_be_visible()
