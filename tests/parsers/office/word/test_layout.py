import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.word import BREAK, LINE, MARK, field, lines, p, picture, row, section, table

# In Courier New of 13 points, 60 characters fill the 468 points of a line.
DEFAULT_FONT = (
    '<w:docDefaults><w:rPrDefault><w:rPr><w:rFonts w:ascii="{}"/><w:sz w:val="26"/></w:rPr></w:rPrDefault>'
    "</w:docDefaults>"
)
FIXED = DEFAULT_FONT.format("Courier New")


def long_paragraph(count, props=""):
    """A paragraph whose words are so long that each takes a line."""
    return p(" ".join(f"w{n}".ljust(40, "x") for n in range(1, count + 1)), props=LINE + props)


def second_page(texts, body, **parts):
    return texts(body, styles=FIXED, **parts)[1].split()[0].rstrip("x")


def test_a_document_without_markers_is_cut_where_the_page_is_full(first_words):
    assert first_words(lines(1, 60) + section()) == ["line1", "line28", "line55"]


@pytest.mark.parametrize(
    ("before", "count", "props", "expected"),
    [
        (20, 12, "", "w8"),
        (26, 5, "", "w1"),
        (26, 5, '<w:widowControl w:val="0"/>', "w2"),
        (20, 8, "", "w7"),
        (20, 12, "<w:keepLines/>", "w1"),
        (0, 40, "<w:keepLines/>", "w28"),
    ],
)
def test_a_paragraph_is_split_without_widows_or_orphans(texts, before, count, props, expected):
    assert second_page(texts, lines(1, before) + long_paragraph(count, props)) == expected


def test_a_heading_stays_with_the_next_paragraph(texts):
    assert second_page(texts, lines(1, 26) + p("heading", props=LINE + "<w:keepNext/>") + lines(28, 29)) == "heading"


@pytest.mark.parametrize(("options", "expected"), [("", "p15"), ("<w:doNotUseHTMLParagraphAutoSpacing/>", "p10")])
def test_the_space_between_paragraphs_is_the_larger_of_the_two_unless_the_file_asks_for_their_sum(
    texts, options, expected
):
    spacing = '<w:spacing w:line="480" w:lineRule="exact" w:before="{}" w:after="480"/>'
    body = "".join(p(f"p{n}", props=spacing.format(480 * (n > 1))) for n in range(1, 18))
    assert second_page(texts, body + section(), settings=f"<w:compat>{options}</w:compat>") == (expected)


def test_a_narrow_font_needs_fewer_pages_than_a_wide_one(pages):
    body = p("the quick brown fox " * 900, props=LINE)
    counts = [len(pages(body, styles=DEFAULT_FONT.format(name))) for name in ("Arial Narrow", "Arial", "Courier New")]
    assert counts[0] < counts[1] < counts[2] == 12


def test_chinese_wraps_between_any_two_characters(texts):
    assert [len(text) for text in texts(p("文" * 1100, props=LINE), styles=FIXED)] == [27 * 36, 1100 - 27 * 36]


def test_lines_snap_to_the_document_grid(first_words):
    body = "".join(p(f"p{n}") for n in range(1, 30)) + section('<w:docGrid w:type="lines" w:linePitch="720"/>')
    assert first_words(body) == ["p1", "p19"]


def test_a_picture_takes_its_height(texts):
    assert second_page(texts, p(picture('r:embed="none"', height=240)) + lines(11, 30)) == "line28"


@pytest.mark.parametrize(("wrap", "expected"), [("wrapTopAndBottom", "line18"), ("wrapNone", "line28")])
def test_a_floating_shape_takes_room_only_if_text_goes_round_it(texts, wrap, expected):
    shape = f'<w:r><w:drawing><wp:anchor><wp:extent cx="12700" cy="3048000"/><wp:{wrap}/></wp:anchor></w:drawing></w:r>'
    assert second_page(texts, p(shape, "anchor", props=LINE) + lines(2, 30)) == expected


def test_a_footnote_takes_room_from_its_page(texts):
    body = p("text", '<w:r><w:footnoteReference w:id="2"/></w:r>', props=LINE) + lines(2, 30)
    assert second_page(texts, body, footnotes=f'<w:footnote w:id="2">{lines(1, 3)}</w:footnote>') == "line24"


def test_a_tall_header_pushes_the_text_down(texts):
    body = lines(1, 30) + section('<w:headerReference r:id="header1"/>')
    assert second_page(texts, body, header1=lines(1, 4)) == "line25"


def test_two_columns_hold_twice_the_lines(texts):
    assert second_page(texts, lines(1, 60) + section('<w:cols w:num="2"/>')) == "line55"


@pytest.mark.parametrize(
    ("props", "expected"), [("", "line28"), ("<w:cantSplit/>", "line21"), ('<w:trHeight w:val="4320"/>', "line21")]
)
def test_a_row_is_split_unless_it_must_not_be(texts, props, expected):
    assert second_page(texts, lines(1, 20) + table(row(lines(21, 32), "side", props=props))) == expected


def test_a_repeated_header_row_takes_room_but_is_indexed_once(texts):
    rows = (row(lines(n, n)) for n in range(2, 60))
    found = texts(table(row(p("head", props=LINE), props="<w:tblHeader/>"), *rows))
    assert [text.split()[0] for text in found] == ["head", "line28", "line54"]


def test_a_table_of_contents_that_word_will_fill_in_takes_room(first_words):
    contents = field('TOC \\o "1-3"', "").replace('"begin"', '"begin" w:dirty="true"')
    headings = "".join(p(f"h{n}", props='<w:outlineLvl w:val="0"/>') for n in range(50))
    assert first_words(p("title") + p(contents) + p(BREAK) + headings)[:3] == ["title", "", "h0"]


pieces = st.lists(st.sampled_from(["word", "word", MARK, BREAK, picture('r:embed="x"', 500, 700)]), max_size=5)
formats = st.sampled_from(["", LINE, "<w:keepNext/>", "<w:pageBreakBefore/>", '<w:ind w:left="99999"/>', section()])
paragraphs = st.builds(
    lambda runs, props: p(*(run + " " * (run == "word") for run in runs), props=props), pieces, formats
)
blocks = st.recursive(
    paragraphs,
    lambda inner: st.lists(st.lists(inner, max_size=3), max_size=3).map(lambda rows: table(*(row(*r) for r in rows))),
    max_leaves=8,
)


@settings(derandomize=True, max_examples=40, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(blocks, max_size=6).map("".join), st.sampled_from(["auto", "markers", "sections", "footers"]))
def test_every_word_is_written_once_whatever_the_layout(texts, body, method):
    assert " ".join(texts(body, method)).split() == ["word"] * body.count(">word <")
