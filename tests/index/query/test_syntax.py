import pytest

from connector.errors import QueryError
from connector.index.query.filters import Dated
from connector.index.query.syntax import Not, parse_query


def shape(query):
    """The clauses, with each term as `kind:words`."""

    def spell(each):
        return f"-{spell(each.condition)}" if isinstance(each, Not) else f"{each.kind}:{' '.join(each.words)}"

    return [" | ".join(map(spell, clause)) for clause in parse_query(query).clauses]


@pytest.mark.parametrize(
    ("query", "clauses"),
    [
        ("a b OR c -d", ["stem:a", "stem:b | stem:c", "-stem:d"]),
        ("OR a OR", ["stem:or", "stem:a", "stem:or"]),
        ("a - b --verbose", ["stem:a", "stem:b", "stem:verbose"]),
        ('„a b“ «c»~2 "d e"~2 "f', ["exact:a b", "exact:c", "near:d e", "exact:f"]),
        ("http://host/a note:b before:all", ["stem:http host a", "stem:note b", "stem:before all"]),
        ('a* "b*" *c 京*', ["prefix:a", "exact:b", "stem:c", "exact:京"]),
        ("a\u3000b\0c", ["stem:a", "stem:b", "stem:c"]),
    ],
)
def test_operators_count_only_where_they_make_sense(query, clauses):
    assert shape(query) == clauses


@pytest.mark.parametrize(
    "spelling", ["2024-03-25", "2024/3/25", "25.03.2024", "3/25/2024", "20240325", '"March 25, 2024"', "25-mar-2024"]
)
def test_a_date_may_be_spelled_in_any_clear_way(spelling):
    assert parse_query(f"after:{spelling}").clauses == ((Dated("2024-03-25T00:00:00", after=True),),)


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("before:03/04/2024", "cannot tell the day from the month"),
        ("after:2024-13-01", "is not a date"),
        ("path:" + "a*" * 11, "limit is 10"),
        ("a " * 65, "limit is 64"),
        (f'"{"a " * 301}"', "limit is 300"),
    ],
)
def test_an_unclear_date_or_an_oversized_query_is_refused(query, message):
    with pytest.raises(QueryError, match=message):
        parse_query(query)
