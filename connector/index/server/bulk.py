"""Bulk requests of bounded size, with every item checked."""

import json
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from connector.errors import StoreError
from connector.index.server.connection import Connection, Json, RejectedError, TransientError
from connector.model import Document

_MAX_ACTIONS = 5000
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


class Action(NamedTuple):
    file_id: str
    lines: bytes


def document_id(file_id: str, number: int) -> str:
    return f"{file_id}:{number}"


def json_lines(*objects: Json) -> bytes:
    return "".join(f"{_encode(each)}\n" for each in objects).encode()


def index_action(document: Document) -> Action:
    file_id = document["file"]["id"]
    return Action(file_id, json_lines({"index": {"_id": document_id(file_id, document["page"]["number"])}}, document))


def update_action(file_id: str, number: int, script: Json) -> Action:
    return Action(file_id, json_lines({"update": {"_id": document_id(file_id, number)}}, {"script": script}))


def delete_action(file_id: str, number: int) -> Action:
    return Action(file_id, json_lines({"delete": {"_id": document_id(file_id, number)}}))


def _one_ahead(batches: Iterator[list[Action]]) -> Iterator[list[Action]]:
    """The next batch is made while the server works on this one."""
    batch = next(batches, None)
    with ThreadPoolExecutor(1, thread_name_prefix="pagedex-bulk") as thread:
        while batch:
            following = thread.submit(next, batches, None)
            yield batch
            batch = following.result()


class Bulk:
    """Writes through an alias, since a write to a missing index would create it without the mapping."""

    def __init__(self, connection: Connection, alias: str, pipeline: str | None) -> None:
        self._connection = connection
        self._alias = alias
        self._pipeline = {"pipeline": pipeline} if pipeline else {}
        self._limit = connection.settings.bulk_bytes

    def run(self, actions: Iterable[Action]) -> dict[str, str]:
        """Carry out every action. Returns the cause, by `file.id`, of those that the server refused for good."""
        refused: dict[str, str] = {}
        for batch in _one_ahead(self._batches(actions)):
            while batch:  # the time allowed for retries starts again whenever some items get through
                batch = self._connection.retry(lambda: self._send(batch, refused))  # noqa: B023
        return refused

    def _batches(self, actions: Iterable[Action]) -> Iterator[list[Action]]:
        batch: list[Action] = []
        size = 0
        for action in actions:
            if batch and (size + len(action.lines) > self._limit or len(batch) == _MAX_ACTIONS):
                yield batch
                batch, size = [], 0
            batch.append(action)
            size += len(action.lines)
        if batch:
            yield batch

    def _send(self, batch: list[Action], refused: dict[str, str]) -> list[Action]:
        """Send the batch once, and return what has to be sent again."""
        body = b"".join(action.lines for action in batch)
        params = {"require_alias": "true", "filter_path": "items.*.status,items.*.error", **self._pipeline}
        try:
            answer = self._connection.send("POST", f"/{self._alias}/_bulk", body, tolerate=(), **params)
        except RejectedError as error:
            if error.status != 413:
                raise
            refused |= self._send_smaller(batch, len(body))
            return []
        items = [outcome for item in answer.get("items", ()) for outcome in item.values()]
        if len(items) != len(batch):
            raise StoreError(f"{self._connection.settings.address} answered for {len(items)} of {len(batch)} pages")
        return self._unfinished(batch, items, refused)

    def _send_smaller(self, batch: list[Action], size: int) -> dict[str, str]:
        if len(batch) == 1:
            return {batch[0].file_id: f"a page of {size:,} bytes is more than the server takes in one request"}
        self._limit = min(self._limit, size // 2)
        return self.run(batch)

    def _unfinished(self, batch: list[Action], items: list[Json], refused: dict[str, str]) -> list[Action]:
        again = []
        for action, item in zip(batch, items, strict=True):
            if "error" not in item:  # deleting a page that is not there has the status 404, and no error
                continue
            fault = self._connection.fault(item["status"], item["error"])
            if isinstance(fault, TransientError):
                again.append(action)
                if len(again) == len(batch):
                    raise fault
            elif not isinstance(fault, RejectedError):
                raise fault
            elif "pipeline with id" in fault.message:
                raise StoreError(fault.message, "create the ingest pipeline, or correct elasticsearch.pipeline")
            else:
                refused.setdefault(action.file_id, fault.message)
        return again
