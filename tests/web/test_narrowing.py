import pytest

from connector.index.query.syntax import parse_query
from connector.web.narrowing import closed, filter_spans


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("rent OR", "rent"),
        ("rent AND NOT ", "rent"),
        ("rent w/5", "rent"),
        ("rent (", "rent"),
        ('(rent OR "late fee', '(rent OR "late fee")'),
        ("“late fee", '“late fee"'),
        ('author:"Ann', 'author:"Ann"'),
        ("a) (b", "a) (b)"),
        ("OR", "or"),
        ("", ""),
    ],
)
def test_a_filter_after_a_closed_query_binds_every_hit(typed, expected):
    assert closed(typed) == expected
    assert parse_query("type:pdf").filters[0] in parse_query(f"{expected} type:pdf").filters


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ('🙂 type:pdf -name:a NOT path:"b c"', ["type:pdf", "-name:a", 'NOT path:"b c"']),
        ("a BUT NOT type:pdf b", ["BUT NOT type:pdf"]),
        ("a OR type:pdf lang:de", ["lang:de"]),
        ('(a type:pdf) "type:md" type:(a OR b)', []),
    ],
)
def test_only_filters_that_stand_alone_can_be_taken_out(query, expected):
    assert [query[start:end] for start, end in filter_spans(query)] == expected
