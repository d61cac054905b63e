import pytest

from connector.parsers.text import TextParser
from connector.strategies.builtin.best import Best
from tests.support.faulty import JUNK, Flaky, Raises, Writes, WritesJunk
from tests.support.strategies import Finds, texts

PROSE = "The committee approved the budget for the northern warehouse. " * 4
RUSSIAN = "Комиссия утвердила годовой бюджет на содержание северного склада и новой дороги."


def test_clean_text_beats_junk_and_each_score_is_shown(on_note):
    result = on_note(Best([WritesJunk(), Finds("clean", (PROSE,)), Raises()]))
    junk, clean, failed = result.step.steps
    assert (result.parsers, result.failure, len(result.consulted)) == (("clean",), None, 3)
    assert junk.score < clean.score
    assert (junk.chosen, clean.chosen, failed.score) == (False, True, None)


def test_one_clean_line_does_not_beat_a_whole_document(on_note):
    whole = Finds("whole", (PROSE + "\ufffd", PROSE, PROSE))
    assert on_note(Best([Finds("line", ("A clean line.",)), whole])).parsers == ("whole",)


@pytest.mark.parametrize("charset", ["cp1251", "koi8-r", "cp866"])
def test_it_chooses_among_charsets(on_file, charset):
    best = Best([TextParser(charset=name) for name in ("cp1252", "cp1251", "koi8-r", "cp866")])
    assert texts(on_file(best, "old.txt", RUSSIAN.encode(charset))) == [RUSSIAN]


def test_it_picks_per_page_when_paginations_agree(on_note):
    parsers = [Finds("odd", ("Page one.", JUNK, "Page three.")), Finds("even", (JUNK, "Page two.", ""))]
    result = on_note(Best(parsers))
    assert (texts(result), sorted(result.parsers)) == (["Page one.", "Page two.", "Page three."], ["even", "odd"])
    assert len(on_note(Best(parsers, per_page=False)).parsers) == 1


def test_the_scorer_can_be_the_users_own_and_a_tie_goes_to_the_first(on_note):
    parsers = [Finds("long", (PROSE,)), Finds("short", ("brief",)), Writes()]
    assert on_note(Best(parsers, scorer=lambda text: -len(text))).parsers == ("short",)
    assert on_note(Best(parsers, scorer=lambda text: 1)).parsers == ("long",)


@pytest.mark.parametrize("scorer", [lambda text: 1 / 0, lambda text: None, lambda text: float("nan")])
def test_a_faulty_scorer_fails_the_file_and_not_the_run(on_note, scorer):
    assert on_note(Best(["text"], scorer=scorer)).failure.remedy == "correct the scorer"


def test_a_blank_file_is_not_a_failure_but_finding_nothing_hides_no_error(on_note):
    assert on_note(Best([Writes(), Writes(("",))])).failure is None
    result = on_note(Best([Writes(), Raises(("half",))]))
    assert (texts(result), result.failure.status) == (["half"], "failed")


def test_the_winner_is_provisional_while_a_rival_is_out_of_reach(on_note):
    assert on_note(Best([Flaky(), "text"])).failure.transient
