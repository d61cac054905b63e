"""The folder that belongs to one destination, and the lock that lets one process write to it."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from connector.errors import ConfigError, LockedError, StoreUnavailableError
from connector.index.settings import ServerSettings


@dataclass(frozen=True)
class Shard:
    """One of `count` coordinators that share the sources and a server index, numbered from 1."""

    number: int
    count: int

    @classmethod
    def parse(cls, text: str) -> "Shard":
        found = re.fullmatch(r"\s*(\d{1,6})\s*/\s*(\d{1,6})\s*", text)
        if not found or not 1 <= int(found[1]) <= int(found[2]):
            raise ConfigError(f"the shard {text!r} cannot be read", "write I/N with I from 1 to N, such as 1/2 and 2/2")
        return cls(int(found[1]), int(found[2]))

    def owns(self, file_id: str) -> bool:
        return int(file_id[:12], 16) % self.count == self.number - 1


@dataclass(frozen=True)
class Destination:
    """`folder` lies in the data folder, `data`, and holds the embedded index if there is no server."""

    data: Path
    folder: Path

    @classmethod
    def of(cls, data: Path, server: ServerSettings, shard: Shard | None = None) -> "Destination":
        name = f"embedded-{server.index}"
        if server.configured:
            from hashlib import sha256

            name = f"server-{server.index[:100]}-{sha256(server.destination.encode()).hexdigest()[:12]}"
        return cls(data, data / (f"{name}-shard-{shard.number}-of-{shard.count}" if shard else name))

    @property
    def ledger(self) -> Path:
        return self.folder / "ledger.sqlite"

    @property
    def staged_ledger(self) -> Path:
        """The ledger of a rebuild, until the rebuilt index is swapped in."""
        return self.folder / "ledger-rebuild.sqlite"

    @property
    def attempts(self) -> Path:
        """Finished OCR and other attempts of files whose later stages are not done."""
        return self.folder / "attempts.sqlite"

    @property
    def source_list(self) -> Path:
        return self.folder / "sources.json"

    @property
    def scratch(self) -> Path:
        return self.folder / "scratch"

    def holder(self) -> str:
        """Who has the lock, if anyone does."""
        with suppress(OSError):
            return (self.folder / "writer").read_text()
        return "another process"

    @contextmanager
    def lock(self, purpose: str) -> Iterator[None]:
        """Be the one writer, with an empty scratch folder. The kernel releases the lock if this process is killed."""
        from filelock import FileLock, Timeout

        holder, lock = self.folder / "writer", FileLock(self.folder / "lock", thread_local=False)
        try:
            self.data.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.folder.mkdir(mode=0o700, exist_ok=True)
            lock.acquire(timeout=0.2)
            shutil.rmtree(self.scratch, ignore_errors=True)
            self.scratch.mkdir(exist_ok=True)
        except Timeout:
            message = f"{self.holder()} is writing to this index"
            raise LockedError(message, "wait for it to finish, or stop it") from None
        except OSError as error:
            lock.release()
            message = f"the data folder {self.data} cannot be used: {error.strerror}"
            raise StoreUnavailableError(message, "check its disk and permissions, or pass --data") from error
        try:
            with suppress(OSError):
                since = datetime.now(UTC).strftime("%Y-%m-%d %H:%M:%S UTC")
                holder.write_text(f"pagedex {purpose} (process {os.getpid()} on {os.uname().nodename}, since {since})")
            yield
        finally:
            shutil.rmtree(self.scratch, ignore_errors=True)
            lock.release()


def replace_file(path: Path, content: bytes) -> None:
    """In one step, and durably."""
    draft = path.with_suffix(".tmp")
    with draft.open("wb") as stream:
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())
    draft.replace(path)


def default_data_folder() -> Path:
    from platformdirs import user_data_path

    return user_data_path("pagedex", appauthor=False)
