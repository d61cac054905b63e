"""What readers find after the sources' settings have changed."""

import os

import pytest

from connector.access.readers import ANONYMOUS, Reader
from connector.errors import TransientParseError
from connector.ingest.sync import listed_file, listing, visit
from tests.api.test_restriction import ANN, BOB, found, own
from tests.support import needs
from tests.support.pdfs import make_scan


@pytest.fixture
def docs(workspace, top, monkeypatch):
    """Its folders add nothing to a file's rules, and its files count as old, so that no pass visits them anyway."""
    monkeypatch.setattr(listed_file, "_CLOCK_STEP_NS", 0)
    workspace.docs = top
    workspace.source["url"] = str(top)
    workspace.settings["workers"] = 1
    own(workspace.write("hr/salaries.txt", "secret salaries"), 61001)
    workspace.write("menu.txt", "secret menu")
    return workspace


@pytest.mark.parametrize("more", [{"readers": ["everyone"]}, {}])
def test_permissions_are_turned_on_and_off_for_a_source_with_readers(docs, more):
    docs.source["readers"] = ["everyone"]
    docs.index()
    del docs.source["readers"]
    docs.source |= {"permissions": True, **more}
    assert docs.index().parsed == 0
    assert (found(docs, ANN), found(docs, BOB)) == (["/hr/salaries.txt", "/menu.txt"], ["/menu.txt"])
    docs.source |= {"permissions": False, "readers": ["everyone"]}
    assert docs.index().parsed == 0
    assert found(docs, BOB) == ["/hr/salaries.txt", "/menu.txt"]


def test_new_permissions_bind_before_a_listing_has_read_them(docs, monkeypatch):
    docs.source["readers"] = ["everyone"]
    docs.index()
    docs.source["permissions"] = True
    assert found(docs, BOB) == []
    for step, expected in (((listing.Lister, "list"), []), ((visit.Visitor, "visit"), ["/menu.txt"])):
        with monkeypatch.context() as patch:
            patch.setattr(*step, lambda *_: 1 / 0)
            with pytest.raises(ZeroDivisionError):
                docs.index()
        assert found(docs, BOB) == expected


def test_an_earlier_name_does_not_keep_its_readers(docs):
    docs.source["readers"] = ["everyone"]
    docs.index()
    docs.source |= {"name": "renamed", "readers": ["user:ann"]}
    docs.index()
    assert found(docs, BOB) == []
    assert found(docs, Reader("ann", frozenset({"everyone", "user:ann"}))) == ["/hr/salaries.txt", "/menu.txt"]


def test_permissions_that_are_no_longer_read_admit_nobody(docs, tmp_path):
    docs.source["permissions"] = True
    docs.index()
    (tmp_path / "other").mkdir()
    docs.settings["sources"] = [{"url": str(tmp_path / "other")}]
    own(docs.docs / "menu.txt", 61001)
    docs.index()
    assert found(docs, BOB) == []


@pytest.mark.parametrize(("before", "after"), [("", "hr"), ("hr", "")])
def test_a_source_that_a_restricted_one_has_replaced_is_hidden(docs, top, before, after):
    docs.source["url"] = str(top / before)
    docs.index()
    docs.source |= {"name": "new", "url": str(top / after), "permissions": True}
    docs.index()
    assert found(docs, BOB, "salaries") == found(docs, ANONYMOUS, "salaries") == []


def test_a_folder_that_becomes_a_restricted_source_is_taken_from_the_one_around_it(docs, top, monkeypatch):
    docs.index()
    docs.settings["sources"] = [docs.source, {"name": "hr", "url": str(top / "hr"), "permissions": True}]
    with monkeypatch.context() as patch:
        patch.setattr(visit.Visitor, "visit", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            docs.index()
    assert found(docs, BOB) == found(docs, ANONYMOUS) == ["/menu.txt"]
    assert docs.index().parsed == 0
    assert (found(docs, ANN), found(docs, ANONYMOUS)) == (["/menu.txt", "/salaries.txt"], ["/menu.txt"])


def test_a_pending_stage_does_not_show_a_file_that_a_restricted_source_has_taken_over(docs, top):
    needs.program("tesseract", "tesseract-ocr")
    own(make_scan(top / "hr" / "scan.pdf", ["The secret bonus list is here"]), 61001)
    docs.write("old.txt", "Lost, so that deletions are held back")
    docs.index(text_only=True)
    (top / "old.txt").unlink()
    docs.settings["sources"] = [docs.source, {"name": "hr", "url": str(top / "hr"), "permissions": True}]
    docs.settings["limits"] = {"max_deletes": 0}
    assert docs.index().held
    assert found(docs, BOB) == found(docs, ANONYMOUS) == ["/menu.txt"]
    assert found(docs, ANN, "bonus") == ["/scan.pdf"]


@pytest.mark.parametrize("closed", ["notes/plan.txt", "notes"])
def test_a_file_that_is_closed_during_a_visit_which_fails_is_taken_away(docs, top, monkeypatch, closed):
    docs.source["permissions"] = True
    path = docs.write("notes/plan.txt", "secret plan")
    docs.index()
    path.write_text("secret plan, revised")

    def close_and_fail(*_):
        if (top / closed).stat().st_uid != 61001:
            os.chown(top / closed, 61001, -1)
            (top / closed).chmod(0o700)
        raise TransientParseError("the parser is away")

    monkeypatch.setattr(visit.Visitor, "_extract", close_and_fail)
    assert docs.index().failed == 1
    assert (found(docs, ANN, "plan"), found(docs, BOB, "plan")) == (["/notes/plan.txt"], [])
