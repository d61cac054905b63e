"""What a file's bytes say: a strategy's result as the pages and the content that are stored."""

from collections.abc import Iterable, Sequence

from connector.content.clean import clean
from connector.documents import NO_PAGE, Content, FileInfo, ParseOutcome
from connector.execution.runner import Finished
from connector.ingest.extract.meta import meta
from connector.language.detection import file_language
from connector.model import Page
from connector.strategies.results.result import Result


def content_of(
    info: FileInfo, result: Result, strategy: str | None, pending: Iterable[str] = (), finished: Finished | None = None
) -> tuple[Content, Sequence[Page]]:
    status, failure = _status(result), result.failure
    pages = result.pages if status in {"ok", "partial"} else ()
    error, remedy = (clean(failure.message), failure.remedy and clean(failure.remedy)) if failure else (None, None)
    outcome = ParseOutcome(status, strategy, list(result.parsers) or None, error, remedy, sorted(pending) or None)
    if finished and finished.result.pages is pages:
        language = finished.language
    else:
        language = file_language([page.text for page in pages])
    content = Content(info, pages[-1].number if pages else 0, meta(result.metadata, language), outcome)
    return content, pages or [NO_PAGE]


def _status(result: Result) -> str:
    failure = result.failure
    if failure is None:
        return "ok" if result.pages or result.members else "empty"
    if any(page.full_text for page in result.pages) or (result.members and failure.status == "failed"):
        return "partial"
    return failure.status
