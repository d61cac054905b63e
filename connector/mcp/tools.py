"""What each tool does, in terms of a `Retriever`. Every answer has a bounded size."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

from connector.api.retrieval import Retriever
from connector.blocks.markdown import to_markdown
from connector.blocks.types import Heading
from connector.documents import PageDocument
from connector.errors import NotIndexedError, QueryError, UnsupportedError
from connector.index.labels import meta_values
from connector.index.results import Hit, Results, Search
from connector.language.words import spaced_words
from connector.mcp import answers
from connector.model import Page

MAX_RESULTS = 50
MAX_NEIGHBOURS = 5
MAX_CHARACTERS = 40_000
MAX_HEADINGS = 200

_OUTLINE_PAGES = 5000
_LINE_CHARACTERS = 200
_VALUES_OF_A_FACET = 5
_MAX_FILTERS = 40
_PICTURE_WIDTHS = (1400, 1000, 700, 350)
_PICTURE_BYTES = 700_000  # in Base64 that stays under a megabyte, past which some assistants refuse an answer
_ID = re.compile(r"([0-9a-f]{32})(?::([0-9]{1,7}))?")


@dataclass(frozen=True)
class Tools:
    """`link` gives the address of a file that has no web address of its own, if this server can send it."""

    retriever: Retriever
    link: Callable[[PageDocument], str] | None = None

    def search(self, query: str, limit: int, match: Literal["best", "all"]) -> answers.Results:
        found = self.retriever.search(Search(query, limit=limit, pages_per_file=limit, facets=True, match=match))
        notes = list(found.notes)
        if found.suggestion:
            notes.append(f"This query has hits: {found.suggestion}")
        if not found.files:
            fewer = 'fewer words, or match "best"' if match == "all" else "other words, in the documents' language"
            notes.append(f"No page matches. Try {fewer}, and leave out any filter that you are not sure of.")
        return answers.Results(
            results=[self._result(hit) for hit in found.hits[:limit]],
            total_pages=found.total_pages,
            total_files=found.total_files,
            filters=_filters(found),
            notes=notes,
        )

    def fetch(self, page_id: str, before: int, after: int, offset: int) -> answers.Text:
        """Neighbours are added whole, the nearest first, while there is room."""
        document = self._page(page_id)
        file_id, number = document.placement.file_id, document.page.number
        whole, metadata = self._markdown(document), _metadata(document)
        if offset and offset >= len(whole):
            raise QueryError(f"the page has only {len(whole):,} characters", "leave out offset")
        text = whole[offset : offset + MAX_CHARACTERS]
        room = MAX_CHARACTERS - len(text)
        if offset + len(text) < len(whole):
            metadata["next_offset"] = offset + len(text)
            text += f"\n\n[The page goes on: fetch it again with offset {metadata['next_offset']}.]"
        if before or after:
            parts = {number: f"[{document.citation}]\n\n{text}"}
            nearby = self.retriever.pages(file_id, number - before, number + after)
            for each in sorted(nearby, key=lambda each: abs(each.page.number - number)):
                if each.page.number != number:
                    markdown = self._markdown(each)
                    if (room := room - len(markdown)) < 0:
                        markdown = f"[Left out for length: fetch {_id_of(each)}.]"
                    parts[each.page.number] = f"[{each.citation}]\n\n{markdown}"
            text = "\n\n".join(parts[each] for each in sorted(parts))
        url = self._url(document)
        return answers.Text(id=_id_of(document), title=document.citation, text=text, url=url, metadata=metadata)

    def view(self, page_id: str) -> tuple[str, bytes, str]:
        """The page's citation, its picture, and the picture's media type."""
        document = self._page(page_id)
        for width in _PICTURE_WIDTHS:
            try:
                picture, media_type = self.retriever.picture(document.placement.file_id, document.page.number, width)
            except UnsupportedError as error:
                raise UnsupportedError(error.message, "use fetch for this page's text") from error
            if len(picture) <= _PICTURE_BYTES:
                break
        return document.citation, picture, media_type

    def outline(self, page_id: str, from_page: int) -> answers.Outline:
        file_id, _ = _read_id(page_id)
        _, content, placement = self.retriever.page(file_id)
        entries: list[answers.Entry] = []
        previous, following = None, from_page
        for document in self.retriever.pages(file_id, from_page - 1, from_page + _OUTLINE_PAGES - 1):
            page, name = document.page, _id_of(document)
            headings = list(_headings(page, previous))[:MAX_HEADINGS] if page.number >= from_page else []
            if len(entries) + len(headings) > MAX_HEADINGS:
                break
            entries += (
                answers.Entry(heading=_short(each.text), level=each.level, page=page.number, id=name)
                for each in headings
            )
            previous, following = page, page.number + 1
        return answers.Outline(
            title=placement.filename,
            path=placement.real + placement.member,
            pages=content.page_count,
            headings=entries,
            next_page=following if following <= content.page_count else None,
        )

    def _page(self, page_id: str) -> PageDocument:
        file_id, number = _read_id(page_id)
        first = self.retriever.page(file_id)
        if number is None or number == first.page.number:
            return first
        if not 1 <= number <= (count := first.content.page_count):
            remedy = f"ask for a page from 1 to {count}" if count else "it has no text: leave the page out of the id"
            raise NotIndexedError(f"{first.placement.filename} has no page {number}", remedy)
        return self.retriever.page(file_id, number)

    def _markdown(self, document: PageDocument) -> str:
        if markdown := to_markdown(self.retriever.blocks(document.placement.file_id, document.page.number)):
            return markdown
        cause = f": {_short(error)}" if (error := document.content.parse.error) else ""
        return f"[No text was read here{cause}. If this is a PDF or a picture, view shows it.]"

    def _result(self, hit: Hit) -> answers.Result:
        document = PageDocument.from_json(hit.document)
        return answers.Result(
            id=_id_of(document),
            title=document.citation,
            url=self._url(document),
            snippet=hit.snippet,
            page=document.page.number,
            path=hit.path,
        )

    def _url(self, document: PageDocument) -> str:
        """Only PDF viewers open at a page. A member's own address is that of the file around it."""
        page, content, placement = document
        url, opens_it = placement.url, not placement.member
        if self.link and not (opens_it and url.lower().startswith(("http://", "https://"))):
            url, opens_it = self.link(document), True
        has_page = opens_it and page.number and content.info.media_type == "application/pdf"
        return f"{url}#page={page.number}" if has_page else url


def _id_of(document: PageDocument) -> str:
    return f"{document.placement.file_id}:{document.page.number}"


def _read_id(text: str) -> tuple[str, int | None]:
    if not (found := _ID.fullmatch(text.strip())):
        raise QueryError("this is not the id of a page", "pass an id as search gave it; name:NAME finds a file by name")
    return found[1], int(found[2]) if found[2] else None


def _filters(found: Results) -> list[str]:
    """Those that would narrow the search."""
    commonest = (each for values in found.facets.values() for each in values[:_VALUES_OF_A_FACET])
    narrowing = (each.filter for each in commonest if each.files < found.total_files)
    return [each for each in dict.fromkeys(narrowing) if len(each) <= _LINE_CHARACTERS][:_MAX_FILTERS]


def _metadata(document: PageDocument) -> dict[str, Any]:
    page, content, placement = document
    fields = {
        "path": placement.real + placement.member,
        "source": placement.source,
        "page": page.number,
        "pages": content.page_count,
        "heading": _short(page.heading or ""),
        "header": _short(page.header or ""),
        "footer": _short(page.footer or ""),
        "title": _short("; ".join(meta_values(content.meta, "title"))),
        "author": _short(", ".join(meta_values(content.meta, "author"))),
        "modified": placement.modified,
        "tags": [_short(tag) for tag in placement.tags[:_MAX_FILTERS]],
        "ocr": page.ocr,
        "problem": _short(content.parse.error or ""),
    }
    return {name: value for name, value in fields.items() if value}


def _headings(page: Page, previous: Page | None) -> Iterator[Heading]:
    """`page.heading` may be a bookmark, which lasts for some pages and often repeats a heading without its number."""
    own = [block for block in page.blocks if isinstance(block, Heading)] if (page.part or 1) == 1 else []
    if page.heading and not (previous and previous.heading == page.heading):
        printed = (each.text for each in (*own, *(previous.blocks if previous else ())) if isinstance(each, Heading))
        if not any(spaced_words(page.heading) in spaced_words(each) for each in printed):
            yield Heading(page.heading)
    yield from own


def _short(text: str) -> str:
    return text if len(text) <= _LINE_CHARACTERS else f"{text[: _LINE_CHARACTERS - 1]}…"
