"""Parsing files without an index."""

import os
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

from connector.api import assembly
from connector.api.assembly import Config
from connector.blocks.types import Block
from connector.config import Settings
from connector.errors import ConfigError, ParseError, SourceError
from connector.execution.base import CancelToken, WorkerLostError
from connector.execution.threads import Threads
from connector.ingest.extract.extractor import Extractor
from connector.ingest.extract.jobs import Extracted
from connector.ingest.placement import placement_of
from connector.model import Document, Page, display_path
from connector.parsers.base import Input, Parser
from connector.sources.opening import default_name, normalize_url, open_source, relative_to, without_secrets
from connector.sources.settings import SourceSettings
from connector.strategies.base import error_for
from connector.strategies.names import checked
from connector.strategies.routing.composite import CompositeParser

_PAGES_PER_TASK = 25


@dataclass(frozen=True)
class Parsed:
    """A file or one of its members: what its bytes say, and its finished documents.

    `source` is the file itself, and not a member. It can be read until the next `Parsed` is asked for.
    """

    found: Extracted
    documents: list[Document]
    source: Input | None = None


class FileParser:
    """Parses files as `index` would. A file in a configured source gets that source's name, paths and strategy."""

    def __init__(
        self, settings: Settings, extractor: Extractor, strategy: str | Parser | None, keep_xhtml: bool
    ) -> None:
        self.extractor = extractor
        self.token = CancelToken()
        self._sources = settings.sources
        self._strategy = strategy
        self._keep_xhtml = keep_xhtml

    def parse(self, given: str) -> Generator[Parsed, None, None]:
        """The file, then its members. Raises `SourceError` if it cannot be read."""
        settings, path, location = self._locate(given)
        strategy, extractor = self._strategy or settings.strategy, self.extractor
        with closing(open_source(settings)) as source:
            entry = source.stat(path)
            placement = placement_of(source, entry)
            with extractor.executor.stage(source, entry, extractor.scratch) as file:
                try:
                    info = extractor.examine(file, location, self.token)
                except OSError as error:
                    raise SourceError(f"{placement.real}: {error.strerror}", "check its permissions") from error
                except WorkerLostError as lost:
                    raise SourceError(f"{placement.real}: {lost.message}", lost.remedy) from lost
                job = extractor.job(location, info, strategy)
                for found in extractor.extract(job, file, self.token, keep_xhtml=self._keep_xhtml):
                    assert isinstance(found, Extracted)
                    documents = [document.as_json() for document in found.placed(placement)]
                    yield Parsed(found, documents, None if found.job.member else extractor.input(job, file))

    def blocks(self, parsed: Parsed) -> Iterator[Sequence[Block]]:
        """Each page's blocks. Workers read a PDF's pages again for theirs; where that fails, the parsed ones stand."""
        from connector.originals.pdf_blocks import ReadBlocks, is_worth_reading

        def read(pages: Sequence[Page]) -> list[Sequence[Block]]:
            found: dict[int, list[Block]] = {}
            numbers = [page.number for page in pages if is_worth_reading(page, parsed.found.content)]
            if numbers and parsed.source:
                with suppress(ParseError, WorkerLostError):
                    task = ReadBlocks(parsed.source, numbers)
                    found = self.extractor.executor.call(task, self.extractor.limits, self.token)
            return [found.get(page.number) or page.blocks for page in pages]

        pages = parsed.found.result.pages if parsed.found.result else ()
        runs = (pages[start : start + _PAGES_PER_TASK] for start in range(0, len(pages), _PAGES_PER_TASK))
        with closing(Threads(self.extractor.executor.size)) as threads:
            yield from chain.from_iterable(threads.map(read, runs))

    def _locate(self, given: str) -> tuple[SourceSettings, bytes, str]:
        """The source, the path in it, and what rules match: outside any source, the path from the current folder."""
        url = normalize_url(given)
        if os.path.isabs(url) and not os.path.isfile(url):
            cause = "not a regular file" if os.path.exists(url) else "no such file"
            raise ConfigError(f"{given}: {cause}", "for a folder, run: pagedex index" if os.path.isdir(url) else None)
        inside = [(path, source) for source in self._sources if (path := relative_to(url, source.url))]
        if inside:
            path, source = min(inside, key=lambda found: len(found[0]))
            return replace(source, name=source.name or default_name(source.url)), path, display_path(path)
        folder = url.rpartition("/")[0] or "/"
        if not (path := relative_to(url, folder) or b""):
            raise ConfigError(f"{without_secrets(given)} does not name a file")
        location = relative_to(url, os.getcwd()) or path
        return SourceSettings(url=folder, name=default_name(folder)), path, display_path(location)


@contextmanager
def file_parser(
    settings: Settings,
    strategy: str | Parser | None = None,
    *,
    composite: CompositeParser | None = None,
    keep_xhtml: bool = False,
) -> Iterator[FileParser]:
    composite = composite or assembly.composite_of(settings)
    assembly.check_strategy(composite, strategy)
    with (
        TemporaryDirectory(prefix="pagedex-", ignore_cleanup_errors=True) as scratch,
        closing(assembly.extractor_of(settings, composite, Path(scratch))) as extractor,
    ):
        parser = FileParser(settings, extractor, strategy, keep_xhtml)
        try:
            yield parser
        finally:
            parser.token.cancelled.set()


def parse(
    path: str | os.PathLike[str],
    *,
    parser: Parser | None = None,
    strategy: str | Parser | None = None,
    preset: str | None = None,
    docx_pages: str | None = None,
    config: Config = None,
) -> list[Page]:
    """A file's pages, parsed in worker processes under the limits.

    Raises `ParseError` unless the whole file was read: `parse_documents` also gives partial pages, and attachments.
    """
    with (
        _parser_for(parser, strategy, preset, docx_pages, config) as files,
        closing(files.parse(os.fspath(path))) as family,
    ):
        result = next(family).found.result
    assert result
    if result.failure:
        raise error_for(
            replace(result.failure, message=f"{without_secrets(os.fspath(path))}: {result.failure.message}")
        )
    return list(result.pages)


def parse_documents(
    path: str | os.PathLike[str],
    *,
    parser: Parser | None = None,
    strategy: str | Parser | None = None,
    preset: str | None = None,
    docx_pages: str | None = None,
    config: Config = None,
) -> list[Document]:
    """The page documents of a file and of its members. A failure is in their `parse` field, and is not raised."""
    with _parser_for(parser, strategy, preset, docx_pages, config) as files:
        return [deepcopy(document) for parsed in files.parse(os.fspath(path)) for document in parsed.documents]


@contextmanager
def _parser_for(
    parser: Parser | None, strategy: str | Parser | None, preset: str | None, docx_pages: str | None, config: Config
) -> Iterator[FileParser]:
    settings = assembly.settings_of(config).changed(preset=preset, docx_pages=docx_pages)
    for given in filter(None, (parser, strategy)):
        checked(given)
    if isinstance(parser, CompositeParser):
        if preset or docx_pages:
            remedy = 'give it preset=..., or get_parser("docx", pages=...) among its parsers'
            raise ConfigError("preset and docx_pages do not change a CompositeParser", remedy)
        with file_parser(settings, strategy, composite=parser) as files:
            yield files
    elif parser and strategy:
        raise ConfigError("give either a parser or a strategy, unless the parser is a CompositeParser")
    else:
        with file_parser(settings, parser or strategy) as files:
            yield files
