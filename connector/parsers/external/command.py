"""A program of the user's choice as a parser."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from connector.content.handler import PageContentHandler
from connector.content.metadata import Metadata
from connector.content.writer import XhtmlWriter
from connector.errors import ParseError
from connector.parsers.base import Input, Parser

INPUT = "{input}"

_SHARE_OF_TIME = 0.95  # so that the program is stopped, and named, before the worker is


@dataclass(frozen=True)
class CommandParser(Parser):
    """Runs `command`, a program and its arguments, without a shell, and reads what it prints.

    `{input}` in an argument stands for the file; without it, the file is the standard input. In `text` output a form
    feed ends a page. In `xhtml` output a page is a `page_tag` element of one of the classes in `page_class`.
    """

    name = "command"
    cost = 50

    command: tuple[str, ...] = field(default=(), repr=False)
    output: Literal["text", "xhtml"] = "text"
    page_tag: str = "div"
    page_class: str | tuple[str, ...] | None = "page"

    def __post_init__(self) -> None:
        if isinstance(self.command, str):
            raise ValueError('command is a list of the program and its arguments, such as [catdoc, "{input}"]')
        object.__setattr__(self, "command", tuple(self.command))
        if self.command and INPUT in self.command[0]:
            raise ValueError(f"command must start with a program, not with {INPUT}")
        if self.output not in {"text", "xhtml"}:
            raise ValueError("output is text or xhtml")

    def unavailable(self) -> str | None:
        from shutil import which

        if not self.command:
            return "set the command parser's option command"
        return None if which(self.command[0]) else f"install {self.command[0]}, or give its full path"

    def parse(self, source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
        from html import escape

        from connector.content.decoding import decode
        from connector.parsers.external.foreign_xhtml import split_xhtml

        if remedy := self.unavailable():
            raise ParseError("there is no program to run", remedy)
        printed, stand_in = self._run(source)
        text = decode(printed)
        if self.output == "xhtml":
            markup = text.replace(stand_in, escape(source.name)).encode(errors="replace")
            split_xhtml(markup, PageContentHandler(self.page_tag, self.page_class), out, metadata)
        else:
            _write_text(text.replace(stand_in, source.name), out)

    def _run(self, source: Input) -> tuple[bytes, str]:
        """The output, and the path that the program was given: a link with a name that is harmless anywhere."""
        from tempfile import TemporaryDirectory

        from connector.parsers.external.programs import run_program

        suffix = re.search(r"\.[A-Za-z0-9]{1,16}\Z", source.name)
        with TemporaryDirectory() as folder:
            link = Path(folder).absolute() / f"input{suffix[0] if suffix else ''}"
            link.symlink_to(source.path.absolute())
            try:
                finished = run_program(
                    [argument.replace(INPUT, str(link)) for argument in self.command],
                    seconds=source.limits.parse_seconds * _SHARE_OF_TIME,
                    max_output=source.limits.max_characters,
                    stdin=None if any(INPUT in argument for argument in self.command) else source.path,
                )
            except ParseError as error:
                raise type(error)(
                    error.message.replace(str(link), source.name), error.remedy, limits=error.limits
                ) from None
        return finished.stdout, str(link)


def _write_text(text: str, out: XhtmlWriter) -> None:
    if "\f" not in text:
        with out.sections() as flow:
            flow.text(text)
        return
    *pages, rest = text.split("\f")
    for page in [*pages, rest] if rest.strip() else pages:
        with out.page():
            out.paragraph(page)
