"""Real S3, SFTP and SMB servers on loopback, run without privileges and from a folder of their own.

A store's `put`, `delete` and `url` take paths in a folder that is new for each test. Clients reach the server through
a relay, which counts the bytes and injects faults.
"""

import getpass
import os
import pwd
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

import pytest

from connector.sources.opening import open_source
from connector.sources.settings import SourceSettings
from tests.support import needs
from tests.support.smb_config import smb_server_lines

SECRET = "hush/4-2+hush"
USER = "daemon" if os.getuid() == 0 else getpass.getuser()  # sshd takes "nobody" for a locked account
AS_USER = {"user": USER, "group": pwd.getpwnam(USER).pw_gid, "extra_groups": []} if os.getuid() == 0 else {}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def home():
    """A folder that the servers' user owns and can reach."""
    folder = Path(tempfile.mkdtemp(prefix="pagedex-", dir="/tmp")).resolve()  # short enough for a socket's path
    shutil.chown(folder, USER)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def serving(argv, port, host="127.0.0.1", **arguments):
    with tempfile.TemporaryFile() as log:
        server = subprocess.Popen(
            argv, stdin=subprocess.PIPE, stdout=log, stderr=log, start_new_session=True, cwd="/", **arguments
        )
        try:
            deadline = time.monotonic() + 120
            while server.poll() is None and time.monotonic() < deadline:
                with suppress(OSError), socket.create_connection((host, port)):
                    break
                time.sleep(0.05)
            else:
                log.seek(0)
                pytest.fail(f"{argv[0]} did not start: {log.read().decode()}")
            yield
        finally:
            with suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGKILL)
            server.communicate()


class Relay:
    """`budget` is how many more bytes the server may send before `fault` happens: "cut" (once), "down" or "stall"."""

    def __init__(self, target):
        self.target, self.received, self.budget, self.fault, self.faults = target, 0, 0, None, 0
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        self.sockets = []
        threading.Thread(target=self._accept, daemon=True).start()

    def inject(self, fault, after=0):
        self.budget, self.fault = after, fault

    def _accept(self):
        with suppress(OSError):
            while True:
                client = self.listener.accept()[0]
                server = socket.create_connection(("127.0.0.1", self.target))
                self.sockets += [client, server]
                for ends in ((client, server, False), (server, client, True)):
                    ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._pump, args=ends, daemon=True).start()

    def _pump(self, source, sink, from_server):
        with suppress(OSError):
            while data := source.recv(65536):
                if from_server:
                    self.received += len(data)
                    self.budget -= len(data)
                    if self.fault and self.budget < 0:
                        self.faults += 1
                        if self.fault == "stall":
                            continue
                        self.fault = None if self.fault == "cut" else self.fault
                        break
                sink.sendall(data)
        self._shut(source, sink)

    def _shut(self, *sockets):
        for each in sockets:
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

    def hang_up(self):
        self._shut(*self.sockets)

    def close(self):
        self._shut(self.listener, *self.sockets)
        for each in (self.listener, *self.sockets):
            each.close()


class Store:
    def __init__(self, port):
        self.relay = Relay(port)
        self.name = f"docs-{uuid4().hex[:8]}"
        self.opened = []

    def source(self, path="", options=(), **settings):
        settings.setdefault("url", self.url(path))
        self.opened.append(open_source(SourceSettings(options=self.options | dict(options), **settings)))
        return self.opened[-1]

    def __enter__(self):
        return self

    def __exit__(self, *raised):
        for source in self.opened:
            source.close()
        self.relay.close()


class FolderStore(Store):
    """A server that shares a folder of this machine."""

    def __init__(self, port, shared):
        super().__init__(port)
        self.folder = shared / self.name
        self.folder.mkdir()
        self.folder.chmod(0o755)

    def put(self, path, data=b"text"):
        file = self.folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(data)
        os.utime(file, (1_700_000_000, 1_700_000_000))  # long enough ago for its fingerprint to be trusted
        for each in (file, *file.parents[: path.count("/")]):
            each.chmod(0o755 if each.is_dir() else 0o644)

    def delete(self, path):
        (self.folder / path).unlink()

    def vanish(self):
        shutil.rmtree(self.folder)


class SftpStore(FolderStore):
    def __init__(self, port, folder):
        super().__init__(port, folder)
        self.known_hosts = folder / f"{self.name}.hosts"
        self.known_hosts.write_text(f"[127.0.0.1]:{self.relay.port} {(folder / 'host.pub').read_text()}")
        self.stranger = folder / "stranger"
        self.options = {
            "key_filename": str(folder / "user"),
            "passphrase": SECRET,
            "known_hosts": str(self.known_hosts),
        }

    def url(self, path=""):
        return f"sftp://{USER}@127.0.0.1:{self.relay.port}{self.folder}/{path}"

    @contextmanager
    def wrong_login(self):
        yield {"key_filename": str(self.stranger)}


class SmbStore(FolderStore):
    def __init__(self, port, shared):
        super().__init__(port, shared)
        self.options = {"username": USER, "password": SECRET}

    def url(self, path=""):
        return f"smb://127.0.0.1:{self.relay.port}/share/{self.name}/{path}"

    @contextmanager
    def wrong_login(self):
        yield {"password": f"{SECRET}-not"}


class S3Store(Store):
    def __init__(self, port, client):
        super().__init__(port)
        self.client = client
        self.options = {"key": "dummy-key", "secret": SECRET, "endpoint_url": f"http://127.0.0.1:{self.relay.port}"}
        client.create_bucket(Bucket=self.name)

    def url(self, path=""):
        return f"s3://{self.name}/{path}"

    def put(self, path, data=b"text"):
        self.client.put_object(Bucket=self.name, Key=path, Body=data)

    def delete(self, path):
        self.client.delete_object(Bucket=self.name, Key=path)

    def vanish(self):
        for item in self.client.list_objects_v2(Bucket=self.name).get("Contents", ()):
            self.delete(item["Key"])
        self.client.delete_bucket(Bucket=self.name)

    def _check_keys_after(self, requests):
        url = f"http://127.0.0.1:{self.relay.target}/moto-api/reset-auth"
        request = urllib.request.Request(url, requests, {"Content-Type": "text/plain"})
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request).close()

    @contextmanager
    def wrong_login(self):
        """moto knows no key, and checks keys only when it is told to."""
        self._check_keys_after(b"0")
        try:
            yield {}
        finally:
            self._check_keys_after(b"inf")


@pytest.fixture(scope="session")
def s3_server():
    try:
        import boto3
        import moto  # noqa: F401
    except ImportError:
        needs.missing("moto (pip install 'pagedex[test]')")
    port = free_port()
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            patch.delenv(name)
        for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"):
            patch.setenv(name, os.devnull)
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        patch.setenv("no_proxy", f"127.0.0.1,{os.environ.get('no_proxy', '')}")
        argv = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(port)]
        with serving(argv, port, env=os.environ | {"MOTO_SERVICE": "s3"}):
            keys = {"aws_access_key_id": "dummy", "aws_secret_access_key": "dummy"}
            yield port, boto3.client("s3", endpoint_url=f"http://127.0.0.1:{port}", region_name="us-east-1", **keys)


@pytest.fixture(scope="session")
def sftp_server():
    sshd, keygen = needs.program("sshd", "openssh-server"), needs.program("ssh-keygen", "openssh-client")
    port = free_port()
    with home() as folder:
        for name, passphrase in (("host", ""), ("user", SECRET), ("stranger", SECRET)):
            argv = [keygen, "-q", "-t", "ed25519", "-a", "1", "-N", passphrase, "-f", folder / name]
            subprocess.run(argv, check=True, cwd="/", **AS_USER)
        subprocess.run([keygen, "-q", "-t", "rsa", "-N", "", "-f", folder / "host-rsa"], check=True, cwd="/", **AS_USER)
        options = [
            f"ListenAddress 127.0.0.1:{port}",
            f"HostKey {folder}/host",
            f"HostKey {folder}/host-rsa",
            f"AuthorizedKeysFile {folder}/user.pub",
            "PidFile none",
            "StrictModes no",
            "UsePAM no",
            "PasswordAuthentication no",
            "KbdInteractiveAuthentication no",
            "Subsystem sftp internal-sftp",
        ]
        with serving([sshd, "-D", "-e", "-f", os.devnull, *(f"-o{option}" for option in options)], port, **AS_USER):
            yield port, folder


@pytest.fixture(scope="session")
def smb_server():
    smbd, pdbedit = needs.program("smbd", "samba"), needs.program("pdbedit", "samba")
    port = free_port()
    with home() as folder:
        shared = folder / "share"
        shared.mkdir()
        shared.chmod(0o755)
        lines = [
            *smb_server_lines(folder, port),
            "[share]",
            f"path = {shared}",
            *("[dfs]", f"path = {shared}", "msdfs root = yes"),
            *("[target]", f"path = {shared}/dfs-target"),
        ]
        config = folder / "smb.conf"
        config.write_text("\n".join(lines))
        config.chmod(0o644)
        argv = [pdbedit, f"--configfile={config}", "-a", "-t", "-u", USER]
        subprocess.run(argv, input=f"{SECRET}\n{SECRET}\n".encode(), check=True, capture_output=True, **AS_USER)
        argv = [smbd, "-F", "--no-process-group", "--debug-stdout", f"--configfile={config}", "-l", folder]
        with serving(argv, port, **AS_USER):
            yield port, shared


@pytest.fixture
def s3(s3_server):
    with S3Store(*s3_server) as store:
        yield store


@pytest.fixture
def sftp(sftp_server):
    with SftpStore(*sftp_server) as store:
        yield store


@pytest.fixture
def smb(smb_server):
    with SmbStore(*smb_server) as store:
        yield store


@pytest.fixture(params=["s3", "sftp", "smb"])
def store(request):
    return request.getfixturevalue(request.param)
