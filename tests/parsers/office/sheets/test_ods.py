from connector.parsers.office.sheets import OdsParser
from connector.parsers.office.sheets.ods import MOST_REPEATS
from tests.support.office import odf, odf_part, texts
from tests.support.parsing import run


def cell(text="", repeats=1, inside=""):
    paragraph = f"<text:p>{text}</text:p>" if text else ""
    return f'<table:table-cell table:number-columns-repeated="{repeats}">{inside}{paragraph}</table:table-cell>'


def row(*cells, repeats=1):
    return f'<table:table-row table:number-rows-repeated="{repeats}">{"".join(cells)}</table:table-row>'


def parse(tmp_path, sheets, **fields):
    tables = "".join(
        f'<table:table table:name="{name}" table:style-name="ta1">{rows}</table:table>' for name, rows in sheets.items()
    )
    return run(OdsParser(), odf(tmp_path / "book.ods", f"<office:spreadsheet>{tables}</office:spreadsheet>", **fields))


def test_sheets_are_pages_of_displayed_values(tmp_path):
    percent = '<table:table-cell office:value="0.256"><text:p>25,6<text:s/>%</text:p></table:table-cell>'
    bare = '<table:table-cell office:value-type="float" office:value="7"/>'
    result = parse(tmp_path, {"One": row(percent, bare, cell("x", 2)), "Blank": row(cell()), "Two": row(cell("b"))})
    assert texts(result) == ["25,6 %\t7\tx\tx", "", "b"]
    assert [page.label for page in result.pages] == ["One", "Blank", "Two"]


def test_repeated_blanks_only_move_the_row_numbers(tmp_path):
    near, far = "near " * 1000, "far " * 1000
    rows = row(cell(near)) + row(cell(repeats=16384), repeats=1048573) + row(cell(repeats=16383), cell(far))
    assert [page.label for page in parse(tmp_path, {"S": rows}).pages] == ["S, row 1", "S, row 1048575"]


def test_a_value_filled_over_the_whole_sheet_is_not_written_billions_of_times(tmp_path):
    result = parse(tmp_path, {"S": row(cell("x", 16384), repeats=1048575) + row(cell("last"))})
    assert " ".join(texts(result)).split() == ["x"] * MOST_REPEATS**2 + ["last"]


def test_comments_shapes_charts_and_margins_are_read(tmp_path):
    note = "<office:annotation><dc:creator>Ann</dc:creator><text:p>why?</text:p></office:annotation>"
    inner = f"<table:table>{row(cell('inner'))}</table:table>"
    shapes = f'<table:shapes><draw:frame><draw:object xlink:href="./Object 1"/>{inner}</draw:frame></table:shapes>'
    (page,) = parse(
        tmp_path,
        {"S": shapes + row(cell("a", inside=note)) + row(cell("b"))},
        styles='<style:style style:name="ta1" style:master-page-name="Print"/>',
        masters='<style:master-page style:name="Print"><style:footer><text:p>Internal</text:p></style:footer>'
        '<style:header style:display="false"><text:p>off</text:p></style:header></style:master-page>',
        parts={"Object 1/content.xml": odf_part("<text:p>Chart title</text:p>")},
    ).pages
    assert (page.text, page.header, page.footer) == ("a\nAnn: why?\nb\nChart title\ninner", None, "Internal")
