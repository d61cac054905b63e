"""Saying in plain words that an Office file is damaged."""

import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from zipfile import BadZipFile

from lxml.etree import XMLSyntaxError

from connector.errors import ParseError


def damaged(cause: object) -> ParseError:
    return ParseError(f"the file is damaged or incomplete: {cause}", "restore it, or save it again")


@contextmanager
def reporting_damage() -> Iterator[None]:
    """Translate what unpacking, XML and binary records raise when their input is broken."""
    try:
        yield
    except struct.error as error:
        raise damaged("a record is cut short") from error
    except (BadZipFile, zlib.error) as error:
        raise damaged("a part of it cannot be unpacked") from error
    except XMLSyntaxError as error:
        raise damaged("a part of it cannot be read") from error
