"""Merging the pages and members that several parsers found in one file."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

from connector.content.sections import Section, Sections
from connector.model import Page
from connector.strategies.results.result import Member


def paginations_agree(one: Sequence[Page], other: Sequence[Page]) -> bool:
    """Sections are cut by size, so that as many of them need not hold the same text."""
    if len(one) != len(other):
        return False
    return len(one) == 1 or all(
        a.number == b.number and "synthetic" not in {a.basis, b.basis} for a, b in zip(one, other, strict=True)
    )


def merge_pages(parses: Sequence[Sequence[Page]]) -> tuple[Page, ...]:
    """The pages of the first parse that has any, with all that only the others found."""
    first, *others = [pages for pages in parses if pages] or [()]
    pages, strays = list(first), []
    for other in others:
        if paginations_agree(first, other):
            pages = [merge_page(page, addition) for page, addition in zip(pages, other, strict=True)]
        else:
            strays.append(other)
    if strays:
        pages += _extra_sections(pages, strays)
    return tuple(pages)


def merge_page(page: Page, other: Page) -> Page:
    """One page with the text of both. Where OCR and a text layer read the same words, the layer's spelling stands."""
    from connector.strategies.results.overlap import Seen, SeenLoosely

    ocr = page.ocr or other.ocr
    main, extra = (other, page) if not page.full_text or (page.ocr and not other.ocr and other.text) else (page, other)
    added = (SeenLoosely if ocr else Seen)(main.full_text).remainder(extra.full_text) if extra.full_text else ""
    return replace(
        page,
        text="\n".join(filter(None, (main.text, added))),
        structure=main.structure,
        columns=main.columns,
        previous_heading=page.previous_heading or other.previous_heading,
        header=main.header,
        footer=main.footer,
        label=page.label or other.label,
        heading=page.heading or other.heading,
        spellings=main.spellings or extra.spellings,
        ocr=ocr,
        needs_ocr=(page.needs_ocr or other.needs_ocr) and not ocr,
    )


def _extra_sections(pages: Sequence[Page], strays: Sequence[Sequence[Page]]) -> list[Page]:
    from connector.strategies.results.overlap import Seen

    seen = Seen("\n".join(page.full_text for page in pages))
    sections: list[Page] = []

    def add(section: Section) -> None:
        number = pages[-1].number + len(sections) + 1
        sections.append(Page(number, section.text, kind="section", basis="synthetic", ocr=ocr))

    for stray in strays:
        ocr = any(page.ocr for page in stray)
        added = seen.remainder("\n".join(page.full_text for page in stray))
        flow = Sections(add)
        flow.text(added)
        flow.cut()
        seen.add(added)
    return sections


def merge_members(parses: Sequence[Sequence[Member]]) -> tuple[Member, ...]:
    """Every member, except those whose bytes an earlier parser has already handed over."""
    first, *others = [members for members in parses if members] or [()]
    members = list(first)
    known = set(map(_digest, first)) if others else set()
    for other in others:
        new = [(digest, member) for member in other if (digest := _digest(member)) not in known]
        members += (member for _, member in new)
        known.update(digest for digest, _ in new)
    return tuple(members)


def _digest(member: Member) -> bytes:
    with member.path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").digest()
