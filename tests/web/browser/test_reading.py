"""The viewer: structure, marks, selecting, zoom and related files."""

import io

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.support import needs
from tests.support.browser import button, edit_answers, expect_page, search_for
from tests.support.orchard import MARKUP


def ink(locator):
    """How many dark pixels there are where the element is."""
    return sum(Image.open(io.BytesIO(locator.screenshot())).convert("L").histogram()[:100])


def test_a_long_page_opens_at_the_snippet_and_next_hit_goes_through_its_marks(visit, url):
    page = visit(f"{url}?q=gooseberry+currant")
    marks = page.locator(".text mark")
    expect(marks).to_have_text(["gooseberry", "gooseberry", "currant", "gooseberry"])
    expect(marks.nth(2)).to_be_in_viewport()
    for name, reached in [("Next hit", 3), ("Previous hit", 2), ("Previous hit", 0)]:
        button(page, name).click()
        expect(marks.nth(reached)).to_be_in_viewport()
    expect(button(page, "Previous hit")).to_be_disabled()


def test_page_down_scrolls_the_page_after_enter(visit, url):
    page = visit(url)
    page.keyboard.type("walnuts\n")
    expect(page.locator(".hit")).to_be_focused()
    expect(page.locator(".box")).to_be_in_viewport()
    page.keyboard.press("PageDown")
    expect(page.locator(".box")).not_to_be_in_viewport()


def test_a_sheet_is_a_table_under_its_header_and_is_numbered_as_a_sheet(visit, url):
    page = visit(f"{url}?q=loquat")
    expect(page.locator(".text th")).to_have_text(["Fruit", "Spring", "Autumn"])
    expect(page.locator("tr:has(mark) td")).to_have_text(["Loquat", "", "77"])
    expect(page.locator(".text mark")).to_be_in_viewport()
    expect(page.locator("#viewer-place")).to_contain_text("Sheet 1, part ")
    search_for(page, "ladders")
    expect(page.locator(".place")).to_have_text("Sheet 2 Costs")


def test_a_word_file_has_its_heading_list_and_table_and_no_markup_of_its_own(visit, url):
    text = visit(f"{url}?q=scion").locator(".text")
    expect(text.get_by_role("heading")).to_have_text("Grafting")
    expect(text.locator("ol > li")).to_have_text(["Bind it", "Seal it"])
    expect(text.locator("tr:has(mark) td")).to_have_text(["Scion", "", "12"])
    expect(text.locator("mark")).to_have_text(["scion", "Scion"])
    expect(text.locator("p")).to_have_text(f"Cut the scion {MARKUP}")


def test_a_slide_after_a_hidden_one_is_a_picture_with_its_notes_set_apart(visit, url):
    needs.program("loimpress", "libreoffice-impress")
    page = visit(f"{url}?q=espalier")
    expect(page.get_by_alt_text("Slide 3 of talk.pptx")).to_be_visible()
    expect(page.locator(".words")).to_contain_text("Espalier methods")
    assert ink(page.locator(".box")) > 50
    expect(page.get_by_role("note")).to_have_text("Speaker’s notesMention the espalier at Versailles")
    expect(page.get_by_role("note").locator("mark")).to_have_text("espalier")


def test_text_on_a_picture_is_selected_by_mouse_and_keyboard_and_cited(visit, url):
    page = visit(f"{url}?q=ripen", permissions=["clipboard-read"])
    selection = "getSelection().toString().trim()"
    page.locator(".words span", has_text="late").dblclick()
    assert page.evaluate(selection) == "late"
    page.evaluate("getSelection().empty()")
    for _ in "ripen l":
        page.keyboard.press("Shift+ArrowRight")
    assert page.evaluate(selection) == "ripen l"
    expect_page(page, 3)
    page.keyboard.press("Control+a")
    button(page, "Copy citation").click()
    quote, _, link = page.evaluate("navigator.clipboard.readText()").rpartition(" ")
    assert quote == "“Walnuts ripen late” almanac.pdf, page 3."
    expect(visit(link).get_by_alt_text("Page 3 of almanac.pdf")).to_be_visible()


def test_zoom_keeps_what_is_under_the_pointer_and_the_marks_turn_with_the_page(visit, url):
    page = visit(f"{url}?q=ripen")
    box = page.locator(".box")
    before = box.bounding_box()
    page.mouse.move(before["x"], before["y"])
    page.keyboard.down("Control")
    for zoom in 128, 165, 212, 272, 349:
        page.mouse.wheel(0, -100)
        expect(page.locator("#zoom")).to_have_text(f"{zoom}%")
    page.keyboard.up("Control")
    after = box.bounding_box()
    assert after["width"] == pytest.approx(3.49 * before["width"], rel=0.02)
    assert (after["x"], after["y"]) == pytest.approx((before["x"], before["y"]), abs=6)
    expect(page.locator(".picture img")).to_have_js_property("naturalWidth", 3200)
    page.keyboard.press("z")
    button(page, "Rotate").click()
    turned = box.bounding_box()
    assert turned["height"] > turned["width"]
    assert ink(box) > 0


def test_marks_lie_on_their_words_in_odd_pages(visit, url):
    page = visit(url)
    for word, name in ("damson", "UserUnit"), ("bullace", "CropBox"), ("سلام", "arabic"):
        search_for(page, word)
        expect(page.get_by_alt_text(f"Page 1 of {name}.pdf")).to_be_visible()
        expect(page.locator(".box")).to_have_count(1)
        assert ink(page.locator(".box")) > 3


def test_a_hit_in_a_comment_or_a_property_is_marked_or_explained(visit, url):
    page = visit(f"{url}?q=beekeeper")
    expect(page.locator(".box")).to_have_count(1)
    expect(page.get_by_role("note").locator("mark")).to_have_text("beekeeper")
    search_for(page, "apiary")
    expect(page.locator("#page-area .notice")).to_have_text("The match is not in this page’s text. Title: Apiary")


@pytest.mark.parametrize(
    ("query", "first", "parts"),
    [('"three months notice"', 1, ["three", "months notice"]), ("international", 2, ["inter", "national"])],
)
def test_both_halves_of_a_match_over_a_page_break_are_marked(visit, url, query, first, parts):
    page = visit(f"{url}?q={query}")
    for number, part in enumerate(parts, first):
        expect(page.get_by_alt_text(f"Page {number} of lease.pdf")).to_be_visible()
        expect(page.locator(".box")).to_have_count(1)
        page.keyboard.press("t")
        expect(page.locator(".text mark")).to_have_text([part])
        page.keyboard.press("t")
        if number == first:
            expect(page.locator(".box")).to_be_visible()
            button(page, "Turn the page").click()


def test_a_mail_links_to_its_attachments_and_each_back(visit, url):
    page = visit(f"{url}?q=enclosures")
    related, name = page.get_by_role("navigation", name="Related files"), page.locator("#viewer-name")
    for link, shown in [("papers.zip",) * 2, ("a/first.txt", "first.txt"), ("papers.zip",) * 2, ("mail.eml",) * 2]:
        related.get_by_role("link", name=link).click()
        expect(name).to_have_text(shown)
    expect(related.get_by_role("link")).to_have_count(2)
    related.get_by_role("link", name="attachment").click()
    expect(page.locator(".text")).to_have_text("Nameless rider")
    with page.expect_download() as saved:
        page.get_by_role("link", name="Download").click()
    assert saved.value.suggested_filename == "attachment.docx"


def test_a_link_that_gives_the_whole_archive_says_so(visit, url):
    def in_a_large_archive(page):
        edit_answers(page, "**/pages/1?*", lambda body: body["original"].update(is_container=True, filename="big.zip"))

    page = visit(f"{url}?q=covenant", in_a_large_archive)
    expect(page.locator("#page-area .notice")).to_contain_text("the link gives all of big.zip")
    expect(page.get_by_role("link", name="Download all")).to_be_visible()


def test_the_toolbar_fits_320_pixels(visit, url):
    page = visit(f"{url}?q=bushels", viewport={"width": 320, "height": 568}, is_mobile=True, has_touch=True)
    button(page, "257 more pages").tap()
    page.locator(".hit", has_text="Page 260").tap()
    expect(page.locator("#hit-count")).to_have_text("260 of 260")
    expect(page.locator(".box")).to_be_in_viewport()
    for control in page.locator("#viewer > :is(header, .tools) :is(button, a, input, span)").all():
        expect(control).to_be_in_viewport(ratio=0.99)
