"""OCR for the pages that need it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from connector.blocks.structure import Span, join, split
from connector.content import quality
from connector.content.scrambled import has_scrambled, without_scrambled
from connector.model import Page
from connector.parsers.base import Input
from connector.strategies.base import Runner
from connector.strategies.combination import Amendment
from connector.strategies.results.merging import merge_page
from connector.strategies.results.outcome import Junk, amend, joint_failure, noted, report, step_of
from connector.strategies.results.result import Failure, Result, Step

_UNMAPPED = "\ufffd"


@dataclass(frozen=True)
class WithOcr(Amendment):
    """Has `helper` read the pages that `parser` flagged or, in the mode `always`, all of them."""

    _id = "connector.strategies.ocr:WithOcr"

    mode: str = "auto"

    def run(self, source: Input, runner: Runner) -> Result:
        first = runner.run(self.parser, source)
        is_listed = any(parser.name == self.helper.name for parser in first.consulted)
        if isinstance(first.failure, Junk) and not is_listed:
            first = _flagged(first)
        wanted = [page.number for page in first.pages if self._wants(page)]
        if not wanted:
            return first
        if remedy := self.helper.unavailable():
            return self._without_ocr(first, len(wanted), remedy, is_listed)
        if is_listed:
            return first
        jobs = list(_jobs(source, [page for page in first.pages if self._wants(page)]))
        spans = [span for span, _ in jobs]
        attempts = runner.run_all([(self.helper, job) for _, job in jobs])
        read: dict[int, Page] = {}
        for (span, job), one in zip(jobs, attempts, strict=True):
            for page in one.pages:
                number = span[0] if job.scan else page.number
                read[number] = merge_page(read[number], page) if number in read else replace(page, number=number)
        pages = tuple(_mended(page, read[page.number]) if page.number in read else page for page in first.pages)
        failure = joint_failure([first, *attempts]) if any(one.failure for one in (first, *attempts)) else None
        if len(attempts) > 1:
            attempts = [_labelled(one, span) for one, span in zip(attempts, spans, strict=True)]
            ocr = report(self.helper.name, Result(tuple(read.values()), failure=failure), attempts, attempts)
        else:
            ocr = _labelled(attempts[0], spans[0])
        return amend(first, replace(first, pages=pages, failure=failure, xhtml=None), ocr, used=bool(read))

    def _wants(self, page: Page) -> bool:
        return not page.ocr and page.basis == "native" and (page.needs_ocr or self.mode == "always")

    def _without_ocr(self, first: Result, count: int, remedy: str, is_listed: bool) -> Result:
        pages = "1 page needs" if count == 1 else f"{count} pages need"
        failure = first.failure or Failure(f"{pages} OCR, which is not available", remedy, "needs_ocr")
        if is_listed:
            return noted(replace(first, failure=failure), outcome=f"{failure.status}: {failure.message}")
        missing = Result(consulted=(self.helper,), step=Step(self.helper.name, f"unavailable: {remedy}"))
        return amend(first, replace(first, failure=failure), missing, used=False)


@dataclass(frozen=True)
class WithScanOcr(WithOcr):
    """For a type that `helper` does not read: it reads the `scans` that `parser` names on its pages."""

    _id = "connector.strategies.ocr:WithScanOcr"
    reads_only_scans = True

    def _wants(self, page: Page) -> bool:
        return bool(page.scans) and not page.ocr


def _flagged(result: Result) -> Result:
    """A font with a wrong character map gives junk in every engine, although its pages look right."""
    pages = tuple(
        replace(page, needs_ocr=True) if page.basis == "native" and quality.is_junk(page.text) else page
        for page in result.pages
    )
    return replace(result, pages=pages, failure=None) if pages != result.pages else result


def _jobs(source: Input, pages: Sequence[Page]) -> Iterator[tuple[range, Input]]:
    """What OCR is to read, after the pages that it is for: runs of the file's own pages, or pictures inside it."""
    if numbers := [page.number for page in pages if not page.scans]:
        yield from ((span, replace(source, pages=span)) for span in _spans(numbers))
    for page in pages:
        own = range(page.number, page.number + 1)
        yield from ((own, replace(source, pages=range(1, 2), scan=scan)) for scan in page.scans)


def _spans(numbers: Sequence[int]) -> Iterator[range]:
    start = numbers[0]
    for number, following in zip(numbers, [*numbers[1:], None], strict=True):
        if following != number + 1:
            yield range(start, number + 1)
            start = following or 0


def _labelled(result: Result, span: range) -> Result:
    pages = f"page {span[0]}" if len(span) == 1 else f"pages {span[0]}-{span[-1]}"
    return noted(result, outcome=f"{step_of(result).outcome} ({pages})")


def _legible(span: Span, is_scrambled: bool) -> Span:
    text = without_scrambled(span.text) if is_scrambled else span.text
    return Span(span.code, "\n".join(line for line in text.split("\n") if _UNMAPPED not in line))


def _without_scrambled_fields(page: Page) -> Page:
    fields = (page.header, page.footer, page.heading, page.previous_heading)
    header, footer, heading, previous = (without_scrambled(field or "") or None for field in fields)
    return replace(page, header=header, footer=footer, heading=heading, previous_heading=previous, spellings=None)


def _mended(page: Page, read: Page) -> Page:
    """What OCR reads takes the place of garbled text, and joins the rest."""
    if not page.scans and read.full_text and not quality.is_junk(read.full_text):
        # A page that really shows a cipher keeps it.
        if is_scrambled := has_scrambled(page.text) and not has_scrambled(read.text):
            page = _without_scrambled_fields(page)
        spans = [_legible(span, is_scrambled) for span in split(page.text, page.structure)]
        text, structure = join([span for span in spans if span.text])
        page = (
            replace(page, text="", structure=None)
            if quality.is_junk(text)
            else replace(page, text=text, structure=structure)
        )
    return merge_page(page, replace(read, ocr=True))
