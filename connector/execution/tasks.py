"""What workers are asked to do. Everything that reads a file's bytes happens here, out of the coordinator."""

import hashlib
import os
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from connector.documents import FileInfo
from connector.execution.base import Task
from connector.media.tree import MediaTypes, is_container
from connector.model import Limits
from connector.parsers.base import Parser
from connector.strategies.attempt import Attempt, describe, run_attempt
from connector.strategies.results.result import Result

_CHUNK_BYTES = 1 << 20
_SEVERAL_SECONDS = 0.25


def size_limit(media_type: str, limits: Limits) -> tuple[str, int]:
    """The name and value of the limit on the size of a file of this type."""
    if is_container(media_type):
        return "max_container_bytes", limits.max_container_bytes
    return "max_file_bytes", limits.max_file_bytes


@dataclass(frozen=True)
class Examine:
    """Detect a file's type and hash it."""

    path: Path
    name: str
    types: MediaTypes
    limits: Limits

    def __call__(self, report: Callable[[Any], None]) -> FileInfo:
        from connector.media.detect import HEAD_BYTES, detect_from

        with open(self.path, "rb", buffering=0) as stream:
            head, size = stream.read(HEAD_BYTES), os.fstat(stream.fileno()).st_size
            media_type = detect_from(head, self.path, self.name, self.types)
            if size > size_limit(media_type, self.limits)[1]:
                return FileInfo(size, media_type, None)
            digest = hashlib.sha256(head)
            while chunk := stream.read(min(size + 1, _CHUNK_BYTES)):
                digest.update(chunk)
                if len(chunk) == _CHUNK_BYTES:
                    report(None)
        return FileInfo(size, media_type, digest.hexdigest())


@dataclass(frozen=True)
class Parse:
    """Run an attempt, or answer with the file's page numbers if they are too many for one."""

    attempt: Attempt

    def __call__(self, report: Callable[[Any], None]) -> tuple[Result, float] | range:
        attempt, started = self.attempt, time.perf_counter()
        parser, source = attempt.parser, attempt.source
        if source.pages is None and not attempt.keep_xhtml:
            try:
                count = parser.page_count(source) or 0
            except Exception as error:
                return Result(failure=describe(error)), time.perf_counter() - started
            if count > parser.pages_per_attempt:
                return range(1, count + 1)
        elif not takes_ranges(parser):
            attempt = replace(attempt, source=replace(source, pages=None))
        return run_attempt(attempt, report)


@dataclass(frozen=True)
class ParseAhead:
    """Run a small file's attempt and find its language, to spare the coordinator that. `None` unless it goes well."""

    attempt: Attempt

    def __call__(self, report: Callable[[Any], None]) -> tuple[Result, float, str | None] | None:
        from connector.language.detection import file_language

        answer = Parse(self.attempt)(report)
        if isinstance(answer, range) or answer[0].failure:
            return None
        return *answer, file_language([page.text for page in answer[0].pages])


@dataclass(frozen=True)
class Several:
    """Run tasks until a moment has passed, so that a worker is soon free again. One that raises gives `None`."""

    tasks: tuple[Task[Any], ...]

    def __call__(self, report: Callable[[Any], None]) -> list[Any]:
        values, deadline = [], time.monotonic() + _SEVERAL_SECONDS
        for task in self.tasks:
            try:
                values.append(task(lambda progress: None))
            except Exception:
                values.append(None)
            if time.monotonic() > deadline:
                break
        return values


def takes_ranges(parser: Parser) -> bool:
    return type(parser).page_count is not Parser.page_count
