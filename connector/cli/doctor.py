"""`doctor`."""

import os
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing
from importlib.metadata import version
from importlib.util import find_spec
from typing import NamedTuple

from typer import Exit

from connector.access.readers import Readers
from connector.api import assembly
from connector.cli import options
from connector.cli.terminal import inert, json_line, styled
from connector.config import Settings
from connector.embeddings.opening import open_model
from connector.errors import PagedexError
from connector.sources.base import Entry
from connector.sources.opening import open_source, without_secrets
from connector.sources.permissions.opening import open_permissions
from connector.strategies.routing.composite import CompositeParser

_EXTRAS = {
    "s3": "s3fs",
    "sftp": "paramiko",
    "smb": "smbprotocol",
    "ldap": "ldap3",
    "cluster": "distributed",
    "semantic": "onnxruntime",
    "aws": "botocore",
    "mcp": "mcp",
}
_OLDEST_SQLITE = (3, 34)


class Check(NamedTuple):
    """`state` is `ok`, `missing` for something optional, or `error`."""

    name: str
    state: str
    detail: str


def doctor(
    json: options.Json = False,
    config: options.Config = None,
    data: options.Data = None,
    url: options.Url = None,
    index_name: options.IndexName = None,
    verbose: options.Verbose = False,
) -> None:
    """Say what is installed and reachable, and how to get what is not. Exits with 1 if something needed is not."""
    settings = options.settings_from(config, data, url, index_name, verbose)
    checks = [
        *_basics(),
        *_parsers(assembly.composite_of(settings)),
        *_extras(),
        *_embeddings(settings),
        *_stores(settings),
    ]
    checks += _directory(settings)
    for check in checks:
        if json:
            json_line(check._asdict())
        else:
            style = {"ok": "good", "missing": "dim", "error": "bad"}[check.state]
            print(styled(f"{check.state:8}", style) + inert(f"{check.name:16} {check.detail}"))
    raise Exit(int(any(check.state == "error" for check in checks)))


def _basics() -> Iterator[Check]:
    yield Check("pagedex", "ok", f"{version('pagedex')} on Python {sys.version.split()[0]}")
    with closing(sqlite3.connect(":memory:")) as database:
        (has_fts5,) = database.execute("SELECT sqlite_compileoption_used('ENABLE_FTS5')").fetchone()
    if has_fts5 and sqlite3.sqlite_version_info >= _OLDEST_SQLITE:
        yield Check("SQLite", "ok", f"{sqlite3.sqlite_version} with FTS5")
    else:
        yield Check(
            "SQLite", "error", f"{sqlite3.sqlite_version}: use a Python whose SQLite is 3.34 or later, with FTS5"
        )
    try:
        import magic

        yield Check("libmagic", "ok", f"{magic.version() / 100:.2f}")
    except ImportError:
        yield Check("libmagic", "error", "not installed (apt install libmagic1, or brew install libmagic)")


def _parsers(composite: CompositeParser) -> Iterator[Check]:
    """Those that have no types until a rule gives them some, such as `tika`, are not missing."""
    remedies = {parser.name: parser.unavailable() for parser in composite.parsers}
    idle = {parser.name for parser in composite.parsers if not parser.media_types}
    yield Check("parsers", "ok", ", ".join(sorted(name for name, remedy in remedies.items() if not remedy)))
    for name, program in {"ocr": "Tesseract", "libreoffice": "LibreOffice"}.items():
        remedy = remedies.pop(name, None)
        yield Check(program, "missing" if remedy else "ok", remedy or "installed")
    for name in sorted(remedies.keys() - idle):
        if remedy := remedies[name]:
            yield Check(f"parser {name}", "missing", remedy)


def _extras() -> Iterator[Check]:
    for extra, module in _EXTRAS.items():
        if find_spec(module):
            yield Check(f"extra {extra}", "ok", f"{module} {version(module)}")
        else:
            yield Check(
                f"extra {extra}", "missing", f"pip install 'pagedex[{extra}]', or PAGEDEX_EXTRAS={extra} scripts/run"
            )


def _directory(settings: Settings) -> Iterator[Check]:
    if ldap := settings.access.ldap:
        try:
            if directory := Readers(settings.access).directory:
                directory.find(ldap.username or "nobody")
            yield Check("directory", "ok", ldap.url)
        except PagedexError as error:
            yield Check("directory", "error", str(error))


def _embeddings(settings: Settings) -> Iterator[Check]:
    if settings.embeddings:
        try:
            dimensions = open_model(settings.embeddings).embed_question("Does it work?").shape[1]
            yield Check("embeddings", "ok", f"{settings.embeddings.model}, with {dimensions} dimensions")
        except PagedexError as error:
            yield Check("embeddings", "error", str(error))


def _stores(settings: Settings) -> Iterator[Check]:
    data = assembly.destination_of(settings).data
    nearest = next(folder for folder in (data, *data.parents) if folder.exists())
    writable = nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)
    yield Check(
        "data folder", "ok" if writable else "error", f"{data}{'' if writable else ' cannot be written (pass --data)'}"
    )
    try:
        with assembly.index_of(settings) as index:
            yield Check("index", "ok", index.describe() + ("" if index.stamp() else ", not created yet"))
    except PagedexError as error:
        yield Check("index", "error", str(error))
    source_list = assembly.source_list_of(settings)
    for source in (source for source in source_list.sources() if source.name not in source_list.dormant()):
        try:
            with closing(open_source(source)) as opened:
                permissions = open_permissions(opened)
                first = next(iter(permissions.versioned(opened.walk()) if permissions else opened.walk()), None)
                if permissions and isinstance(first, Entry):
                    permissions.read(first.path)
            yield Check(f"source {source.name}", "ok", without_secrets(source.url))
        except PagedexError as error:
            yield Check(f"source {source.name}", "error", str(error))
