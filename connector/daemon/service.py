"""The daemon as the web page, the other commands and the signals see it."""

import logging
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import UTC, datetime
from queue import SimpleQueue
from typing import Any

from connector.access.readers import Readers
from connector.api import assembly
from connector.api.requests import IndexRequest, targets_of
from connector.api.retrieval import Retriever
from connector.config import Settings
from connector.daemon import progress
from connector.daemon.engine import Engine
from connector.daemon.logs import log_error
from connector.daemon.metrics import Counters
from connector.documents import timestamp
from connector.errors import ConfigError, LockedError, StoreError
from connector.execution.base import CancelToken
from connector.index.base import Index
from connector.ingest.extract.extractor import Extractor
from connector.ingest.state.source_list import SourceList
from connector.ingest.sync.report import Options, Report
from connector.sources.opening import open_source
from connector.sources.settings import SourceSettings

log = logging.getLogger(__name__)

_TICK_SECONDS = 0.05
_READER_RETRY_SECONDS = 1
_FIXED_AT_START = ("listen", "token", "allowed_hosts", "log_format")


@dataclass(frozen=True)
class _Prepared:
    """What a configuration needs that can be had, or found wrong, while an engine still runs under another."""

    settings: Settings
    source_list: SourceList
    sources: list[SourceSettings]
    index: Index
    reader: Index
    extractor: Extractor
    resources: ExitStack


class Daemon:
    """Its caller holds the destination's lock. `given` are the sources on the command line; none means all."""

    def __init__(self, settings: Settings, read_again: Callable[[], Settings], given: Sequence[str]) -> None:
        self._read_again = read_again
        self._given = given
        self._destination = assembly.destination_of(settings)
        self._counters = Counters(lambda: self.retriever.status(may_be_recent=True) | {"daemon": self.activity()})
        self._started = timestamp(datetime.now(UTC))
        self._stopping = False
        self._reloads: SimpleQueue[Future[None]] = SimpleQueue()
        self._resources = ExitStack()
        self._switch_to(self._prepare(settings, previous=None), trouble="the index has not been contacted yet")

    def run(self) -> None:
        """Until it is asked to stop."""
        try:
            while not self._stopping:
                if self._reloads.empty():
                    self.engine.tick()
                    time.sleep(_TICK_SECONDS)
                else:
                    self._reload(self._reloads.get())
            log.info("stopping")
        finally:
            self.engine.stop()

    def ask_to_stop(self) -> None:
        """Safe in a signal handler."""
        self._stopping = True

    def ask_to_reload(self) -> Future[None]:
        """Safe in a signal handler."""
        done: Future[None] = Future()
        self._reloads.put(done)
        return done

    def close(self, seconds: float) -> bool:
        """End the workers, and say whether all passes ended in time."""
        self.engine.stop()
        self._extractor.executor.close()
        deadline = time.monotonic() + seconds
        if idle := self._await_idle(lambda: time.monotonic() > deadline):
            self._resources.close()
        return idle

    def not_ready(self) -> str | None:
        return self.engine.trouble

    def metrics(self) -> bytes:
        return self._counters.text()

    def handle(self, request: dict[str, Any], token: CancelToken, report: Report) -> Any:
        """A request from the control socket."""
        if request["command"] == "status":
            return self.activity()
        if request["command"] == "remove":
            return self.engine.remove(request["source"], token)
        file = self.engine.settings.file
        if request["overrides"] or request["config"] not in {None, file and str(file.resolve())}:
            message = f"{self._destination.holder()} is writing to this index, with settings of its own"
            raise LockedError(message, f"leave out {', '.join(request['overrides']) or '-c'}, or stop it")
        if request["config"] and self._read_again() != self.engine.settings:  # the command means the file as it is now
            self.ask_to_reload().result()
        asked = IndexRequest(**request["request"], options=Options(**request["options"]))
        self.engine.index(asked, token, report)
        return None

    def _reload(self, done: Future[None]) -> None:
        """Switch to new settings, unless they are wrong."""
        old = self.engine
        try:
            settings = self._read_again()
            if assembly.destination_of(settings) != self._destination:
                raise ConfigError("it names another index or data folder", "restart to switch to them")
            prepared = self._prepare(settings, old)
        except Exception as error:
            log_error(error, "the new configuration is invalid, so the old one stays")
            done.set_exception(error)
            return
        for key in _FIXED_AT_START:
            if getattr(settings.daemon, key) != getattr(old.settings.daemon, key):
                log.warning("daemon.%s has changed, which takes effect at the next start", key)
        old.stop()
        if self._await_idle(lambda: self._stopping):
            self._switch_to(prepared, old.trouble)
            log.info("the configuration was reloaded")
        else:
            prepared.resources.close()
        done.set_result(None)

    def _await_idle(self, give_up: Callable[[], bool]) -> bool:
        while self.engine.running.all():
            if give_up():
                return False
            time.sleep(_TICK_SECONDS)
        return True

    def _prepare(self, settings: Settings, previous: Engine | None) -> _Prepared:
        composite, source_list = assembly.composite_of(settings), assembly.source_list_of(settings)
        with ExitStack() as resources:
            index = reader = resources.enter_context(assembly.index_of(settings))
            if settings.elasticsearch.configured:
                reader = resources.enter_context(assembly.index_of(settings, _READER_RETRY_SECONDS))
            if not self._given:
                targets = source_list.resolve()
            elif previous:
                known = {source.name for source in source_list.sources()} - set(source_list.dormant())
                targets = [source_list.target(name) for name in previous.followed.targets() if name in known]
            else:
                request = IndexRequest(sources=self._given)
                try:
                    targets = targets_of(request, source_list, composite, reader)
                except StoreError:  # the daemon waits for its server, so new sources are named without asking it
                    targets = targets_of(request, source_list, composite)
            sources = [target.source for target in targets]
            if previous:
                sources = list(map(previous.followed.with_secrets, sources))
            for source in sources:
                open_source(source).close()
            if settings.access.user_header and not (settings.daemon.token or "").strip():
                remedy = "set daemon.token, and let the proxy send it as Authorization: Bearer TOKEN"
                raise ConfigError("access.user_header is believed only together with the token", remedy)
            Readers(settings.access)  # refuses a missing package or certificate
            extractor = assembly.extractor_of(settings, composite, self._destination.scratch)
            resources.callback(extractor.close)
            source_list.save(source.name for source in sources)
            return _Prepared(settings, source_list, sources, index, reader, extractor, resources.pop_all())

    def _switch_to(self, new: _Prepared, trouble: str | None) -> None:
        indexer = assembly.indexer_of(new.settings, new.index, new.extractor)
        new.resources.callback(indexer.close)
        engine = Engine(new.settings, indexer, new.reader, self._counters, trouble)
        engine.followed.add(new.source_list, new.sources)

        self._extractor = new.extractor
        self.retriever = Retriever(new.settings, new.reader, new.extractor, engine.followed.source)
        self.engine, self._resources, old_resources = engine, new.resources, self._resources
        old_resources.close()
        log.info("sources: %s", ", ".join(engine.followed.targets()) or "none yet (run: pagedex index FOLDER)")

    def unfinished(self) -> dict[str, list[str]]:
        return progress.unfinished(self.engine)

    def activity(self) -> dict[str, Any]:
        return progress.activity(self.engine) | {"started": self._started}
