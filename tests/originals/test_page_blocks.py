import pymupdf
import pytest

from connector.web import worker_queue
from tests.support.pdfs import write_ruled_table
from tests.support.web import serving

MARKDOWN = "| Part | Fault |\n| --- | --- |\n| Keel | Bent badly |\n| Mast | Rot |"


@pytest.fixture
def survey(workspace):
    with pymupdf.open() as document:
        write_ruled_table(document.new_page(), [["Part", "Fault"], ["Keel", "Bent\nbadly"], ["Mast", "Rot"]])
        workspace.write("survey.pdf", document.tobytes())
    return workspace.docs / "survey.pdf"


def markdown_of(site):
    return site.get(site.page_of("keel")).raise_for_status().json()["markdown"]


def test_a_ruled_table_is_found_when_its_page_is_asked_for_and_then_kept(workspace, survey):
    workspace.index()
    with serving(workspace) as site:
        assert markdown_of(site) == MARKDOWN
        survey.unlink()
        assert markdown_of(site) == MARKDOWN


@pytest.mark.parametrize("trouble", ["deleted", "changed", "busy"])
def test_the_indexed_text_stands_in_for_the_original(workspace, survey, monkeypatch, trouble):
    workspace.index()
    if trouble == "busy":
        monkeypatch.setattr(worker_queue, "_WAITING", 0)
    elif trouble == "changed":
        survey.write_bytes(b"%PDF-1.4 another file")
    else:
        survey.unlink()
    with serving(workspace) as site:
        markdown = markdown_of(site)
    assert markdown != MARKDOWN
    assert all(word in markdown for word in ("Keel", "Bent", "Rot"))


def test_the_parse_command_finds_it_too(workspace, survey):
    assert workspace.run("parse", survey, "--markdown").stdout == MARKDOWN + "\n\n\f\n"
