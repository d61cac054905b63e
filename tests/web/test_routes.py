from urllib.parse import quote

import pytest

from connector.web import schema
from tests.support.pdfs import make_pdf
from tests.support.web import serving
from tests.support.workspace import json_lines


def test_hits_hold_all_that_the_command_prints(site, library):
    printed = json_lines(library.run("search", "apples", "--json"))
    hits = site.search("apples")["hits"]
    assert len(printed) == 3
    assert [{key: hit[key] for key in line} for hit, line in zip(hits, printed, strict=True)] == printed


def test_totals_facets_and_copies(site):
    found = site.search("apples")
    assert (found["total_files"], found["total_pages"]) == (2, 3)
    assert {"value": "pdf", "files": 1, "filter": "type:pdf"} in found["facets"]["type"]
    (hit,) = site.search("apples type:pdf", pages=1)["hits"]
    assert (hit["matching_pages"], len(hit["copies"])) == (2, 1)
    assert site.search("apples", facets=False)["facets"] == {}


def test_a_question_is_ranked_and_only_its_keywords_are_marked(site):
    question = "Where do the walnuts of Spain come from?"
    assert "match=best" in site.search(question)["notes"][-1]
    hit = site.search(question, match="best")["hits"][0]
    assert (hit["page"]["number"], hit["score"] > 1) == (3, True)
    page = site.get(f"/api/files/{hit['file']['id']}/pages/3?match=best&q={quote(question)}").json()
    assert [page["text"][start:end].lower() for start, end in page["highlights"]] == ["walnuts"]
    assert len(site.get(f"/api/search.csv?match=best&q={quote(question)}").text.splitlines()) > 1


def test_paging_counts_files(site):
    parts = [site.search("apples", limit=1, offset=offset)["hits"] for offset in range(3)]
    assert parts[0] + parts[1] == site.search("apples")["hits"]
    assert parts[2] == []


def test_the_scope_may_be_the_file(site):
    assert site.search("grow walnuts")["hits"] == []
    assert sorted(hit["page"]["number"] for hit in site.search("grow walnuts", scope="file")["hits"]) == [1, 3]


@pytest.mark.parametrize("query", ["", "%20", "%22open", "%00", "%ff%fe", "%ed%a0%80", "C%2B%2B%20((", "-"])
def test_whatever_is_typed_is_a_search(site, query):
    assert site.get(f"/api/search?q={query}").json()["hits"] == []


@pytest.mark.parametrize(
    ("address", "status", "cause"),
    [
        ("/api/search", 400, "q: field required"),
        ("/api/search?q=a&limit=ten", 400, "limit"),
        ("/api/search?q=a&scope=word", 400, "scope"),
        ("/api/search?q=a&offset=-1", 400, "offset"),
        ("/api/search?q=a&offset=99999999999999999999", 400, "10,000 files"),
        ("/api/search?q=a&limit=200&pages=200", 400, "10,000 hits"),
        ("/api/search?q=after:2020-55", 400, "not a date"),
        pytest.param("/api/search?q=" + "a" * 2001, 400, "2,000", id="long"),
        ("/api/files/notes.txt/pages/1", 400, "file_id"),
        (f"/api/files/{'0' * 32}/pages/99999999999999999999", 400, "number"),
        (f"/api/files/{'0' * 32}/pages/1", 404, "not in the index"),
        (f"/api/files/{'0' * 32}/original/notes.txt", 404, "not in the index"),
        ("/static/%2e%2e/app.py", 404, "not found"),
        ("/docs", 404, "not found"),
    ],
)
def test_a_wrong_request_is_told_the_cause(site, address, status, cause):
    answer = site.get(address)
    assert answer.status_code == status
    assert cause in schema.Fault(**answer.json()).error


def test_a_page_comes_with_its_text_and_matches_in_code_points(site):
    page = site.get(site.page_of("keep"), params={"q": "apple"}).json()
    assert (page["text"], page["highlights"], page["has_picture"]) == ("🙂 Apples keep well", [[2, 8]], False)


def test_a_page_comes_as_markdown_and_as_blocks(site):
    page = site.get(site.page_of("keep")).json()
    assert page["markdown"] == "🙂 Apples keep well"
    assert page["blocks"] == [{"type": "paragraph", "text": "🙂 Apples keep well"}]


def test_a_file_without_pages_says_why(site):
    page = site.get(site.page_of("locked")).json()
    assert (page["text"], page["parse"]["status"], page["has_picture"]) == ("", "encrypted", False)


def test_failures_come_in_parts_with_their_remedies(site):
    first, second = (site.get("/api/failures", params={"limit": 1, "offset": offset}).json() for offset in (0, 1))
    assert (first["more"], second["more"]) == (True, False)
    assert [each["path"] for each in first["failures"] + second["failures"]] == ["/locked.pdf", "/sealed.pdf"]
    assert "parsing.passwords" in first["failures"][0]["remedy"]


def test_before_the_index_exists_a_search_says_so(workspace):
    with serving(workspace) as site:
        answer = site.get("/api/search?q=a")
    assert answer.status_code == 503
    assert "there is no index" in answer.json()["error"]


def test_from_the_query_to_the_marks_and_the_file_on_both_indexes(any_workspace):
    path = make_pdf(any_workspace.docs / "a.pdf", ["One", "Two herons"])
    any_workspace.index()
    with serving(any_workspace) as site:
        assert len(site.get(site.page_of("heron") + "/marks?q=heron").json()["boxes"]) == 1
        assert site.original_of("heron").content == path.read_bytes()
        assert site.search("heron", limit=1, pages=10_000)["total_pages"] == 1


def test_openapi_describes_the_answers(site):
    described = site.get("/openapi.json").json()
    responses = described["paths"]["/api/search"]["get"]["responses"]
    assert {status: each["content"]["application/json"]["schema"]["$ref"] for status, each in responses.items()} == {
        "200": "#/components/schemas/Results",
        "default": "#/components/schemas/Fault",
    }
    assert set(site.search("apples")["hits"][0]) <= set(described["components"]["schemas"]["Hit"]["properties"])


def test_files_are_sorted_and_one_file_gives_all_its_pages_in_order(site):
    hits = site.search("apples", sort="name")["hits"]
    assert [(hit["file"]["filename"], hit["page"]["number"]) for hit in hits] == [
        *(("copy.pdf", 1), ("copy.pdf", 3), ("notes.txt", 1))
    ]
    of_file = site.search("apples OR walnuts", file=hits[0]["file"]["id"])
    assert ([hit["page"]["number"] for hit in of_file["hits"]], of_file["total_files"]) == ([1, 3], 1)


@pytest.mark.parametrize("route", ["search", "search.csv"])
@pytest.mark.parametrize("wrong", ["sort=size", "scope=all", "file=1", "q=after:2024-13-45"])
def test_a_wrong_value_is_refused(site, route, wrong):
    assert site.get(f"/api/{route}?q=apples&{wrong}").status_code == 400


def test_the_spreadsheet_is_what_the_command_prints(site, library):
    answer = site.get("/api/search.csv", params={"q": "apples", "sort": "name"})
    assert answer.headers["content-type"] == "text/csv; charset=utf-8"
    assert (
        answer.content.decode().splitlines()
        == library.run("search", "apples", "--csv", "--sort", "name").stdout.splitlines()
    )
    assert len(answer.content.splitlines()) == 6
