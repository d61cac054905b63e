"""Cutting a stream of XHTML events into pages."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, get_args
from xml.sax.handler import ContentHandler

from connector.blocks.structure import Span, split
from connector.content.clean import clean
from connector.content.draft import Draft, text_of, with_readings_apart
from connector.content.elements import HEADING_TAGS, BlockReader
from connector.content.sections import Section, Sections
from connector.model import Kind, Page

INLINE_TAGS = frozenset(
    "a abbr b bdi bdo big cite code data del dfn em font i ins kbd mark nobr q s samp small span strike strong "  # noqa: SIM905
    "sub sup time tt u var wbr".split()
)

_UNSEEN_TAGS = frozenset({"head", "script", "style", "template"})
_EMBEDDED_CLASSES = frozenset({"package-entry", "embedded", "email-entry"})
_KIND_OF_CLASS: dict[str, Kind] = {"sheet": "sheet", "slide": "slide", "slide-content": "slide"}

_Role = Literal["page", "embedded", "unseen", "heading", "header", "footer", "other"]


@dataclass
class _Attachments:
    """Tika does not always wrap an embedded file: its pages may just follow an empty `div.embedded`.

    A PDF's attachments follow such a marker that stands beside the last page. An object on a slide is announced
    inside the slide and follows it, and its pages differ from the first page in class or in depth.
    """

    open_marker: bool = False
    _first_page: tuple[int, list[str]] | None = None
    _announced: bool = False
    _past_the_last_page: bool = False

    def announce(self, depth: int) -> None:
        self.open_marker, self._announced = False, True
        if self._first_page and depth <= self._first_page[0]:
            self._past_the_last_page = True

    def own(self, depth: int, classes: list[str]) -> bool:
        """Whether the page that starts here belongs to one of them."""
        self._first_page = self._first_page or (depth, classes)
        return self._past_the_last_page or (self._announced and self._first_page != (depth, classes))


class PageContentHandler(ContentHandler):
    """A SAX handler that collects the text of each page of an XHTML document, with or without namespaces.

    A page is a `page_tag` element that has one of the classes in `page_class` (with `None`, every such element).
    With `footers=True`, a page instead ends after each run of `footer` elements or elements of class `footer`.

    Text before the first page joins that page, and other text outside a page joins the page before it. The pages
    of an embedded file are not counted, and their text stays where it stands. A document without any page is cut
    into sections. `on_page` is called with each page as it ends, and again if text joins it afterwards.
    """

    def __init__(
        self,
        page_tag: str = "div",
        page_class: str | Iterable[str] | None = "page",
        *,
        footers: bool = False,
        on_page: Callable[[Page], None] | None = None,
    ) -> None:
        super().__init__()
        self.page_tag = page_tag
        self.page_class = page_class if page_class is None or isinstance(page_class, str) else tuple(page_class)
        self.footers = footers
        self.on_page = on_page
        self.startDocument()

    @property
    def page_map(self) -> dict[int, str]:
        """All the text of each page, by page number from 1."""
        return {page.number: page.full_text for page in self.pages}

    def startDocument(self) -> None:  # noqa: N802
        self.pages: list[Page] = []
        self._draft = Draft()
        self._target = self._draft.body
        self._open: list[_Role] = []
        self._inside: dict[_Role, int] = dict.fromkeys(get_args(_Role), 0)
        self._text: list[str] = []
        self._structure: str | None = None
        self._reader = BlockReader(lambda block: self._target.append(block))
        self._attachments = _Attachments()

    def endDocument(self) -> None:  # noqa: N802
        self._flush()
        draft = self._draft
        if draft.started or (self.pages and text_of(draft.body + draft.header)):
            self._close()
        elif not self.pages:
            self._publish_sections()

    def startElement(self, name: str, attrs: Any) -> None:  # noqa: N802
        tag = name.rpartition(":")[2].lower()
        classes = attrs.get("class", "").split()
        role = self._role(tag, classes)
        if role == "page" and self._attachments.own(len(self._open), self._page_classes(classes)):
            role = "other"
        self._attachments.open_marker = role == "embedded" and "embedded" in classes
        if role in {"page", "header", "footer"}:
            self._flush()
        elif tag not in INLINE_TAGS:
            self._end_line()
        if role == "page":
            self._start_page(attrs, classes)
        elif role == "footer":
            self._draft.started = True
            self._draft.fields.update(_data_attributes(attrs))
            self._target = self._draft.footer
        elif role in {"header", "heading"}:
            self._leave_footers()
            self._target = self._draft.header if role == "header" else self._target
        self._open.append(role)
        self._inside[role] += 1
        if tag not in INLINE_TAGS:
            self._structure = attrs.get("data-structure")
            self._reader.start("p" if tag in HEADING_TAGS and role != "heading" else tag, attrs)

    def endElement(self, name: str) -> None:  # noqa: N802
        tag = name.rpartition(":")[2].lower()
        if tag not in INLINE_TAGS:
            self._end_line()
            self._reader.end(tag)
        if not self._open:
            return
        role = self._open.pop()
        self._inside[role] -= 1
        if self._attachments.open_marker:
            self._attachments.announce(len(self._open))
        if role in {"page", "header", "footer"}:
            self._flush()
        if role in {"header", "footer"}:
            self._target = self._draft.body
        if role in {"page", "footer"}:
            self._publish()

    def startElementNS(self, name: tuple[str | None, str], qname: str | None, attrs: Any) -> None:  # noqa: N802
        self.startElement(name[1], {key[1]: value for key, value in attrs.items()})

    def endElementNS(self, name: tuple[str | None, str], qname: str | None) -> None:  # noqa: N802
        self.endElement(name[1])

    def characters(self, content: str) -> None:
        if not content or self._inside["unseen"]:
            return
        if not content.isspace():
            self._attachments.open_marker = False
            if self.footers and not self._inside["footer"]:
                self._leave_footers()
        self._text.append(content)

    def ignorableWhitespace(self, whitespace: str) -> None:  # noqa: N802
        self.characters(whitespace)

    def _role(self, tag: str, classes: list[str]) -> _Role:
        inside = self._inside
        if tag in _UNSEEN_TAGS:
            return "unseen"
        if inside["unseen"] or inside["embedded"] or inside["header"] or inside["footer"] or inside["heading"]:
            return "other"
        if not self.footers and not inside["page"] and tag == self.page_tag.lower() and self._marks_page(classes):
            return "page"
        if not _EMBEDDED_CLASSES.isdisjoint(classes):
            return "embedded"
        if self.footers and (tag == "footer" or "footer" in classes):
            return "footer"
        if self.footers and (tag == "header" or "header" in classes):
            return "header"
        return "heading" if tag in HEADING_TAGS else "other"

    def _marks_page(self, classes: list[str]) -> bool:
        return self.page_class is None or bool(self._page_classes(classes))

    def _page_classes(self, classes: list[str]) -> list[str]:
        """Those that mark a page, without others such as `odd` and `even`."""
        wanted = self.page_class or ()
        return [name for name in (wanted.split() if isinstance(wanted, str) else wanted) if name in classes]

    def _start_page(self, attributes: Mapping[str, str], classes: list[str]) -> None:
        if self._draft.started:
            self._close()
        self._draft.started = True
        self._draft.fields["kind"] = next((_KIND_OF_CLASS[name] for name in classes if name in _KIND_OF_CLASS), "page")
        self._draft.fields.update(_data_attributes(attributes))

    def _leave_footers(self) -> None:
        if self.footers and self._draft.published is not None:
            self._close()

    def _end_line(self) -> None:
        if self._text:
            text, self._text = clean("".join(self._text)), []
            if self._structure:
                self._reader.flush()
                self._target += split(text, self._structure)
            else:
                self._reader.line(text.removesuffix("\n"))
        self._structure = None

    def _flush(self) -> None:
        self._end_line()
        self._reader.flush()

    def _publish(self) -> None:
        if self._draft.published is not None:
            self.pages.pop()
        self._draft.published = len(self._draft.body)
        self._add(self._draft.page(self.pages[-1] if self.pages else None))

    def _close(self) -> None:
        draft = self._draft
        if draft.published is None or text_of(draft.body[draft.published :]):
            self._publish()
        self._draft = Draft(fields={"basis": self.pages[-1].basis} if self.footers else {})
        self._target = self._draft.body

    def _publish_sections(self) -> None:
        def add(section: Section) -> None:
            self._add(Page(len(self.pages) + 1, kind="section", basis="synthetic", **section._asdict()))

        flow = Sections(add)
        for block in self._draft.header + self._draft.body:
            if isinstance(block, Span):
                flow.span(block)
            else:
                flow.block(block)
        flow.cut()
        self._draft = Draft()

    def _add(self, page: Page) -> None:
        page = with_readings_apart(page)
        self.pages.append(page)
        if self.on_page:
            self.on_page(page)


def _data_attributes(attributes: Mapping[str, str]) -> dict[str, str]:
    return {name[5:]: value for name, value in attributes.items() if name.startswith("data-")}
