"""Folders with random owners, modes and ACLs, and the kernel's word on who can open their files. No account is made."""

import os
import subprocess

import pytest

from connector.access.principals import EVERYONE, POSIX_ACCOUNT
from connector.access.readers import Reader
from tests.support import needs
from tests.support.stores import home

GIDS = [62001, 62002, 62003, 62004]
USERS = {61001: [62001], 61002: [62001, 62002], 61003: [62003, 62002], 61004: [62004, 62001, 62003], 61005: [62009]}


def reader_of(uid):
    return Reader(str(uid), frozenset({EVERYONE, POSIX_ACCOUNT, f"uid:{uid}", *(f"gid:{gid}" for gid in USERS[uid])}))


def setfacl(path, *arguments):
    subprocess.run([needs.program("setfacl", "acl"), *arguments, path], check=True)


def shuffle_permissions(random, path):
    """Most folders let most users through, or few files would be left to disagree about."""
    bits = [0, 1, 4, 5, 5, 5, 7, 7, 7] if path.is_dir() else [0, 2, 4, 6]
    os.chown(path, random.choice(list(USERS)), random.choice(GIDS))
    entries = [f"{who}::{random.choice(bits)}" for who in "ugo"]
    if random.random() < 0.5:
        entries += [f"u:{uid}:{random.choice(bits)}" for uid in random.sample(list(USERS), random.randint(0, 2))]
        entries += [f"g:{gid}:{random.choice(bits)}" for gid in random.sample(GIDS, random.randint(0, 3))]
        entries += [f"m::{random.choice(bits)}"]
    setfacl(path, "--set", ",".join(entries))


def grow(random, top, folders, files):
    """The folders and the files, each of which has the word `secret`. Some have the same bytes."""
    made = [top]
    for number in range(folders):
        made.append(random.choice(made) / f"folder{number}")
        made[-1].mkdir()
    leaves = [random.choice(made) / f"file{number}.txt" for number in range(files)]
    for leaf in leaves:
        leaf.write_text(f"secret number{random.randrange(files)}")
    return made, leaves


def opened_by(uid, paths):
    script = 'for path; do if true < "$path"; then echo "$path"; fi; done'
    login = {"user": uid, "group": USERS[uid][0], "extra_groups": USERS[uid]}
    done = subprocess.run(["/bin/sh", "-c", script, "sh", *paths], capture_output=True, text=True, cwd="/", **login)
    return set(done.stdout.splitlines())


@pytest.fixture
def top():
    """A folder that every user can reach, inside another that the test may change."""
    if os.getuid():
        needs.missing("root, to open files as other users")
    with home() as folder:
        (folder / "docs").mkdir()
        for each in (folder, folder / "docs"):
            each.chmod(0o755)
        yield folder / "docs"
