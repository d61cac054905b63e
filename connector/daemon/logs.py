"""The daemon's log: one line for each record on standard error, as text or as JSON."""

import json
import logging
from collections.abc import Callable
from datetime import UTC, datetime

from connector.errors import PagedexError
from connector.ingest.sync.report import CHANGES, Report

log = logging.getLogger(__name__)


class _Lines(logging.Formatter):
    def __init__(self, log_format: str, inert: Callable[[str], str]) -> None:
        super().__init__()
        self._json = log_format == "json"
        self._inert = inert

    def format(self, record: logging.LogRecord) -> str:
        moment = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        line = {"time": moment, "level": record.levelname.lower(), "message": record.getMessage()}
        if record.exc_info:
            line["traceback"] = self.formatException(record.exc_info)
        if self._json:
            return json.dumps(line | vars(record).get("fields", {}))
        return self._inert(" ".join(line.values()))


def set_up(log_format: str, verbose: bool, inert: Callable[[str], str]) -> None:
    """`inert` keeps text on one line. Other libraries' records are dropped: they hold URLs and headers."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Lines(log_format, inert))
    logging.captureWarnings(True)
    logging.getLogger().addHandler(logging.NullHandler())
    levels = {"connector": logging.DEBUG if verbose else logging.INFO, "uvicorn.error": logging.ERROR}
    for name, level in levels.items():
        logging.getLogger(name).handlers = [handler]
        logging.getLogger(name).setLevel(level)


def log_pass(report: Report, advise: Callable[[str], str]) -> None:
    report.advise(advise)
    for problem in report.problems:
        remedy = f" ({problem.remedy})" if problem.remedy else ""
        log.warning("%s: %s%s", problem.path, problem.error, remedy, extra={"fields": problem._asdict()})
    if (more := sum(report.failures.values()) - len(report.problems)) > 0:
        log.warning("and %d more (%s)", more, advise("see: pagedex status --failed"))
    counts = report.counts()
    changed = ", ".join(f"{counts[kind]} {kind}" for kind in (*CHANGES, "failed") if counts[kind])
    level = logging.INFO if changed else logging.DEBUG
    log.log(level, "pass finished in %.1f s: %s", report.seconds, changed or "no change", extra={"fields": counts})


def log_error(
    error: Exception, context: str = "work stopped, and will be tried again", unless: str | None = None
) -> str:
    """Returns the cause, which is logged `unless` it is that one. Only what was not foreseen gets a traceback."""
    foreseen = isinstance(error, PagedexError)
    cause = str(error) if foreseen else f"{type(error).__name__}: {error}"
    if cause != unless:
        log.error("%s: %s", context, cause, exc_info=None if foreseen else error)
    return cause
