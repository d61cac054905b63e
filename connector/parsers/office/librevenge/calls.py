"""The calls by which librevenge describes a document, as `vsd2raw` and `wpd2raw` print them.

The programs that print text or HTML leave out page names, headers or notes.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from connector.content.metadata import Metadata
from connector.errors import EncryptedError, ParseError, TransientParseError
from connector.parsers.base import Input
from connector.parsers.external.programs import describe_failure, run_program
from connector.parsers.office.properties import add_property

_SHARE_OF_TIME_LIMIT = 0.9
_KILLED = frozenset({-9, -15})
_NEXT_CALL = re.compile(r"^ *(?=(?:start|end|open|close|insert|set|draw|define)[A-Z]\w+ ?(?:\(|$))", re.MULTILINE)
_PROPERTY = re.compile(r"(?:^|, )((?:dc|dcterms|meta|librevenge|libwpd|draw|fo|style|svg|table):[^:,]+): ")
_CHARACTERS = {"insertSpace": " ", "insertTab": "\t", "insertLineBreak": "\n"}
_METADATA = {
    "dc:title": "title",
    "librevenge:descriptive-name": "title",
    "meta:initial-creator": "author",
    "dc:creator": "last_author",
    "dc:subject": "subject",
    "dc:description": "description",
    "librevenge:abstract": "description",
    "meta:keyword": "keywords",
    "dc:language": "language",
    "meta:creation-date": "created",
    "dc:date": "date",
    "librevenge:category": "category",
    "librevenge:company": "company",
    "librevenge:template": "template",
}


class Call(NamedTuple):
    name: str
    arguments: str

    @property
    def text(self) -> str:
        """The characters that it inserts."""
        return self.arguments if self.name == "insertText" else _CHARACTERS.get(self.name, "")

    @property
    def properties(self) -> dict[str, str]:
        parts = _PROPERTY.split(self.arguments)
        return dict(zip(parts[1::2], parts[2::2], strict=True))


def read_calls(program: str, source: Input, metadata: Metadata) -> Iterator[Call]:
    """The document's calls. Its properties are recorded on the way."""
    limits = source.limits
    result = run_program(
        [program, source.path.absolute()],
        seconds=limits.parse_seconds * _SHARE_OF_TIME_LIMIT,
        max_output=limits.max_characters,
        check=False,
    )
    if result.status in _KILLED:
        raise TransientParseError(describe_failure(program, result))
    if result.status and "password" in result.stderr.lower():
        raise EncryptedError(remedy="save a copy without its password")
    for printed in _NEXT_CALL.split(result.stdout.decode(errors="replace")):
        name, _, arguments = printed.partition("(")
        call = Call(name.strip(), arguments.rstrip().removesuffix(")"))
        if call.name == "setDocumentMetaData":
            for key, value in call.properties.items():
                if key in _METADATA:
                    add_property(metadata, _METADATA[key], value)
        yield call
    if result.status:
        raise ParseError(describe_failure(program, result), "check that it opens in its own program, and save it again")
