"""The contract of filters, facets and the order of files, on every back end."""

import random
from dataclasses import replace

import pytest

from connector.errors import QueryError
from connector.index.results import Search
from connector.index.server import ServerIndex, facets
from tests.support.indexed import found, make_file, place, ranked


def mail(path, sent, sender, **headers):
    raw = {f"mail:{name}": [value] for name, value in {"from": sender, **headers}.items()}
    meta = {"created": sent, "author": [sender], "raw": raw}
    return make_file(path, "note", media_type="message/rfc822", meta=meta, source="post")


FILES = [
    mail("a.eml", "2019-05-06T07:08:09Z", "Ann Lée <ann@example.org>", to="Bo <bo@x.example>", cc="cy@example.org"),
    mail("b.eml", "2021-01-01T00:00:00Z", "Mary Ann <mary.ann@example.org>", to="'ann@example.org'"),
    make_file(
        "Legal/2024/Plan 10.pdf",
        *("note", "note note", "blank", "note and more"),
        modified="2024-01-01T00:00:00Z",
        meta={"language": "de", "created": "1999-01-01T00:00:00Z", "raw": {"app:template": ["Normal.dotm"]}},
        tags=["department=sales", "topic=legal"],
    ),
    make_file(
        "Legal/2025/old/plan 9.pdf",
        "note",
        modified="2025-01-01T00:00:00Z",
        meta={"language": "fr", "creator_tool": "Writer"},
        tags=["department=paralegal"],
    ),
    make_file("plans/Éclair.pdf", "note", modified="2020-01-01T00:00:00Z"),
]
ANN, MARY, TEN, NINE, ECLAIR = "a.eml", "b.eml", "Plan 10.pdf", "plan 9.pdf", "Éclair.pdf"


def names(places):
    return list(dict.fromkeys(each.rpartition(":")[0] for each in places))


def test_filters_select_by_name_people_language_tags_and_properties(library):
    cases = {
        "name:plan": [TEN, NINE],
        "name:*9.PDF": [NINE],
        "name:ecl*": [ECLAIR],
        "name:lan*": [],
        "from:ann": [ANN, MARY],
        'from:"ann lee"': [ANN],
        "from:ANN@example.org": [ANN],
        "from:@example.org": [ANN, MARY],
        "from:bo": [],
        "to:ann@example.org": [MARY],
        "to:cy@example.org": [ANN],
        "to:*@*.example": [ANN],
        "lang:DE": [TEN],
        "lang:de-CH,fr": [TEN, NINE],
        "tag:department=*legal": [NINE],
        "tag:topic": [TEN],
        "property:normal": [TEN],
        "property:template=normal": [TEN],
        "property:template": [],
        "property:creator_tool=writer": [NINE],
        "path:docs/Legal/2025": [NINE],
        "path:docs/2025": [],
        "path:post": [ANN, MARY],
        "before:2020": [ANN],
        "after:2021 before:2022": [MARY],
    }
    assert {query: names(found(library, f"note {query}")) for query in cases} == {
        query: sorted(files) for query, files in cases.items()
    }


def test_a_wrong_value_is_refused(library):
    with pytest.raises(QueryError, match="code of a language"):
        library.search(Search("note lang:klingon"))
    with pytest.raises(QueryError, match="use relevance, newest"):
        Search("note", sort="size")


@pytest.mark.parametrize("scope", ["page", "file"])
def test_files_are_sorted_and_their_pages_then_come_in_order(library, scope):
    by_date = [ANN, ECLAIR, MARY, TEN, NINE]
    for sort, files in {"oldest": by_date, "newest": by_date[::-1], "name": [ANN, MARY, ECLAIR, NINE, TEN]}.items():
        places = ranked(library, "note", sort=sort, scope=scope)
        assert names(places) == files
        assert [each for each in places if TEN in each] == [f"{TEN}:1", f"{TEN}:2", f"{TEN}:4"]
        hits = list(library.search_all(Search("note", scope, sort=sort)))
        assert ([place(hit) for hit in hits], min(hit.score for hit in hits) > 0) == (places, True)
        assert names(ranked(library, "note", sort=sort, offset=1, limit=2)) == files[1:3]


@pytest.mark.parametrize("scope", ["page", "file"])
def test_one_file_is_searched_in_page_order(library, scope):
    options = {"file_id": FILES[2][0].placement.file_id, "scope": scope}
    assert ranked(library, "note", **options) == found(library, "note", **options) == [f"{TEN}:{n}" for n in (1, 2, 4)]


def counts(index, query):
    results = index.search(Search(query, facets=True))
    return {name: {each.value: each.files for each in values} for name, values in results.facets.items()}


def test_facets_count_folders_languages_tags_and_the_years_in_which_mail_was_sent(library):
    counted = counts(library, "note")
    assert counted["folder"] == {"/Legal": 2, "/plans": 1}
    assert counted["language"] == {"de": 1, "fr": 1}
    assert (counted["tag:department"], counted["tag:topic"]) == ({"paralegal": 1, "sales": 1}, {"legal": 1})
    assert list(counted["year"]) == ["2025", "2024", "2021", "2020", "2019"]


def test_the_folder_facet_has_the_level_under_the_current_folder(library):
    for path in ("=/Legal", "/legal/", "legal", "docs/Legal", "/srv/docs/Legal"):
        assert counts(library, f"note path:{path}")["folder"] == {"/Legal/2024": 1, "/Legal/2025": 1}
    assert counts(library, "note path:=/Legal path:=/Legal/2025")["folder"] == {"/Legal/2025/old": 1}
    assert counts(library, "note -path:/plans")["folder"] == {"/Legal": 2}


def test_a_mail_keeps_its_date_when_it_is_placed_anew(index):
    index.write(FILES[:1])
    index.place([(replace(FILES[0][0].placement, modified="2030-01-01T00:00:00Z"), range(1, 2))])
    index.refresh()
    assert counts(index, "note before:2020")["year"] == {"2019": 1}


ODD = [
    "Ann",
    "ann",
    "Ann Lee",
    "Änn",
    "A\u0308nn",
    'a "b"',
    "a*",
    "a",
    "50%20",
    " x ",
    "l\nm",
    "=",
    "(a)",
    "“q”",
    "a,b",
]


def random_file(chance, number):
    folder = "/".join(chance.choices([*ODD[:9], "srv", "a.zip!"], k=chance.randrange(4)))
    data = str(chance.randrange(60))
    return make_file(
        f"{folder}/{number}{chance.choice(['.html', '.htm', '.HTML', '.pdf', '.ai', '.text', '.a b', ''])}".lstrip("/"),
        *random.Random(data).choices(["alpha", "beta", "alpha beta"], k=2),
        data=data,
        source=chance.choice(["docs", "Docs", "d*", "mail"]),
        modified=f"{chance.choice([1970, 2024, 2025, 9999])}-{chance.choice(['01-01T00:00:00', '12-31T23:59:59'])}Z",
        media_type=chance.choice(["application/pdf", "text/html", "text/plain; charset=utf-8"]),
        meta={"author": chance.sample(ODD, chance.randrange(3)), "language": chance.choice(["en", "de", "haw"])},
        tags=[f"{chance.choice(['k', 'K', 'a b'])}={value}" for value in chance.sample(ODD, chance.randrange(3))],
    )


def assert_each_count_is_its_results(index, seed):
    chance = random.Random(seed)
    assert index.write([random_file(chance, number) for number in range(90)]) == {}
    index.refresh()
    query, scope, checked = "alpha OR beta", "page", set()
    for _ in range(3):
        offered = index.search(Search(query, scope, facets=True)).facets
        for name, values in offered.items():
            for facet in chance.sample(values, min(len(values), 8)):
                assert index.search(Search(f"{query} {facet.filter}", scope, limit=0)).total_files == facet.files, facet
                checked.add(name)
        narrower = offered["folder"] or offered["source"]
        query, scope = f"{query} {narrower[0].filter}", chance.choice(["page", "file"])
    assert checked == {"type", "source", "author", "year", "folder", "language", "tag:k", "tag:K", "tag:a b"}


@pytest.mark.parametrize("open_again", ["embedded", "server"], indirect=True)
@pytest.mark.parametrize("seed", range(2))
def test_every_count_equals_the_results_of_its_filter(index, seed):
    assert_each_count_is_its_results(index, seed)


def test_counts_that_are_taken_again_on_several_shards_equal_their_results(server_settings, monkeypatch):
    monkeypatch.setattr(facets, "_CHEAPLY_COUNTED", 5)
    with ServerIndex(replace(server_settings, shards=3)) as index:
        index.prepare()
        assert_each_count_is_its_results(index, 7)


def test_a_facet_says_when_it_is_cut(index):
    index.write([make_file(f"{n}.pdf", "note", meta={"author": [f"A{n}"]}, tags=[f"k={n % 20}"]) for n in range(21)])
    index.refresh()
    results = index.search(Search("note", facets=True))
    assert (len(results.facets["author"]), len(results.facets["tag:k"]), results.cut_facets) == (20, 20, ("author",))
    assert results.facets["type"][0].filter == "type:pdf"


def test_tags_that_a_pipeline_adds_can_be_filtered_and_counted(server):
    name = server.settings.index
    server.request(
        "PUT", f"/_ingest/pipeline/{name}", {"processors": [{"append": {"field": "tags", "value": "Stage=Geprüft"}}]}
    )
    try:
        with ServerIndex(replace(server.settings, pipeline=name)) as index:
            index.prepare()
            index.write(FILES[-1:])
            index.refresh()
            (facet,) = index.search(Search("note", facets=True)).facets["tag:Stage"]
            for query in (
                facet.filter,
                "tag:stage=gepruft",
                "tag:stage",
                "tag:stage=",
                "tag:geprüft",
                "tag:stage=g*",
                "stage:geprüft",
            ):
                assert found(index, query) == [f"{ECLAIR}:1"]
    finally:
        server.request("DELETE", f"/_ingest/pipeline/{name}")
