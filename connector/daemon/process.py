"""The daemon's process: the lock, the web server, signals, and stopping within seconds."""

import logging
import os
import signal
import socket
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from threading import Thread

from connector.api import assembly
from connector.api.upgrading import upgrade
from connector.config import Settings
from connector.daemon import control
from connector.daemon.service import Daemon
from connector.errors import PagedexError
from connector.web.access import Access

log = logging.getLogger(__name__)

_STOP_SECONDS = 2


def run(settings: Settings, read_again: Callable[[], Settings], sources: Sequence[str]) -> None:
    """Until SIGTERM or SIGINT. Must be called in the main thread."""
    access, destination = Access.of(settings.daemon), assembly.destination_of(settings)
    with destination.lock("run"), _listening(access) as listener:
        upgrade(destination, None)  # the index follows with the first pass, while the health checks answer
        daemon = Daemon(settings, read_again, sources)
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: daemon.ask_to_stop())
        signal.signal(signal.SIGHUP, lambda *_: daemon.ask_to_reload())
        try:
            with control.serving(destination.folder, daemon.handle), _web_server(daemon, access, listener):
                daemon.run()
        finally:
            finished = daemon.close(_STOP_SECONDS)
    if not finished:  # a pass is stuck in a request to a server, and being killed is something it recovers from
        logging.shutdown()
        os._exit(0)


def _listening(access: Access) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in access.host else socket.AF_INET
        return socket.create_server((access.host, access.port), family=family)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error
        raise PagedexError(f"cannot listen on {access.host}:{access.port}: {cause}", "pass another --listen") from error


@contextmanager
def _web_server(daemon: Daemon, access: Access, listener: socket.socket) -> Iterator[None]:
    import uvicorn

    from connector.web.app import create_app

    config = uvicorn.Config(
        create_app(daemon, access),
        log_config=None,
        access_log=False,
        server_header=False,
        proxy_headers=False,
        timeout_graceful_shutdown=1,
    )
    server = uvicorn.Server(config)
    thread = Thread(target=server.run, args=([listener],), name="pagedex-web", daemon=True)
    host = f"[{access.host}]" if ":" in access.host else access.host
    url = f"http://{host}:{listener.getsockname()[1]}/"
    thread.start()
    log.info("serving %s", url, extra={"fields": {"url": url}})
    try:
        yield
    finally:
        server.should_exit = True
        thread.join(2)
