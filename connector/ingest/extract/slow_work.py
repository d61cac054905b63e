"""OCR and paging by LibreOffice within a strategy: left for a later stage, or done and remembered page by page."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from connector.execution.runner import Answer, IsolatedRunner
from connector.ingest.extract.attempts import AttemptCache
from connector.parsers.base import Input, Parser
from connector.strategies import recipe
from connector.strategies.builtin.classic import without_rendering
from connector.strategies.names import is_built_in
from connector.strategies.results.result import Result

OCR, PAGING = "ocr", "paging"

_STAGE_OF = {"ocr": OCR, "libreoffice": PAGING}


class SlowWork(NamedTuple):
    """Whether to `defer` it, and else what to call after each slow attempt. Both ways fill the `cache`."""

    cache: AttemptCache
    defer: bool = False
    advance: Callable[[int], None] = lambda pages: None


@dataclass(frozen=True, kw_only=True)
class StagedRunner(IsolatedRunner):
    """For one file or member. A deferred attempt finds no pages, and `deferred` counts them for each stage."""

    slow: SlowWork
    checksum: str
    deferred: Counter[str] = field(default_factory=Counter)
    _answers: list[tuple[Parser, Input, Answer]] = field(default_factory=list)

    def attempt(self, parser: Parser, source: Input) -> tuple[Result, float]:
        if not self.slow.defer or not (stage := _stage(parser)):
            return super().attempt(parser, source)
        quick = without_rendering(parser)
        result, seconds = (Result(), 0.0) if parser.name in _STAGE_OF else super().attempt(quick, source)
        self.deferred[stage] += len(source.pages or ()) or 1
        return result, seconds

    def call(self, parser: Parser, source: Input) -> Answer:
        if self.slow.defer:
            self._answers.append((parser, source, answer := super().call(parser, source)))
            return answer
        key = _key(parser, source)
        if (known := self.slow.cache.get(self.checksum, key)) is None:
            known = super().call(parser, source)
            if _can_be_kept(known):
                self.slow.cache.put(self.checksum, {key: known})
        if _stage(parser) and not isinstance(known, range):
            self.slow.advance(1)
        return known

    def keep_quick_answers(self) -> None:
        """If anything was deferred, so that the later stage need not read the typed text again."""
        if self.deferred:
            answers = {_key(parser, source): each for parser, source, each in self._answers if _can_be_kept(each)}
            self.slow.cache.put(self.checksum, answers)


def _stage(parser: Parser) -> str | None:
    renders = without_rendering(parser).cost < parser.cost
    return _STAGE_OF.get(parser.name) or (PAGING if renders else None)


def _can_be_kept(answer: Answer) -> bool:
    """Members are temporary files."""
    return isinstance(answer, range) or not (answer[0].members or (answer[0].failure and answer[0].failure.transient))


def _key(parser: Parser, source: Input) -> str:
    """All that decides an attempt's answer, beside the bytes."""
    settings = recipe.identity(parser), recipe.options(parser), parser.version
    name = "" if _stage(parser) and is_built_in(parser) else source.name  # so that a rename loses no OCR
    return repr((*settings, name, source.media_type, source.pages, source.limits, len(source.passwords)))
