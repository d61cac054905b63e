"""The contract of results: their order, grouping, paging and counts, on every back end."""

import pytest

from connector.errors import QueryError
from connector.index.results import Search
from tests.support.indexed import make_file, place, ranked

PADDING = " lorem ipsum dolor sit amet" * 6
FILES = [
    make_file(
        "order.pdf",
        f"fox fox{PADDING} brown brown{PADDING} quick quick",
        f"quick and rather brown old fox{PADDING * 2}",
        f"quick brown fox{PADDING * 2}",
    ),
    make_file("a.pdf", f"cover{PADDING}", f"otter{PADDING}"),
    make_file("otter.pdf", f"cover{PADDING}", f"otter{PADDING}"),
    make_file("b.pdf", f"cover{PADDING}", f"otter{PADDING}", meta={"title": "Otters"}),
    make_file("c.pdf", f"heron{PADDING}", {"content": f"heron{PADDING}", "heading": "Herons"}),
    make_file(
        "running.pdf",
        *({"content": text, "header": "Pelican"} for text in ("short", "short", f"pelican{PADDING * 3}", "short")),
    ),
    *(make_file(f"{folder}/twin.pdf", "ibis", "ibis", "other", data="same") for folder in ("y", "x", "z")),
    make_file("single.pdf", f"ibis{PADDING}"),
    *(make_file(f"vacant-{number}.txt", data="none", size=0) for number in range(2)),
    *(make_file(f"shelf-{number:02}.pdf", "cover", *["crane"] * 4) for number in range(25)),
]


def test_words_in_a_row_come_before_near_words_and_those_before_scattered_ones(library):
    assert ranked(library, "quick brown fox") == ["order.pdf:3", "order.pdf:2", "order.pdf:1"]


def test_a_title_a_file_name_or_a_heading_raises_a_hit(library):
    second_pages = [name for name in ranked(library, "otter") if name.endswith(":2")]
    assert sorted(second_pages[:2]) + second_pages[2:] == ["b.pdf:2", "otter.pdf:2", "a.pdf:2"]
    assert ranked(library, "heron") == ["c.pdf:2", "c.pdf:1"]


def test_a_running_header_is_found_but_comes_after_the_text(library):
    places = ranked(library, "pelican")
    assert (places[0], len(places)) == ("running.pdf:3", 4)


@pytest.mark.parametrize("scope", ["page", "file"])
def test_identical_copies_fold_into_one_result(library, scope):
    results = library.search(Search("ibis", scope, facets=True))
    twin, single = results.files
    assert (twin.hits[0].document["path"]["real"], twin.pages) == ("/srv/docs/x/twin.pdf", 2)
    assert (twin.copies, single.copies) == (("/srv/docs/y/twin.pdf", "/srv/docs/z/twin.pdf"), ())
    assert (results.total_files, results.total_pages, results.facets["type"][0].files) == (2, 3, 2)
    assert sum(1 for _ in library.search_all(Search("ibis", scope))) == 7


def test_empty_files_are_not_copies_of_each_other(library):
    assert ranked(library, "vacant") == ["vacant-0.txt:0", "vacant-1.txt:0"]


def test_paging_goes_through_each_file_once(library):
    pages = [library.search(Search("crane", offset=offset, pages_per_file=2)) for offset in (0, 10, 20, 30)]
    shown = [([place(hit) for hit in file.hits], file.pages) for page in pages for file in page.files]
    assert shown == [([f"shelf-{number:02}.pdf:2", f"shelf-{number:02}.pdf:3"], 4) for number in range(25)]
    assert {(page.total_files, page.total_pages) for page in pages} == {(25, 100)}
    assert library.search(Search("crane", limit=0)).total_files == 25


@pytest.mark.parametrize("options", [{"offset": 9995}, {"limit": -1}, {"pages_per_file": 0}])
def test_paging_has_limits(library, options):
    with pytest.raises(QueryError):
        library.search(Search("crane", **options))


def test_a_hit_links_to_its_page(library):
    assert library.search(Search("pelican")).files[0].hits[0].url == "file:///srv/docs/running.pdf#page=3"


def test_all_hits_are_streamed_past_ten_thousand_best_first(index):
    index.write([make_file("long.pdf", *["word and more"] * 10_049, "word word")])
    index.refresh()
    numbers = [hit.document["page"]["number"] for hit in index.search_all(Search("word"))]
    assert (numbers[0], sorted(numbers)) == (10_050, list(range(1, 10_051)))
    assert index.search(Search("word")).files[0].pages == 10_050


def test_a_hit_holds_the_document_that_an_export_gives(index):
    page = {"content": "Terms\nword", "heading": "Terms", "label": "iv", "footer": "Draft"}
    index.write([make_file("a.pdf", page, "word", meta={"title": "Lease"}), make_file("word.bin")])
    index.refresh()
    found = [hit.document for hit in index.search_all(Search("word", sort="name"))]
    assert len(found) == 3
    assert found == sorted(index.export(), key=lambda each: (each["file"]["filename"], each["page"]["number"]))


def test_a_change_to_one_hit_leaves_the_others_as_they_were(library):
    [file] = library.search(Search("quick brown fox")).files
    first, second, _ = file.hits
    first.document["path"]["virtual"] = "/changed"
    first.document["parse"].clear()
    assert second.document["path"]["virtual"] == "/order.pdf"
    assert second.document["parse"]["status"] == "ok"


def test_a_change_to_one_exported_page_leaves_the_others_as_they_were(index):
    index.write([make_file("a.pdf", "one", "two", meta={"author": ["Ann"]})])
    first, second = index.export()
    first["path"]["virtual"] = "/changed"
    first["meta"]["author"].append("Bob")
    assert (second["path"]["virtual"], second["meta"]["author"]) == ("/a.pdf", ["Ann"])
