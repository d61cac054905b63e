import pytest

from connector.parsers.markup.xml import XmlParser
from connector.parsers.markup.xml_text import MAX_DEPTH
from tests.support.texts import PARAGRAPHS, parse, texts


@pytest.mark.parametrize(
    ("xml", "text"),
    [
        ("<r><a>one</a><b>two</b></r>", "one\ntwo"),
        ("<p><b>W</b>ord un<i>believ</i>able<note>aside</note>end</p>", "Word unbelievable aside end"),
        ('<r xmlns="urn:a"><row name="Anna" city="Bern"/><x:y>z</x:y></r>', "Anna Bern\nz"),
        ('\n\n<?xml version="1.0" standalone="yes"?><r a="caf&eacute;">1&nbsp;&euro; &check;</r>', "1 € ✓\ncafé"),
        ('<!DOCTYPE r SYSTEM "r.dtd" [<!ENTITY own "ours">]><r>&own; &product;</r>', "ours"),
        ("<r><![CDATA[<p>Feed <b>item</b></p><script>run()</script>]]><!-- no --></r>", "Feed item"),
        ("<r><style>casual</style><style>p { color: red }</style><script>run()</script></r>", "casual"),
        ('<svg><style>a</style><path d="M0 0"/><text>La<tspan>bel</tspan></text></svg>', "Label"),
        (
            "<w:wordDocument><w:p><w:r><w:t>He</w:t></w:r><w:r><w:t>llo</w:t><w:tab/><w:t>you</w:t></w:r></w:p></w:wordDocument>",
            "Hello you",
        ),
    ],
)
def test_text_and_values_are_found(tmp_path, xml, text):
    assert texts(parse(XmlParser(), tmp_path, xml)) == [text]


def test_titles_of_divisions_cut_sections_and_those_of_records_do_not(tmp_path):
    xml = """<guide xml:lang="en"><title>Guide</title><dc:creator>Anna</dc:creator>
        <section id="use"><title>Use <code>it</code></title>
        <cd><title>A</title></cd><cd><title>B</title></cd></section></guide>"""
    result = parse(XmlParser(), tmp_path, xml)
    assert [(page.heading, page.text) for page in result.pages] == [
        ("Guide", "Guide\nAnna"),
        ("Use it", "Use it\nuse\nA\nB"),
    ]
    assert result.metadata.as_dict() == {"language": ["en"], "title": ["Guide"], "author": ["Anna"]}


@pytest.mark.parametrize(("declared", "saved"), [("Shift_JIS", "shift_jis"), ("UTF-16", "utf-8"), ("UTF-8", "utf-16")])
def test_any_charset_is_read_even_against_the_declaration(tmp_path, declared, saved):
    paragraph = PARAGRAPHS["Japanese"][1]
    xml = f'<?xml version="1.0" encoding="{declared}"?><r>{paragraph}</r>'
    assert texts(parse(XmlParser(), tmp_path, xml.encode(saved))) == [paragraph]


@pytest.mark.parametrize("rest", ["<b>two</a>", "<b>cut off", "R & D</a>", "</a><a/>"])
def test_broken_xml_fails_with_its_line_and_keeps_what_came_before(tmp_path, rest):
    result = parse(XmlParser(), tmp_path, f'\n<?xml version="1.0"?>\n<a><c>one</c>{rest}')
    assert "not well-formed XML" in result.failure.message
    assert result.failure.message.endswith("line 3")
    assert result.pages[0].text.startswith("one")


def test_outside_entities_are_never_loaded(tmp_path):
    (tmp_path / "outside.txt").write_text("private")
    (tmp_path / "outside.dtd").write_text('<!ENTITY b "private">')
    folder = tmp_path.as_uri()
    xml = f"""<!DOCTYPE r SYSTEM "{folder}/outside.dtd" [<!ENTITY a SYSTEM "{folder}/outside.txt">
        <!ENTITY % more SYSTEM "{folder}/outside.dtd">%more;]><r>public &a; &b;</r>"""
    assert texts(parse(XmlParser(), tmp_path, xml)) == ["public"]


@pytest.mark.parametrize("root", ["<r>&e9;</r>", '<r a="&e9;"/>'])
def test_entities_that_expand_out_of_proportion_are_refused(tmp_path, root):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    result = parse(XmlParser(), tmp_path, f'<!DOCTYPE r [<!ENTITY e0 "some words ">{entities}]>{root}')
    assert result.failure.status == "too_large"


def test_nesting_is_read_up_to_the_limit_and_refused_past_it(tmp_path):
    def nested(depth):
        return parse(XmlParser(), tmp_path, "<a>" * depth + "word" + "</a>" * depth)

    assert texts(nested(MAX_DEPTH)) == ["word"]
    assert nested(MAX_DEPTH + 1).failure.status == "too_large"
