import os
from random import Random

import pytest

from connector.access.principals import EVERYONE
from connector.errors import SourceError
from connector.sources.opening import open_source
from connector.sources.permissions import mounts
from connector.sources.permissions.opening import open_permissions
from connector.sources.settings import SourceSettings
from tests.support.trees import USERS, grow, opened_by, reader_of, setfacl, shuffle_permissions


def opened(top, **settings):
    source = open_source(SourceSettings(url=str(top), permissions=True, **settings))
    return source, open_permissions(source)


@pytest.mark.parametrize("seed", range(8))
def test_the_rules_admit_exactly_whom_the_kernel_does_also_through_links(top, seed):
    random = Random(seed)
    outside = top.parent / "outside"
    outside.mkdir()
    folders, files = grow(random, top, 8, 40)
    far_folders, far_files = grow(random, outside, 3, 12)
    for number, target in enumerate([*random.sample(far_files, 3), far_folders[-1], far_folders[1]]):
        link = random.choice(folders) / f"link{number}"
        link.symlink_to(random.choice([target, os.path.relpath(target, link.parent)]))
    for path in (*folders[1:], *files, *far_folders, *far_files):
        shuffle_permissions(random, path)
    source, permissions = opened(top, follow_links=True)
    rules = {source.real_path(entry.path): permissions.read(entry.path).rules for entry in source.walk()}
    assert len(rules) > len(files)
    for uid in USERS:
        assert {path for path in rules if rules[path].admits(reader_of(uid).principals)} == opened_by(uid, rules)
    everyone = set.intersection(*(opened_by(uid, rules) for uid in USERS))
    assert {path for path in rules if rules[path].admits({EVERYONE})} <= everyone


@pytest.mark.parametrize("settings", [{}, {"hints": "mtime"}, {"follow_links": True}])
@pytest.mark.parametrize("changed", ["..", ".", "sub", "sub/a.txt"])
def test_a_change_of_permissions_at_any_height_changes_the_fingerprint(top, settings, changed):
    (top / "sub").mkdir(0o755)
    (top / "sub/a.txt").write_text("a")
    source, permissions = opened(top, **settings)
    [before] = permissions.versioned(source.walk())
    assert list(permissions.versioned(source.walk())) == [before]
    assert before.fingerprint.endswith(permissions.read(b"sub/a.txt").version)
    setfacl(top / changed, "-m", "u:61001:0")
    [after] = permissions.versioned(source.walk())
    assert after.fingerprint != before.fingerprint


def test_readers_narrow_what_the_file_system_allows(top):
    (top / "a.txt").touch(0o600)
    os.chown(top / "a.txt", 61001, 62001)
    rules = opened(top, readers=["group:legal"])[1].read(b"a.txt").rules
    assert rules.admits(reader_of(61001).principals | {"group:legal"})
    assert not rules.admits(reader_of(61001).principals)
    assert not rules.admits(reader_of(61002).principals | {"group:legal"})


def test_mounts_are_opaque_unless_the_kernel_decides_by_mode_and_acl():
    table = b"""\
1 0 8:1 / / rw shared:1 - ext4 /dev/sda1 rw
2 1 0:5 / /mnt/my\\040share rw - cifs //files/my\\040share rw,vers=3.1.1
3 1 0:6 / /home rw - nfs4 files:/home rw,vers=4.2
4 1 0:7 / /old rw - nfs files:/old rw,vers=3
5 1 0:8 / /tank rw - zfs tank rw,xattr,nfs4acl
6 1 0:9 / /cloud rw - fuse.rclone cloud: rw
7 1 0:9 / /covered rw - vfat /dev/sdb1 rw
8 7 0:9 / /covered rw - xfs /dev/sdc1 rw
"""
    kinds = {b"/mnt/my share": "cifs", b"/home": "nfs4", b"/tank": "zfs with NFSv4 ACLs", b"/cloud": "fuse.rclone"}
    assert mounts.opaque_in(table) == kinds


def test_a_source_on_an_opaque_mount_is_refused_with_the_remedy(top, monkeypatch):
    monkeypatch.setattr(mounts, "opaque_mounts", lambda: {os.fsencode(top.parent): "cifs"})
    source, permissions = opened(top)
    with pytest.raises(SourceError, match=r"mount of type cifs.*smb://SERVER/SHARE.*readers"):
        list(permissions.versioned(source.walk()))
