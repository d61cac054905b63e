"""Sending a request, which is all that Elasticsearch and OpenSearch differ in, and reading the server's faults."""

import base64
import logging
import math
import threading
from collections.abc import Callable, Container, Mapping
from typing import Any, TypeAlias, TypeVar
from urllib.parse import quote, urlencode

import elastic_transport
import tenacity
from elasticsearch import ApiError, Elasticsearch, UnsupportedProductError

from connector.errors import PagedexError, QueryError, StoreError, StoreUnavailableError
from connector.index import cancellation
from connector.index.server.client import make_client
from connector.index.settings import ServerSettings
from connector.index.stored import missing_index

Json: TypeAlias = dict[str, Any]
_T = TypeVar("_T")

_OLDEST = {"Elasticsearch": 8, "OpenSearch": 2}
_FIRST_CONTACT_SECONDS = 3  # a server that has never answered is more likely mistyped than restarting
_TRANSIENT_STATUSES = frozenset({408, 429, 502, 503, 504})
_TRANSIENT_KINDS = frozenset({"illegal_index_shard_state_exception", "search_context_missing_exception"})
_log = logging.getLogger(__name__)


class TransientError(StoreUnavailableError):
    """A fault that may be over in a moment."""


class RejectedError(StoreError):
    """The server will not take this request, or this item of a bulk request."""

    status = 400


class TooManyBucketsError(StoreError):
    """An aggregation is past the server's `search.max_buckets`."""


class Connection:
    """Finds out at the first request which product the server is."""

    def __init__(self, settings: ServerSettings) -> None:
        self.settings = settings
        self._client: Elasticsearch | None = None
        self._product: str | None = None
        self._closing = threading.Event()

    def request(
        self, method: str, path: str, body: Json | bytes | None = None, *, tolerate: Container[int] = (), **params: str
    ) -> Json:
        """The server's answer, after retrying transient errors. With a status in `tolerate` it is empty."""
        return self.retry(lambda: self.send(method, path, body, tolerate=tolerate, **params))

    def retry(self, action: Callable[[], _T]) -> _T:
        """Closing the connection from another thread ends the waiting."""
        closing = self._closing

        def give_up(state: tenacity.RetryCallState) -> bool:
            seconds = min(self.settings.retry_seconds, math.inf if self._product else _FIRST_CONTACT_SECONDS)
            return closing.is_set() or tenacity.stop_before_delay(seconds)(state)

        return tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(TransientError),
            wait=tenacity.wait_exponential(multiplier=0.1, max=5) + tenacity.wait_random(0, 0.1),
            stop=give_up,
            sleep=tenacity.sleep_using_event(closing),
            before_sleep=lambda state: _log.debug("retrying: %s", state.outcome and state.outcome.exception()),
            reraise=True,
        )(action)

    def send(
        self, method: str, path: str, body: Json | bytes | None = None, *, tolerate: Container[int] = (), **params: str
    ) -> Json:
        """One try. A body of bytes is lines of JSON."""
        cancellation.check()
        try:
            self._product = self._product or self._identify()
            status, answer = self._exchange(method, quote(path), body, params)
        except elastic_transport.TlsError as error:
            cancellation.check()
            remedy = "set elasticsearch.ca_certificate to the server's CA file, or use http:// if it has no TLS"
            if self.settings.ca_certificate:
                remedy = (
                    "check that elasticsearch.ca_certificate signed the server's certificate, and for this host name"
                )
            raise StoreError(
                f"no secure connection to {self.settings.address}: {_root_cause(error)}", remedy
            ) from error
        except (elastic_transport.SerializationError, UnsupportedProductError) as error:
            raise self._not_a_search_server() from error
        except elastic_transport.TransportError as error:
            remedy = "check that the server is running, and whether it wants http:// or https://"
            raise TransientError(f"cannot reach {self.settings.address}: {_root_cause(error)}", remedy) from error
        if status in tolerate:
            return {}
        if status >= 300:
            raise self.fault(status, _error_in(answer) if isinstance(answer, dict) else None)
        if not isinstance(answer, dict):
            raise self._not_a_search_server()
        return answer

    def fault(self, status: int, error: object) -> PagedexError:
        """The error for a failed request or item."""
        kinds, reason = _explain(error)
        address, said = self.settings.address, f"HTTP {status}{': ' if reason else ''}{reason}"
        if "cluster_block_exception" in kinds and status != 503:
            return StoreUnavailableError(
                f"the index at {self.settings.destination} is blocked: {reason}",
                "free disk space on the server, or lift the index.blocks setting",
            )
        if "search.allow_expensive_queries" in reason:
            return QueryError(
                f"this search needs a kind of query that {address} forbids: {reason}",
                "leave out wildcards and filters on parts of names, or set search.allow_expensive_queries to true",
            )
        if "too_many_buckets_exception" in kinds:
            return TooManyBucketsError(f"{address} cannot count so much: {reason}", "raise its search.max_buckets")
        if status in _TRANSIENT_STATUSES or not _TRANSIENT_KINDS.isdisjoint(kinds):
            return TransientError(f"{address} is busy or unavailable: {said}", "try again later")
        if status == 401:
            remedy = "set elasticsearch.api_key, or username and password, to what the server accepts"
            return StoreError(f"{address} refused the credentials", remedy)
        if status == 403 and self.settings.aws_region:
            remedy = "check elasticsearch.aws_region, the credentials, and the domain's access policy"
            return StoreError(f"{address} denied the signed request: {said}", remedy)
        if status == 403:
            return StoreError(f"{address} denied the request: {said}", "docs/elasticsearch.md lists the privileges")
        if "index_not_found_exception" in kinds:
            return missing_index(self.settings.destination)
        if "index_closed_exception" in kinds:
            return StoreUnavailableError(f"the index at {self.settings.destination} is closed", "open it")
        rejected = RejectedError(f"{address} rejected the request: {said}")
        rejected.status = status
        return rejected

    def close(self) -> None:
        self._closing.set()
        self._closing = threading.Event()
        if self._client:
            self._client.close()
        self._client = self._product = None

    def _identify(self) -> str:
        """Elasticsearch names itself in a header, also to a user who may not read its version."""
        reply = self._connect().transport.perform_request(
            "GET",
            "/",
            headers={"accept": "application/json", **_authorization(self.settings)},
            request_timeout=self.settings.timeout,
        )
        status, answer = reply.meta.status, reply.body if isinstance(reply.body, dict) else {}
        if status == 401 or status in _TRANSIENT_STATUSES:
            raise self.fault(status, answer.get("error"))
        product = "Elasticsearch" if reply.meta.headers.get("x-elastic-product") == "Elasticsearch" else "OpenSearch"
        if status == 403:
            return product
        version = answer.get("version")
        if not isinstance(version, dict) or not (major := str(version.get("number")).partition(".")[0]).isdecimal():
            raise self._not_a_search_server()
        # OpenSearch can be set to report version 7.10.2, for old clients.
        if int(major) < _OLDEST[product] and (product, version["number"]) != ("OpenSearch", "7.10.2"):
            raise StoreError(
                f"{self.settings.address} runs {product} {version['number']}",
                f"Pagedex needs {product} {_OLDEST[product]} or later",
            )
        return product

    def _exchange(
        self, method: str, path: str, body: Json | bytes | None, params: Mapping[str, str]
    ) -> tuple[int, Any]:
        headers = {"accept": "application/json", **_authorization(self.settings)}
        if body is not None:
            headers["content-type"] = "application/x-ndjson" if isinstance(body, bytes) else "application/json"
        if self._product == "OpenSearch":  # it refuses the client's media types, and the client refuses it
            target = f"{path}?{urlencode(params, quote_via=quote)}" if params else path
            reply = self._connect().transport.perform_request(
                method, target, headers=headers, body=body, request_timeout=self.settings.timeout
            )
            return reply.meta.status, reply.body
        try:
            response = self._connect().perform_request(method, path, params=params, headers=headers, body=body)
        except UnsupportedProductError:
            raise
        except ApiError as error:
            return error.meta.status, error.body
        return response.meta.status, response.body

    def _connect(self) -> Elasticsearch:
        self._client = self._client or make_client(self.settings)
        return self._client

    def _not_a_search_server(self) -> StoreError:
        return StoreError(
            f"{self.settings.address} does not answer as Elasticsearch or OpenSearch does",
            "check the URL: the port is usually 9200",
        )


def _authorization(settings: ServerSettings) -> dict[str, str]:
    """An API key is shown both as `id:secret` and as the base 64 of that."""
    if settings.api_key:
        key = "".join(settings.api_key.split())
        return {"authorization": f"ApiKey {_base64(key) if ':' in key or not key.isascii() else key}"}
    return {"authorization": f"Basic {_base64(':'.join(settings.login))}"} if settings.login else {}


def _base64(text: str) -> str:
    return base64.b64encode(text.encode()).decode()


def _error_in(answer: Json) -> object:
    """Amazon's front end answers with a message, whose later lines repeat the request with its session token."""
    return answer.get("error") or str(answer.get("message") or answer.get("Message") or "").partition("\n")[0]


def _explain(error: object) -> tuple[set[str], str]:
    """The types in the server's chain of causes, and its reasons on one line."""
    kinds, reasons = set(), []
    while isinstance(error, dict):
        kinds.add(str(error.get("type")))
        reasons.append(str(error.get("reason") or error.get("type")))
        error = error.get("caused_by") or next(iter(error.get("root_cause") or ()), None)
    return kinds, " ".join(": ".join(dict.fromkeys(reasons or [str(error or "")])).split())[:500]


def _root_cause(error: BaseException) -> str:
    while inner := next(iter(getattr(error, "errors", ())), None) or error.__cause__:
        error = inner
    return str(getattr(error, "verify_message", None) or getattr(error, "strerror", None) or error)
