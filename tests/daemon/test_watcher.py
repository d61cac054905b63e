"""Changes in a source reach the index of the running daemon."""

import os
import shutil
import time
from contextlib import closing

from connector.daemon.watcher import portable_changes
from tests.support import needs
from tests.support.daemon import injected, until
from tests.support.pdfs import make_scan


def test_each_kind_of_change_is_followed_without_listing_the_tree(any_workspace, start):
    workspace, docs = any_workspace, any_workspace.docs
    for number in range(10):
        workspace.write(f"bystanders/{number}.txt", f"bystander {number}")
    daemon = start(workspace).settled()
    earlier = len(daemon.passes)

    workspace.write("a.txt", "apple\fsecond page")
    daemon.finds("apple", "/a.txt")
    workspace.write("a.txt", "banana")
    daemon.finds("banana", "/a.txt")
    daemon.settled()
    parsed = daemon.metric("pagedex_parsed_files_total")
    (docs / "a.txt").rename(docs / "b.txt")
    daemon.finds("banana", "/b.txt")
    assert daemon.settled().metric("pagedex_parsed_files_total") == parsed

    (outside := workspace.folder / "outside/deep").mkdir(parents=True)
    (outside / "c.txt").write_text("cherry")
    outside.parent.rename(docs / "in")
    daemon.finds("cherry", "/in/deep/c.txt")
    (docs / "in").rename(docs / "renamed")
    daemon.finds("cherry", "/renamed/deep/c.txt")
    workspace.write("renamed/deep/d.txt", "date")
    daemon.finds("date", "/renamed/deep/d.txt")
    (docs / "renamed").rename(outside.parent)
    daemon.finds("cherry OR date")
    os.utime(docs / "bystanders")
    os.utime(docs)
    (docs / "b.txt").unlink()
    daemon.finds("banana")

    assert max(each["unchanged"] for each in daemon.settled().passes[earlier:]) < 10
    workspace.assert_fresh()
    daemon.stop()


def test_a_file_is_read_once_it_has_settled_even_in_a_new_folder(workspace, start):
    workspace.settings["daemon"] = {"settle_seconds": 3}
    daemon = start(workspace).settled()
    with workspace.write("new/growing.txt", "").open("a") as file:
        for _ in range(50):
            print("more", file=file, flush=True)
            time.sleep(0.1)
        assert daemon.metric("pagedex_queue_files") >= 1
        assert daemon.metric("pagedex_lag_seconds") > 0
        file.write("finished")
    daemon.finds("finished", "/new/growing.txt")
    assert daemon.settled().metric("pagedex_parsed_files_total") == 1


def test_a_change_overtakes_a_long_first_pass_and_a_parse_that_hangs(slow, start):
    slow.write("0-hang.txt", "never")
    for number in range(500):
        slow.write(f"slow-{number}.txt", f"queued {number}")
    daemon = start(slow)
    daemon.hangs()
    slow.write("urgent.txt", "urgent")
    daemon.finds("urgent", "/urgent.txt")
    (slow.docs / "urgent.txt").rename(slow.docs / "moved.txt")
    daemon.finds("urgent", "/moved.txt")
    activity = daemon.status()["daemon"]
    assert activity["state"] == "indexing"
    assert activity["backlog"] > 100


def test_a_change_gets_through_while_every_worker_is_busy(slow, start):
    slow.settings["workers"] = 1
    slow.write("hang.txt", "never")
    daemon = start(slow)
    daemon.hangs()
    slow.write("urgent.txt", "urgent")
    daemon.finds("urgent", "/urgent.txt")
    daemon.stop()


def test_odd_names_links_and_an_unreadable_folder_do_not_disturb_the_watch(workspace, start):
    latin = os.fsdecode(b"caf\xe9")
    folders = [latin, "real", *map(str, range(12))]
    for folder in folders:
        workspace.write(f"{folder}/{latin}.txt", "old")
    for number in range(5):
        (workspace.docs / f"link-{number}").symlink_to("real")
    workspace.write("private/locked.txt", "locked").parent.chmod(0)
    drop = "-dac_override,-dac_read_search"
    prefix = [needs.program("setpriv", "util-linux"), "--bounding-set", drop] if os.getuid() == 0 else []
    daemon = start(workspace, prefix=prefix).settled()
    for folder in folders:
        workspace.write(f"{folder}/{latin}.txt", "fresh")
    daemon.finds("old")
    assert daemon.status()["files"] == len(folders)
    (workspace.docs / "private").chmod(0o700)
    daemon.finds("locked", "/private/locked.txt")
    assert "not watched" not in daemon.text


def test_the_schedule_takes_over_while_watches_have_run_out(workspace, start):
    (exhausted := workspace.folder / "exhausted").touch()
    fault = f"""
        import errno, os, inotify_simple
        add_watch = inotify_simple.INotify.add_watch
        def add_if_any_are_left(*arguments):
            if os.path.exists({str(exhausted)!r}):
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            return add_watch(*arguments)
        inotify_simple.INotify.add_watch = add_if_any_are_left
    """
    workspace.source["interval"] = "1s"
    daemon = start(workspace, env=injected(workspace.folder, fault))
    daemon.logs("raise fs.inotify.max_user_watches")
    workspace.write("a.txt", "apple")
    daemon.finds("apple", "/a.txt")
    assert daemon.metric("pagedex_watched", source="docs") == 0
    exhausted.unlink()
    daemon.until(lambda: daemon.metric("pagedex_watched", source="docs"))


def test_each_source_is_listed_on_its_own_schedule_without_events(slow, start):
    (stuck := slow.folder / "stuck").mkdir()
    (stuck / "hang.txt").write_text("never")
    slow.settings["sources"].append({"name": "a-stuck-one", "url": str(stuck)})
    slow.settings["daemon"] = {"watch": False}
    slow.source |= {"interval": "500ms", "hints": "mtime"}
    old = slow.write("old.txt", "first")
    os.utime(old, (1e9, 1e9))
    daemon = start(slow)
    daemon.finds("first", "/old.txt")

    twin = slow.folder / "twin.txt"  # another inode and ctime, which these hints do not look at
    twin.write_text("other")
    os.utime(twin, (1e9, 1e9))
    twin.rename(old)
    slow.write("z.txt", "zebra")
    daemon.finds("zebra", "/z.txt")
    assert daemon.find("first") == ["/old.txt"]
    os.utime(old, (9e8, 9e8))
    daemon.finds("other", "/old.txt")
    assert daemon.status()["daemon"]["watched"] == []


def test_a_source_that_vanishes_keeps_its_pages_until_they_are_meant_to_go(workspace, start):
    docs, aside = workspace.docs, workspace.folder / "aside"
    for name in "abc":
        workspace.write(f"{name}.txt", f"kept {name}")
    daemon = start(workspace).settled()
    docs.rename(aside)
    daemon.until(lambda: daemon.status()["sources"][0]["problems"])
    docs.mkdir()  # as a mount point without its disk
    daemon.until(lambda: daemon.metric("pagedex_held_deletions", source="docs") == 3)
    assert "3 deletions held" in workspace.run("status").stdout
    assert daemon.find("kept") == ["/a.txt", "/b.txt", "/c.txt"]

    aside.rename(docs)
    daemon.until(lambda: daemon.status()["held"] == 0)
    workspace.write("d.txt", "kept d")
    daemon.finds("kept", "/a.txt", "/b.txt", "/c.txt", "/d.txt")
    assert daemon.settled().metric("pagedex_parsed_files_total") == 4

    for file in docs.iterdir():
        file.unlink()
    daemon.until(lambda: daemon.status()["held"])
    assert workspace.run("index", "--allow-mass-delete").returncode == 0
    assert daemon.find("kept") == []
    assert daemon.status()["held"] == 0


def test_a_source_that_is_one_file_is_followed_when_an_editor_replaces_it(workspace, start):
    workspace.source["url"] = str(workspace.write("only.txt", "first"))
    daemon = start(workspace).settled()
    workspace.write("beside.txt", "second")
    workspace.write("only.tmp", "second").rename(workspace.source["url"])
    daemon.finds("second", "/only.txt")


def test_a_transient_error_is_retried_without_an_event_and_the_old_pages_stay(workspace, start):
    (back := workspace.folder / "back").touch()
    options = {"back": str(back), "pages": ["parsed"]}
    workspace.settings["parsing"] = {"rules": [{"parser": "tests.support.faulty:Flaky", "options": options}]}
    workspace.write("a.txt", "first")
    daemon = start(workspace).settled()
    back.unlink()
    workspace.write("a.txt", "second")
    daemon.until(lambda: daemon.metric("pagedex_failed_files", source="docs", cause="failed") == 1)
    daemon.logs("the service is down (start the service)")
    assert daemon.find("parsed") == ["/a.txt"]
    back.touch()
    daemon.until(lambda: daemon.status()["failed"] == 0)
    assert daemon.settled().metric("pagedex_failures_total", cause="failed") >= 1
    workspace.assert_fresh()


def test_a_pass_that_breaks_does_not_stall_later_changes(workspace, start):
    fault = """
        from connector.sources.local import LocalSource
        walk = LocalSource.walk
        def walk_or_break(self, under=b"", skip=()):
            assert under != b"poison.txt", "nobody foresaw this"
            return walk(self, under, skip)
        LocalSource.walk = walk_or_break
    """
    daemon = start(workspace, env=injected(workspace.folder, fault)).settled()
    workspace.write("poison.txt", "fruit")
    daemon.logs("nobody foresaw this")
    workspace.write("sound.txt", "fruit too")
    assert daemon.get("/readyz").status_code == 200
    daemon.finds("fruit", "/poison.txt", "/sound.txt")
    assert daemon.metric("pagedex_pass_errors_total", cause="other") == 1


def test_tesseract_is_used_once_it_is_installed(workspace, start):
    tesseract = needs.program("tesseract", "tesseract-ocr")
    (programs := workspace.folder / "bin").mkdir()
    (programs / "ldconfig").symlink_to(shutil.which("ldconfig", path="/sbin:/usr/sbin") or "")  # it finds libmagic
    workspace.source["interval"] = "1s"
    make_scan(workspace.docs / "scan.pdf", ["The lighthouse keeper wrote a letter to the harbour master"])
    daemon = start(workspace, env={"PATH": str(programs)})
    daemon.until(lambda: daemon.metric("pagedex_failed_files", source="docs", cause="needs_ocr"))
    (programs / "tesseract").symlink_to(tesseract)
    daemon.finds("lighthouse", "/scan.pdf")


def test_other_systems_get_the_same_paths_through_watchfiles(tmp_path):
    for folder in ("wanted", "excluded"):
        (tmp_path / folder).mkdir()
    with closing(portable_changes(bytes(tmp_path), lambda folder: folder != b"excluded")) as batches:
        next(batches)
        for folder in ("excluded", "wanted"):
            (tmp_path / folder / "a.txt").touch()
        assert until(lambda: next(batches)) == {b"wanted/a.txt"}
