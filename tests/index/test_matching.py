"""The contract of the query language: which pages match, on every back end."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from connector.errors import QueryError
from connector.index.results import Search
from tests.support.indexed import found, make_file, place, ranked

FILLER = "lorem ipsum dolor sit amet " * 20
FILES = [
    make_file(
        "plain.pdf",
        "The runners were running a well-known race.",
        "She runs daily. Known well, the race is long.",
        "C++ and foo-bar in § 4.2; mail ann@example.org about snake_case. It isn't late.",
        "alpha one two three beta four gamma",
    ),
    make_file(
        "scripts.pdf",
        "Café Straße ŁÓDŹ nai\u0308ve Donau\u00addampf ＦＵＬＬ",
        "東京都に住んでいます。Debianのパッケージ",
        "软件包管理 한국어를 배웁니다",
        "Ёлка и ΟΔΌΣ, मुझे किताब दो, שָׁלוֹם, ภาษาไทยง่าย",
    ),
    make_file(
        "breaks.pdf",
        {"content": f"{FILLER} the committee approved the", "header": "Minutes", "footer": "Folio 1"},
        {"content": f"annual budget without debate {FILLER} over and", "header": "Minutes", "footer": "Folio 2"},
        {},
        "above",
        "all else. Again: over and above all else",
    ),
    make_file("apart.pdf", "walrus", "nothing here", "narwhal", "walrus again"),
    make_file("half.pdf", "walrus", "seal"),
    make_file("Quarterly_Zebra-notes.bin", media_type="application/octet-stream"),
    make_file(
        "Legal/Contracts 2024/lease.docx",
        "tenant pays",
        {"content": "tenant leaves", "heading": "Termination"},
        {"content": "keys returned", "heading": "Termination"},
        source="Office",
        modified="2024-03-01T00:00:00Z",
        media_type="application/vnd.openxmlformats-officedocument.wordprocessingml.document",
        meta={"title": "Harbour Lease", "author": ["José Núñez", 'Al "Ace" Roe'], "raw": {"Client": ["Initech"]}},
        tags=["department=legal", "tier=a b"],
    ),
    make_file(
        "Legal-old/[x]?.csv",
        {"content": "tenant list", "kind": "sheet", "label": "Roster"},
        modified="2024-02-29T23:59:59Z",
        media_type="text/csv",
    ),
]
LEASE = ["lease.docx:1", "lease.docx:2"]
LIST = ["[x]?.csv:1"]


def expect(library, cases, **options):
    assert {query: found(library, query, **options) for query in cases} == cases
    assert {query: sorted(ranked(library, query, **options)) for query in cases} == cases


def pages(name, *numbers):
    return [f"{name}.pdf:{number}" for number in numbers]


def test_words_are_all_required_and_stemmed(library):
    expect(library, {"RUN": pages("plain", 1, 2), "races daily": pages("plain", 2), "race alpha": []})


def test_a_phrase_is_exact(library):
    cases = {'"were running"': pages("plain", 1), '"were run"': [], '"runs"': pages("plain", 2), '"running were"': []}
    expect(library, cases | {"“well known”": pages("plain", 1), '"well known': pages("plain", 1)})


def test_near_words_stand_in_any_order_with_few_others_among_them(library):
    hit = pages("plain", 4)
    cases = {'"alpha beta"~3': hit, '"beta alpha"~3': hit, '"alpha beta"~2': [], '"gamma alpha beta"~4': hit}
    expect(library, cases | {'"gamma alpha beta"~3': [], '"alpha alpha beta"~3': hit, '"alpha one"~0': hit})


def test_or_joins_its_neighbours_and_minus_excludes(library):
    cases = {
        "daily OR alpha": pages("plain", 2, 4),
        'race daily OR "were running"': pages("plain", 1, 2),
        "race AND daily": pages("plain", 2),
        "race -daily": pages("plain", 1),
        'race -"well known"': pages("plain", 2),
        "race -dai*": pages("plain", 1),
        "path:plain -race": pages("plain", 3, 4),
        "alpha OR type:csv": LIST + pages("plain", 4),
        "race or daily": [],
    }
    expect(library, cases)


def test_a_prefix_is_not_stemmed(library):
    expect(library, {"runn*": pages("plain", 1), "running*": pages("plain", 1), "foo-b*": pages("plain", 3)})


def test_punctuation_only_separates_words(library):
    queries = [
        "C++",
        "foo-bar",
        "foo bar",
        "§ 4.2",
        "ann@example.org",
        "example",
        "snake_case",
        "snake",
        "isn’t",
        "(foo)",
    ]
    expect(library, dict.fromkeys(queries, pages("plain", 3)) | {"bar-foo": [], "2.4": [], "%": [], "": [], '"': []})


def test_case_and_accents_do_not_matter(library):
    latin = ["cafe", "CAFÉ", "cafe\u0301", "strasse", "lodz", "naïve", "donaudampf", "full", '"cafe strasse"', "Łód*"]
    others = ["елка", "ЁЛКА", "οδος", "किताब", "שלום", "ไทย"]
    expect(
        library, dict.fromkeys(latin, pages("scripts", 1)) | dict.fromkeys(others, pages("scripts", 4)) | {"कित": []}
    )


def test_cjk_words_are_found_inside_running_text(library):
    japanese, other = (
        ["東京", "京都", "都", "パッケージ", "debian", "Debianの", "東京 住ん"],
        ["软件", "管理", "한국어"],
    )
    cases = dict.fromkeys(japanese, pages("scripts", 2)) | dict.fromkeys(other, pages("scripts", 3))
    expect(library, cases | {"京東": [], "ハッケージ": []})


def test_a_phrase_over_a_page_break_is_found_where_it_starts(library):
    cases = {
        '"approved the annual budget"': pages("breaks", 1),
        '"the annual"': pages("breaks", 1),
        '"budget committee"~3': pages("breaks", 1),
        '"budget committee"~2': [],
        '"over and above all else"': pages("breaks", 2, 5),
        '"the annual" committee': pages("breaks", 1),
        'committee -"the annual"': [],
    }
    expect(library, cases)


def test_words_that_are_wholly_on_the_next_page_do_not_hit_this_one(library):
    queries = ["annual", '"annual"', '"annual budget"', '"budget annual"~5', "annu*", "annual budget"]
    expect(library, dict.fromkeys(queries, pages("breaks", 2)) | {"committee budget": [], '"again walrus"': []})


def test_file_scope_finds_words_on_different_pages_and_lists_them(library):
    assert found(library, "walrus narwhal") == []
    cases = {
        "walrus narwhal": pages("apart", 1, 3, 4),
        "walrus -narwhal": pages("half", 1),
        "walrus": pages("apart", 1, 4) + pages("half", 1),
        'walrus "nothing here" OR seal': pages("apart", 1, 2, 4) + pages("half", 1, 2),
        "walrus narwhal path:half": [],
        "path:.pdf path:a -narwhal -race -lorem": pages("half", 1, 2),
        "initech keys": ["lease.docx:1", "lease.docx:3"],
    }
    expect(library, cases, scope="file")


def test_names_and_metadata_hit_the_first_page_and_headings_the_page_where_they_begin(library):
    cases = {
        "zebra": ["Quarterly_Zebra-notes.bin:0"],
        "Quarterly_Zebra-notes.bin": ["Quarterly_Zebra-notes.bin:0"],
        "initech": LEASE[:1],
        "harbour": LEASE[:1],
        "nunez": LEASE[:1],
        "termination": LEASE[1:],
        "roster": LIST,
        "minutes": pages("breaks", 1, 2),
        '"folio 2"': pages("breaks", 2),
    }
    expect(library, cases)


def test_a_path_title_or_heading_may_supply_some_of_the_words(library):
    cases = {f"{word} keys": ["lease.docx:3"] for word in ("harbour", "contracts", "termination")}
    expect(library, cases | {"contracts": []})


def test_filters_select_files(library):
    lease = [
        *("type:docx", "TYPE:.DOCX", "type:word", "type:docx,odt", "-type:csv", "source:office"),
        *("path:/legal", "path:/Legal/", 'path:"contracts 2024"', "path:legal/*.docx", "path:/srv/Office/Legal"),
        *("tag:department=legal", "tag:department:Legal", "tag:legal", 'tag:"tier=a b"'),
        *("author:nunez", 'author:"José Núñez"', "author:jo*", "title:harbour", "title:“harbour lease”"),
        *("author:*nez", "author:n*z", 'title:"h* lease"', "type:(odt|docx)", "+type:docx"),
        *("after:2024-03-01", "after:2024/3", 'after:"1 March 2024"', "after:2024-03-01T01:00+01:00"),
    ]
    other = ["type:text/csv", "type:text", "path:[x]?", "path:/legal-old", "before:2024-03-01", "before:2024.03"]
    none = ["path:/leg", "path:l?gal", "source:off", "author:jo", 'author:"nunez al"', "before:2024", "tag:tier=a"]
    cases = dict.fromkeys(lease, LEASE) | dict.fromkeys(other, LIST) | {name: [] for name in none}
    assert {name: found(library, f"tenant {name}") for name in cases} == cases


def test_a_filter_takes_ue_for_an_umlaut_and_an_umlaut_for_ue(index):
    files = [
        make_file(f"{name}.pdf", "text", meta={"author": [name], "title": name, "raw": {"mail:from": [name]}})
        for name in ("Mueller", "Müller", "Muller")
    ]
    index.write(files)
    index.refresh()
    for name in ("author", "title", "from", "name"):
        assert found(index, f"{name}:mueller") == ["Mueller.pdf:1", "Müller.pdf:1"]
        assert len(found(index, f"{name}:MÜLLER")) == 3


def test_an_iban_in_groups_is_found_after_a_word_in_capitals_and_has_no_missing_word(index):
    index.write([make_file("bank.pdf", "IBAN GB29NWBK60161331926819")])
    index.refresh()
    for query in ("GB29 NWBK 6016 1331 9268 19", "IBAN GB29 NWBK 6016 1331 9268 19"):
        results = index.search(Search(query))
        assert (results.total_pages, results.notes) == (1, ())


def test_a_short_code_in_a_file_name_is_found_and_marked(index):
    index.write([make_file("SalesQ3Report.pdf", "text"), make_file("FY24budget.pdf", "other")])
    index.refresh()
    for query, marked in {"q3": "Q3", "fy24": "FY24", "24": "24", '"sales q3 report"': "SalesQ3Report"}.items():
        (hit,) = index.search_all(Search(query))
        assert [hit.snippet[start:end] for start, end in hit.highlights] == [marked]


def test_every_facet_gives_a_filter_that_selects_its_files(library):
    facets = library.search(Search("tenant OR walrus", facets=True)).facets
    assert {name: [(each.value, each.files) for each in values] for name, values in facets.items()} == {
        "folder": [("/Legal", 1), ("/Legal-old", 1)],
        "language": [],
        "tag:department": [("legal", 1)],
        "tag:tier": [("a b", 1)],
        "type": [("pdf", 2), ("csv", 1), ("docx", 1)],
        "source": [("docs", 3), ("Office", 1)],
        "author": [('Al "Ace" Roe', 1), ("José Núñez", 1)],
        "year": [("2026", 2), ("2024", 2)],
    }
    for facet in (each for values in facets.values() for each in values):
        assert library.search(Search(f"tenant OR walrus {facet.filter}")).total_files == facet.files


@pytest.mark.parametrize(
    ("query", "where", "marked"),
    [
        ("run race", "plain.pdf:1", ["running", "race"]),
        ("京都", "scripts.pdf:2", ["京都"]),
        ("strasse naive", "scripts.pdf:1", ["Straße", "nai\u0308ve"]),
        ('"approved the annual"', "breaks.pdf:1", ["approved the"]),
        ("initech", "lease.docx:1", ["Initech"]),
    ],
)
def test_a_snippet_marks_the_match(library, query, where, marked):
    hit = next(hit for hit in library.search(Search(query)).files[0].hits if place(hit) == where)
    assert [hit.snippet[start:end] for start, end in hit.highlights] == marked
    assert "search" not in hit.document


def test_the_largest_queries_run_and_larger_ones_are_refused(library):
    phrases = " OR ".join(f'"a{number} b c"' for number in range(63))
    for query in (
        f"{phrases} OR daily",
        f"daily OR {'x-' * 298}",
        f"daily OR path:{'*é' * 10}",
        f"daily OR {'é' * 1900}*",
    ):
        assert found(library, query) == pages("plain", 2)
    assert found(library, " ".join(f"w{number}" for number in range(64)), scope="file") == []
    with pytest.raises(QueryError, match="limit is 2,000"):
        library.search(Search("x" * 2001))


PIECES = st.sampled_from(
    [*"\"*-~:()[]{}\\/^+'%_?\0\ud800\u0301 ", " OR ", "NEAR", "AND", "type:", "path:", "9", "race", "京"]
)


@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(query=st.lists(PIECES, max_size=10).map("".join), scope=st.sampled_from(["page", "file"]))
def test_whatever_is_typed_is_a_search(library, query, scope):
    assert library.search(Search(query, scope)).total_pages == len(found(library, query, scope=scope))


def test_a_word_longer_than_a_server_allows_does_not_lose_its_page(index):
    word = "ж" * 300
    assert index.write([make_file("genome.txt", f"before {'acgt' * 10_000} after {word}")]) == {}
    index.refresh()
    assert ranked(index, f"before after {word}") == ["genome.txt:1"]


@pytest.mark.parametrize("query", ["function", '"function"'])
def test_a_common_word_is_not_a_rare_one_where_it_is_a_part_of_a_code(index, query):
    pages = [f"function {FILLER}"] * 8 + ["other"] * 12 + [f"function1 {FILLER}", "function, function and function"]
    index.write([make_file("manual.pdf", *pages)])
    index.refresh()
    hits = ranked(index, query)
    assert (hits[0], "manual.pdf:21" in hits) == ("manual.pdf:22", True)
