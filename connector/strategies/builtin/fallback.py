"""The strategy that tries one parser after another."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, replace

from connector.content import quality
from connector.parsers.base import Input, Parser
from connector.strategies.base import Runner
from connector.strategies.builtin.criteria import broken, function_named
from connector.strategies.combination import Combination
from connector.strategies.results.outcome import (
    Junk,
    is_blank,
    is_verdict,
    least_bad,
    pending,
    ran,
    rejected,
    report,
    text_of,
)
from connector.strategies.results.policies import merge_metadata, policy_named
from connector.strategies.results.result import Failure, Result
from connector.strategies.scope import OCR

CRITERIA = ("empty_or_junk", "empty", "junk", "none")

_EMPTY = Failure("no text was found")
_JUNK = Junk("the text is junk", "set its charset or, for a PDF, let OCR read it")
_REFUSED = Failure("the text does not meet the criterion", "check the rule's criterion")
_SAMPLE_PAGES = 16
_SAMPLE_CHARACTERS = 32_000


@dataclass(frozen=True)
class Fallback(Combination):
    """The next parser after an exception, a crash, a time-out, or output that fails the criterion.

    `criterion` names the output to refuse, or is a function that takes the text and says whether it will do.
    A `metadata_policy` other than `discard` keeps the metadata of the attempts that failed.
    """

    name = "fallback"
    _id = "connector.strategies.fallback:Fallback"

    _: KW_ONLY
    criterion: str | Callable[[str], bool] = "empty_or_junk"
    metadata_policy: str = "discard"

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "criterion", function_named("criterion", self.criterion, CRITERIA))
        object.__setattr__(self, "metadata_policy", policy_named(self.metadata_policy))

    def cost_of(self, parsers: Sequence[Parser]) -> float:
        return parsers[0].cost

    def combine(self, source: Input, runner: Runner) -> Result:
        attempts: list[Result] = []
        for at, parser in enumerate(self.settled):
            if any(is_verdict(one.failure) for one in attempts) and not self._is_peer(parser):
                continue
            result = runner.run(parser, source)
            ocr_follows = any(later.name == OCR for later in self.settled[at + 1 :])
            if not result.failure and (objection := self._objection(result, ocr_follows)):
                result = rejected(result, objection)
            elif self._only_unpacks(parser, result, attempts):
                result = rejected(result, _EMPTY)
            attempts.append(result)
            if not result.failure or result.failure.status == "needs_ocr":
                return self._finish(result, pending(attempts) or result.failure, attempts)
        if (tried := list(filter(ran, attempts))) and all(one.failure is _EMPTY for one in tried):
            return self._finish(tried[0], None, attempts)
        return self._finish(*least_bad(attempts), attempts)

    def _is_peer(self, parser: Parser) -> bool:
        """Only a parser of the same format can do better with a file that is encrypted or too large."""
        first = next((one.media_types for one in self.settled if one.media_types), frozenset())
        return not parser.media_types or not set(first).isdisjoint(parser.media_types)

    def _only_unpacks(self, parser: Parser, result: Result, earlier: list[Result]) -> bool:
        """The parts of a blank document's package are not its attachments."""
        is_blank_file = any(one.failure is _EMPTY for one in earlier)
        return is_blank_file and not result.failure and not result.pages and not self._is_peer(parser)

    def _objection(self, result: Result, ocr_follows: bool) -> Failure | None:
        if not isinstance(self.criterion, str):
            try:
                return None if self.criterion(text_of(result.pages)) else _REFUSED
            except Exception as error:
                return broken("criterion", self.criterion, error)
        if is_blank(result) or (ocr_follows and not result.members and not text_of(result.pages)):
            return _EMPTY if "empty" in self.criterion else None
        return _JUNK if "junk" in self.criterion and _is_junk(result) else None

    def _finish(self, chosen: Result, failure: Failure | None, attempts: list[Result]) -> Result:
        metadata = merge_metadata(self.metadata_policy, [one.metadata for one in attempts], chosen.metadata)
        result = replace(chosen, metadata=metadata, failure=failure)
        return report(self.name, result, attempts, [chosen] if ran(chosen) else [])


def _is_junk(result: Result) -> bool:
    """Judged on pages spread over the file. Those that wait for OCR are known to be garbled, and will be mended."""
    pages = [page for page in result.pages if page.text and not page.needs_ocr]
    sample = pages[:: len(pages) // _SAMPLE_PAGES + 1]
    return bool(sample) and quality.is_junk(
        "\n".join(page.text[: _SAMPLE_CHARACTERS // len(sample)] for page in sample)
    )
