"""What `/metrics` serves."""

from collections.abc import Callable, Iterator
from datetime import datetime
from typing import Any

from prometheus_client import CollectorRegistry, Counter, ProcessCollector, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from connector.ingest.state.rows import TROUBLED
from connector.ingest.sync.report import CHANGES, Report

_BY_SOURCE = {
    "files": ("pagedex_files", "Files in the index, without their members."),
    "pages": ("pagedex_pages", "Pages in the index."),
    "held": ("pagedex_held_deletions", "Deletions that wait for --allow-mass-delete."),
}
_BY_STAGE = {
    "files": ("pagedex_pending_files", "Files that wait for a later stage."),
    "pages": ("pagedex_pending_pages", "Pages that wait for a later stage."),
    "seconds_left": ("pagedex_pending_seconds", "How long a later stage will take at its latest pace."),
}


class Counters:
    """What has happened since the daemon started. They go up as each pass ends."""

    def __init__(self, status: Callable[[], dict[str, Any]]) -> None:
        registry = self._registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        registry.register(_Gauges(status))
        self._changes = Counter("pagedex_changes", "Files that passes have changed.", ["change"], registry=registry)
        self._parsed = Counter("pagedex_parsed_files", "Files that a parser ran on.", registry=registry)
        self._written = Counter("pagedex_written_pages", "Pages written to the index.", registry=registry)
        self._failures = Counter("pagedex_failures", "Problems that passes have met.", ["cause"], registry=registry)
        self.errors = Counter("pagedex_pass_errors", "Passes that could not finish.", ["cause"], registry=registry)
        for cause in (*TROUBLED, "unreadable", "unlisted", "held"):
            self._failures.labels(cause)
        for cause in ("index", "other"):
            self.errors.labels(cause)

    def count(self, report: Report) -> None:
        for change in CHANGES:
            self._changes.labels(change).inc(getattr(report, change))
        self._parsed.inc(report.parsed)
        self._written.inc(report.pages)
        for cause, number in report.failures.items():
            self._failures.labels(cause).inc(number)

    def text(self) -> bytes:
        return generate_latest(self._registry)


class _Gauges(Collector):
    def __init__(self, status: Callable[[], dict[str, Any]]) -> None:
        self._status = status

    def collect(self) -> Iterator[GaugeMetricFamily]:
        status = self._status()
        sources, daemon = status["sources"], status["daemon"]
        for key, (name, meaning) in _BY_SOURCE.items():
            gauge = GaugeMetricFamily(name, meaning, labels=["source"])
            for source in sources:
                gauge.add_metric([source["name"]], source[key])
            yield gauge
        failed = GaugeMetricFamily(
            "pagedex_failed_files", "Files that are not wholly indexed.", labels=["source", "cause"]
        )
        good = GaugeMetricFamily(
            "pagedex_last_good_pass_timestamp_seconds", "When a whole pass last finished, or 0.", labels=["source"]
        )
        watched = GaugeMetricFamily("pagedex_watched", "Whether file events are received.", labels=["source"])
        for source in sources:
            watched.add_metric([source["name"]], source["name"] in daemon["watched"])
            for cause in TROUBLED:
                failed.add_metric([source["name"], cause], source["statuses"].get(cause, 0))
            finished = source["last_good_pass"]
            good.add_metric([source["name"]], datetime.fromisoformat(finished).timestamp() if finished else 0)
        yield from (failed, good, watched)
        for key, (name, meaning) in _BY_STAGE.items():
            gauge = GaugeMetricFamily(name, meaning, labels=["stage"])
            for stage in status.get("stages", ()):
                if stage[key] is not None:
                    gauge.add_metric([stage["name"]], stage[key])
            yield gauge
        yield GaugeMetricFamily("pagedex_queue_files", "Files and changes that wait their turn.", daemon["backlog"])
        yield GaugeMetricFamily(
            "pagedex_lag_seconds", "The age of the oldest change not yet indexed.", daemon["lag_seconds"]
        )
        yield GaugeMetricFamily("pagedex_index_up", "Whether the index can be used.", daemon["error"] is None)
