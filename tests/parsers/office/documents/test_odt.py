import pytest

from connector.parsers.office.documents import OdtParser
from tests.support.office import odf, texts
from tests.support.parsing import run

SOFT = "<text:soft-page-break/>"


def parse(tmp_path, body, **fields):
    body = f'<office:text text:use-soft-page-breaks="true">{body}</office:text>'
    return run(OdtParser(), odf(tmp_path / "text.odt", body, **fields))


def test_a_soft_break_splits_its_paragraph(tmp_path):
    body = f"<text:p>one <text:span>two {SOFT}three</text:span></text:p><text:h>{SOFT}four</text:h>"
    assert texts(parse(tmp_path, body)) == ["one two", "three", "four"]


def test_a_row_with_a_soft_break_in_each_cell_breaks_once(tmp_path):
    cells = "".join(
        f"<table:table-cell><text:p>{name}1</text:p><text:p>{SOFT}{name}2</text:p></table:table-cell>" for name in "ab"
    )
    body = f"<table:table><table:table-row>{cells}</table:table-row></table:table>"
    assert texts(parse(tmp_path, body)) == ["a1\tb1", "a2\tb2"]


def test_an_inherited_break_with_a_soft_one_at_the_same_place_is_one_break(tmp_path):
    styles = (
        '<style:style style:family="paragraph" style:name="Base"><style:paragraph-properties fo:break-before="page"/>'
        '</style:style><style:style style:family="paragraph" style:name="P" style:parent-style-name="Base"/>'
    )
    body = "".join(f'<text:p text:style-name="P">{text}</text:p>' for text in ("one", "two", f"{SOFT}three"))
    assert texts(parse(tmp_path, body, styles=styles)) == ["one", "two", "three"]


@pytest.mark.parametrize(("count", "basis"), [(2, "saved"), (5, "estimated")])
def test_breaks_are_trusted_as_far_as_the_saved_count_agrees(tmp_path, count, basis):
    meta = f'<meta:document-statistic meta:page-count="{count}"/>'
    assert {page.basis for page in parse(tmp_path, f"<text:p>a{SOFT}b</text:p>", meta=meta).pages} == {basis}


def test_a_frame_anchored_to_a_page_is_on_that_page(tmp_path):
    frame = '<draw:frame text:anchor-page-number="2"><draw:text-box><text:p>box</text:p></draw:text-box></draw:frame>'
    assert texts(parse(tmp_path, f"{frame}<text:p>a{SOFT}b</text:p>")) == ["a", "b\nbox"]


def test_a_form_shows_its_values_but_not_a_password(tmp_path):
    forms = (
        '<office:forms><form:form><form:text form:id="a" form:current-value="Ann"/>'
        '<form:password form:id="b" form:current-value="secret"/></form:form></office:forms>'
    )
    body = f'{forms}<text:p>Name<draw:control draw:control="a"/><draw:control draw:control="b"/></text:p>'
    assert texts(parse(tmp_path, body)) == ["Name\nAnn"]
