"""The contract of storing: what is written is what is read, on every back end."""

import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from connector.errors import IndexMissingError
from connector.index.base import PageSpan, StoredFile
from connector.index.results import Search
from tests.support.indexed import found, in_export_order, make_file, ranked, span

RICH = make_file(
    "2026/Übersicht «1».pdf",
    {"content": 'Tab\t"quotes" \\ \u2028 𝒳 🎉', "label": "xii", "heading": "2.1", "header": "Top", "footer": "xii"},
    {},
    {"content": "scanned", "ocr": True},
    meta={
        "title": "Overview",
        "author": ["Ann Lee", "Bo"],
        "keywords": ["a"],
        "language": "de",
        "created": "1601-01-02T00:00:00Z",
        "date": "9999-12-31T23:59:59Z",
        "creator_tool": "Writer",
        "location": {"lat": 48.1, "lon": -11.25},
        "raw": {"a.b": ["1"], "a": ["2", ""], ".": ["dot"], "_id": ["x"]},
    },
    tags=["department=legal"],
    attributes={"owner": "ann", "group": "staff", "permissions": 644},
    parse={"status": "partial", "strategy": "fallback", "parsers": ["pymupdf"], "error": "cut", "remedy": "copy again"},
)


def test_nothing_but_prepare_creates_an_index(open_again):
    index, file = open_again(), make_file("a.pdf", "one")
    uses = [
        lambda: index.write([file]),
        lambda: index.delete([span(file)]),
        lambda: index.read(span(file)),
        index.refresh,
        index.sources,
        lambda: list(index.files("docs")),
        lambda: list(index.export()),
        lambda: index.search(Search("one")),
        lambda: found(index, "one"),
    ]
    for use in uses:
        with pytest.raises(IndexMissingError):
            use()
    assert index.stamp() is None


def test_writers_that_race_to_create_an_index_get_the_same_one(open_again):
    writers = [open_again() for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        stamps = set(pool.map(lambda writer: writer.prepare(), writers))
    assert stamps == {open_again().stamp()}


def test_documents_come_back_exactly_as_written(index, open_again):
    nameless = make_file("empty.bin", source="other")
    assert index.write([RICH, nameless]) == {}
    assert open_again().read(span(RICH)) == RICH
    assert index.read(span(RICH, range(2, 3))) == RICH[1:2]
    assert index.read(span(RICH, range(0))) == []
    assert list(index.export()) == in_export_order(RICH, nameless)
    assert list(index.export("other")) == in_export_order(nameless)
    assert index.sources() == {"docs": 3, "other": 1}


def test_a_file_is_as_last_written_once_its_surplus_pages_are_deleted(index):
    old, new = make_file("a.pdf", "stale", "b", "c", "d", "surplus"), make_file("a.pdf", "fresh", "text")
    file_id, checksum = new[0].placement.file_id, new[0].content.info.checksum
    index.write([old])
    index.write([new])
    (stored,) = index.files("docs")
    assert (stored.pages, stored.checksum) in {(5, None), (2, checksum)}

    index.delete([span(new, range(3, 9))])
    assert list(index.files("docs")) == [StoredFile(file_id, b"a.pdf", "", checksum, 2, 1, 2)]
    assert list(index.export()) == in_export_order(new)
    assert found(index, 'stale OR surplus OR "stale b" OR "d surplus"') == []
    assert found(index, "fresh") == ["a.pdf:1"]


def test_a_phrase_over_a_page_break_follows_a_change_of_the_later_page(index):
    index.write([make_file("a.pdf", "one two", "", "three", "four")])
    index.write([make_file("a.pdf", "one two", "", "three", "five")])
    index.refresh()
    assert found(index, '"two three four"') == []
    assert found(index, '"two three five"') == ["a.pdf:1"]


def test_a_new_placement_leaves_nothing_of_the_old_one(index):
    moved = replace(RICH[0].placement, real="/new/a.pdf", modified="2001-02-03T04:05:06Z", tags=(), attributes={})
    index.write([RICH])
    assert index.place([(moved, range(1, 4))]) == set()
    assert list(index.export()) == in_export_order([page._replace(placement=moved) for page in RICH])
    assert found(index, "scanned path:/new before:2002") == ["Übersicht «1».pdf:3"]
    assert found(index, "tag:legal OR path:/srv OR after:2002") == []
    assert [each.value for each in index.search(Search("scanned", facets=True)).facets["year"]] == ["2001"]


def test_a_file_that_lacks_a_page_cannot_be_placed(index):
    short, absent = make_file("short.pdf", "one"), make_file("absent.pdf", "one")
    index.write([short, RICH])
    wanted = [(short[0].placement, range(1, 3)), (absent[0].placement, range(1, 2)), (RICH[0].placement, range(1, 4))]
    assert index.place(wanted) == {short[0].placement.file_id, absent[0].placement.file_id}


def test_a_deleted_file_leaves_no_word_to_the_next(index):
    index.write([RICH])
    index.delete([span(RICH), span(make_file("never-written.pdf"))])
    assert index.sources() == {}
    index.write([make_file("b.pdf", "x", "y", "z")])
    index.refresh()
    assert found(index, 'scanned OR "quotes" OR overview OR top OR ubersicht OR "𝒳 scanned"') == []


def test_files_can_be_deleted_while_they_are_listed(index):
    files = [make_file(f"{number}.txt", "text", member="!/a") for number in range(2100)]
    index.write([*files, make_file("kept.txt", source="other")])
    listed = []
    for stored in index.files("docs"):
        listed.append(stored)
        if len(listed) == 5:
            index.delete([PageSpan(each.file_id, range(1, 2)) for each in listed])
    assert [each.file_id for each in listed] == sorted(file[0].placement.file_id for file in files)
    assert {each.member for each in listed} == {"!/a"}
    assert sum(1 for _ in index.export("docs")) == 2095


def test_huge_words_paths_and_metadata_are_stored(index):
    raw = {f"X-Header-{number}": ["é" * 300] for number in range(200)} | {"long": ["𝒳" * 9000]}
    file = make_file(
        "/".join(["深" * 80] * 150) + "/deep.txt", "é" * 40_000 + " needle", "z" * 40_000, meta={"raw": raw}
    )
    assert index.write([file]) == {}
    assert list(index.export()) == in_export_order(file)
    assert [stored.path for stored in index.files("docs")] == [file[0].placement.path]
    assert ranked(index, "needle") == ["deep.txt:1"]


def test_a_rebuild_is_unseen_until_it_swaps_in_and_keeps_the_identity(index, open_again):
    index.write([make_file("old.pdf", "word")])
    index.refresh()
    before, reader = index.stamp(), open_again()
    abandoned = index.start_rebuild()
    abandoned.write([make_file("abandoned.pdf", "word")])
    abandoned.close()

    staged = index.start_rebuild()
    staged.write([make_file("new.pdf", "word")])
    promised = staged.stamp()
    assert ranked(reader, "word") == ["old.pdf:1"]
    index.finish_rebuild(staged)

    assert ranked(reader, "word") == ["new.pdf:1"]
    assert reader.stamp() == promised
    assert (promised.identity, promised.generation != before.generation) == (before.identity, True)
    index.write([make_file("later.pdf", "word")])
    assert index.sources() == {"docs": 2}


def test_searches_go_on_while_rebuilds_swap_in(index, open_again):
    file = make_file("a.pdf", "word")
    index.write([file])
    index.refresh()
    reader, done = open_again(), threading.Event()

    def keep_searching():
        seen = set()
        while not done.is_set():
            seen.add(tuple(ranked(reader, "word")))
        return seen

    with ThreadPoolExecutor(1) as pool:
        searching = pool.submit(keep_searching)
        try:
            for _ in range(3):
                staged = index.start_rebuild()
                staged.write([file])
                index.finish_rebuild(staged)
        finally:
            done.set()
    assert searching.result() == {("a.pdf:1",)}
