"""What the page and the API need of the program that serves them."""

from typing import Any, Protocol

from connector.api.retrieval import Retriever


class Backend(Protocol):
    """Called from any thread. A reload replaces `retriever`, so each request asks for it anew."""

    @property
    def retriever(self) -> Retriever: ...

    def activity(self) -> dict[str, Any]:
        """The fields of `connector.web.schema.DaemonState`."""

    def unfinished(self) -> dict[str, list[str]]:
        """For each source, why the index may lack something of it: see `connector.web.schema.Results.incomplete`."""

    def not_ready(self) -> str | None:
        """Why searches cannot be answered now, if so."""

    def metrics(self) -> bytes:
        """In Prometheus's text format."""
