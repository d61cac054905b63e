import pytest

from connector.errors import QueryError
from connector.index.query.filters import Dated
from connector.index.query.syntax import parse_query
from connector.index.query.tree import And, Near, Not, Or, Term


def spell(node):
    """A tree as text. An exact word is in quotes, and a term shows only its first row."""
    match node:
        case And(parts) | Or(parts):
            return f"({(' ' if isinstance(node, And) else ' | ').join(map(spell, parts))})"
        case Not(leaf):
            return f"-{spell(leaf)}"
        case Near(terms, distance, ordered):
            return f"[{(' < ' if ordered else ' ').join(map(spell, terms))}]{distance}"
        case Term(_, (row, *_)):
            text = "_".join(word.text + "~" * word.edits for word in row.words)
            return f'"{text}"' if row.words[0].kind == "exact" else text
    return "{}:{}".format(*node.patterns[0])


def read(query, **options):
    parsed = parse_query(query, is_tag_key="client".__eq__, **options)
    return spell(parsed.root), parsed.notes


@pytest.mark.parametrize(
    ("query", "tree"),
    [
        ("a b OR c -d", "(a (b | c) -d)"),
        ("a NOT b", "(a -b)"),
        ("a AND NOT b", "(a -b)"),
        ("NOT a OR b", "(-a | b)"),
        ("NOT NOT a", "a"),
        ("a -(b OR (c d))", "(a -b (-c | -d))"),
        ("(a AND b)OR(c && d) !e", "(((a b) | (c d)) -e)"),
        ("a NOT(b || c)", "(a -b -c)"),
        ("（a　ＯＲ　b）　ＮＯＴ　c　－d　＂e f＂　g＊", '((a | b) -c -d "e_f" g*)'),
        ("a –b", "(a -b)"),
        ("a - b --verbose", "(a b verbose)"),
        ("401(k) (12(3)(a) OR f(x))", "(401_k (12_3_a | f_x))"),
        ("(type:pdf OR path:a(1)) b", "((type:pdf | virtual:*a(1)*) b)"),
        ("type:(pdf OR csv) b", "((type:pdf | type:csv) b)"),
        ("client:Acme -client:x", "(tag:client=acme -tag:client=x)"),
        ('„a b“ «c»~2 "d e"~2', '("a_b" "c" ["d" "e"]2)'),
        ("a w/3 b c", '(([a b]3 | ["a" "b"]3) c)'),
        ('"a b" NEAR/3 c*', '["a_b" c*]3'),
        ('"a" pre/2 ("b" OR "c")', '(["a" < "b"]2 | ["a" < "c"]2)'),
        ('"a" W/2 "b" w/4 "c"', '(["a" "b"]2 ["b" "c"]4)'),
        ('"a" NOT w/2 "b"', '("a" -["a" "b"]2)'),
        ('"東京 会議"~5', '["東_京" "会_議"]10'),
        ('a* "b* c" *d e?f g*h 京* why? PX44??', "(a* b*_c *d e?f g*h 京 why px44??)"),
        ("cat~ indemnfy~ indemnfy~1 of~ budget^2", '(cat~ indemnfy~~ indemnfy~ "of" budget)'),
        ("http://host/a.php?id=3 10:30 w/o", "(http_host_a_php_id_3 10_30 w_o)"),
        ("§ 12.3 rent", "(§_12_.3 rent)"),
        ("a\u3000b\0c", "(a b c)"),
        ("OR", "or"),
        ('"a a"~3', '["a" "a"]3'),
        ("a BUT NOT b ANDNOT c ‑d", "(a -b -c -d)"),
        (r'C\+\+ "c\# code" +type:pdf +a', '(c++ "c#_code" type:pdf a)'),
        ("type:(pdf) lang:(de)", "(type:pdf language:de)"),
        ("IBAN GB29 NWBK 6016 1331 9268 19", "(iban ((gb29 nwbk 6016 1331 9268 19) | gb29nwbk60161331926819))"),
    ],
)
def test_a_well_formed_query_is_read_without_a_note(query, tree):
    assert read(query) == (tree, ())


@pytest.mark.parametrize(
    ("query", "tree", "note"),
    [
        ("(a OR b", "(a | b)", "bracket was not closed"),
        ("a OR b) c", "((a | b) c)", "no opening one"),
        ("a OR", "a", "OR has nothing after it"),
        ("AND a", "a", "AND has nothing before it"),
        ("a AND OR b", "(a | b)", "AND has nothing after it"),
        ("a NOT", "a", "NOT has nothing after it"),
        ("a w/5", "a", "w/5 has nothing after it"),
        ("a w/5 type:pdf", "(a type:pdf)", "was read as AND"),
        ('"a" w/s "b"', '["a" "b"]25', "within 25 words"),
        ('a "b c', '(a "b_c")', "quote was not closed"),
        ("foo:bar", "foo_bar", "There is no filter foo:"),
        ("before:all", "before_all", "searched for as text"),
        ("type: pdf", "(type pdf)", "no space after its colon"),
        ("a or b", "(a or b)", "The operator is OR"),
        ("a AND b OR c", "(a (b | c))", "Brackets give another order"),
        ("a NOT b OR c", "(a -b -c)", "Brackets give another order"),
        ("a *", "a", "* has no letter or digit"),
        ("a-b~", "a_b", "only in a single word"),
        ("a /3 b", "(a 3 b)", "write a w/5 b"),
        ("a /s b", "(a s b)", "write a w/5 b"),
        ("a NEAR3 b", "(a near3 b)", "write a w/5 b"),
        ('"a b" ~5', '("a_b" 5)', "write a w/5 b"),
        ('"a b"p', '("a_b" p)', "write a w/5 b"),
        ('"colour~ chart"', '"colour_chart"', "no typos inside quotes"),
        ("a||b", "a_b", "with a space on each side"),
        ("(a OR b)-c", "((a | b) c)", "put a space before the minus"),
        ("[a TO b]", "(a to b)", "There are no ranges"),
        ("name:rep?rt", "name:*rep?rt*", "only wildcard in a filter is *"),
        ("from:2019", "sender:* 2019 *", "use after: and before:"),
    ],
)
def test_an_odd_query_gets_its_likeliest_reading_and_a_note(query, tree, note):
    found, (remark,) = read(query)
    assert found == tree
    assert note in remark


@pytest.mark.parametrize(
    "spelling", ["2024-03-25", "2024/3/25", "25.03.2024", "3/25/2024", "20240325", '"March 25, 2024"', "25-mar-2024"]
)
def test_a_date_may_be_spelled_in_any_clear_way(spelling):
    assert parse_query(f"after:{spelling}").root == Dated("2024-03-25T00:00:00", after=True)


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("before:03/04/2024", "cannot tell the day from the month"),
        ("after:2024-13-01", "is not a date"),
        ("path:" + "a*" * 11, "limit is 10"),
        ("(" * 51 + "a", "limit is 50"),
        ("".join(f"(a{n} OR b{n} (c{n} " for n in range(7)).replace("(c", "OR (c") + "z", "limit is 12"),
        ("a*b?" * 6, "limit is 10"),
        ("a " * 65, "limit is 64"),
        (f'"{"a " * 301}"', "limit is 300"),
    ],
)
def test_an_unclear_date_or_an_oversized_query_is_refused(query, message):
    with pytest.raises(QueryError, match=message):
        parse_query(query)
