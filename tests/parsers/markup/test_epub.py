import io
import zipfile

from connector.parsers.markup.epub import EpubParser
from tests.support.texts import parse, texts

PACKAGE = """<package xmlns="http://www.idpf.org/2007/opf" xmlns:dc="http://purl.org/dc/elements/1.1/">
  <metadata><dc:title>A book</dc:title><dc:creator>Anna</dc:creator><dc:creator>Ben</dc:creator>
    <dc:date>2020-05-01</dc:date><meta property="dcterms:modified">2024-01-02T00:00:00Z</meta></metadata>
  <manifest>
    <item id="notes" href="notes.xhtml" media-type="application/xhtml+xml"/>
    <item id="a" href="text/a%20b.xhtml" media-type="application/xhtml+xml"/>
    <item id="z" href="../Z.xhtml" media-type="application/xhtml+xml"/>
  </manifest>
  <spine><itemref idref="z"/><itemref idref="a"/><itemref idref="z"/></spine>
</package>"""
MEMBERS = {
    "mimetype": "application/epub+zip",
    "META-INF/container.xml": '<container><rootfiles><rootfile full-path="book/a.opf"/></rootfiles></container>',
    "book/a.opf": PACKAGE,
    "book/notes.xhtml": "<p>A note</p>",
    "book/text/a b.xhtml": "<title>Unseen</title><p>Second</p>",
    "z.xhtml": "<h1>Start</h1><p>First</p>",
}


def book(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def encrypting(member):
    return book({**MEMBERS, "META-INF/encryption.xml": f'<encryption><CipherReference URI="{member}"/></encryption>'})


def test_chapters_come_once_in_reading_order_with_the_books_properties(tmp_path):
    result = parse(EpubParser(), tmp_path, book(MEMBERS))
    assert [(page.heading, page.text) for page in result.pages] == [
        ("Start", "Start\nFirst"),
        (None, "Second"),
        (None, "A note"),
    ]
    assert result.metadata.as_dict() == {
        "title": ["A book"],
        "author": ["Anna", "Ben"],
        "created": ["2020-05-01"],
        "date": ["2024-01-02T00:00:00Z"],
    }


def test_a_missing_chapter_is_named_and_the_others_are_kept(tmp_path):
    result = parse(EpubParser(), tmp_path, book({name: text for name, text in MEMBERS.items() if name != "z.xhtml"}))
    assert "Z.xhtml" in result.failure.message
    assert [page.text for page in result.pages] == ["Second", "A note"]


def test_encrypted_chapters_are_reported_but_encrypted_fonts_do_no_harm(tmp_path):
    assert parse(EpubParser(), tmp_path, encrypting("z.xhtml")).failure.status == "encrypted"
    assert len(texts(parse(EpubParser(), tmp_path, encrypting("font.otf")))) == 3


def test_a_truncated_book_fails_with_a_cause(tmp_path):
    assert "damaged" in parse(EpubParser(), tmp_path, book(MEMBERS)[:300]).failure.message
