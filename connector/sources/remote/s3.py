"""Amazon S3 and the stores that speak its API."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from functools import cached_property, partial
from typing import Any

from botocore.exceptions import BotoCoreError, NoCredentialsError, ParamValidationError, PartialCredentialsError
from fsspec.asyn import sync
from fsspec.spec import AbstractBufferedFile
from s3fs import S3FileSystem

from connector.errors import PagedexError, SourceError
from connector.sources.base import ARCHIVED, ArchivedEntry, Entry
from connector.sources.locations import inside, parse_address
from connector.sources.remote.options import read_options
from connector.sources.remote.store import Listed, RemoteSource
from connector.sources.settings import SourceSettings

_OPTIONS = (
    *("key", "secret", "token", "profile", "anon", "endpoint_url", "region", "ca_certificate", "requester_pays"),
    *("client_kwargs", "config_kwargs", "s3_additional_kwargs", "ordered"),
)
_MARKERS = ("/", "_$folder$")  # how consoles and Hadoop write a folder
_ARCHIVE_CLASSES = ("GLACIER", "DEEP_ARCHIVE")
_RESTORE = "restore the object; if the store's listings do not show that, then index with --retry-failed"
_LAST = "\U0010ffff"


def _listed(item: dict[str, Any]) -> Listed:
    """Amazon keeps whole seconds, and other stores do not show the same fraction every time."""
    modified = int(item["LastModified"].timestamp()) * 10**9
    etag = item.get("ETag", "").strip('"')
    name = item["Key"].rpartition("/")[2].encode()
    return Listed(name, "file", item["Size"], modified, etag, 0 if etag else modified)


def _is_archived(item: dict[str, Any]) -> bool:
    return item.get("StorageClass") in _ARCHIVE_CLASSES and "RestoreExpiryDate" not in item.get("RestoreStatus", {})


def _sorted(entries: Iterator[Entry]) -> Iterator[Entry]:
    """In bounded memory: a database without a name spills into a temporary file."""
    with closing(sqlite3.connect("", check_same_thread=False)) as spool:
        spool.execute("CREATE TABLE entries (archived, path PRIMARY KEY, size, time, fingerprint, stamp) WITHOUT ROWID")
        rows = ((isinstance(entry, ArchivedEntry), *entry) for entry in entries)
        spool.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?, ?, ?)", rows)
        for archived, *fields in spool.execute("SELECT * FROM entries ORDER BY path"):
            yield (ArchivedEntry if archived else Entry)(*fields)


class _Object(AbstractBufferedFile):  # type: ignore[misc]
    """One version of an object, read in ranges. s3fs's own files end a key at `?versionId=`."""

    def __init__(self, fs: Any, bucket: str, key: str, listed: Listed) -> None:
        super().__init__(fs, f"{bucket}/{key}", "rb", block_size=1 << 20, size=listed.size)
        same_version = {"IfMatch": f'"{listed.version}"'} if listed.version else {}
        self.request = {"Bucket": bucket, "Key": key, **same_version, **fs.req_kw}

    def _fetch_range(self, start: int, end: int) -> bytes:
        reply = self.fs.call_s3(
            "get_object", self.fs.s3_additional_kwargs, Range=f"bytes={start}-{end - 1}", **self.request
        )
        return bytes(sync(self.fs.loop, reply["Body"].read))


class S3Source(RemoteSource):
    """Listings are asked for page by page: s3fs would gather them whole, and tidy the slashes in their keys."""

    access_remedy = (
        "set options.key and options.secret, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, "
        "to a key that may list and get objects; a public bucket takes options.anon: true"
    )

    def __init__(self, settings: SourceSettings) -> None:
        address = parse_address(settings.url)
        options = read_options(settings, _OPTIONS, {"key": address.user, "secret": address.password})
        super().__init__(settings, options, f"{address.origin}/", address.path.encode())
        self._bucket = address.host
        self._is_directory_bucket = self._bucket.endswith("--x-s3")

    @cached_property
    def _fs(self) -> Any:
        given = {name: value for name, value in self.options.client.items() if name != "ordered"}
        client = {"region_name": given.pop("region", None), "verify": given.pop("ca_certificate", None)}
        timeout = self.options.timeout
        config = {"connect_timeout": timeout, "read_timeout": timeout, "retries": {"total_max_attempts": 2}}
        fs = S3FileSystem(
            client_kwargs=client | given.pop("client_kwargs", {}),
            config_kwargs=config | given.pop("config_kwargs", {}),
            skip_instance_cache=True,
            use_listings_cache=False,
            **given,
        )
        fs.retries = 1
        try:
            fs.connect()
        except (BotoCoreError, ValueError) as error:
            raise SourceError(f"{self._origin}: {self.options.scrub(str(error))}", "check the options") from None
        return fs

    def _connect(self) -> Any:
        """One client serves every thread, and mends its own connections."""
        return self._fs

    def close(self) -> None:
        super().close()
        vars(self).pop("_fs", None)  # s3fs closes the client of a file system that is let go

    def fault(self, error: Exception, place: bytes) -> PagedexError:
        if isinstance(error, FileNotFoundError):
            return SourceError(f"{self._origin}{place.decode()}: no such bucket, or nothing there", "check the URL")
        if getattr(error.__cause__, "response", {}).get("Error", {}).get("Code") == "InvalidObjectState":
            return SourceError(ARCHIVED, _RESTORE)
        return super().fault(error, place)

    def _page(self, fs: Any, **request: Any) -> Any:
        try:
            return fs.call_s3("list_objects_v2", Bucket=self._bucket, **fs.req_kw, **request)
        except (NoCredentialsError, PartialCredentialsError) as error:
            raise PermissionError(str(error)) from None
        except ParamValidationError:
            raise SourceError(f"{self._origin}: not a bucket's name", "give a server as options.endpoint_url") from None

    def _pages(self, fs: Any, **request: Any) -> Iterator[Any]:
        page = self._page(fs, **request)
        yield page
        while page.get("IsTruncated"):
            page = self._page(fs, ContinuationToken=page["NextContinuationToken"], **request)
            yield page

    def _top(self, fs: Any, place: bytes) -> Listed:
        pages = self._pages(fs, Prefix=self._prefix.decode(), MaxKeys=1)
        if any(page.get("Contents") for page in pages) or not place:
            return Listed(b"", "folder")
        return self._describe(fs, place)

    def _describe(self, fs: Any, place: bytes) -> Listed:
        """From a listing, so that the time is just as a walk gives it. A directory bucket lists only by folder.

        An unordered store may list a longer key first.
        """
        key = place.decode()
        if not self._is_directory_bucket:
            for item in self._page(fs, Prefix=key, Delimiter="/", MaxKeys=1).get("Contents", ()):
                if item["Key"] == key:
                    return _listed(item)
        found = fs.call_s3("head_object", fs.s3_additional_kwargs, Bucket=self._bucket, Key=key, **fs.req_kw)
        return _listed(found | {"Key": key, "Size": found["ContentLength"]})

    def _left_out(self, path: bytes, skip: frozenset[bytes]) -> bytes | None:
        """The outermost folder on the way to this path that is not entered."""
        end = 0
        while (end := path.find(b"/", end + 1)) > 0:
            folder = path[:end]
            name = folder.rpartition(b"/")[2]
            if folder in skip or self.selection.skips_name(name) or not self.selection.keeps_folder(folder):
                return folder
        return None

    def _tree(self, top: Listed, under: bytes, skip: frozenset[bytes]) -> Iterator[Entry]:
        entries = (
            (ArchivedEntry if _is_archived(item) else Entry)(*self._entry(path, _listed(item)))
            for path, item in self._keys(under, skip)
            if inside(path, under) is not None and path not in skip and self.selects(path)
        )
        try:
            yield from entries if self._ordered else _sorted(entries)
        except Exception as error:
            raise self.fault(error, self._location) from None

    @cached_property
    def _ordered(self) -> bool:
        """Amazon promises the order of the keys' bytes, except in directory buckets. Other stores may not keep it."""
        amazon = self._fs.s3.meta.endpoint_url.endswith(".amazonaws.com") and not self._is_directory_bucket
        return bool(self.options.client.get("ordered", amazon))

    def _keys(self, under: bytes, skip: frozenset[bytes]) -> Iterator[tuple[bytes, Any]]:
        """A thousand keys to a request. Where they come in order, the rest of a folder not entered is jumped over."""
        prefix, previous = self._prefix, b""
        resume: dict[str, str] = {}
        if self._is_directory_bucket:
            request: dict[str, Any] = {"Prefix": (prefix + under[: under.rfind(b"/") + 1]).decode()}
        else:
            request = {"Prefix": (prefix + under).decode(), "OptionalObjectAttributes": ["RestoreStatus"]}
        while True:
            page = self.connections.call(partial(self._page, **request, **resume))
            left_out = None
            for item in page.get("Contents", ()):
                key = item["Key"].encode()
                if self._ordered and key <= previous:
                    raise SourceError(f"{self._origin}: lists keys out of order", "set options.ordered: false")
                previous, path = key, key[len(prefix) :]
                left_out = self._left_out(path, skip)
                if not left_out and not item["Key"].endswith(_MARKERS):
                    yield path, item
            if not page.get("IsTruncated"):
                return
            if left_out and self._ordered:
                resume = {"StartAfter": max(f"{(prefix + left_out).decode()}/{_LAST}", previous.decode())}
            else:
                resume = {"ContinuationToken": page["NextContinuationToken"]}

    def _steps(self, path: bytes) -> list[bytes]:
        """A key is one opaque name, in which `//` and `..` lead nowhere."""
        if self._only not in (b"", path):
            raise FileNotFoundError
        return [path]

    def _stream(self, fs: Any, place: bytes) -> Any:
        return _Object(fs, self._bucket, place.decode(), self._describe(fs, place))
