import os
import pwd
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from connector.errors import FileGoneError, SourceError
from connector.sources.opening import open_source
from connector.sources.settings import SourceSettings
from tests.support import needs


def make(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(os.fsencode(name))


def source_of(root, **given):
    return open_source(SourceSettings(url=str(root), **given))


def paths(source, *arguments):
    return [os.fsdecode(item.path) for item in source.walk(*arguments)]


def test_any_name_comes_in_byte_order_and_can_be_read(tmp_path):
    names = ["a.txt", "a/b", "a-/c", "a0", "new\nline", "100% #?*[x]", "日本/語", "\\", os.fsdecode(b"caf\xe9/\xff")]
    make(tmp_path, *names)
    source = source_of(tmp_path)
    entries = list(source.walk())
    assert [entry.path for entry in entries] == sorted(map(os.fsencode, names))
    for entry in entries:
        assert source.stat(entry.path) == entry
        with source.fetch(entry, tmp_path) as file, source.open(entry.path) as stream:
            assert file.read_bytes() == stream.read() == entry.path
            assert source.url(entry.path) == file.as_uri()
    assert source.real_path(b"caf\xe9/\xff").endswith("/caf\\xe9/\\xff")


def test_hidden_files_litter_links_and_special_files_are_skipped(tmp_path):
    litter = ["~$book.xlsx", ".~lock.a.odt#", "~WRL0001.tmp", "Thumbs.db", "$RECYCLE.BIN/a", "__MACOSX/a", "._a"]
    make(tmp_path, "a", "~notes", ".hidden", ".git/b", *litter)
    os.mkfifo(tmp_path / "fifo")
    for name, target in {"link": "a", "loop": ".", "dangling": "nowhere"}.items():
        (tmp_path / name).symlink_to(target)
    assert paths(source_of(tmp_path)) == ["a", "~notes"]
    assert paths(source_of(tmp_path, hidden=True)) == [".git/b", ".hidden", "a", "~notes"]
    assert paths(source_of(tmp_path), b"loop/a") == paths(source_of(tmp_path), b"link") == []
    assert paths(source_of(tmp_path / ".git")) == ["b"]


TREE = ["#1.pdf", "a.pdf", "a.txt", "drafts/b.pdf", "drafts/keep.pdf", "x/drafts/c.pdf", "x/e\u0301\n/d.txt"]


@pytest.mark.parametrize(
    ("patterns", "kept"),
    [
        ({"include": "*.txt"}, [2, 6]),
        ({"include": "x"}, [5, 6]),
        ({"include": "./drafts/", "exclude": "b.*"}, [4]),
        ({"include": ["*.pdf", "!drafts/"]}, [0, 1]),
        ({"exclude": "drafts/**"}, [0, 1, 2, 5, 6]),
        ({"exclude": ["drafts", "#*", "é*/"]}, [1, 2]),
        ({"exclude": ["drafts/**", "!keep.pdf"]}, [0, 1, 2, 4, 5, 6]),
        ({"exclude": ["drafts/", "!keep.pdf"]}, [0, 1, 2, 6]),
        ({"exclude": ["*", "!*/", "!*.txt"]}, [2, 6]),
    ],
)
def test_patterns_work_as_in_gitignore_for_a_walk_a_part_and_a_name(tmp_path, patterns, kept):
    make(tmp_path, *TREE)
    source, expected = source_of(tmp_path, **patterns), [TREE[index] for index in kept]
    assert paths(source) == expected
    assert [name for name in TREE if source.selects(name.encode())] == expected
    assert [path for name in TREE for path in paths(source, name.encode())] == expected
    assert paths(source, b"drafts") == [name for name in expected if name.startswith("drafts/")]


def test_skipped_paths_are_left_out_with_all_under_them(tmp_path):
    make(tmp_path, "a/b", "a.txt", "ab", "c")
    assert paths(source_of(tmp_path), b"", [b"a", b"c"]) == ["a.txt", "ab"]
    assert paths(source_of(tmp_path), b"a/b", [b"a"]) == []


def test_depth_is_not_bound_by_recursion(tmp_path):
    folders = [f"{tmp_path}{'/d' * depth}" for depth in range(1, 1201)]
    for folder in folders:
        os.mkdir(folder)
    Path(folders[-1], "f").touch()
    try:
        assert paths(source_of(tmp_path)) == ["d/" * 1200 + "f"]
    finally:
        Path(folders[-1], "f").unlink()
        for folder in reversed(folders):
            os.rmdir(folder)


def test_followed_links_end_and_a_file_keeps_its_own_name(tmp_path):
    make(tmp_path, "docs/z/own", "docs/.store/blob", "outside/far", "sibling")
    links = {
        "a": "z",
        "annex": ".store/blob",
        "b": "../outside",
        "c": "../outside/far",
        "z/up": "../..",
        "self": "self",
    }
    for name, target in links.items():
        (tmp_path / "docs" / name).symlink_to(target)
    (tmp_path / "outside/again").symlink_to(".")
    source = source_of(tmp_path / "docs", follow_links=True)
    assert paths(source) == ["annex", "b/far", "z/own"]
    assert [source.stat(entry.path) for entry in source.walk()] == list(source.walk())
    with source.open(b"annex") as stream:
        assert stream.read() == b"docs/.store/blob"
    with pytest.raises(SourceError, match="out of the source"), source.open(b"b/far"):
        pass


FOLDERS = ["in", "in/a", "in/a/b", "in/.h", "out", "out/c"]
FILES = [f"{folder}/f" for folder in FOLDERS]


@settings(derandomize=True, deadline=None, max_examples=40, database=None)
@given(st.lists(st.tuples(st.sampled_from(FOLDERS), st.sampled_from(FOLDERS + FILES)), max_size=6))
def test_whatever_the_links_each_file_comes_once_and_a_part_agrees_with_the_whole(links):
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        make(root, *FILES)
        for number, (place, target) in enumerate(links):
            (root / place / str(number)).symlink_to(root / target)
        source = source_of(root / "in", follow_links=True)
        whole = paths(source)
        assert whole == sorted(whole)
        assert len({(root / "in" / path).resolve() for path in whole}) == len(whole)
        assert {"f", "a/f", "a/b/f"} <= set(whole)
        for under in ["a", *whole, *map(str, range(len(links)))]:
            assert paths(source, under.encode()) == [path for path in whole if f"{path}/".startswith(f"{under}/")]


def test_closed_folders_are_unreadable_and_never_gone(tmp_path):
    make(tmp_path, "closed/a", "excluded/a", "listed/a", "listed/sub/b", "open")
    modes = {"closed": 0, "excluded": 0, "listed": 0o444}
    for name, mode in modes.items():
        (tmp_path / name).chmod(mode)
    script = """
import sys
from connector.errors import SourceError
from connector.sources.opening import SourceSettings, open_source
source = open_source(SourceSettings(url=sys.argv[1], exclude="excluded/**"))
closed = open_source(SourceSettings(url=sys.argv[1] + "/listed"))
print([(type(item).__name__, item.path) for item in [*source.walk(), *source.walk(b"listed/a")]])
for action in (lambda: source.stat(b"listed/a"), lambda: list(closed.walk())):
    try:
        action()
    except SourceError as error:
        print(type(error).__name__)
"""
    argv = [sys.executable, "-c", script, tmp_path]
    if os.getuid() == 0:
        argv = [needs.program("setpriv", "util-linux"), "--bounding-set=-dac_override,-dac_read_search", *argv]
    try:
        listing, *errors = subprocess.check_output(argv, text=True).splitlines()
    finally:
        for name in modes:
            (tmp_path / name).chmod(0o755)
    unreadable = [("Unreadable", b"closed"), ("Unreadable", b"listed")]
    assert listing == str([*unreadable, ("Entry", b"open"), ("Unreadable", b"listed/a")])
    assert errors == ["SourceError", "SourceError"]


def test_a_source_that_is_missing_or_goes_during_a_walk_is_an_error(tmp_path):
    source = source_of(tmp_path / "docs")
    with pytest.raises(SourceError, match="is mounted"):
        paths(source)
    make(tmp_path, "docs/a", "docs/b/c")
    walk = source.walk()
    next(walk)
    shutil.rmtree(tmp_path / "docs")
    for action in (lambda: list(walk), lambda: source.stat(b"a")):
        with pytest.raises(SourceError) as raised:
            action()
        assert not isinstance(raised.value, FileGoneError)


def test_files_that_go_during_a_walk_are_passed_over(tmp_path):
    make(tmp_path, "a", "b/a", "c", "d", "e", "f/a", "g")
    walk = source_of(tmp_path).walk()
    next(walk)
    (tmp_path / "d").unlink()
    shutil.rmtree(tmp_path / "f")
    assert [entry.path for entry in walk] == [b"b/a", b"c", b"e", b"g"]


def test_the_full_fingerprint_sees_a_swap_that_keeps_size_and_time(tmp_path):
    make(tmp_path, "a", "b")
    for name in "ab":
        os.utime(tmp_path / name, ns=(5, 5))
    full, mtime = source_of(tmp_path), source_of(tmp_path, hints="mtime")
    before = full.stat(b"a"), mtime.stat(b"a")
    (tmp_path / "b").replace(tmp_path / "a")
    assert full.stat(b"a").fingerprint != before[0].fingerprint
    assert mtime.stat(b"a") == before[1]
    assert before[1].stamped_ns == 5 < before[0].stamped_ns


def test_a_source_may_be_one_file(tmp_path):
    make(tmp_path, ".one", "other")
    source = source_of(tmp_path / ".one")
    assert paths(source) == [".one"]
    assert (source.selects(b".one"), source.selects(b"other")) == (True, False)
    assert source.local_root() == tmp_path.resolve()
    with pytest.raises(FileGoneError), source.open(b"other"):
        pass
    (tmp_path / ".one").unlink()
    (tmp_path / ".one").symlink_to("other")
    for each in (source, source_of(tmp_path / ".one")):
        with pytest.raises(SourceError), each.open(b".one"):
            pass


@pytest.mark.parametrize("follow_links", [False, True])
@pytest.mark.parametrize("replaced", ["a/b", "a", ""])
def test_a_link_that_replaces_a_file_or_a_folder_above_is_not_served(tmp_path, replaced, follow_links):
    make(tmp_path, "docs/a/b", "private/a/b")
    source = source_of(tmp_path / "docs", follow_links=follow_links)
    (tmp_path / "docs" / replaced).rename(tmp_path / "old")
    (tmp_path / "docs" / replaced).symlink_to(tmp_path / "private" / replaced)
    with pytest.raises(SourceError), source.open(b"a/b"):
        pass


@pytest.mark.parametrize("path", [b"../private", b"/etc", b"", b"a", b"fifo", b"link", b"a/b\0", b"gone"])
def test_only_the_sources_regular_files_are_read(tmp_path, path):
    make(tmp_path, "docs/a/b", "private")
    os.mkfifo(tmp_path / "docs/fifo")
    (tmp_path / "docs/link").symlink_to("../private")
    source = source_of(tmp_path / "docs")
    with pytest.raises(FileGoneError), source.open(path):
        pass
    with pytest.raises(FileGoneError), source.fetch(source.stat(b"a/b")._replace(path=path), tmp_path):
        pass


def test_attributes_and_links_for_readers(tmp_path):
    make(tmp_path, "a b/#.pdf")
    (tmp_path / "a b/#.pdf").chmod(0o640)
    source = source_of(tmp_path, link_prefix="https://files.example.org/docs")
    (entry,) = source.walk()
    assert source.url(entry.path) == "https://files.example.org/docs/a%20b/%23.pdf"
    attributes = source.attributes(entry)
    assert (attributes["owner"], attributes["permissions"]) == (pwd.getpwuid(os.getuid()).pw_name, 640)
