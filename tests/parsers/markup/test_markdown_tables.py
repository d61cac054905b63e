import pytest

from connector.parsers.markup.markdown import MarkdownParser
from tests.support.texts import parse, texts


@pytest.mark.parametrize(
    ("markdown", "shown"),
    [
        ("| a | b |\n|---|---|\n| 1 | 2 | *three* | four |\n| 5 | 6 |", "a;b\n1;2;three;four\n5;6"),
        ("a | b\n--|--\n1 | 2 | | four\n5 | 6 | seven", "a;b\n1;2;;four\n5;6;seven"),
        ("| a | b |\n|---|---|\n| | 2 | x\\|y \\|", "a;b\n;2;x|y |"),
        ("| a | b |\n|---|---|\n| 1\\|1 | 2 |\n| 3 | 4 | |", "a;b\n1|1;2\n3;4"),
        ("| a |\n|---|\n| 1 | [two][link] |\n\n[link]: target", "a\n1;two"),
        ("> | a | b |\n> |---|---|\n> | 1 | 2 | three |", "a;b\n1;2;three"),
        ("- item\n\n  | a | b |\n  |---|---|\n  | 1 | 2 | three |", "item\na;b\n1;2;three"),
        ("Above\n| a | b |\n|---|---|\n| 1 | 2 | three |\n\nBelow", "Above\na;b\n1;2;three\nBelow"),
    ],
)
def test_cells_beyond_the_header_follow_their_row(tmp_path, markdown, shown):
    assert texts(parse(MarkdownParser(), tmp_path, markdown)) == [shown.replace(";", "\t")]


def test_an_extra_cell_has_a_column_without_a_name(tmp_path):
    [page] = parse(MarkdownParser(), tmp_path, "| a | b |\n|---|---|\n| 1 | 2 | three |").pages
    assert page.markdown == "| a | b |  |\n| --- | --- | --- |\n| 1 | 2 | three |"
