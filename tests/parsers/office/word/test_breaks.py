import pytest

from tests.support.word import BREAK, LINE, MARK, field, lines, p, r, row, section, table

saved_methods = pytest.mark.parametrize("method", ["auto", "markers", "footers"])


def bookmarked(name):
    return p(f'<w:bookmarkStart w:id="1" w:name="{name}"/>', name, props=LINE)


@saved_methods
def test_an_explicit_break_and_its_marker_count_once_and_a_marker_splits_a_paragraph(texts, method):
    assert texts(p("one", BREAK) + p(MARK, "two ", MARK, "three"), method) == ["one", "two", "three"]


@saved_methods
def test_a_row_with_a_marker_in_each_cell_is_split_once(texts, method):
    body = table(row(p("a1 ", MARK, "a2"), p("b1") + p(MARK, "b2")))
    assert texts(body, method) == ["a1\tb1", "a2\tb2"]


@saved_methods
def test_the_markers_that_word_repeats_around_a_split_row_are_not_breaks(texts, method):
    body = p("intro") + table(row(p("long ", MARK, "rest"), p(MARK, "short")), row(p(MARK, "next"), "row"))
    assert texts(body, method) == ["intro\nlong\tshort", "rest\nnext\trow"]


@saved_methods
def test_a_page_break_in_a_style_counts(texts, method):
    styles = '<w:style w:styleId="Chapter"><w:pPr><w:pageBreakBefore/></w:pPr></w:style>'
    chapter = '<w:pStyle w:val="Chapter"/>'
    body = (
        p("one", props=chapter) + p("two", props=chapter) + p("more", props=chapter + '<w:pageBreakBefore w:val="0"/>')
    )
    assert texts(body, method, styles=styles) == ["one", "two\nmore"]


@saved_methods
def test_two_breaks_in_a_row_leave_a_blank_page(texts, method):
    assert texts(p("one", BREAK) + p(BREAK) + p("three"), method) == ["one", "", "three"]


@pytest.mark.parametrize(
    ("start", "expected"),
    [("nextPage", ["a", "b"]), ("continuous", ["a\nb"]), ("evenPage", ["a", "b"]), ("oddPage", ["a", "", "b"])],
)
def test_a_section_starts_as_its_type_says(texts, start, expected):
    assert texts(p("a", props=section()) + p("b") + section(f'<w:type w:val="{start}"/>')) == expected


@pytest.mark.parametrize(("settings", "expected"), [("", ["a", "b"]), ("<w:evenAndOddHeaders/>", ["a", "", "b"])])
def test_a_restart_at_one_adds_a_blank_page_only_where_odd_and_even_pages_differ(texts, settings, expected):
    restart = section('<w:type w:val="oddPage"/><w:pgNumType w:start="1"/>')
    assert texts(p("a", props=section()) + p("b") + restart, settings=settings) == expected


def test_a_marker_outweighs_the_estimate(first_words):
    assert first_words(lines(1, 50, marked={30})) == ["line1", "line30"]


def test_a_break_that_word_saved_no_marker_for_is_found(first_words):
    body = lines(1, 54, marked={28}) + p(props=LINE) + lines(56, 90, marked={82})
    assert first_words(body) == ["line1", "line28", "line56", "line82"]
    assert first_words(body, "markers") == ["line1", "line28", "line82"]


def test_a_page_may_start_in_a_link_without_a_marker(pages):
    link = p(f'<w:hyperlink w:anchor="x">{r("linked")}</w:hyperlink>', props=LINE)
    found = pages(lines(1, 53, marked={28}) + link + lines(55, 70))
    assert found[2].text.startswith("linked")


def test_a_cached_page_reference_settles_a_close_call(first_words):
    def body(page):
        return p(field("PAGEREF target \\h", page), props=LINE) + lines(2, 26) + bookmarked("target") + lines(28, 30)

    assert first_words(body("1"))[1] == "line28"
    assert first_words(body("2"))[1] == "target"


def test_a_stale_page_reference_moves_nothing(first_words):
    body = p(field("PAGEREF target", "9"), props=LINE) + lines(2, 26) + bookmarked("target") + lines(28, 30)
    assert first_words(body)[1] == "line28"


@pytest.mark.parametrize(("saved", "count"), [(None, 1), (2, 2), (40, 1)])
def test_the_saved_page_count_settles_a_close_call_unless_it_is_absurd(pages, saved, count):
    assert len(pages(lines(1, 27), saved_pages=saved)) == count


def test_markers_are_dropped_when_another_program_has_added_pages(pages):
    found = pages(lines(1, 130, marked={10}))
    assert [page.text.split()[0] for page in found] == ["line1", "line28", "line55", "line82", "line109"]
    assert {page.basis for page in found} == {"estimated"}


def test_the_markers_correct_an_estimate_that_is_always_too_tall(first_words):
    body = lines(1, 124, marked={32, 63, 94}) + p(props=LINE) + lines(126, 140)
    assert first_words(body) == ["line1", "line32", "line63", "line94", "line126"]


def test_pages_are_saved_only_while_saved_breaks_lead_to_them(pages):
    body = lines(1, 54, marked={28}) + p(props=LINE) + lines(56, 90, marked={82})
    assert [page.basis for page in pages(body)] == ["saved", "estimated", "estimated", "estimated"]
    assert [page.basis for page in pages(body, saved_pages=4)] == ["saved", "estimated", "estimated", "saved"]


def test_explicit_breaks_alone_do_not_vouch_for_a_page_number(pages):
    assert [page.basis for page in pages(p("a", BREAK) + p("b"))] == ["estimated", "estimated"]


def test_pages_after_one_that_must_hide_a_break_are_not_called_saved(pages):
    found = pages(lines(1, 90, marked={28, 82}), "markers")
    assert [page.basis for page in found] == ["saved", "estimated", "estimated"]
