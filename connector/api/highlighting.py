"""Where a query or a question matches in a stored page, however that page is shown."""

from collections.abc import Sequence
from functools import partial

from connector.documents import PageDocument
from connector.index.base import PageSpan
from connector.index.query.marks import highlight
from connector.index.questions.passages import keyword_marker
from connector.index.results import Search
from connector.language.detection import page_language
from connector.originals.marks import Highlight
from connector.originals.page_breaks import NEIGHBOURS, edges


def on_page(request: Search, document: PageDocument) -> Highlight:
    """Marks the matches that lie wholly on the page."""
    language = page_language(document.page.text, document.content.meta.get("language"))
    if request.match == "best":
        return partial(keyword_marker(request, language).marks, language=language)
    return partial(highlight, request.query, language=language, synonyms=request.synonyms)


def across_breaks(request: Search, document: PageDocument, around: Sequence[PageDocument]) -> tuple[Highlight, bool]:
    """Also marks the page's part of a match over a page break. The flag says whether one goes on to the next page."""
    within, page = on_page(request, document), document.page
    before = "\n".join(each.page.text for each in around if each.page.number < page.number)
    after = "\n".join(each.page.text for each in around if each.page.number > page.number)
    found = edges(within, before, page.text, after)
    return found.added_to(within), bool(found.end)


def pages_around(document: PageDocument) -> PageSpan:
    """The pages that `across_breaks` needs."""
    number, count = document.page.number, document.content.page_count
    return PageSpan(document.placement.file_id, range(max(number - NEIGHBOURS, 1), min(number + NEIGHBOURS, count) + 1))
