"""A message as its reader sees it, whatever format it was saved in."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from io import BytesIO

from connector.content.clean import clean, one_line
from connector.content.metadata import Metadata
from connector.content.sections import HEADING_CHARACTERS, Sections
from connector.content.writer import XhtmlWriter
from connector.errors import EncryptedError, ParseError
from connector.language.scripts import WORD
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
    body: str = ""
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
        texts: list[str] = []
        flow = Sections(lambda section: texts.append(section.text), PAGE_CHARACTERS)
        body = "\n".join(line.rstrip() for line in clean(self.body).split("\n"))
        flow.text(re.sub(r"\n{3,}", "\n\n", f"{top}\n\n{body}"))
        flow.cut()
        heading = one_line(self.subject)[:HEADING_CHARACTERS]
        for index, text in enumerate(texts):
            with out.page(kind="section", basis="synthetic", heading=heading) if index else out.page(heading=heading):
                out.paragraph(text)


def once(alternatives: Sequence[str]) -> str:
    """The first form of a body, and the lines of the others that say something else."""
    forms = [text for text in alternatives if text.strip()]
    if len(forms) < 2:
        return "".join(forms)
    known, parts = set(WORD.findall(forms[0].casefold())), [forms[0].rstrip() + "\n"]
    for form in forms[1:]:
        added = [line for line in form.splitlines() if _is_mostly_new(line, known)]
        known.update(WORD.findall(" ".join(added).casefold()))
        parts += added
    return "\n".join(parts)


def _is_mostly_new(line: str, known: set[str]) -> bool:
    words = WORD.findall(_LINK.sub(" ", line).casefold())
    return 2 * sum(word not in known for word in words) > len(words)


def joined(parts: Iterable[str]) -> str:
    return "\n\n".join(text for part in parts if (text := part.strip()))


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
