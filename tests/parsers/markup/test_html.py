import pytest

from connector.parsers.markup.html import HtmlParser
from connector.parsers.markup.html_text import MAX_DEPTH
from tests.support.texts import PARAGRAPHS, parse, texts


def test_headings_cut_sections(tmp_path):
    result = parse(HtmlParser(), tmp_path, "intro<h1>One<br>line</h1><p>first<h2><a>Two</a></h2>second")
    assert [(page.heading, page.text) for page in result.pages] == [
        (None, "intro"),
        ("One line", "One line\nfirst"),
        ("Two", "Two\nsecond"),
    ]


def test_properties_reach_the_typed_keys(tmp_path):
    html = """<html lang="de"><meta name="title" content="Other"><title> The\n title </title>
        <meta name="Author" content="Anna"><meta name="keywords" content="a, b"><meta name="ICBM" content="50.1; 8.6">
        <meta name="DCTERMS.created" content="2024-01-02"><meta name="description" content="About it">
        <body><svg><title>Icon</title></svg>"""
    assert parse(HtmlParser(), tmp_path, html).metadata.as_dict() == {
        "language": ["de"],
        "title": ["The title", "Other"],
        "author": ["Anna"],
        "keywords": ["a", "b"],
        "location": ["50.1,8.6"],
        "created": ["2024-01-02"],
        "description": ["About it"],
    }


@pytest.mark.parametrize(
    ("declared", "saved"), [("koi8-r", "koi8-r"), ("utf-8", "cp1251"), ("windows-1251", "utf-8"), ("utf-8", "utf-16")]
)
def test_a_page_saved_again_in_another_charset_is_read(tmp_path, declared, saved):
    paragraph = PARAGRAPHS["Russian"][1]
    html = f'<meta charset="{declared}"><p>{paragraph}</p>'
    assert texts(parse(HtmlParser(), tmp_path, html.encode(saved))) == [paragraph]


@pytest.mark.parametrize(
    ("options", "html"),
    [
        (
            {"page_class": "leaf"},
            '<div class="a leaf"><div>one</div></div>\n<div class="leaf"></div><div class="leaf">two',
        ),
        (
            {"page_tag": "section"},
            "<title>t</title><section>one<script>x</script></section><section></section><section>two",
        ),
    ],
)
def test_a_document_with_pages_of_its_own_keeps_them(tmp_path, options, html):
    result = parse(HtmlParser(**options), tmp_path, html)
    assert texts(result) == ["one", "", "two"]
    assert {page.kind for page in result.pages} == {"page"}


def test_footers_can_end_pages(tmp_path):
    result = parse(HtmlParser(footers=True), tmp_path, "<p>one</p><footer>1</footer><p>two</p><footer>2</footer>")
    assert [(page.text, page.footer) for page in result.pages] == [("one", "1"), ("two", "2")]


def test_thousands_of_tags_left_open_are_read(tmp_path):
    assert " ".join(texts(parse(HtmlParser(), tmp_path, "<font>word " * 5000))).split() == ["word"] * 5000


def test_one_enormous_block_loses_no_word(tmp_path):
    assert " ".join(texts(parse(HtmlParser(), tmp_path, "<p>" + "eleven " * 400_000))).split() == ["eleven"] * 400_000


def test_nesting_past_the_limit_is_refused(tmp_path):
    assert parse(HtmlParser(), tmp_path, "<div>" * MAX_DEPTH).failure.status == "too_large"
