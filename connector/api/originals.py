"""What reads and draws original files, set up when it is first needed."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, NamedTuple

from connector.api import assembly
from connector.config import Settings
from connector.documents import PageDocument

if TYPE_CHECKING:
    from connector.ingest.extract.extractor import Extractor
    from connector.originals.files import Files
    from connector.originals.page_blocks import PageBlocks
    from connector.originals.pictures import Pictures
    from connector.sources.settings import SourceSettings

PICTURE_WIDTH = 1600


class _Parts(NamedTuple):
    files: Files
    pictures: Pictures
    blocks: PageBlocks


class Originals:
    """Without an `extractor`, it starts workers of its own, and `close` ends them. It checks no permissions.

    `first_page` gives a file's first document by `file.id`, and `source` a source's settings by its name.
    """

    def __init__(
        self,
        settings: Settings,
        extractor: Extractor | None,
        first_page: Callable[[str], PageDocument],
        source: Callable[[str], SourceSettings | None],
    ) -> None:
        self._settings = settings
        self._extractor = extractor
        self._first_page = first_page
        self._source = source
        self._parts: _Parts | None = None
        self._resources = ExitStack()
        self._lock = Lock()

    @property
    def files(self) -> Files:
        return self._opened().files

    @property
    def pictures(self) -> Pictures:
        return self._opened().pictures

    @property
    def blocks(self) -> PageBlocks:
        return self._opened().blocks

    def close(self) -> None:
        self._resources.close()

    def _opened(self) -> _Parts:
        from connector.originals.files import Files
        from connector.originals.page_blocks import PageBlocks
        from connector.originals.pictures import Pictures

        with self._lock:
            if not self._parts:
                files = Files(self._extractor or self._own_extractor(), self._first_page, self._source)
                self._parts = _Parts(files, Pictures(files, PICTURE_WIDTH), PageBlocks(files))
            return self._parts

    def _own_extractor(self) -> Extractor:
        from tempfile import TemporaryDirectory

        settings, hold = self._settings.changed(cluster=""), self._resources.enter_context
        composite = assembly.composite_of(settings)
        scratch = Path(hold(TemporaryDirectory(prefix="pagedex-")))
        return hold(closing(assembly.extractor_of(settings, composite, scratch)))
