import csv
from io import StringIO

import pytest

from connector.api.spreadsheet import csv_lines
from connector.index.results import Hit
from tests.support.indexed import make_file


def table(text, **meta):
    (page,) = make_file("Übersicht.pdf", text, meta=meta)
    data = b"".join(csv_lines([Hit(1.5, text, (), page.as_json())]))
    assert data.startswith(b"\xef\xbb\xbfpath,page,")
    return data.decode("utf-8-sig")


def test_a_hit_is_one_row_with_its_accents_and_quotes():
    (row,) = csv.DictReader(StringIO(table('Größe,\n"groß"\x1b', author=["Ann", "Bo"])))
    assert (row["path"], row["page"], row["snippet"]) == ("/srv/docs/Übersicht.pdf", "1", 'Größe, "groß" ')
    assert (row["author"], row["date"]) == ("Ann; Bo", "2026-03-01 09:30:00")


def test_an_ingest_pipeline_may_have_made_the_title_a_list_and_the_author_one_value():
    (row,) = csv.DictReader(StringIO(table("text", title=["Budget", "Draft"], author="Ann")))
    assert (row["title"], row["author"]) == ("Budget; Draft", "Ann")


@pytest.mark.parametrize("separator", ",;")
@pytest.mark.parametrize("text", ["=1+1", "+1", "-1+2", "@SUM(A1)", "\t=1", "a;=1", 'a;"=1', "＝1"])
def test_no_cell_is_a_formula(text, separator):
    cells = [cell for row in csv.reader(StringIO(table(text, title=text)), delimiter=separator) for cell in row]
    assert [cell for cell in cells if cell.lstrip(' "').startswith(tuple("=+-@＝"))] == []
