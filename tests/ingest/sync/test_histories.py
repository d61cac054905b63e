"""After any history of changes, one pass leaves what a fresh index would hold, and parses no bytes that it knew."""

import itertools
import os
import random
import shutil
from email.message import EmailMessage

import pytest

from tests.support.syncing import archive, pages, rule

NAMES = ["a.txt", "b.txt", "c.txt", "d", "d.txt", "d/a.txt", "d/e", "d/e/b.txt", "d0/a.txt", "z.zip", "z.zip!/m.txt"]
FOLDERS = ["d", "d/e", "d0", "z.zip!", "f"]
WORDS = ["amber", "birch", "cedar", "daisy"]
SLOW = rule("InPlaceOfOcr", path="[bm].txt")


class History:
    """Each version of a file has an old time stamp of its own, so that `hints: mtime` is trusted at once."""

    def __init__(self, workspace, parses, seed):
        self.workspace, self.parses, self.random = workspace, parses, random.Random(seed)
        self.docs = workspace.docs
        self.clock = itertools.count(1_500_000_000)
        self.known = set()
        workspace.source["hints"] = "mtime" if seed % 2 else "full"
        workspace.settings["parsing"] = {"rules": [SLOW] if seed % 4 > 1 else []}

    def files(self):
        return sorted(path for path in self.docs.rglob("*") if path.is_file())

    def some_file(self):
        return self.random.choice(self.files() or [self.create()])

    def vacate(self, name):
        """Files on the way become folders, and a folder in the way goes."""
        path = self.docs / name
        for above in path.parents:
            if above.is_file():
                above.unlink()
        if path.is_dir():
            shutil.rmtree(path)
        path.unlink(missing_ok=True)
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def text(self):
        return pages(*self.random.choices(WORDS, k=self.random.randrange(5)))

    def zipped(self, depth=0):
        members = {
            name: self.text() for name in self.random.sample(["m.txt", "n.txt", "o/p.txt"], self.random.randint(1, 3))
        }
        if depth < 2 and self.random.random() < 0.4:
            members["inner.zip"] = self.zipped(depth + 1)
        return archive(members)

    def put(self, path, content):
        path.write_bytes(content)
        return self.touch(path)

    def create(self):
        return self.put(
            self.vacate(self.random.choice(NAMES)), self.random.choice([self.text, self.text, self.zipped])()
        )

    def edit(self):
        self.put(self.some_file(), self.random.choice([self.text, self.zipped])())

    def shrink(self):
        path = self.some_file()
        self.put(path, path.read_bytes().rpartition(b"\f")[0])

    def append(self):
        """A log and a mailbox grow, the latter now and then by a mail with an archive."""
        mail = EmailMessage()
        mail["From"], mail["Subject"] = "ann@example.org", self.random.choice(WORDS)
        mail.set_content(self.random.choice(WORDS))
        if self.random.random() < 0.5:
            mail.add_attachment(self.zipped(), "application", "zip", filename="sent.zip")
            mail.set_boundary("boundary")
        separator = b"From ann@example.org Mon Jan  5 09:00:00 2026\n"
        for name, more in {"log.txt": self.text(), "inbox.mbox": separator + bytes(mail) + b"\n"}.items():
            path = self.docs / name
            self.put(path, (path.read_bytes() if path.is_file() else b"") + more)

    def storm(self):
        """A folder is renamed twice, and passes see only the new names."""
        for _ in range(2):
            if folder := next((path for path in sorted(self.docs.iterdir()) if path.is_dir()), None):
                self.workspace.index(folder.rename(self.docs / f"storm-{next(self.clock)}"))
        self.known = set()

    def touch(self, path=None):
        path, now = path or self.some_file(), next(self.clock)
        os.utime(path, (now, now))
        return path

    def copy(self):
        content = self.some_file().read_bytes()
        self.put(self.vacate(self.random.choice(NAMES)), content)

    def move(self, path, name):
        aside = path.rename(self.workspace.folder / "aside")
        aside.rename(self.vacate(name))

    def rename(self):
        self.move(self.some_file(), self.random.choice(NAMES))

    def rename_folder(self):
        if (folder := self.some_file().parent) != self.docs:
            self.move(folder, self.random.choice(FOLDERS))

    def swap(self):
        one, other = self.some_file(), self.some_file()
        if one != other:
            aside = one.rename(self.workspace.folder / "aside")
            other.rename(one)
            aside.rename(other)

    def delete(self):
        self.some_file().unlink()

    def change_settings(self):
        workspace, choice = self.workspace, self.random.choice
        where, key, values = choice(
            [
                (workspace.source, "tags", [{}, {"team": "legal"}]),
                (workspace.source, "exclude", [[], ["d/**"], ["a.txt"]]),
                (workspace.settings, "limits", [{}, {"max_pages": 2}, {"max_depth": 1}, {"max_file_bytes": 12}]),
                (workspace.settings["parsing"], "rules", [[], [rule("Writes", path="d/**", pages=["ruled"])], [SLOW]]),
            ]
        )
        where[key] = choice([value for value in values if value != where.get(key, values[0])])
        if where is not workspace.source:
            self.known = set()

    def sync_part(self):
        self.workspace.index(self.docs / self.random.choice(NAMES + FOLDERS), allow_mass_delete=True)
        self.known = set()

    def sync_text_only(self):
        self.workspace.index(text_only=True, allow_mass_delete=True)
        self.known = set()

    def sync(self):
        workspace = self.workspace
        self.parses.clear()
        report = workspace.index(allow_mass_delete=True)
        if not workspace.settings["parsing"].get("rules"):
            assert not [each for each in self.parses if "!/" not in each.location and each.checksum in self.known]
        files = [each["file"] for each in workspace.export() if "parent_id" not in each["file"]]
        assert report.added + report.changed + report.renamed + report.unchanged == len({file["id"] for file in files})
        workspace.assert_fresh()
        self.parses.clear()
        again = workspace.index()
        assert (again.added, again.changed, again.deleted, again.pages, list(self.parses)) == (0, 0, 0, 0, [])
        self.known = {file.get("checksum") for file in files}


@pytest.mark.parametrize("seed", range(int(os.environ.get("PAGEDEX_TEST_HISTORIES", 4))))
def test_any_history_ends_in_what_a_fresh_index_holds(any_workspace, parses, seed):
    history = History(any_workspace, parses, seed)
    steps = [history.create, history.edit, history.shrink, history.touch, history.copy, history.rename, history.swap]
    steps += [history.create, history.rename_folder, history.delete, history.change_settings, history.sync_part]
    steps += [history.append, history.append, history.storm, history.sync_text_only]
    for _ in range(6):
        history.create()
    for _ in range(10):
        for step in history.random.choices(steps, k=history.random.randint(1, 6)):
            step()
        history.sync()
