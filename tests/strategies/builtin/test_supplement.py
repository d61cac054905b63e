import pytest

from connector.errors import ConfigError
from connector.model import Page
from connector.strategies.builtin.supplement import Supplement
from tests.support.faulty import Missing, Raises, Writes
from tests.support.strategies import Finds, steps, texts


def test_pages_merge_one_by_one_without_repeats(on_note):
    first = Finds("first", (Page(1, "Shared line", label="i"), "only in first"))
    second = Finds("second", (Page(1, "shared\nline.\nA stamp", heading="Scope"), "only in second"))
    result = on_note(Supplement([first, second]))
    assert texts(result) == ["Shared line\nA stamp", "only in first\nonly in second"]
    assert (result.pages[0].label, result.pages[0].heading) == ("i", "Scope")
    assert result.parsers == ("first", "second")
    assert steps(result) == [("first", "ok", True), ("second", "ok", True)]


def test_where_paginations_disagree_the_rest_follows_as_sections(on_note):
    first = Finds("first", ("the first page of it", "the second page of it"))
    second = Finds("second", ("the first page of it the second page of it\na footnote",))
    result = on_note(Supplement([first, second, second]))
    assert texts(result) == ["the first page of it", "the second page of it", "a footnote"]
    assert (result.pages[2].number, result.pages[2].kind, result.pages[2].basis) == (3, "section", "synthetic")


def test_as_many_sections_cut_elsewhere_do_not_repeat_text(on_note):
    def sections(*parts):
        return Finds(pages=tuple(Page(0, part, kind="section", basis="synthetic") for part in parts))

    assert texts(on_note(Supplement([sections("a\nb", "c"), sections("a", "b\nc")]))) == ["a\nb", "c"]


def test_a_header_is_not_repeated_in_the_text(on_note):
    parsers = [Finds(pages=(Page(1, "body", header="Annual report"),)), Finds(pages=("Annual report\nbody",))]
    assert texts(on_note(Supplement(parsers))) == ["body"]


def test_a_parser_of_metadata_alone_may_come_first(on_note):
    result = on_note(Supplement([Writes(title="facts"), Finds(pages=("one", "two"))]))
    assert (texts(result), result.metadata.get("title")) == (["one", "two"], "facts")


def test_members_are_not_doubled(on_note):
    first = Finds(members=(("a.txt", b"same"), ("copy.txt", b"same")))
    second = Finds(members=(("embedded-1", b"same"), ("a.txt", b"other")))
    members = on_note(Supplement([first, second])).members
    assert [(one.name, one.path.read_bytes()) for one in members] == [*first.members, ("a.txt", b"other")]


def test_a_parser_that_fails_leaves_the_result_partial_and_adds_nothing(on_note):
    result = on_note(Supplement([Raises(("half",), title="wrong"), "text"]))
    assert (texts(result), result.parsers, len(result.metadata.get_all("title"))) == (["the note itself"], ("text",), 0)
    assert "the parser broke" in result.failure.message


def test_partial_pages_are_better_than_none(on_note):
    assert texts(on_note(Supplement([Writes(title="facts"), Raises(("half",))]))) == ["half"]


def test_a_missing_parser_is_passed_over_but_consulted(on_note):
    result = on_note(Supplement([Missing(), "text"]))
    assert (result.failure, result.consulted[0]) == (None, Missing())
    assert on_note(Supplement([Missing()])).failure.remedy == "install the missing program"


def test_it_refuses_to_discard():
    with pytest.raises(ConfigError, match="cannot discard"):
        Supplement(metadata_policy="discard")
