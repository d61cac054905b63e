import gzip
import hashlib
import io
import resource
import warnings
import zipfile

import pytest

from connector import parse_documents
from connector.config import Settings
from connector.documents import document_file_id
from connector.ingest.extract.members import distinct_names
from connector.model import Limits
from tests.support.pdfs import make_pdf


def zipped(*members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive, warnings.catch_warnings(action="ignore"):
        for name, content in members:
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.fixture
def statuses(tmp_path):
    def statuses(name, content, **limits):
        (tmp_path / name).write_bytes(content)
        documents = parse_documents(tmp_path / name, config=Settings(limits=Limits(**limits)))
        return {each["path"]["virtual"]: each["parse"]["status"] for each in documents}

    return statuses


def test_a_page_document_has_the_agreed_fields(tmp_path):
    path = tmp_path / "docs" / "Q1 report.PDF"
    path.parent.mkdir()
    make_pdf(path, ["first page", "", "third page"])
    path.chmod(0o640)
    first, blank, _ = parse_documents(path)
    assert first["content"] == "first page"
    assert "content" not in blank
    assert blank["page"] == {"number": 2, "count": 3, "kind": "page", "basis": "native", "ocr": False}
    assert {
        key: first["file"][key]
        for key in ("id", "filename", "extension", "content_type", "filesize", "checksum", "url")
    } == {
        "id": hashlib.sha256(b"docs\0Q1 report.PDF").hexdigest()[:32],
        "filename": "Q1 report.PDF",
        "extension": "pdf",
        "content_type": "application/pdf",
        "filesize": path.stat().st_size,
        "checksum": hashlib.sha256(path.read_bytes()).hexdigest(),
        "url": path.as_uri(),
    }
    assert first["path"] == {
        "real": str(path),
        "virtual": "/Q1 report.PDF",
        "folder": "/",
        "relative": "Q1%20report.PDF",
    }
    assert (first["source"], first["attributes"]["permissions"]) == ("docs", 640)
    assert first["parse"] == {"status": "ok", "strategy": "fallback", "parsers": ["pymupdf"]}


@pytest.mark.parametrize(
    ("name", "content", "status"),
    [
        ("a.pdf", b"", "empty"),
        ("a.txt", b" \n", "empty"),
        ("a.bin", bytes(range(256)) * 4, "unsupported"),
        ("a.docx", b"PK\3\4" + bytes(200), "failed"),
    ],
)
def test_a_file_without_pages_gets_one_document_that_says_why(tmp_path, name, content, status):
    (tmp_path / name).write_bytes(content)
    (document,) = parse_documents(tmp_path / name)
    assert (document["page"]["number"], document["page"]["kind"], document["parse"]["status"]) == (0, "none", status)
    assert ("remedy" in document["parse"]) == (status != "empty")


def test_members_are_files_of_their_own_at_any_depth(tmp_path):
    (tmp_path / "a.zip").write_bytes(
        zipped(("x.txt", "one"), ("x.txt", "two"), ("in/b.zip", zipped(("y.txt", "three"))))
    )
    documents = {each["path"]["virtual"]: each for each in parse_documents(tmp_path / "a.zip")}
    assert {path: each.get("content") for path, each in documents.items()} == {
        "/a.zip": None,
        "/a.zip!/x.txt": "one",
        "/a.zip!/x (2).txt": "two",
        "/a.zip!/in/b.zip": None,
        "/a.zip!/in/b.zip!/y.txt": "three",
    }
    assert documents["/a.zip!/in/b.zip!/y.txt"]["file"]["parent_id"] == documents["/a.zip!/in/b.zip"]["file"]["id"]


def test_member_names_are_distinct_relative_paths():
    names = ["a.txt", "a (2).txt", "a.txt", "../../etc/x", "", "", "b.zip!/c", "c:\\d\ne"]
    assert list(distinct_names(names)) == [
        "a.txt",
        "a (2).txt",
        "a (3).txt",
        "etc/x",
        "unnamed",
        "unnamed (2)",
        "b.zip_/c",
        "c:/d e",
    ]


@pytest.mark.parametrize("container", [b"a.zip", b"mailbox", b"a.zip!/b.zip"])
def test_a_member_and_a_file_of_the_same_path_have_different_ids(container):
    assert document_file_id("docs", container, "!/x") != document_file_id("docs", container + b"!/x")


def test_archives_have_a_size_limit_of_their_own(statuses):
    assert statuses("a.txt", b"word " * 30, max_file_bytes=100) == {"/a.txt": "too_large"}
    archive = zipped(("small.txt", "word"), ("large.txt", "word " * 30))
    assert statuses("a.zip", archive, max_file_bytes=100) == {
        "/a.zip": "ok",
        "/a.zip!/small.txt": "ok",
        "/a.zip!/large.txt": "too_large",
    }
    assert statuses("a.zip", archive, max_container_bytes=100) == {"/a.zip": "too_large"}


def test_nesting_stops_at_the_limit(statuses):
    nested = zipped(("b.zip", zipped(("c.zip", zipped(("d.txt", "deep"))))))
    assert statuses("a.zip", nested, max_depth=2) == {
        "/a.zip": "ok",
        "/a.zip!/b.zip": "ok",
        "/a.zip!/b.zip!/c.zip": "too_large",
    }


@pytest.mark.parametrize("limit", [{"max_members": 6}, {"max_expanded_bytes": 5000}])
def test_the_limits_on_members_count_over_all_levels(statuses, limit):
    inner = [(f"{name}.zip", zipped(*((f"{n}.txt", f"{name} " * 500) for n in range(3)))) for name in "bc"]
    found = statuses("a.zip", zipped(*inner), **limit)
    assert (found["/a.zip!/b.zip!/2.txt"], found["/a.zip!/c.zip"]) == ("ok", "too_large")
    assert len(found) == 6


def test_under_a_memory_cap_a_bomb_is_refused_and_the_run_goes_on(workspace):
    workspace.write("bomb.gz", gzip.compress(bytes(1 << 20)) * 2000)
    workspace.write("good.txt", "apple")
    done = workspace.run("index", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30)))
    assert done.returncode == 0, done.stderr
    assert {each["path"]["virtual"]: each["parse"]["status"] for each in workspace.export()} == {
        "/bomb.gz": "too_large",
        "/good.txt": "ok",
    }
