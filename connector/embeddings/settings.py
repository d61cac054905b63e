"""The `embeddings:` section of the configuration."""

import os
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, TypeAlias
from urllib.parse import urlsplit

Pooling: TypeAlias = Literal["mean", "cls", "max", "lasttoken"]

_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")


@dataclass(frozen=True, kw_only=True)
class EmbeddingSettings:
    """`model` is a name on the Hugging Face hub or a folder; with `url`, it is the endpoint's name for the model.

    The prefixes and the pooling are those that the model's own files state, unless they are given here.
    """

    model: str
    url: str | None = field(default=None, repr=False)
    api_key: str | None = field(default=None, repr=False)
    query_prefix: str | None = None
    page_prefix: str | None = None
    pooling: Pooling | None = None

    def __post_init__(self) -> None:
        if not self.model.strip():
            raise ValueError("model cannot be empty")
        if self.url:
            _check_url(self.url)
        if self.url and self.pooling:
            raise ValueError("pooling is the endpoint's to choose, so it cannot be given with url")
        if self.api_key and not self.url:
            raise ValueError("api_key needs a url; for a private model on the hub, set HF_TOKEN")
        if self.api_key and not (self.api_key.isascii() and self.api_key.strip().isprintable()):
            raise ValueError("api_key has a line break or a character that is not ASCII")

    @property
    def is_on_hub(self) -> bool:
        return not self.url and bool(_HUB_NAME.fullmatch(self.model))

    def anchored(self, folder: Path) -> "EmbeddingSettings":
        """With a model's folder as a full path. `a/b` is a name on the hub, unless there is such a folder."""
        path = folder / os.path.expanduser(self.model)
        return self if self.url or (self.is_on_hub and not path.is_dir()) else replace(self, model=str(path))


def _check_url(url: str) -> None:
    """The message never quotes the URL, which may hold a secret."""
    try:
        parts = urlsplit(url.strip())
        sound = parts.scheme in {"http", "https"} and bool(parts.hostname) and parts.port != 0
    except ValueError:
        sound = False
    if not sound or "@" in parts.netloc:
        raise ValueError("url must look like http://localhost:11434/v1, with any secret in api_key")
