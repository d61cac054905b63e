import pytest

from connector.content.decoding import CHUNK
from connector.parsers.markup.markdown import MarkdownParser
from connector.parsers.markup.markdown_text import MAX_DEPTH
from tests.support.texts import parse, texts


def test_headings_outside_code_cut_sections(tmp_path):
    result = parse(MarkdownParser(), tmp_path, "# The *first*\r\n\r\n```\r\n# comment\r\n```\r\nSecond\r\n---\r\na\fb")
    assert [(page.heading, page.text) for page in result.pages] == [
        ("The first", "The first\n# comment"),
        ("Second", "Second\na"),
        ("Second", "b"),
    ]
    assert result.metadata.get("title") == "The first"


@pytest.mark.parametrize(
    ("markdown", "text"),
    [
        ("_one_ **two** [three](http://a) ![four](a.png) `five`", "one two three four five"),
        ("| a | b |\n|---|---|\n| 1 | 2 |", "a\tb\n1\t2"),
        ("- one\n- two\n\n> three", "one\ntwo\nthree"),
        ("A List<String>, <b>bold</b><br>next<script>run()</script>", "A List<String>, bold\nnext"),
        ("<style>p {}</style>\n\n<div>boxed</div>\n\n<!-- hidden -->", "boxed"),
        ("---\nnote: [not yaml\n---\nbody", "note: [not yaml\nbody"),
    ],
)
def test_the_text_is_what_is_rendered(tmp_path, markdown, text):
    assert texts(parse(MarkdownParser(), tmp_path, markdown)) == [text]


def test_front_matter_becomes_metadata(tmp_path):
    result = parse(MarkdownParser(), tmp_path, "---\ntitle: Notes\ntags: [a, b]\ndate: 2024-01-02\n---\n# Other\n")
    assert result.metadata.as_dict() == {"title": ["Notes"], "keywords": ["a", "b"], "date": ["2024-01-02"]}
    assert texts(result) == ["Other"]


def test_a_code_block_stays_one_across_chunks(tmp_path):
    lines = CHUNK // 10
    result = parse(MarkdownParser(), tmp_path, "```\n" + "# a comment\n\n" * lines + "```\n# End\nlast")
    assert {page.heading for page in result.pages} == {None, "End"}
    assert " ".join(texts(result)).count("# a comment") == lines


def test_nesting_is_read_below_the_limit_and_refused_at_it(tmp_path):
    assert texts(parse(MarkdownParser(), tmp_path, ">" * (MAX_DEPTH - 2) + " word")) == ["word"]
    assert parse(MarkdownParser(), tmp_path, ">" * 5000 + " word").failure.status == "too_large"
