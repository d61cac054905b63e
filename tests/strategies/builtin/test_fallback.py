import pytest

from connector.errors import ConfigError
from connector.model import Page
from connector.strategies.builtin.fallback import Fallback
from connector.strategies.builtin.supplement import Supplement
from tests.support.faulty import JUNK, Flaky, Locked, Missing, Overflows, Raises, Writes, WritesJunk
from tests.support.strategies import Finds, steps, texts

GOOD = Finds("good", ("sound text",), (("author", "Ann"),))


def test_nothing_that_a_failed_attempt_wrote_is_published(on_note):
    result = on_note(Fallback([Raises(("half a page",), title="wrong"), GOOD]))
    assert (texts(result), result.metadata.as_dict()) == (["sound text"], {"author": ["Ann"]})
    assert (result.failure, result.parsers) == (None, ("good",))
    assert steps(result) == [("raises", "failed: RuntimeError: the parser broke", False), ("good", "ok", True)]


def test_later_parsers_are_neither_run_nor_consulted(on_note):
    assert on_note(Fallback([GOOD, Raises()])).consulted == (GOOD,)


@pytest.mark.parametrize("first", [Writes(), Writes(("", "")), WritesJunk(), Missing()], ids=repr)
def test_it_moves_on_from_output_that_is_empty_or_junk_and_from_a_missing_parser(on_note, first):
    result = on_note(Fallback([first, GOOD]))
    assert (texts(result), result.failure, result.consulted) == (["sound text"], None, (first, GOOD))


@pytest.mark.parametrize(
    ("criterion", "after_empty", "after_junk"),
    [("empty", "good", "writes-junk"), ("junk", "writes", "good"), ("none", "writes", "writes-junk")],
)
def test_the_criterion_names_what_to_refuse(on_note, criterion, after_empty, after_junk):
    assert on_note(Fallback([Writes(), GOOD], criterion=criterion)).parsers == (after_empty,)
    assert on_note(Fallback([WritesJunk(), GOOD], criterion=criterion)).parsers == (after_junk,)


def test_the_criterion_can_be_the_users_own(on_note):
    assert on_note(Fallback([Writes(("other",)), GOOD], criterion=lambda text: "sound" in text)).parsers == ("good",)


def test_a_criterion_that_raises_fails_the_file_and_not_the_run(on_note):
    assert "ZeroDivisionError" in on_note(Fallback([GOOD], criterion=lambda text: 1 / 0)).failure.message


def test_when_all_fail_every_cause_is_named_and_the_best_partial_result_kept(on_note):
    result = on_note(Fallback([Raises(("one",)), Raises(("one", "two pages")), Missing(), Writes()]))
    assert (texts(result), result.failure.status) == (["one", "two pages"], "failed")
    for cause in ("raises: RuntimeError", "missing: the missing parser is not available", "writes: no text"):
        assert cause in result.failure.message


def test_junk_from_every_parser_is_kept_but_marked(on_note):
    result = on_note(Fallback([WritesJunk(), Writes((JUNK,))]))
    assert len(result.pages) == 1
    assert "junk" in result.failure.message


def test_a_blank_file_is_not_a_failure(on_note):
    result = on_note(Fallback([Missing(), Writes(("", "")), Writes()]))
    assert (texts(result), result.failure) == (["", ""], None)


def test_finding_nothing_does_not_hide_an_error(on_note):
    assert "the parser broke" in on_note(Fallback([Raises(), Writes()])).failure.message


@pytest.mark.parametrize(
    "first", [Finds("first", (Page(1, needs_ocr=True),)), Finds("first", members=(("a.txt", b"a"),))]
)
def test_members_and_pages_that_wait_for_ocr_are_not_empty(on_note, first):
    assert on_note(Fallback([first, GOOD])).parsers == ("first",)


@pytest.mark.parametrize(("parser", "status"), [(Locked(), "encrypted"), (Overflows(), "too_large")])
def test_encrypted_and_too_large_keep_their_status(on_note, parser, status):
    for parsers in ([parser, Raises(("noise",))], [Raises(("noise",)), parser], [parser, Writes()]):
        result = on_note(Fallback(parsers))
        assert (result.failure.status, result.pages) == (status, ())
        assert result.failure.remedy == on_note(parser).failure.remedy


def test_an_encrypted_file_goes_on_only_to_parsers_of_its_format(on_note):
    assert on_note(Fallback([Locked(), "zip"])).consulted == (Locked(),)
    assert texts(on_note(Fallback([Locked(), GOOD]))) == ["sound text"]


def test_text_that_stands_in_for_a_service_that_is_down_is_provisional(on_note):
    result = on_note(Fallback([Flaky(), GOOD]))
    assert (texts(result), result.failure.transient) == (["sound text"], True)
    assert "the service is down" in result.failure.message


def test_a_nested_provisional_result_is_kept_too(on_note):
    result = on_note(Fallback([Fallback([Flaky(), GOOD]), Raises()]))
    assert (texts(result), result.failure.transient) == (["sound text"], True)


def test_another_policy_keeps_the_metadata_of_failed_attempts(on_note):
    result = on_note(Fallback([Raises(title="first"), Writes(("text",), title="last")], metadata_policy="keep_all"))
    assert result.metadata.get_all("title") == ["first", "last"]


def test_strategies_nest(on_note):
    result = on_note(Fallback([Raises(), Supplement([GOOD, "text"])]))
    assert (texts(result), result.parsers) == (["sound text\nthe note itself"], ("good", "text"))
    assert [step.name for step in result.step.steps[1].steps] == ["good", "text"]


def test_a_class_in_place_of_a_parser_is_refused():
    with pytest.raises(ConfigError, match=r"write Raises\(\)"):
        Fallback([Raises])


def test_a_cause_that_several_parsers_give_is_said_once(on_note):
    blank = [Finds("one", ()), Finds("two", ())]
    assert on_note(Fallback(blank, criterion=bool)).failure.message == "the text does not meet the criterion"
    message = on_note(Fallback([*blank, Raises()])).failure.message
    assert message == "one, two: no text was found; raises: RuntimeError: the parser broke"
