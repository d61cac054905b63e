"""For tests of the sync: files to index, a record of what was parsed, and a run that is killed at a chosen step.

python -m tests.support.syncing CONFIG write before [--rebuild]
"""

import hashlib
import io
import os
import signal
import sys
import zipfile
from typing import NamedTuple

import pytest

from connector import Pagedex
from connector.api import assembly
from connector.execution.base import Executor
from connector.execution.tasks import Parse


def pages(*texts):
    """A text file with these pages."""
    return "\f".join(texts).encode()


def archive(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as written:
        for name, content in members.items():
            written.writestr(zipfile.ZipInfo(name), content)
    return data.getvalue()


def changes(report):
    """The counts that are not zero, apart from pages and time."""
    return {name: count for name, count in report.counts().items() if count and name not in {"pages", "seconds"}}


def rule(parser, *, path=None, **options):
    """Sends text files to one of `tests.support.faulty`."""
    condition = {"path": [path]} if path else {}
    return {"parser": {f"tests.support.faulty:{parser}": options}, "mime": ["text/plain"], **condition}


class Parsed(NamedTuple):
    location: str
    checksum: str


class Parses(list):
    """Every attempt so far. `before(task)` is called ahead of each task, be it an attempt or the hashing of a file."""

    def before(self, task):
        pass

    def take(self):
        """The locations that were parsed since the last time."""
        locations = sorted({each.location for each in self})
        self.clear()
        return locations


class Inline(Executor):
    """Runs tasks in the calling thread, which saves starting workers."""

    size = 2

    def __init__(self, parses):
        self._parses = parses

    def call(self, task, limits, token):
        token.check()
        self._parses.before(task)
        if isinstance(task, Parse):
            source = task.attempt.source
            self._parses.append(Parsed(source.location, hashlib.sha256(source.path.read_bytes()).hexdigest()))
        return task(lambda progress: None)

    def close(self):
        pass


@pytest.fixture(autouse=True)
def parses(monkeypatch):
    """Only the real command starts workers."""
    record = Parses()
    monkeypatch.setattr(assembly, "executor_of", lambda *_: Inline(record))
    return record


def _die_at(cls, method, when):
    original = getattr(cls, method)

    def fatal(index, *arguments):
        if when == "halfway":
            original(index, arguments[0][: len(arguments[0]) // 2])
        elif when == "after":
            original(index, *arguments)
        os.kill(os.getpid(), signal.SIGKILL)

    setattr(cls, method, fatal)


if __name__ == "__main__":
    config, method, when, *flags = sys.argv[1:]
    with assembly.index_of(assembly.settings_of(config)) as opened:
        _die_at(type(opened), method, when)
    assembly.executor_of = lambda *_: Inline(Parses())
    Pagedex(config).index(rebuild="--rebuild" in flags)
