"""`match="best"`, on each back end."""

import random

import pytest

from connector.errors import QueryError
from connector.index.embedded import EmbeddedIndex
from connector.index.opening import open_index
from connector.index.results import Search
from connector.index.settings import ServerSettings
from connector.index.synonyms import parse_synonyms
from tests.support.indexed import found, make_file, place, ranked

FILLER = "The company reports on its usual business to the board."


def report(company, year, **fields):
    pages = [
        f"{company} annual report",
        *(f"{company} has grown since 2017, in 2018 and in 2019. {FILLER}" for _ in range(4)),
        f"{company} keeps inventories low. Total costs fell, and the assets of a branch were sold. {FILLER}",
        "Balance sheet\nInventories 120\nTotal assets 900\nTotal liabilities 400",
    ]
    return make_file(f"{company.replace(' ', '').upper()}_{year}.pdf", *pages, **fields)


LEASE = [
    f"{FILLER} The tenant parks in the yard.",
    f"A period of frost may damage pipes. {FILLER * 6} Either party may end the lease with a notice period of three "
    f"months. {FILLER * 6} {'Prams and bicycles, ' * 12}Bins go in the hall.",
    "This draft has a notice period of one week.",
]
FILES = [
    report("Blue Lake", 2018, modified="2019-01-01T00:00:00Z"),
    report("Blue Lake", 2019, modified="2020-01-01T00:00:00Z"),
    report("Acme", 2018, modified="2021-01-01T00:00:00Z"),
    make_file("lease.docx", *LEASE, data="lease", media_type="application/msword"),
    make_file("old/lease.docx", *LEASE, data="lease", media_type="application/msword"),
    make_file(
        "vaccines.txt",
        "Store it at -20 degrees. Theft is not covered.",
        "The IT desk opens at nine.",
        media_type="text/plain",
    ),
    make_file(
        "vertrag.pdf", "Was ist das Haus wert?", "Die Kündigungsfristen betragen drei Monate, und sie sind fest."
    ),
    make_file("合同.pdf", "租金每月支付。这是什么？", "租赁期限为三年。"),
    make_file(
        "pump.pdf", "Pumps come in sizes 4 and 2.", "Section 4.2 lists the part PX-4471-B.", "It cost 500 000 crowns."
    ),
]


def best(index, question, **options):
    """By score, across files."""
    results = index.search(Search(question, **{"limit": 100, "pages_per_file": 100, "match": "best", **options}))
    return [place(hit) for hit in sorted((hit for file in results.files for hit in file.hits), key=lambda h: -h.score)]


@pytest.mark.parametrize(
    ("question", "page"),
    [
        ("How long is the notice period if I want to end my lease?", "lease.docx:2"),
        ("What were Blue Lake's total assets in FY2019? Round to two decimal places.", "BLUELAKE_2019.pdf:7"),
        ('What are Acme\'s "total assets" (in USD) OR its inventories: 5" or (more?', "ACME_2018.pdf:7"),
        ("Wie lang ist die Kündigungsfrist?", "vertrag.pdf:2"),
        ("租赁的期限是多久？", "合同.pdf:2"),
        ("What is stored at -20 degrees?", "vaccines.txt:1"),
        ("Which losses are NOT covered?", "vaccines.txt:1"),
        ("Where is IT?", "vaccines.txt:2"),
        ("What does 4.2 say?", "pump.pdf:2"),
        ("Where can I order px4471b?", "pump.pdf:2"),
        ("Who paid 500000?", "pump.pdf:3"),
        ("was ist das", "vertrag.pdf:1"),
    ],
)
def test_a_question_as_it_is_typed_finds_its_page_first(library, question, page):
    assert best(library, question)[0] == page


def test_pages_that_share_only_a_stop_word_or_a_common_word_are_not_offered(library):
    assert best(library, "What is the colour of a zebra?") == []
    assert best(library, "Where does the company let a tenant park?") == ["lease.docx:1"]
    assert len(best(library, "What is the company?")) == len(best(library, "company board yard")) == 17


@pytest.mark.parametrize(
    ("question", "pages"),
    [
        ("What is the notice period? -draft", ["lease.docx:2"]),
        ('-"one week" What is the notice period?', ["lease.docx:2"]),
        ("What is the notice period? NOT (draft OR frost)", []),
        ("What is the notice period in type:pdf?", []),
        ('Are there 5" liabilities or tenants? -type:pdf', ["lease.docx:1"]),
        ("path:acme OR type:docx liabilities and tenants", ["ACME_2018.pdf:7", "lease.docx:1"]),
        ("type:(txt OR docx) liabilities and tenants", ["lease.docx:1"]),
        ("type:txt", ["vaccines.txt:1", "vaccines.txt:2"]),
        ("?", []),
        ("notice AND NOT draft", ["lease.docx:2"]),
        ("Find the notice period in type:docx. Be brief. -draft!", ["lease.docx:2"]),
        ("租赁的期限是多久？type:docx", []),
        ("租金和期限是什么？-每月", ["合同.pdf:2"]),
        ('Is the notice 5" wide type:pdf or 3" wide?', []),
    ],
)
def test_filters_and_exclusions_bind(library, question, pages):
    assert sorted(best(library, question)) == pages


@pytest.mark.parametrize(
    ("question", "excluded"),
    [
        ("What does notice -draft do?", "draft"),
        ("Give notice with -regexp or -glob, but mostly -regexp.", "regexp or glob"),
        ('What is the notice? NOT draft -"2017" -type:txt', 'draft or "2017"'),
    ],
)
def test_the_words_that_a_question_excludes_are_named(library, question, excluded):
    request = Search(question, match="best")
    (note,) = library.search(request).notes
    assert note.startswith(f"Pages with {excluded} were left out.")
    assert {hit.notes for hit in library.search_all(request)} == {(note,)}


def test_a_minus_that_excludes_nothing_is_pointed_out(library):
    (note,) = library.search(Search("total assets -2018", match="best")).notes
    assert note.endswith('write -"2018".')
    assert "ACME_2018.pdf:2" in best(library, "Has Acme grown? -2017")
    assert "ACME_2018.pdf:2" not in best(library, 'Has Acme grown? -"2017"')


def test_with_the_scope_of_a_file_an_exclusion_rules_out_the_file(library):
    assert best(library, "Who parks, and what is stored? -draft", scope="file") == ["vaccines.txt:1"]


def test_the_snippet_is_the_passage_that_answers_and_marks_only_keywords(library):
    hit = library.search(Search("What is the notice period of the lease? -draft", match="best")).files[0].hits[0]
    assert "Either party may end the lease with a notice period of three months." in hit.snippet
    assert [hit.snippet[start:end] for start, end in hit.highlights] == ["lease", "notice", "period"]


def test_the_snippet_prefers_one_rare_keyword_to_several_common_ones(library):
    hit = library.search(Search("Is the usual business of the company in a hall?", match="best")).files[0].hits[0]
    assert "in the hall" in hit.snippet


def test_the_snippet_passes_over_the_words_that_name_the_file(index):
    sheet = f"Acme in 2018\nAssets\n{'Cash 12, land 30, tools 7. ' * 12}\nTotal assets 900"
    others = [make_file(f"{number}.pdf", "Total costs.", "The assets.", "Other news.") for number in range(9)]
    index.write([make_file("a.pdf", *["Acme in 2018"] * 30, sheet), *others, make_file("b.pdf", *["x"] * 200)])
    index.refresh()
    hit = index.search(Search("What were the total assets of Acme in 2018?", match="best")).files[0].hits[0]
    assert "Total assets 900" in hit.snippet


def test_totals_facets_copies_and_paging_are_those_of_the_offered_pages(library):
    question = "Which liabilities has a tenant?"
    results = library.search(Search(question, facets=True, match="best"))
    assert (results.total_files, results.total_pages) == (4, 4)
    assert sorted(facet.files for facet in results.facets["type"]) == [1, 3]
    assert [file.copies for file in results.files if file.copies] == [("/srv/docs/old/lease.docx",)]
    assert ranked(library, question, match="best", offset=1, limit=2) == ranked(library, question, match="best")[1:3]
    assert len(found(library, question, match="best")) == 5
    assert library.search(Search(question, limit=0, match="best")).total_pages == 4


def test_files_can_be_sorted_and_still_show_their_best_page(library):
    shown = ranked(library, "What are the total assets?", match="best", sort="oldest", pages_per_file=1)
    assert shown == ["BLUELAKE_2018.pdf:7", "BLUELAKE_2019.pdf:7", "ACME_2018.pdf:7"]


def test_each_back_end_gives_the_same_scores(library, tmp_path):
    def scores(index):
        hits = index.search_all(Search("What were Acme's total assets in 2018?", match="best"))
        return [(place(hit), round(hit.score, 3)) for hit in hits]

    with open_index(ServerSettings(), tmp_path) as embedded:
        embedded.prepare()
        embedded.write(FILES)
        assert scores(library) == scores(embedded) != []


def test_whatever_is_typed_is_a_question(library):
    parts = [
        *'()"“-?*~:.,¶§½！\0\ud800',
        "OR",
        "NOT",
        "AND",
        "NEAR",
        "type:",
        "type:pdf",
        "type:(",
        "tenant",
        "the",
        "C++",
    ]
    parts += ["租赁", "的", "1,000.5", "m²", "Ünï", "x:y", "-draft", "́", "ｶﾞ", "__"]
    chance = random.Random(1)
    for _ in range(300 if isinstance(library, EmbeddedIndex) else 10):
        typed = "".join(chance.choice(parts) + chance.choice(["", " "]) for _ in range(chance.randint(1, 9)))
        results = library.search(Search(typed, limit=100, match="best"))
        assert len(results.files) == results.total_files, typed


def test_a_long_question_is_read_up_to_the_limit_of_characters(library):
    words = " ".join(f"{a}{b}q" for a in "bcdfghjklmnpqrstvwxz" for b in "bcdfghjklmnpqrstvwxz")
    assert best(library, f"{words} tenant?") == ["lease.docx:1"]
    with pytest.raises(QueryError, match="characters"):
        best(library, "tenant " * 300)


def test_pages_past_those_that_are_rescored_follow_them_also_for_a_question_of_many_keywords(index):
    words = " ".join(f"fy{number}x" for number in range(100, 160))
    files = [make_file(f"{number}.txt", f"walrus {words}" + " x" * number) for number in range(230)]
    others = make_file("others.txt", *["x"] * 240)
    index.write([*files, others, make_file("best.txt", f"walrus tusks {words}")])
    index.refresh()
    question = f"walrus tusks {words}"
    hits = list(index.search_all(Search(question, match="best")))
    assert (len(hits), place(hits[0])) == (231, "best.txt:1")
    assert hits[199].score >= 1 > hits[200].score > 0
    assert ranked(index, question, match="best", limit=1) == ["best.txt:1"]


def test_a_misspelt_question_without_hits_gets_a_suggestion(library):
    assert library.search(Search("Who is the tennant?", match="best")).suggestion == "Who is the tenant?"


def test_a_question_finds_synonyms(library):
    synonyms = parse_synonyms("renter, tenant\ncar bay, yard")
    assert best(library, "Who is the renter?", synonyms=synonyms) == ["lease.docx:1"]
    assert best(library, "Is there a car bay?", synonyms=synonyms) == ["lease.docx:1"]


def test_a_title_that_an_ingest_pipeline_has_made_a_list_still_counts(index):
    index.write(
        [
            make_file("a.pdf", "The rent is low.", data="a"),
            make_file("b.pdf", "The rent is low.", data="b", meta={"title": ["Harbour", "Draft"]}),
        ]
    )
    index.refresh()
    assert best(index, "What is the rent at the harbour?") == ["b.pdf:1", "a.pdf:1"]
