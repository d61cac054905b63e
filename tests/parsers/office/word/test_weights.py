"""Each weight of the page model decides one of these cases. A page holds 27 lines, which are counted from 0."""

from dataclasses import replace

import pytest

from connector.parsers.office.ooxml.package import OoxmlPackage
from connector.parsers.office.word.breaks import is_stale, weighed_breaks
from connector.parsers.office.word.layout import lay_out
from connector.parsers.office.word.package import Package
from connector.parsers.office.word.reader import Reader
from tests.support.word import docx, lines


@pytest.fixture
def layout(tmp_path):
    def layout(count, *, markers=(), silent=(), guessed=False, total=None):
        with OoxmlPackage(docx(tmp_path / "a.docx", lines(1, count))) as archive:
            found = lay_out(replace(Reader(Package(archive)).read(), saved_pages=total))
        for index, line in enumerate(found.lines):
            line.marker, line.silent, line.guess = index in markers, index in silent, line.height * guessed
        return found

    return layout


def breaks(layout, rendered=()):
    return [start.line for start in weighed_breaks(layout, rendered)[1:]]


def test_a_place_where_word_saves_no_marker_is_not_a_free_break(layout):
    assert breaks(layout(55, markers={20}, silent={27}, total=2)) == [20]


def test_a_stale_page_count_adds_no_page_far_from_the_estimate(layout):
    assert breaks(layout(20, total=2)) == []


def test_the_saved_page_count_may_move_a_break_by_a_few_lines(layout):
    assert len(breaks(layout(24, total=2))) == 1


def test_an_early_marker_yields_to_the_estimate_and_the_page_count_together(layout):
    assert breaks(layout(55, markers={10}, total=2)) == [27]


@pytest.mark.parametrize("rendered", [5, 24, 30])
def test_a_rendering_decides_only_where_the_heights_are_a_guess(layout, rendered):
    assert breaks(layout(31, guessed=True), [rendered]) == [rendered]
    assert breaks(layout(31), [rendered]) == [27]


def test_a_dearer_first_break_is_kept_when_the_page_count_then_fits(layout):
    assert len(breaks(layout(50, guessed=True, total=3))) == 2
    assert breaks(layout(40, markers={20, 27}, total=3)) == [20, 27]


def test_pages_that_hold_more_than_estimated_correct_the_next_estimate(layout):
    assert breaks(layout(135, markers={30, 60, 90}, silent=range(135))) == [30, 60, 90, 120]


@pytest.mark.parametrize(("unmarked", "stale"), [({5, 12}, False), ({3, 6, 9, 12, 15}, True)])
def test_markers_are_stale_only_when_many_are_missing(layout, unmarked, stale):
    found = layout(27 * 20, markers={27 * page for page in range(1, 20) if page not in unmarked})
    assert is_stale(found, weighed_breaks(found)) == stale
