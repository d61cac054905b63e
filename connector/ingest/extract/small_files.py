"""Reading small files and members, many to a round trip: for each, the trip to a worker costs more than the work.

It only saves time. Whatever a worker does not get through without trouble is left out, and is then read by itself.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from connector.documents import FileInfo
from connector.execution.base import CancelToken, Executor, Task, WorkerLostError
from connector.execution.runner import Finished
from connector.execution.tasks import Examine, ParseAhead, Several
from connector.media.tree import MediaTypes
from connector.model import Limits
from connector.parsers.base import Parser
from connector.strategies.attempt import Attempt
from connector.strategies.names import is_built_in
from connector.strategies.routing.composite import Choice

SMALL_BYTES = 32_000
FILES_AT_ONCE = 64

_MAX_COST = 5


def early_parser(choice: Choice, info: FileInfo) -> Parser | None:
    """The parser that may be run before the strategy has asked for it: its first, if that is built in and cheap."""
    if not info.checksum or not info.size or not choice.leaves:
        return None
    parser = choice.leaves[0]
    return parser if parser.cost <= _MAX_COST and is_built_in(parser) else None


@dataclass(frozen=True)
class SmallFileReader:
    """For an executor that is local. The caller numbers the files, and gets each answer under the same number."""

    executor: Executor
    types: MediaTypes
    limits: Limits
    token: CancelToken

    def examine(self, files: Mapping[int, tuple[Path, str]]) -> dict[int, FileInfo]:
        """Each file is given as where its bytes are, and its location."""
        tasks = {
            at: Examine(path, location.rpartition("/")[2], self.types, self.limits)
            for at, (path, location) in files.items()
        }
        return self._call(tasks)

    def parse(self, attempts: Mapping[int, Attempt]) -> dict[int, Finished]:
        answers = self._call({at: ParseAhead(attempt) for at, attempt in attempts.items()})
        return {at: Finished(attempts[at], *answer) for at, answer in answers.items()}

    def _call(self, tasks: Mapping[int, Task[Any]]) -> dict[int, Any]:
        with suppress(WorkerLostError):
            values = self.executor.call(Several(tuple(tasks.values())), self.limits, self.token) if tasks else []
            return {at: value for at, value in zip(tasks, values, strict=False) if value is not None}
        return {}
