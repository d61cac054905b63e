"""One attempt: a parser, an input and a page range, filling a page buffer of its own."""

import errno
import os
import tempfile
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from subprocess import CalledProcessError
from typing import IO, TypeAlias, cast

from connector.content.clean import one_line
from connector.content.metadata import Metadata
from connector.content.writer import Readable, XhtmlWriter
from connector.errors import PagedexError, ParseError, TooLargeError
from connector.model import EXPANSION, MB, Page
from connector.parsers.base import Input, Parser
from connector.parsers.external.programs import killed_error
from connector.strategies.decorator import undecorated
from connector.strategies.results.result import Failure, Member, Result

Progress: TypeAlias = Callable[[Page | Member], None]

_MESSAGE_CHARACTERS = 500
_TRANSIENT_ERRORS = frozenset({errno.ENOSPC, errno.EDQUOT, errno.EIO, errno.EMFILE, errno.ENFILE, errno.ESTALE})


@dataclass(frozen=True)
class Attempt:
    """Members are spooled under `scratch`, which the caller removes."""

    parser: Parser
    source: Input
    scratch: Path
    keep_xhtml: bool = False


def run_attempt(attempt: Attempt, progress: Progress | None = None) -> tuple[Result, float]:
    """Run it in this process, and say how many seconds it took. `progress` hears of each page and member."""
    started = time.perf_counter()
    buffer, metadata, failure = _Buffer(attempt, progress), Metadata(), None
    handler = attempt.parser.page_handler()
    handler.on_page = buffer.add_page
    serializer = None
    if attempt.keep_xhtml:
        from connector.content.serializer import XhtmlSerializer

        serializer = XhtmlSerializer(handler)
    out = XhtmlWriter(serializer or handler, buffer.add_member)
    try:
        with out.document():
            returned = cast(Callable[..., object], attempt.parser.parse)(attempt.source, out, metadata)
    except (Exception, SystemExit) as error:
        failure = describe(error, _own_line(attempt.parser, error))
    else:
        if returned is not None and not (buffer.pages or buffer.members or metadata):
            message = f"the parser returned a {type(returned).__name__} and wrote nothing"
            failure = Failure(message, "have it write to `out`, as in out.paragraph(text)")
    xhtml = serializer.getvalue() if serializer and not failure else None
    result = Result(tuple(buffer.pages.values()), metadata, tuple(buffer.members), failure, xhtml=xhtml)
    return result, time.perf_counter() - started


def describe(error: BaseException, place: str | None = None) -> Failure:
    """What a parser's exception means for its file. `place` is where it arose in a parser of the user's own."""
    if isinstance(error, ParseError):
        message = one_line(error.message)[:_MESSAGE_CHARACTERS]
        return Failure(message, error.remedy, error.status, error.transient, error.limits)
    if isinstance(error, PagedexError):
        return Failure(one_line(error.message)[:_MESSAGE_CHARACTERS], error.remedy)
    if isinstance(error, CalledProcessError) and (killed := killed_error("a helper program", error.returncode)):
        return describe(killed)
    if isinstance(error, MemoryError):
        return describe(ParseError("the parser ran out of memory", limits=["memory_mb"]))
    if isinstance(error, OSError) and error.errno in _TRANSIENT_ERRORS:
        return Failure(os.strerror(error.errno), "check the disk and the temporary folder", transient=True)
    message = one_line(f"{type(error).__name__}: {error}")[:_MESSAGE_CHARACTERS]
    advice = f"then see {place}" if place else "and save it again"
    return Failure(message, f"check that the file opens in its own program, {advice}")


def _own_line(parser: Parser, error: BaseException) -> str | None:
    """The last line that ran of the module that defines a third-party parser."""
    module = type(undecorated(parser)).__module__
    lines = [
        f"{Path(frame.f_code.co_filename).name}, line {number}"
        for frame, number in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__") == module
    ]
    return lines[-1] if lines and not module.startswith("connector.") else None


class _Buffer:
    """Takes an attempt's pages and members, and refuses more than the limits allow."""

    def __init__(self, attempt: Attempt, progress: Progress | None) -> None:
        self.pages: dict[int, Page] = {}
        self.members: list[Member] = []
        self._attempt = attempt
        self._limits = attempt.source.limits
        self._progress = progress
        self._characters = 0
        self._expanded = 0

    @cached_property
    def _budget(self) -> int:
        return self._limits.expansion_budget(self._attempt.source.path.stat().st_size)

    @cached_property
    def _folder(self) -> Path:
        self._attempt.scratch.mkdir(exist_ok=True)
        return Path(tempfile.mkdtemp(dir=self._attempt.scratch))

    def add_page(self, page: Page) -> None:
        self._characters += len(page.text)
        if page.number > self._limits.max_pages:
            raise TooLargeError(f"it has over {self._limits.max_pages:,} pages", limits=["max_pages"])
        if self._characters > self._limits.max_characters:
            raise TooLargeError(f"it has over {self._limits.max_characters:,} characters", limits=["max_characters"])
        wanted = self._attempt.source.pages
        if wanted and wanted.start > 1:
            page = replace(page, number=page.number + wanted.start - 1)
        self.pages[page.number] = page
        if self._progress:
            self._progress(page)

    def add_member(self, name: str, stream: Readable | IO[bytes]) -> None:
        if len(self.members) >= self._limits.max_members:
            raise TooLargeError(f"it holds over {self._limits.max_members:,} files", limits=["max_members"])
        budget, before = self._budget, self._expanded
        spool = self._folder / str(len(self.members))
        try:
            with open(spool, "wb") as target:
                while chunk := stream.read(MB):
                    self._expanded += len(chunk)
                    if self._expanded > budget:
                        raise TooLargeError(f"it unpacks to over {budget:,} bytes", limits=EXPANSION)
                    target.write(chunk)
        except Exception:
            spool.unlink(missing_ok=True)
            raise
        self.members.append(Member(name, spool, self._expanded - before))
        if self._progress:
            self._progress(self.members[-1])
