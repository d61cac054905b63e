"""What happens to files, and what each run counts and parses."""

import gzip
import os
import shutil
import time

import pytest

from connector.execution.tasks import Examine, Parse
from tests.support.pdfs import make_pdf
from tests.support.syncing import archive, changes, pages


def test_a_moved_file_and_a_renamed_folder_are_not_parsed(any_workspace):
    docs = any_workspace.docs
    any_workspace.write("a.txt", pages("alpha", "beta"))
    any_workspace.write("old/report.zip", archive({"report.txt": "gamma"}))
    assert changes(any_workspace.index()) == {"added": 2, "parsed": 2}
    (docs / "a.txt").rename(docs / "old/b.txt")
    (docs / "old/report.zip").rename(docs / "old/final.zip")
    (docs / "old").rename(docs / "new")
    assert changes(any_workspace.index()) == {"renamed": 2}
    assert any_workspace.paths() == ["/new/b.txt", "/new/final.zip", "/new/final.zip!/report.txt"]
    any_workspace.assert_fresh()


def test_files_that_pass_their_names_round_are_not_parsed(any_workspace):
    contents = [pages(*[f"text {number}"] * 700) for number in range(5)] + [archive({"m.txt": "member"})]
    for number, content in enumerate(contents):
        any_workspace.write(f"{number}.txt", content)
    any_workspace.index()
    for number, content in enumerate(contents):
        any_workspace.write(f"{(number + 1) % 6}.txt", content)
    assert changes(any_workspace.index()) == {"changed": 6}
    any_workspace.assert_fresh()


def test_copies_are_parsed_once_even_in_one_run(workspace):
    for number in range(200):
        workspace.write(f"{number}.txt", "the same words")
    assert changes(workspace.index()) == {"added": 200, "parsed": 1}
    assert len(workspace.find("words")) == 200


def test_touching_an_archive_of_several_batches_parses_nothing(workspace):
    path = workspace.write("box.zip", archive({f"{n}.txt": pages(*[f"member {n}"] * 1100) for n in range(5)}))
    workspace.index()
    os.utime(path, (1e9, 1e9))
    assert changes(workspace.index()) == {"changed": 1}
    assert {each["file"]["last_modified"] for each in workspace.export()} == {"2001-09-09T01:46:40Z"}


def test_of_an_edited_archive_only_the_new_members_are_parsed(workspace, parses):
    workspace.write("box.zip", archive({"kept.txt": "kept", "edited.txt": "old", "dropped.txt": "dropped"}))
    workspace.index()
    parses.clear()
    workspace.write("box.zip", archive({"kept.txt": "kept", "edited.txt": "new"}))
    workspace.index()
    assert parses.take() == ["box.zip", "box.zip!/edited.txt"]
    workspace.assert_fresh()


def test_a_compressed_file_s_member_follows_its_new_name(workspace):
    workspace.write("first.txt.gz", gzip.compress(b"alpha"))
    workspace.index()
    (workspace.docs / "first.txt.gz").rename(workspace.docs / "second.txt.gz")
    workspace.index()
    assert workspace.find("alpha") == [("/second.txt.gz!/second.txt", 1)]


def test_settled_files_are_not_read_and_old_dates_hide_no_change(workspace, parses):
    path = workspace.write("a.txt", "alpha")
    workspace.write("still.txt", "still")
    os.utime(path, (1.2e9, 1.2e9))
    time.sleep(2.1)
    workspace.index()
    workspace.write("a.txt", "gamma")
    for each in (path, workspace.write("2010.txt", "delta")):
        os.utime(each, (1.2e9, 1.2e9))
    read = set()
    parses.before = lambda task: isinstance(task, Examine) and read.add(task.name)
    assert changes(workspace.index()) == {"added": 1, "changed": 1, "unchanged": 1, "parsed": 2}
    assert read == {"a.txt", "2010.txt"}
    assert (workspace.find("alpha"), workspace.find("gamma")) == ([], [("/a.txt", 1)])


def test_a_file_stamped_as_it_was_read_is_hashed_again(workspace):
    workspace.source["hints"] = "mtime"
    path, stamp = workspace.write("a.txt", "alpha"), time.time() + 60
    os.utime(path, (stamp, stamp))
    workspace.index()
    workspace.write("a.txt", "gamma")
    os.utime(path, (stamp, stamp))
    workspace.index()
    assert workspace.find("gamma") == [("/a.txt", 1)]


def test_five_pages_replaced_by_two(any_workspace):
    make_pdf(any_workspace.docs / "a.pdf", [f"old page {number}" for number in range(5)])
    any_workspace.index()
    make_pdf(any_workspace.docs / "a.pdf", ["new first", "new second"])
    any_workspace.index()
    assert [(each["page"]["number"], each["page"]["count"]) for each in any_workspace.export()] == [(1, 2), (2, 2)]


def test_a_pdf_that_is_empty_then_half_written_then_whole(any_workspace):
    whole = make_pdf(any_workspace.folder / "whole.pdf", ["first words", "second words"]).read_bytes()
    for content in (b"", whole[: len(whole) // 4], whole):
        any_workspace.write("a.pdf", content)
        any_workspace.index()
    assert any_workspace.find("words") == [("/a.pdf", 1), ("/a.pdf", 2)]
    any_workspace.assert_fresh()


def test_empty_files_are_found_by_name(any_workspace):
    for extension in ("txt", "pdf", "docx"):
        any_workspace.write(f"minutes.{extension}", b"")
    assert any_workspace.index().exit_code == 0
    assert [each["parse"]["status"] for each in any_workspace.export()] == ["empty"] * 3
    assert len(any_workspace.find("minutes")) == 3


@pytest.mark.parametrize("follow_links", [False, True])
def test_loops_dangling_links_pipes_and_lock_files_are_passed_over(workspace, follow_links):
    workspace.source["follow_links"] = follow_links
    folder = workspace.write("sub/a.txt", "alpha").parent
    workspace.write("~$book.xlsx", bytes(range(165)))
    (folder / "loop").symlink_to(workspace.docs)
    (folder / "dangling").symlink_to("nowhere")
    os.mkfifo(folder / "pipe")
    assert workspace.index().exit_code == 0
    assert workspace.paths() == ["/sub/a.txt"]


@pytest.mark.parametrize("moment", [Examine, Parse])
@pytest.mark.parametrize("known", [False, True])
def test_a_file_that_vanishes_during_the_run_harms_no_other(workspace, parses, moment, known):
    workspace.write("a.txt", "alpha")
    if known:
        workspace.write("b.txt", "old")
        workspace.index()
    path = workspace.write("b.txt", "beta")

    def vanish(task):
        if isinstance(task, moment) and (task if moment is Examine else task.attempt.source).name == "b.txt":
            path.unlink(missing_ok=True)

    parses.before = vanish
    assert workspace.index().exit_code == 0
    assert workspace.paths() == ["/a.txt"]


def test_a_file_that_changes_while_it_is_read_is_read_again(workspace, parses):
    path, versions = workspace.write("a.txt", "first"), ["the second version"]
    parses.before = lambda task: isinstance(task, Parse) and versions and path.write_text(versions.pop())
    assert changes(workspace.index()) == {"added": 1, "parsed": 1}
    workspace.assert_fresh()


ODD_NAMES = [
    b"caf\xe9.txt",
    rb"caf\xe9.txt",
    b"both \xe9 and \\xe9.txt",
    b"new\nline.txt",
    b"a.zip!/m.txt",
    b"box!/m.txt",
]


def test_odd_names_stay_apart_and_survive_the_loss_of_the_ledger(any_workspace):
    for number, name in enumerate(ODD_NAMES):
        any_workspace.write(os.fsdecode(name), f"odd {number}")
    boxes = [any_workspace.write(os.fsdecode(name), archive({"m.txt": "odd"})) for name in (b"a.zip", b"box", b"\xff!")]
    any_workspace.index()
    assert len(any_workspace.find("odd")) == len(ODD_NAMES) + 3
    for path in boxes:
        path.unlink()
    for path in any_workspace.data.glob("*/ledger.sqlite*"):
        path.unlink()
    assert any_workspace.index().deleted == 3
    assert len(any_workspace.find("odd")) == len(ODD_NAMES)
    any_workspace.assert_fresh()


def test_a_dry_run_counts_as_the_real_one_and_changes_nothing(any_workspace, parses):
    for name in ("edited", "moved", "deleted", "same"):
        any_workspace.write(f"{name}.txt", name)
    assert changes(any_workspace.index(dry_run=True)) == {"added": 4}
    assert not any_workspace.data.exists()
    any_workspace.index()
    any_workspace.write("edited.txt", "other words")
    any_workspace.write("new.txt", "new")
    shutil.move(any_workspace.docs / "moved.txt", any_workspace.docs / "there.txt")
    (any_workspace.docs / "deleted.txt").unlink()
    before, expected = any_workspace.export(), dict.fromkeys(["added", "changed", "renamed", "deleted", "unchanged"], 1)
    parses.clear()
    assert changes(any_workspace.index(dry_run=True)) == expected
    assert (any_workspace.export(), parses.take()) == (before, [])
    assert changes(any_workspace.index()) == expected | {"parsed": 2}


def test_thousands_of_headers_and_a_huge_author_are_indexed_without_new_fields(workspace, server):
    workspace.use(server.settings)
    workspace.write("a.txt", "alpha")
    workspace.index()
    mapping = server.request("GET", f"/{server.settings.index}/_mapping")
    headers = "".join(f"X-Header-{number}: {number}\n" for number in range(2100))
    workspace.write("mail.eml", f"From: a@example.org\nSubject: Many\n{headers}\nwords\n")
    workspace.write("page.html", f'<html><head><meta name="author" content="{"x" * 40_000}"></head><p>words</p></html>')
    assert workspace.index().exit_code == 0
    assert workspace.find("words") == [("/mail.eml", 1), ("/page.html", 1)]
    assert server.request("GET", f"/{server.settings.index}/_mapping") == mapping
