"""What readers find after the sources' settings have changed."""

import pytest

from connector.access.readers import ANONYMOUS, Reader
from connector.ingest.sync import listed_file, listing, visit
from tests.api.test_restriction import ANN, BOB, found, own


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
