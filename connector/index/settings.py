"""The `elasticsearch:` section of the configuration, which also serves for OpenSearch."""

import re
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from connector.model import MB

LANGUAGES = (
    "armenian", "basque", "catalan", "danish", "dutch", "english", "finnish", "french", "german", "hungarian",
    "italian", "lithuanian", "none", "norwegian", "portuguese", "romanian", "russian", "spanish", "swedish", "turkish",
)  # fmt: skip

_INDEX_NAME = re.compile(r'(?![-_+.])[^\x00-\x20\\/*?"<>|,#:]+')
_MAX_NAME_BYTES = 200  # servers allow 255, and the index behind the alias has a suffix


@dataclass(frozen=True, kw_only=True, repr=False)
class ServerSettings:
    """`timeout` is the seconds that one request may take, and `retry_seconds` how long a transient error is retried."""

    url: str | None = field(default=None, repr=False)
    cloud_id: str | None = None
    index: str = "pagedex"
    api_key: str | None = field(default=None, repr=False)
    username: str | None = None
    password: str | None = field(default=None, repr=False)
    ca_certificate: str | None = None
    verify_certificates: bool = True
    pipeline: str | None = None
    shards: int | None = None
    replicas: int | None = None
    language: str = "english"
    bulk_bytes: int = 5 * MB
    timeout: float = 60
    retry_seconds: float = 30
    aws_region: str | None = None
    aws_profile: str | None = None

    def __post_init__(self) -> None:
        if self.url and self.cloud_id:
            raise ValueError("give either url or cloud_id, not both")
        if self.url:
            _check_url(self.url)
        if self.api_key and (self.username or self.password):
            raise ValueError("give either api_key or username and password, not both")
        if bool(self.username) != bool(self.password):
            raise ValueError("username and password go together")
        if self.aws_region and (self.api_key or self.login):
            raise ValueError("aws_region signs the requests, so leave out api_key, username and password")
        if self.aws_profile and not self.aws_region:
            raise ValueError("aws_profile needs aws_region, such as eu-west-1")
        _check_index_name(self.index)
        object.__setattr__(self, "language", self.language.strip().lower())
        if self.language not in LANGUAGES:
            raise ValueError(f"language must be one of {', '.join(LANGUAGES)}")
        for name, least in {"shards": 1, "replicas": 0, "bulk_bytes": 1, "timeout": 0.1, "retry_seconds": 0}.items():
            if (value := getattr(self, name)) is not None and not value >= least:
                raise ValueError(f"{name} must be at least {least}")

    def __repr__(self) -> str:
        return f"ServerSettings({self.destination if self.configured else 'no server'})"

    @property
    def configured(self) -> bool:
        return bool(self.url or self.cloud_id)

    @property
    def address(self) -> str:
        """The server without credentials, in one spelling. A cloud id's label is free text, and is left out."""
        if not self.url:
            return f"cloud:{(self.cloud_id or '').strip().rpartition(':')[2]}"
        parts = urlsplit(self.url.strip())
        host = f"[{parts.hostname}]" if ":" in (parts.hostname or "") else parts.hostname
        port = parts.port or (443 if parts.scheme == "https" else 80)
        return f"{parts.scheme}://{host}:{port}{parts.path.rstrip('/')}"

    @property
    def destination(self) -> str:
        """Identifies the server and the index, and holds no secret."""
        return f"{self.address}/{self.index}"

    @property
    def login(self) -> tuple[str, str] | None:
        """The user and the password, from their settings or else from the URL."""
        if self.username and self.password:
            return self.username, self.password
        parts = urlsplit((self.url or "").strip())
        return (unquote(parts.username), unquote(parts.password or "")) if parts.username else None


def _check_url(url: str) -> None:
    """The message never quotes the URL, which may hold a password."""
    try:
        parts = urlsplit(url.strip())
        sound = parts.scheme in {"http", "https"} and bool(parts.hostname) and parts.port != 0
    except ValueError:
        sound = False
    if not sound or parts.query or parts.fragment or "@" in parts.path:
        raise ValueError("url must look like https://host:9200, with any special character of a password as %XX")


def _check_index_name(name: str) -> None:
    if not _INDEX_NAME.fullmatch(name) or name != name.lower() or len(name.encode()) > _MAX_NAME_BYTES:
        raise ValueError(
            f"index must be a name in lower case of up to {_MAX_NAME_BYTES} bytes, "
            'without spaces or \\/*?"<>|,#: and not starting with one of -_+.'
        )
