"""The seam between strategies, which choose and merge, and runners, which execute attempts."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from connector.content.metadata import Metadata
from connector.content.writer import XhtmlWriter
from connector.errors import EncryptedError, ParseError, TooLargeError, TransientParseError, UnsupportedError
from connector.parsers.base import Input, Parser
from connector.parsers.optional import OptionalParser
from connector.strategies.attempt import Attempt, run_attempt
from connector.strategies.decorator import undecorated
from connector.strategies.results.result import Failure, Result, Step

_ERRORS = {error.status: error for error in (EncryptedError, TooLargeError, UnsupportedError)}


class Runner(ABC):
    """Executes parsers for a strategy. Whatever goes wrong in a parser comes back as the result's `failure`."""

    def run(self, parser: Parser, source: Input) -> Result:
        """Run a parser or a nested strategy. With `source.pages`, the pages keep their numbers in the file."""
        if isinstance(parser, Strategy):
            return parser.run(source, self)
        name = parser_name(parser)
        if remedy := unavailability(parser):
            status = "unsupported" if isinstance(undecorated(parser), OptionalParser) else "failed"
            result = Result(failure=Failure(f"the {name} parser is not available", remedy, status))
            return replace(result, consulted=(parser,), step=Step(name, f"unavailable: {remedy}"))
        result, seconds = self.attempt(parser, source)
        outcome = f"{result.failure.status}: {result.failure.message}" if result.failure else "ok"
        step = Step(name, outcome, seconds, len(result.pages))
        return replace(result, parsers=(name,), consulted=(parser,), step=step)

    def run_all(self, jobs: Sequence[tuple[Parser, Input]]) -> list[Result]:
        """Run several, at the same time if this runner can, and return their results in order."""
        return [self.run(parser, source) for parser, source in jobs]

    @abstractmethod
    def attempt(self, parser: Parser, source: Input) -> tuple[Result, float]:
        """Run a parser that is not a strategy, and say how many seconds it took."""


class InlineRunner(Runner):
    """Runs attempts in this process, so without the limits on time and memory. Members are spooled to `scratch`."""

    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch

    def attempt(self, parser: Parser, source: Input) -> tuple[Result, float]:
        return run_attempt(Attempt(parser, source, self._scratch))


class Strategy(Parser):
    """A parser made of other parsers."""

    @abstractmethod
    def run(self, source: Input, runner: Runner) -> Result:
        """Have the runner execute attempts, and choose among or merge their results."""

    def parse(self, source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
        with TemporaryDirectory(prefix="pagedex-") as scratch:
            result = self.run(source, InlineRunner(Path(scratch)))
            for key in result.metadata:
                for value in result.metadata.get_all(key):
                    metadata.add(key, value)
            for page in result.pages:
                out.copy_page(page)
            for member in result.members:
                with member.path.open("rb") as stream:
                    out.embed(member.name, stream)
        if result.failure:
            raise error_for(result.failure)


def error_for(failure: Failure) -> ParseError:
    kind = TransientParseError if failure.transient else _ERRORS.get(failure.status, ParseError)
    error = kind(failure.message, failure.remedy)
    error.limits = failure.limits
    return error


def unavailability(parser: Parser) -> str | None:
    """The parser's remedy, if it cannot run. One whose check raises cannot, and must not stop the others."""
    try:
        return parser.unavailable()
    except Exception as error:
        return f"correct {type(parser).__name__}.unavailable, which raised {type(error).__name__}: {error}"


def parser_name(parser: Parser) -> str:
    return parser.name or type(parser).__name__
