"""Running a file, and then each of its members, through the composite parser."""

import itertools
import shutil
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from connector.errors import TooLargeError
from connector.execution.base import CancelToken, Executor, WorkerLostError
from connector.execution.runner import Finished, IsolatedRunner
from connector.execution.tasks import Examine, FileInfo, size_limit
from connector.execution.threads import Threads
from connector.ingest.extract.documents import MEMBER, unplaced
from connector.ingest.extract.members import Budget, distinct_names
from connector.ingest.extract.recipes import Recipes
from connector.media.known import BINARY
from connector.media.tree import is_container
from connector.model import Document, Limits
from connector.parsers.base import Input, Parser
from connector.strategies.attempt import describe
from connector.strategies.base import parser_name
from connector.strategies.combination import Amendment
from connector.strategies.results.result import Failure, Member, Result
from connector.strategies.routing.composite import Choice, CompositeParser


class Extracted(NamedTuple):
    """A file's documents, not yet placed. `member` is "" or a path such as `!/a.zip!/b.pdf`.

    Documents that were reused have no `result`, and those of a transient error have no `recipe`.
    """

    member: str
    info: FileInfo
    documents: list[Document]
    recipe: str | None
    has_members: bool = False
    result: Result | None = None


@dataclass(frozen=True)
class Job:
    """A file to extract. `location` is what rules match, and `reuse` may know the documents of a member's bytes."""

    path: Path
    location: str
    strategy: str | Parser | None = None
    token: CancelToken = field(default_factory=CancelToken)
    reuse: Callable[[str, FileInfo], Extracted | None] | None = None
    keep_xhtml: bool = False
    finished: Finished | None = None


class Extractor:
    """Shared by any number of threads. Members are spooled under `scratch` while their file is being extracted."""

    def __init__(
        self, composite: CompositeParser, executor: Executor, limits: Limits, passwords: tuple[str, ...], scratch: Path
    ) -> None:
        self.composite = composite
        self.executor = executor
        self.limits = limits
        self.passwords = passwords
        self.scratch = scratch
        self.recipes = Recipes(limits, passwords)
        self._threads = Threads(executor.size)
        self._serial = itertools.count()

    def close(self) -> None:
        self.executor.close()
        self._threads.close()

    def choose(self, media_type: str, location: str, strategy: str | Parser | None) -> Choice:
        return self.composite.choose(media_type, location, strategy)

    def by_name(self, location: str, size: int) -> FileInfo:
        """What can be said of a file without reading it."""
        return FileInfo(size, self.composite.types.for_name(location) or BINARY, None)

    def examine(self, path: Path, location: str, token: CancelToken) -> FileInfo:
        """Raises `OSError` if the file cannot be read, and `WorkerLostError` if reading it hangs."""
        task = Examine(path, location.rpartition("/")[2], self.composite.types, self.limits)
        return self.executor.call(task, self.limits, token)

    def extract(self, job: Job, info: FileInfo) -> Generator[Extracted, None, None]:
        """The file first, then its members depth first."""
        with self.spool() as spool:
            runner = IsolatedRunner(self.executor, self._threads, job.token, spool, job.keep_xhtml, job.finished)
            family = _Family(self, job, runner, Budget(self.limits, info.size))
            yield from family.unfold("", info, family.parse("", job.path, info))

    @contextmanager
    def spool(self) -> Iterator[Path]:
        """A folder for members. The first attempt that has one creates it."""
        spool = self.scratch / f"members-{next(self._serial)}"
        try:
            yield spool
        finally:
            if spool.exists():
                shutil.rmtree(spool, ignore_errors=True)

    def failed(self, info: FileInfo, failure: Failure, member: str = "") -> Extracted:
        """A file that could not even be read, so that it is found by name."""
        result = Result(failure=failure)
        return Extracted(member, info, unplaced(info, result, None), None, result=result)


@dataclass(frozen=True)
class _Family:
    """One file and all that is inside it."""

    extractor: Extractor
    job: Job
    runner: IsolatedRunner
    budget: Budget

    def parse(self, member: str, path: Path, info: FileInfo) -> Result:
        extractor, location = self.extractor, self.job.location + member
        if info.checksum is None:
            name, limit = size_limit(info.media_type, extractor.limits)
            message = f"it has {info.size:,} bytes, past the limit of {limit:,}"
            return Result(failure=describe(TooLargeError(message, limits=[name])))
        if info.size == 0:
            return Result()
        parser = extractor.choose(info.media_type, location, self.job.strategy).parser
        if parser is None:
            remedy = "add a rule with a parser for it, or exclude it"
            return Result(failure=Failure(f"no parser reads {info.media_type}", remedy, "unsupported"))
        name = location.rpartition("/")[2]
        source = Input(path, name, info.media_type, location, None, self.budget.limits(), extractor.passwords)
        try:
            return self.runner.run(parser, source)
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError, RuntimeError) as error:
            return Result(failure=describe(error), consulted=(parser,))  # from the user's scorer or criterion

    def unfold(self, member: str, info: FileInfo, result: Result) -> Iterator[Extracted]:
        extractor, location = self.extractor, self.job.location + member
        choice = extractor.choose(info.media_type, location, self.job.strategy)
        result = self.budget.admit(result, member.count(MEMBER), info.size, archive=is_container(info.media_type))
        recipe = None
        if not (result.failure and result.failure.transient):
            recipe = extractor.recipes.write(choice.parser, location.rpartition("/")[2], info, result)
        documents = unplaced(info, result, _strategy_name(choice.parser) if result.consulted else None)
        yield Extracted(member, info, documents, recipe, bool(result.members), result)
        if not result.members:
            return
        paths = (member + MEMBER + name for name in distinct_names(each.name for each in result.members))
        for found in self.runner.threads.map(self._read, zip(paths, result.members, strict=True)):
            if isinstance(found, Extracted):
                yield found
            else:
                yield from self.unfold(*found)

    def _read(self, named: tuple[str, Member]) -> Extracted | tuple[str, FileInfo, Result]:
        (member, spooled), extractor = named, self.extractor
        location = self.job.location + member
        try:
            info = extractor.examine(spooled.path, location, self.job.token)
            known = self.job.reuse(member, info) if self.job.reuse else None
            return known or (member, info, self.parse(member, spooled.path, info))
        except WorkerLostError as lost:
            failure = Failure(lost.message, lost.remedy, transient=True)
            return extractor.failed(extractor.by_name(location, spooled.size), failure, member)
        finally:
            spooled.path.unlink(missing_ok=True)


def _strategy_name(parser: Parser | None) -> str | None:
    while isinstance(parser, Amendment):
        parser = parser.parser
    return parser_name(parser) if parser else None
