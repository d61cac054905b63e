"""What workers do with an original, under the same limits as they parse."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from connector.documents import FileInfo
from connector.execution.runner import split
from connector.model import Page
from connector.originals.preview import Preview, render_page, turned
from connector.parsers.base import Input
from connector.strategies.attempt import Attempt, run_attempt
from connector.strategies.results.result import Member


@dataclass(frozen=True)
class Draw:
    source: Input
    number: int
    width: int
    ocr_languages: tuple[str, ...]

    def __call__(self, report: Callable[[Any], None]) -> Preview:
        return render_page(self.source, self.number, self.width, self.ocr_languages)


@dataclass(frozen=True)
class Enlarge:
    """Draw a page again with more pixels. Its words and its `turn` are known, so OCR is not needed."""

    source: Input
    number: int
    width: int
    turn: int

    def __call__(self, report: Callable[[Any], None]) -> Preview:
        return turned(render_page(self.source, self.number, self.width, ()), self.turn)


class _Found(BaseException):
    """Ends the attempt, past the parser's own handlers of errors."""


@dataclass(frozen=True)
class Unpack:
    """Run a parser only until it gives the member with these bytes, and answer with that member's path."""

    attempt: Attempt
    wanted: FileInfo

    def __call__(self, report: Callable[[Any], None]) -> Path | None:
        def look(item: Page | Member) -> None:
            report(None)
            if isinstance(item, Member):
                if item.size == self.wanted.size and checksum_of(item.path) == self.wanted.checksum:
                    raise _Found(item.path)
                item.path.unlink()

        parser, source = self.attempt.parser, self.attempt.source
        count = parser.page_count(source)
        try:
            for pages in split(range(1, count + 1), parser.pages_per_attempt) if count else (None,):
                run_attempt(replace(self.attempt, source=replace(source, pages=pages)), look)
        except _Found as found:
            return Path(found.args[0])
        return None


def checksum_of(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
