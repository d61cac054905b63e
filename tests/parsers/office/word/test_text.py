import pytest

from connector.parsers.office.word.numbering import format_number
from tests.support.word import BREAK, MARK, field, p, r, row, section, table

HEADINGS = '<w:style w:styleId="berschrift1"><w:name w:val="heading 1"/></w:style>'
LISTS = (
    '<w:abstractNum w:abstractNumId="0">'
    '<w:lvl w:ilvl="0"><w:start w:val="1"/><w:numFmt w:val="decimal"/><w:lvlText w:val="%1."/></w:lvl>'
    '<w:lvl w:ilvl="1"><w:start w:val="1"/><w:numFmt w:val="lowerLetter"/><w:lvlText w:val="%1.%2)"/></w:lvl>'
    '<w:lvl w:ilvl="2"><w:numFmt w:val="bullet"/><w:lvlText w:val="\uf0b7"/></w:lvl></w:abstractNum>'
    '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num><w:num w:numId="2"><w:abstractNumId w:val="0"/>'
    '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride></w:num>'
)


def heading(text):
    return p(text, props='<w:pStyle w:val="berschrift1"/>')


def control(content):
    return f"<w:sdt><w:sdtContent>{content}</w:sdtContent></w:sdt>"


def reference(kind, key):
    return f'<w:r><w:{kind}Reference w:id="{key}"/></w:r>'


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (p("un", "broken"), "unbroken"),
        (
            p("<w:r><w:t>a</w:t><w:tab/><w:t>b</w:t><w:br/><w:t>c</w:t><w:noBreakHyphen/><w:t>d</w:t></w:r>"),
            "a\tb\nc-d",
        ),
        (p("<w:r><w:t>main</w:t><w:softHyphen/><w:t>ten\xadance</w:t></w:r>"), "maintenance"),
        (p(f"<w:ins>{r('new')}</w:ins><w:del><w:r><w:delText>old</w:delText></w:r></w:del>"), "new"),
        (p(f"<w:moveFrom>{r('moved')}</w:moveFrom><w:moveTo>{r('moved')}</w:moveTo>"), "moved"),
        (p("jo", props="<w:rPr><w:del/></w:rPr>") + p("ined"), "joined"),
        (p("O", props='<w:framePr w:dropCap="drop"/>') + p("nce"), "Once"),
        (p("shown", "<w:r><w:rPr><w:vanish/></w:rPr><w:t>hidden</w:t></w:r>"), "shown"),
        (p(field("AUTHOR", "result")), "result"),
        (p(field("IF </w:instrText></w:r>" + field("DATE", "inner") + "<w:r><w:instrText>", "outer")), "outer"),
        (p(f'<w:fldSimple w:instr="TITLE">{r("simple")}</w:fldSimple>'), "simple"),
        (p('<w:r><w:fldChar w:fldCharType="begin"/></w:r>') + p("after an unclosed field"), "after an unclosed field"),
        (
            control(p(control(r("control")))),
            "control",
        ),
        (p('<w:r><w:sym w:font="Symbol" w:char="F061"/></w:r>'), "α"),
        (
            p(
                "<m:oMath><m:f><m:num><m:r><m:t>a</m:t></m:r></m:num><m:den><m:r><m:t>b</m:t></m:r></m:den></m:f></m:oMath>"
            ),
            "a/b",
        ),
        (table(row("a", table(row("b", "c")) + p()), row("d", "e")), "a\tb c\nd\te"),
        (table(row("kept"), row("gone", props="<w:del/>")), "kept"),
        (
            table(
                row('<w:tcPr><w:vMerge w:val="restart"/></w:tcPr>' + p("tall"), "a"),
                row("<w:tcPr><w:vMerge/></w:tcPr>" + p(), "b"),
            ),
            "tall\ta\n\tb",
        ),
        (p("outer", f"<w:r>{table(row('misplaced'))}</w:r>"), "outer\nmisplaced"),
        (p("a") + section() + p("after the set-up"), "a\nafter the set-up"),
    ],
)
def test_visible_text_is_kept_and_the_rest_is_not(texts, body, expected):
    assert texts(body) == [expected]


def test_a_drop_down_list_shows_its_choice(texts):
    entries = '<w:listEntry w:val="no"/><w:listEntry w:val="yes"/>'
    data = f'<w:ffData><w:ddList><w:result w:val="1"/>{entries}</w:ddList></w:ffData>'
    assert texts(p(field("FORMDROPDOWN", "").replace('"begin"/>', f'"begin">{data}</w:fldChar>'))) == ["yes"]


def test_a_text_box_is_found_once_on_its_page(texts):
    box = f"<w:txbxContent>{p(MARK, 'boxed')}</w:txbxContent>"
    shape = (
        f"<w:r><mc:AlternateContent><mc:Choice><w:drawing><wp:anchor><wps:txbx>{box}</wps:txbx></wp:anchor></w:drawing>"
        f"</mc:Choice><mc:Fallback><w:pict><v:textbox>{box}</v:textbox></w:pict></mc:Fallback></mc:AlternateContent></w:r>"
    )
    assert texts(p("one", BREAK, "two", shape, BREAK, "three")) == ["one", "two\nboxed", "three"]


def test_footnotes_and_comments_are_on_the_page_of_their_mark_and_endnotes_at_the_end(texts):
    body = p("one", reference("endnote", 2), BREAK, "two", reference("footnote", 2), reference("comment", 0))
    found = texts(
        body + p("more", BREAK, "three"),
        footnotes=f'<w:footnote w:id="2">{p(" foot")}</w:footnote>',
        endnotes=f'<w:endnote w:id="2">{p(" end")}</w:endnote>',
        comments=f'<w:comment w:id="0" w:author="Reviewer">{p("remark")}</w:comment>',
    )
    assert found == ["one[i]", "two[1]\nReviewer: remark\nmore\n[1] foot", "three\n[i] end"]


def test_lists_are_numbered_by_level_and_restart(texts):
    items = [(1, 0), (1, 1), (1, 1), (1, 2), (1, 0), (1, 1), (2, 0), (2, 0), (0, 0)]
    body = "".join(
        p("x", props=f'<w:numPr><w:ilvl w:val="{at}"/><w:numId w:val="{key}"/></w:numPr>') for key, at in items
    )
    labels = [line[:-1].strip() for line in texts(body, numbering=LISTS)[0].split("\n")]
    assert labels == ["1.", "1.a)", "1.b)", "•", "2.", "2.a)", "7.", "8.", ""]


@pytest.mark.parametrize(
    ("number", "kind", "expected"),
    [
        (1994, "upperRoman", "MCMXCIV"),
        (28, "lowerLetter", "bb"),
        (12, "ordinal", "12th"),
        (10**9, "upperLetter", "1000000000"),
    ],
)
def test_numbers_are_spelled_as_word_spells_them(number, kind, expected):
    assert format_number(number, kind) == expected


@pytest.mark.parametrize("method", ["auto", "footers"])
def test_each_page_has_its_label_heading_header_and_footer(pages, method):
    front = section(
        '<w:headerReference w:type="first" r:id="header1"/><w:headerReference w:type="even" r:id="header2"/>'
        '<w:headerReference w:type="default" r:id="header3"/><w:footerReference w:type="default" r:id="footer1"/>'
        '<w:pgNumType w:fmt="lowerRoman"/><w:titlePg/>'
    )
    body = p("cover", BREAK) + heading("Preface") + p("text", props=front) + p("on") + p(BREAK) + heading("Scope")
    found = pages(
        body + section('<w:pgNumType w:start="1"/>'),
        method,
        styles=HEADINGS,
        settings="<w:evenAndOddHeaders/>",
        header1=p("first"),
        header2=p("even"),
        header3=p("odd"),
        footer1=p("Page ", field("PAGE", "9"), " of ", f'<w:fldSimple w:instr="NUMPAGES">{r("9")}</w:fldSimple>'),
    )
    assert [(page.label, page.heading, page.header, page.footer) for page in found] == [
        ("i", None, "first", None),
        ("ii", "Preface", "even", None),
        ("1", "Preface", "odd", "Page 1 of 4"),
        ("2", "Scope", "even", None),
    ]


def test_sections_are_whole_unless_they_are_long(pages):
    short = heading("A") + p("a", BREAK) + heading("B") + p("b", props=section())
    found = pages(short + heading("C") + p("c " * 1500) + heading("D") + p("d " * 1500), "sections", styles=HEADINGS)
    assert [(page.heading, page.kind, page.basis) for page in found] == [(h, "section", "synthetic") for h in "ACD"]
    assert found[0].text == "A\na\nB\nb"
