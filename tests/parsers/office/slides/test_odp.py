from connector.parsers.office.slides import OdpParser
from tests.support.office import members, odf, packager_object, picture
from tests.support.parsing import run


def frame(text, role=None):
    attribute = f' presentation:class="{role}"' if role else ""
    return f"<draw:frame{attribute}><draw:text-box><text:p>{text}</text:p></draw:text-box></draw:frame>"


def parse(tmp_path, body, **fields):
    return run(OdpParser(), odf(tmp_path / "deck.odp", f"<office:presentation>{body}</office:presentation>", **fields))


def test_a_slide_has_its_title_groups_notes_and_footer(tmp_path):
    body = (
        '<presentation:footer-decl presentation:name="f">Spring meeting</presentation:footer-decl>'
        '<draw:page draw:master-page-name="M" presentation:use-footer-name="f">'
        f"<draw:g>{frame('grouped')}</draw:g>{frame('Agenda', 'title')}"
        f"<presentation:notes>{frame('say hello', 'notes')}</presentation:notes></draw:page><draw:page/>"
    )
    master = f'<style:master-page style:name="M">{frame("Click to edit", "title")}{frame("Acme")}</style:master-page>'
    pages = [(page.kind, page.heading, page.text, page.footer) for page in parse(tmp_path, body, masters=master).pages]
    assert pages == [
        ("slide", "Agenda", "Agenda\ngrouped\nsay hello", "Spring meeting\nAcme"),
        ("slide", None, "", None),
    ]


def test_a_pasted_scan_and_an_inserted_file_are_members(tmp_path):
    body = (
        '<draw:page><draw:frame><draw:image xlink:href="Pictures/scan.png"/></draw:frame>'
        '<draw:frame><draw:object-ole xlink:href="./Object 1"/></draw:frame></draw:page>'
    )
    parts = {"Pictures/scan.png": picture(900), "Object 1": packager_object("a.txt", b"inside")}
    assert members(parse(tmp_path, body, parts=parts)) == {"a.txt": b"inside", "scan.png": picture(900)}


def test_a_drawing_is_read_as_a_presentation_is(tmp_path):
    path = odf(
        tmp_path / "plan.odg", f"<office:drawing><draw:page>{frame('Ground floor')}</draw:page></office:drawing>"
    )
    assert [page.text for page in run(OdpParser(), path).pages] == ["Ground floor"]
