"""Parsers that really raise, hang, die, exhaust memory and write junk.

Each first writes its `pages` and a `title`, and then goes wrong. They are for `text/plain`, and a configuration
file names them as `tests.support.faulty:Raises`, with the checkout on `PYTHONPATH`. With `only`, a parser goes wrong
just for the files whose name holds that text, and writes the text of the others.
"""

import ctypes
import os
import resource
import signal
import time
from dataclasses import dataclass
from pathlib import Path

from connector.errors import EncryptedError, TooLargeError, TransientParseError
from connector.parsers.base import Parser

JUNK = "Съешь же ещё этих мягких французских булок, да выпей чаю. ".encode().decode("cp1252", "replace") * 5


@dataclass(frozen=True)
class Writes(Parser):
    """Writes what it is given, and does nothing wrong."""

    name = "writes"
    media_types = frozenset({"text/plain"})

    pages: tuple[str, ...] = ()
    title: str | None = None
    only: str = ""

    def parse(self, source, out, metadata):
        affected = self.only in source.name
        metadata.add("title", self.title)
        for text in self.pages if affected else [source.path.read_text()]:
            with out.page():
                out.paragraph(text)
        if affected:
            self.go_wrong(source, out)

    def go_wrong(self, source, out):
        pass


class Raises(Writes):
    name = "raises"

    def go_wrong(self, source, out):
        raise RuntimeError("the parser broke")


class Hangs(Writes):
    name = "hangs"

    def go_wrong(self, source, out):
        time.sleep(3600)


class Dies(Writes):
    name = "dies"

    def go_wrong(self, source, out):
        os.kill(os.getpid(), signal.SIGKILL)


class Crashes(Writes):
    """A segmentation fault, as in a C library."""

    name = "crashes"

    def go_wrong(self, source, out):
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        ctypes.string_at(0)


class EatsMemory(Writes):
    """Takes memory until it is refused. The blocks are never touched, so without a limit it harms nothing."""

    name = "eats-memory"

    def go_wrong(self, source, out):
        blocks = [bytes(256 << 20) for _ in range(32)]
        raise AssertionError(f"no limit stopped {len(blocks)} blocks of 256 MB")


class WritesJunk(Writes):
    name = "writes-junk"

    def go_wrong(self, source, out):
        with out.page():
            out.paragraph(JUNK)


class Locked(Writes):
    name = "locked"

    def go_wrong(self, source, out):
        raise EncryptedError


class Overflows(Writes):
    name = "overflows"

    def go_wrong(self, source, out):
        raise TooLargeError("it has over 1 page", limits=["max_pages"])


@dataclass(frozen=True)
class Flaky(Writes):
    """Its service is down, until the file `back` exists."""

    name = "flaky"

    back: str = ""

    def go_wrong(self, source, out):
        if not (self.back and Path(self.back).exists()):
            raise TransientParseError("the service is down", "start the service")


class Missing(Writes):
    name = "missing"

    def unavailable(self):
        return "install the missing program"


@dataclass(frozen=True)
class InPlaceOfOcr(Parser):
    """Goes by the name of the OCR parser, and so runs in its stage, but only copies a text file's pages."""

    name = "ocr"
    media_types = frozenset({"text/plain"})

    def parse(self, source, out, metadata):
        for text in source.path.read_text(errors="replace").split("\f"):
            with out.page(ocr=True):
                out.paragraph(text.upper())
