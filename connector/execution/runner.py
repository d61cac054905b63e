"""The runner that gives each attempt a worker process, and a long file several."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, TypeAlias

from connector.content.metadata import Metadata
from connector.errors import PagedexError, TooLargeError
from connector.execution.base import CancelToken, Executor, WorkerLostError
from connector.execution.tasks import Parse, takes_ranges
from connector.execution.threads import Threads
from connector.model import Page
from connector.parsers.base import Input, Parser
from connector.strategies.attempt import Attempt, describe
from connector.strategies.base import Runner
from connector.strategies.results.result import Failure, Member, Result

Answer: TypeAlias = tuple[Result, float] | range
"""An attempt's result and its seconds, or the file's page numbers if they are too many for one attempt."""


class Finished(NamedTuple):
    """An attempt that was run before it was asked for, and the language of its pages."""

    attempt: Attempt
    result: Result
    seconds: float
    language: str | None


@dataclass(frozen=True)
class IsolatedRunner(Runner):
    """Members are spooled under `scratch`, which the caller removes."""

    executor: Executor
    threads: Threads
    token: CancelToken
    scratch: Path
    keep_xhtml: bool = False
    finished: Finished | None = None

    def run_all(self, jobs: Sequence[tuple[Parser, Input]]) -> list[Result]:
        return list(self.threads.map(lambda job: self.run(*job), jobs))

    def attempt(self, parser: Parser, source: Input) -> tuple[Result, float]:
        if (done := self.finished) and done.attempt.parser is parser and done.attempt.source == source:
            return done.result, done.seconds
        wanted, limit, begun = source.pages, source.limits.max_pages, time.monotonic()
        if wanted is None or len(wanted) <= parser.pages_per_attempt or not takes_ranges(parser):
            answer = self.call(parser, source)
            if not isinstance(answer, range):
                return answer
            wanted = answer

        # If long files took turns, they would all end late, and then be written while the workers idle.
        ahead = replace(self, token=replace(self.token, begun=begun))

        def attempt_range(pages: range) -> tuple[Result, float]:
            return ahead.attempt(parser, replace(source, pages=pages))

        spans = split(wanted[:limit], parser.pages_per_attempt)
        parts = list(self.threads.map(attempt_range, spans))
        result = join(spans, [part for part, _ in parts])
        if len(wanted) > limit:
            result = replace(
                result, failure=describe(TooLargeError(f"it has over {limit:,} pages", limits=["max_pages"]))
            )
        return result, sum(seconds for _, seconds in parts)

    def call(self, parser: Parser, source: Input) -> Answer:
        """One task for one worker."""
        self.threads.grow(self.executor.size)
        started = time.perf_counter()
        task = Parse(Attempt(parser, source, self.scratch, self.keep_xhtml))
        try:
            return self.executor.call(task, source.limits, self.token)
        except WorkerLostError as lost:
            pages = {page.number: page for page in lost.progress if isinstance(page, Page)}
            members = tuple(member for member in lost.progress if isinstance(member, Member))
            failure = Failure(lost.message, lost.remedy, limits=lost.limits)
            result = Result(tuple(pages.values()), members=members, failure=failure)
        except PagedexError:
            raise
        except Exception as error:
            result = Result(failure=describe(error))
        return result, time.perf_counter() - started


def split(pages: range, longest: int) -> list[range]:
    """The fewest ranges of at most that length, as even as they can be."""
    count = -(-len(pages) // max(longest, 1))
    return [pages[start:end] for start, end in pairwise(len(pages) * i // count for i in range(count + 1))]


def join(spans: Sequence[range], parts: Sequence[Result]) -> Result:
    """One result from those of a file's ranges. Pages that a failed range left out stay as blank ones."""
    metadata: dict[str, list[str]] = {}
    pages: list[Page] = []
    for span, part in zip(spans, parts, strict=True):
        metadata = metadata | {key: values for key, values in part.metadata.as_dict().items() if key not in metadata}
        if len(part.pages) > len(span):
            message = f"asked for pages {span[0]} to {span[-1]}, the parser wrote {len(part.pages)}"
            return Result(failure=Failure(message, "a parser with page_count must write only source.pages"))
        pages += part.pages
        pages += map(Page, span[len(part.pages) :])
    failures = [part.failure for part in parts if part.failure]
    return Result(
        tuple(pages) if any(part.pages for part in parts) else (),
        Metadata(metadata),
        tuple(member for part in parts for member in part.members),
        max(failures, key=lambda failure: failure.transient, default=None),
    )
