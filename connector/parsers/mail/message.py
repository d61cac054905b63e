"""A message as its reader sees it, whatever format it was saved in."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from io import BytesIO

from connector.blocks.lines import HEADING_CHARACTERS
from connector.blocks.structure import span_of
from connector.blocks.types import Block, Heading, Paragraph
from connector.content.clean import clean, one_line
from connector.content.decoding import without_terminal_codes
from connector.content.inline import without_readings
from connector.content.metadata import Metadata
from connector.content.sections import Section, Sections
from connector.content.writer import XhtmlWriter
from connector.errors import EncryptedError, ParseError
from connector.language.scripts import word_pattern
from connector.parsers.office.ole.objects import embed_object

PAGE_CHARACTERS = 16_000

_NAME_CHARACTERS = 80
_LINK = re.compile(r"(?:https?://|mailto:|tel:|cid:)\S+")
_SIGNATURE_HEADER = re.compile(r"dkim-signature|domainkey-signature|^arc-|antispam|^x-gm-|^autocrypt")


@dataclass(frozen=True)
class Attachment:
    name: str
    data: bytes
    is_object: bool = False


@dataclass
class Message:
    """`shown` holds the labelled lines above the body. `error` is raised once all the rest has been written."""

    subject: str = ""
    sender: str = ""
    sent: datetime | str | None = None
    shown: list[tuple[str, str]] = field(default_factory=list)
    headers: list[tuple[str, str]] = field(default_factory=list)
    body: list[Block] = field(default_factory=list)
    attachments: list[Attachment] = field(default_factory=list)
    error: ParseError | None = None

    def write(self, out: XhtmlWriter, metadata: Metadata) -> None:
        self._describe(metadata)
        self._write_pages(out)
        for attachment in self.attachments:
            if attachment.is_object:
                embed_object(attachment.name, attachment.data, out)
            else:
                out.embed(attachment.name, BytesIO(attachment.data))
        if self.error:
            raise self.error

    def _describe(self, metadata: Metadata) -> None:
        metadata.add("title", self.subject)
        metadata.add("author", self.sender)
        metadata.add("created", self.sent)
        for label, value in self.shown:
            if label in {"Keywords", "Categories"}:
                for keyword in re.split("[,;]", value):
                    metadata.add("keywords", keyword)
        for name, value in (*self.shown, *self.headers):
            if not _SIGNATURE_HEADER.search(key := name.lower().replace(" ", "-")):
                metadata.add(f"mail:{key}", value)

    def _write_pages(self, out: XhtmlWriter) -> None:
        lines = [*self.shown, ("Attachments", ", ".join(attachment.name for attachment in self.attachments))]
        top = "\n".join(f"{label}: {text}" for label, value in lines if (text := one_line(value)))
        sections: list[Section] = []
        flow = Sections(sections.append, PAGE_CHARACTERS)
        for block in joined([plain(top), self.body]):
            if isinstance(block, Heading):
                flow.span(span_of(block))  # a message is one page, whatever headings it has
            else:
                flow.block(block)
        flow.cut()
        heading = one_line(self.subject)[:HEADING_CHARACTERS]
        for index, section in enumerate(sections):
            with out.page(
                kind="section" if index else "page",
                basis="synthetic" if index else "native",
                heading=heading,
                previous_heading=heading if "h" in (section.structure or "") else None,
            ):
                out.structured_text(section.text, section.structure)


def plain(text: str) -> list[Block]:
    """A body of plain text, with at most one blank line in a row."""
    lines = "\n".join(line.rstrip() for line in clean(without_terminal_codes(text)).split("\n"))
    return [Paragraph(re.sub(r"\n{3,}", "\n\n", lines.strip()))] if lines.strip() else []


def once(alternatives: Sequence[list[Block]]) -> list[Block]:
    """The first form of a body, and the lines of the others that say something else."""
    first, *others = [form for form in alternatives if form] or [[]]
    if not others:
        return first
    known, parts = set(word_pattern().findall(_text(first).casefold())), []
    for form in others:
        added = [line for line in _text(form).splitlines() if _is_mostly_new(line, known)]
        known.update(word_pattern().findall(" ".join(added).casefold()))
        parts += added
    return joined([first, plain("\n".join(parts))])


def _text(body: list[Block]) -> str:
    return "\n".join(without_readings("\n".join(span_of(block).text for block in body)))


def _is_mostly_new(line: str, known: set[str]) -> bool:
    words = word_pattern().findall(_LINK.sub(" ", line).casefold())
    return 2 * sum(word not in known for word in words) > len(words)


def joined(parts: Iterable[list[Block]]) -> list[Block]:
    """The parts of a body, with a blank line between each two."""
    return [block for part in parts if part for block in (Paragraph(""), *part)][1:]


def file_name(given: str) -> str:
    """The last part of a name that some mail programs send with its folders."""
    return one_line(re.split(r"[/\\]", given)[-1])


def message_name(subject: str, suffix: str) -> str:
    """The name of a message that has none but its subject."""
    return (one_line(re.sub(r"[/\\]", " ", subject))[:_NAME_CHARACTERS].strip(" .") or "message") + suffix


def incomplete() -> ParseError:
    return ParseError("the message is damaged or incomplete", "restore it, or save it again")


def unreadable_without_key() -> ParseError:
    return EncryptedError("the message is encrypted to its recipient's key", "save a decrypted copy of it")
