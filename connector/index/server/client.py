"""The official client, with its TLS settings and with requests that can be cancelled."""

import os
import socket
import ssl
import warnings
from contextlib import suppress
from typing import Any

from elastic_transport import HttpHeaders, NodeConfig, Urllib3HttpNode
from elasticsearch import Elasticsearch, ElasticsearchWarning

from connector.errors import ConfigError
from connector.index import cancellation
from connector.index.settings import ServerSettings


class _CancellableNode(Urllib3HttpNode):
    """A server cancels a search when its connection is closed."""

    def __init__(self, config: NodeConfig) -> None:
        super().__init__(config)

        class Connection(self.pool.ConnectionCls):  # type: ignore[name-defined,misc]
            def getresponse(self) -> Any:
                with cancellation.interrupted_by(self._hang_up):
                    return super().getresponse()

            def _hang_up(self) -> None:
                with suppress(OSError, TypeError):  # it is closed already
                    socket.socket.shutdown(self.sock, socket.SHUT_RDWR)

        self.pool.ConnectionCls = Connection


def _node_class(settings: ServerSettings) -> type[Urllib3HttpNode]:
    """Only the node has the bytes that are sent, and so it is the one that signs them."""
    if not settings.aws_region:
        return _CancellableNode
    from connector.index.server.signing import Signer

    signer = Signer(settings.aws_region.strip().lower(), settings.aws_profile)

    class SigningNode(_CancellableNode):
        def perform_request(  # type: ignore[override]
            self, method: str, target: str, body: bytes | None = None, headers: Any = None, **options: Any
        ) -> Any:
            signed = HttpHeaders({**(headers or {}), **signer.headers(method, self.base_url + target, body)})
            return super().perform_request(method, target, body, signed, **options)

    return SigningNode


def make_client(settings: ServerSettings) -> Elasticsearch:
    # The client raises each of the server's Warning headers, such as that security is off, as a Python warning.
    warnings.filterwarnings("ignore", category=ElasticsearchWarning)
    options: dict[str, Any] = {"hosts": settings.address} if settings.url else {"cloud_id": settings.cloud_id}
    if not settings.address.startswith("http://"):
        if settings.ca_certificate and settings.verify_certificates:
            options["ssl_context"] = _trusting(settings.ca_certificate)
        else:
            options |= {"verify_certs": settings.verify_certificates, "ssl_show_warn": False}
    options["node_class"] = _node_class(settings)
    try:
        client = Elasticsearch(request_timeout=settings.timeout, max_retries=0, **options)
    except (ValueError, OSError) as error:
        raise ConfigError(f"elasticsearch: {error}") from error
    client.transport.max_retries = 0  # its own retries do not wait
    return client


def _trusting(ca_certificate: str) -> ssl.SSLContext:
    """The CAs that Elasticsearch generated before April 2025 lack `keyUsage`, which Python 3.13's strict mode needs."""
    path = os.path.expanduser(ca_certificate)
    try:
        context = ssl.create_default_context(**{"capath" if os.path.isdir(path) else "cafile": path})  # type: ignore[arg-type]
    except ssl.SSLError as error:
        raise ConfigError(f"elasticsearch.ca_certificate: {ca_certificate} holds no PEM certificate") from error
    except FileNotFoundError:
        raise ConfigError(f"elasticsearch.ca_certificate: there is no file {ca_certificate}") from None
    except OSError as error:
        message = f"elasticsearch.ca_certificate: cannot read {ca_certificate}: {error.strerror}"
        raise ConfigError(message, "copy it to a folder that this user may read") from error
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return context
