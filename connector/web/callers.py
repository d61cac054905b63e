"""Who made the request that is being answered, and the backend as they may use it."""

from contextvars import ContextVar
from typing import Any, NamedTuple

from connector.access.readers import ANONYMOUS, Reader
from connector.api.retrieval import Retriever
from connector.web.backend import Backend


class Caller(NamedTuple):
    """An `admin` may see the status, which names files of every source. `has_session` is true after a sign-in."""

    reader: Reader = ANONYMOUS
    admin: bool = False
    has_session: bool = False


CALLER: ContextVar[Caller] = ContextVar("caller")
"""`Guard` sets it for each request. It has no default, so code that runs outside a request can read nothing."""


class CallersBackend:
    """The only backend that routes get, so that a new route is restricted without doing anything for it."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    @property
    def retriever(self) -> Retriever:
        caller = CALLER.get()
        return self._backend.retriever.for_reader(caller.reader, admin=caller.admin)

    def activity(self) -> dict[str, Any]:
        self.retriever.require_admin()
        return self._backend.activity()

    def unfinished(self) -> dict[str, list[str]]:
        return self.retriever.visible_causes(self._backend.unfinished())

    def not_ready(self) -> str | None:
        return self._backend.not_ready()

    def metrics(self) -> bytes:
        self.retriever.require_admin()
        return self._backend.metrics()
