import os
from dataclasses import dataclass

import pytest

from connector import ParseError, Parser, parse, parse_documents
from connector.config import Settings
from connector.execution.runner import split
from connector.model import Limits


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "a.txt"
    path.write_text("words")
    return path


def counting(dies_at=0, ignores_ranges=False):
    @dataclass(frozen=True)
    class Counting(Parser):
        media_types = frozenset({"text/plain"})
        pages_per_attempt = 4

        def page_count(self, source):
            return 10

        def parse(self, source, out, metadata):
            metadata.add("title", f"from page {source.pages.start}")
            for number in range(1, 11) if ignores_ranges else source.pages:
                if number == dies_at:
                    os.abort()
                with out.page(label=f"{source.pages.start}-{source.pages[-1]}"):
                    out.paragraph(f"page {number}")

    return Counting()


def test_ranges_are_even_and_cover_every_page_once():
    assert split(range(1, 11), 4) == [range(1, 4), range(4, 7), range(7, 11)]
    assert split(range(5, 7), 4) == [range(5, 7)]


def test_a_long_file_is_parsed_in_ranges_and_joined_in_order(file):
    documents = parse_documents(file, parser=counting())
    assert [(each["page"]["number"], each["content"]) for each in documents] == [(n, f"page {n}") for n in range(1, 11)]
    assert {each["page"]["label"] for each in documents} == {"1-3", "4-6", "7-10"}
    assert documents[-1]["meta"]["title"] == "from page 1"


def test_a_crash_costs_the_rest_of_its_range_and_no_page_number_shifts(file):
    documents = parse_documents(file, parser=counting(dies_at=5))
    assert [each.get("content") for each in documents[3:7]] == ["page 4", None, None, "page 7"]
    assert {(each["parse"]["status"], each["page"]["count"]) for each in documents} == {("partial", 10)}


def test_a_parser_that_ignores_its_range_is_told_so(file):
    with pytest.raises(ParseError, match=r"must write only source\.pages"):
        parse(file, parser=counting(ignores_ranges=True))


def test_pages_past_the_limit_are_not_cut_silently(file):
    documents = parse_documents(file, parser=counting(), config=Settings(limits=Limits(max_pages=6)))
    assert len(documents) == 6
    assert (documents[0]["parse"]["status"], documents[0]["parse"]["remedy"]) == ("partial", "raise limits.max_pages")
