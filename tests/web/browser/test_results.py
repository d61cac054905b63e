"""The list: facets, order, paging, best matches and the history."""

import csv
import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import button, expect_page, search_for
from tests.support.orchard import LEDGER_PAGES


def test_a_facet_narrows_a_query_that_is_not_finished(visit, url):
    page = visit(url)
    box = page.get_by_role("searchbox")
    for typed, narrowed in [
        ("plu", "plu*"),
        ("plums OR", "plums"),
        ('"plums', '"plums"'),
        ("(plums OR jam", "(plums OR jam)"),
    ]:
        search_for(page, typed)
        expect(page.locator(".hit:focus")).to_be_visible()
        page.locator(".facet[title=md]").click()
        expect(box).to_have_value(f"{narrowed} type:md")
        expect(page.locator(".file h2")).to_have_text(["jam.md"])


def test_a_double_click_adds_a_filter_once_and_it_can_be_undone_without_results(visit, url):
    page = visit(f"{url}?q=plums")
    box = page.get_by_role("searchbox")
    page.locator(".facet[title=md]").dblclick(delay=150)
    expect(page.locator(".chip")).to_have_text(["type:md"])
    expect(box).to_have_value("plums type:md")
    box.fill("harvest type:md -name:x")
    expect(page.get_by_text("No page matches")).to_be_visible()
    button(page, "Remove the filter type:md").click()
    expect(box).to_have_value("harvest -name:x")
    expect(page.locator(".file h2")).to_have_text(["almanac.pdf"])


def test_a_date_lies_in_the_year_of_its_facet_in_any_time_zone(visit, url):
    page = visit(f"{url}?q=obstgarten", timezone_id="Asia/Tokyo", locale="en-US")
    page.locator(".facet[title='2023']").click()
    expect(page.locator(".file time")).to_have_text(["Dec 31, 2023"])
    page.locator(".facet[aria-pressed=true]").click()
    expect(page.get_by_role("searchbox")).to_have_value("obstgarten")


def test_language_tag_and_folder_narrow_the_search_and_a_cut_facet_says_so(visit, url):
    page = visit(f"{url}?q=obstgarten")
    button(page, "German").click()
    expect(page.locator(".file h2")).to_have_text(["birnen.txt"])
    search_for(page, "invoice")
    page.locator("#facets section", has_text="Farm").get_by_role("button", name="hillside").click()
    expect(page.locator(".chip")).to_contain_text("farm=hillside")
    page.locator(".facet[title='/clients']").click()
    expect(page.locator("#facets")).to_contain_text("There are more. To choose another, type path:")
    page.locator(".facet[title='/clients/c03']").click()
    expect(page.locator(".file h2")).to_have_text(["bill03.txt"])
    search_for(page, "obstgarten")
    page.get_by_role("link", name="docs/en").click()
    expect(page.locator(".file h2")).to_have_text(["pears.txt"])


def test_the_order_the_last_files_and_the_csv(visit, url):
    page = visit(f"{url}?q=invoi")
    page.get_by_label("Order of the files").select_option("By name")
    expect(page).to_have_url(re.compile("sort=name"))
    page.get_by_role("navigation", name="Paging").get_by_role("combobox").select_option("31–35")
    expect(page.locator(".file h2")).to_have_text([f"bill{number}.txt" for number in range(30, 35)])
    with page.expect_download() as saved:
        page.get_by_role("link", name="CSV").click()
    rows = list(csv.DictReader(saved.value.path().read_text("utf-8-sig").splitlines()))
    assert [row["path"][-10:] for row in rows] == [f"bill{number:02}.txt" for number in range(35)]


def test_a_question_shows_the_best_matches_as_such_and_a_typo_a_suggestion(visit, url):
    page = visit(f"{url}?q=When+do+our+walnuts+usually+ripen?")
    expect(page.locator("#remarks")).to_contain_text("Best matches. No page has all the words")
    expect(page.locator("#remarks")).not_to_contain_text("--match")
    expect(page.get_by_alt_text("Page 3 of almanac.pdf")).to_be_visible()
    expect(page.locator(".box")).to_have_count(1)
    search_for(page, "walnust")
    button(page, "walnuts").click()
    expect(page.locator("#summary")).to_have_text("1 page in 1 file")
    search_for(page, '"walnuts ripen')
    expect(page.locator("#remarks")).to_contain_text("A quote was not closed")


def test_best_matches_say_truly_why_they_are_shown(visit, url):
    page = visit(f'{url}?q="late+ripen+walnuts"')
    expect(page.locator("#remarks")).to_contain_text("No page has all the words as they were typed")
    search_for(page, "walnuts " + "ripen late " * 32)
    expect(page.locator("#remarks")).to_contain_text("Best matches. The query has 65 terms outside quotes")
    expect(page.locator("#remarks")).not_to_contain_text("No page has")


def test_every_example_in_the_help_is_read_without_a_remark(visit, url):
    page = visit(url)
    examples = page.locator("#help-syntax dt code").all_text_contents()
    assert len(examples) > 15
    for example in examples:
        query = f"{example}2020" if example.endswith(":") else example
        answer = page.request.get(f"{url}api/search", params={"q": query}).json()
        assert [note for note in answer["notes"] if re.search("left out|as text|as a word", note)] == [], example


@pytest.mark.parametrize("reads", [True, False])
def test_back_returns_to_a_query_that_was_typed_without_enter(visit, url, reads):
    page = visit(url)
    page.keyboard.type("harv")
    expect(page.locator(".hit")).to_have_count(3)
    page.keyboard.type("est")
    expect(page.locator("#summary")).to_have_text("5 pages in 1 file")
    if reads:
        page.locator(".hit").nth(1).click()
    page.get_by_role("searchbox").fill("jam")
    expect(page.locator(".file h2")).to_have_text(["jam.md"])
    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("harvest")
    expect_page(page, 5 if reads else 4)
    page.go_back()
    expect(page.locator("#welcome")).to_be_visible()


def test_next_hit_goes_through_all_of_a_files_pages_and_a_reload_keeps_the_place(visit, url):
    page = visit(f"{url}?q=bushels+OR+jam&sort=name&as=text")
    count = page.locator("#hit-count")
    expect(count).to_have_text("1 of 1")
    for number in range(1, 6):
        button(page, "Next hit").click()
        expect(count).to_have_text(f"{number} of {LEDGER_PAGES}")
        expect_page(page, number)
    page.get_by_label("Go to page").fill("259")
    page.keyboard.press("Enter")
    page.reload()
    expect(page.locator(".hit[aria-current]")).to_contain_text("Page 259")
    expect(page.locator(".hit[aria-current]")).to_be_in_viewport()
    page.keyboard.press("j")
    expect(count).to_have_text("260 of 260")
    expect(button(page, "Next hit")).to_be_disabled()
    page.keyboard.press("K")
    expect(page.locator("#viewer-name")).to_have_text("jam.md")
