from contextlib import ExitStack

import pytest

from connector.mcp.server import create_server
from connector.mcp.tools import MAX_CHARACTERS, MAX_HEADINGS, Tools
from tests.support.assistant import connected
from tests.support.pdfs import make_pdf, new_pdf
from tests.support.web import StillBackend, zipped
from tests.support.workspace import Workspace

LONG = "\n".join(f"Line {number} of the long page" for number in range(3000))


@pytest.fixture(scope="module")
def assistant(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("tools"))
    pdf = make_pdf(workspace.docs / "fruit.pdf", ["Apples", "Pears and apples", "", "Plums"])
    workspace.write("box.zip", zipped({"inner.pdf": make_pdf(workspace.folder / "q.pdf", ["Quinces"]).read_bytes()}))
    workspace.write("prices.csv", "fruit,price\napples,3\n")
    workspace.write(
        "guide.md", "".join(f"# Part {n}\n\n{'text ' * 300}\n\n## Detail {n}\n\nmore\n\n" for n in range(130))
    )
    workspace.write("long.txt", "Opening\fMiddle\fEnding")
    workspace.write("broken.pdf", pdf.read_bytes()[:20])
    book = new_pdf(["First words", "Further words", "Last words"])
    book[0].insert_text((72, 40), "1.1 Scope", fontsize=24)
    book.set_toc([[1, "Scope", 1], [1, "Annex", 3]])
    book.save(workspace.docs / "book.pdf")
    workspace.index()
    with ExitStack() as held:
        backend = StillBackend(workspace, held)
        opened = held.enter_context(connected(create_server(lambda: Tools(backend.retriever))))
        opened.retriever = backend.retriever
        yield opened


def first(assistant, query):
    return assistant.ask("search", query=query, match="all")["results"][0]


def test_the_limit_counts_pages_and_the_filters_offered_narrow_the_search(assistant):
    found = assistant.ask("search", query="apples", limit=2)
    assert (len(found["results"]), found["total_pages"], found["total_files"]) == (2, 3, 2)
    assert found["filters"]
    assert {assistant.ask("search", query=f"apples {each}")["total_files"] for each in found["filters"]} == {1}


def test_only_the_address_of_a_pdf_itself_names_a_page(assistant):
    urls = [first(assistant, query)["url"].rpartition("/")[2] for query in ("plums", "price", "quinces")]
    assert urls == ["fruit.pdf#page=4", "prices.csv", "box.zip"]


def test_a_page_comes_as_markdown_and_each_neighbour_under_its_own_citation(assistant):
    assert "| apples | 3 |" in assistant.ask("fetch", id=first(assistant, "price")["id"])["text"]
    text = assistant.ask("fetch", id=first(assistant, "pears")["id"], before=5, after=1)["text"].split("\n\n")
    assert text[:5] == [
        "[fruit.pdf, page 1]",
        "Apples",
        "[fruit.pdf, page 2]",
        "Pears and apples",
        "[fruit.pdf, page 3]",
    ]
    assert text[5:] == ["[No text was read here. If this is a PDF or a picture, view shows it.]"]


def test_a_long_page_is_cut_and_can_be_read_to_its_end(assistant, monkeypatch):
    monkeypatch.setattr(Tools, "_markdown", lambda self, document: LONG)
    middle, read, offset = first(assistant, "middle")["id"], "", 0
    while offset is not None:
        answer = assistant.ask("fetch", id=middle, offset=offset)
        read += answer["text"].partition("\n\n[The page goes on")[0]
        offset = answer["metadata"].get("next_offset")
    assert read == LONG
    crowded = assistant.ask("fetch", id=middle, before=1, after=1)["text"]
    assert len(crowded) < MAX_CHARACTERS + 500
    assert crowded.count("Left out for length") == 2


def test_an_outline_has_each_heading_once_with_its_page(assistant):
    page = first(assistant, "name:guide")["id"]
    start = assistant.ask("outline", id=page)
    rest = assistant.ask("outline", id=page, from_page=start["next_page"])
    assert len(start["headings"]) <= MAX_HEADINGS
    assert rest["next_page"] is None
    headings = start["headings"] + rest["headings"]
    expected = [each for n in range(130) for each in ((f"Part {n}", 1), (f"Detail {n}", 2))]
    assert [(each["heading"], each["level"]) for each in headings] == expected
    assert "## Detail 129" in assistant.ask("fetch", id=headings[-1]["id"])["text"]


def test_a_bookmark_is_listed_unless_it_repeats_a_printed_heading(assistant):
    headings = assistant.ask("outline", id=first(assistant, "name:book")["id"])["headings"]
    assert [(each["heading"], each["page"]) for each in headings] == [("1.1 Scope", 1), ("Annex", 3)]


def test_errors_and_empty_answers_say_what_to_do(assistant):
    plums = first(assistant, "plums")["id"]
    assert "as search gave it" in assistant.error("fetch", id="fruit.pdf")
    assert "from 1 to 4" in assistant.error("fetch", id=f"{plums}0")
    assert "search again" in assistant.error("outline", id="0" * 32)
    assert "use fetch" in assistant.error("view", id=first(assistant, "price")["id"])
    assert "50" in assistant.error("search", query="apples", limit=1000)
    assert "after:" in assistant.error("search", query="apples after:03/04/2024")
    assert '"best"' in assistant.ask("search", query="apples plums", match="all")["notes"][-1]
    assert assistant.ask("fetch", id=first(assistant, "name:broken")["id"])["metadata"]["problem"]
