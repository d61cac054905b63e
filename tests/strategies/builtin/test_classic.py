from connector.parsers.office.word import DocxParser
from connector.parsers.text import TextParser
from connector.strategies.builtin.classic import Classic, Fastest
from connector.strategies.recipe import leaves
from connector.strategies.routing.composite import CompositeParser
from tests.support.faulty import Missing, Raises, Writes
from tests.support.strategies import Finds, steps

DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"


def test_third_party_parsers_come_first_then_class_names(on_note):
    assert on_note(Classic([TextParser(), Writes(("a",))])).parsers == ("writes",)
    assert on_note(Classic([Writes(("a",)), TextParser(), Finds()])).parsers == ("finds",)


def test_only_a_parser_of_the_type_is_picked(on_note):
    assert on_note(Classic(["pymupdf", "text"])).parsers == ("text",)
    assert on_note(Classic(["pymupdf"])).failure.status == "unsupported"


def test_a_failure_is_final(on_note):
    result = on_note(Classic([Raises(), "text"]))
    assert (result.failure.status, result.consulted) == ("failed", (Raises(),))


def test_a_missing_parser_is_passed_over_but_consulted(on_note):
    result = on_note(Classic([Missing(), "text"]))
    assert steps(result) == [("missing", "unavailable: install the missing program", False), ("text", "ok", True)]
    assert (result.failure, result.consulted[0]) == (None, Missing())
    assert on_note(Classic([Missing()])).failure.remedy == "install the missing program"


def test_fastest_takes_the_lowest_cost_even_if_it_finds_less(on_note):
    dear, cheap = Finds("dear", ("everything",), cost=5), Finds("cheap", cost=0.5)
    assert on_note(Fastest([dear, "text", cheap])).consulted == (cheap,)


def test_fastest_breaks_a_tie_in_the_same_way_whatever_the_order(on_note):
    assert on_note(Fastest([Writes(), Finds()])).parsers == on_note(Fastest([Finds(), Writes()])).parsers


def test_fastest_does_not_render():
    composite = CompositeParser([DocxParser(pages="render")], preset="fastest")
    assert [leaf.pages for leaf in leaves(composite.choose(DOCX, "a.docx").parser)] == ["auto"]
