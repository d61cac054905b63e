"""A model behind OpenAI's embeddings API, which Ollama, llama.cpp, vLLM and others also offer.

No proxy is used and no redirect is followed, so text goes only to the configured address.
"""

from collections.abc import Sequence
from itertools import islice
from urllib.parse import urlsplit

import numpy as np
import urllib3

from connector.embeddings import pieces
from connector.embeddings.base import Model, ModelUnavailableError, identity_of
from connector.embeddings.settings import EmbeddingSettings
from connector.embeddings.vectors import Vectors

PIECE_BYTES = 1000
"""About 250 tokens of English. The endpoint's tokenizer is unknown, and bytes follow it better than characters do."""

_BATCH = 32  # the most that Text Embeddings Inference takes by default
_SHORTEST_PIECE = PIECE_BYTES // 8
_TOO_LONG = frozenset({400, 413, 422, 500})  # what servers answer to too many or too long texts, among other faults
_FOR_PAGES = (
    urllib3.Timeout(connect=5, read=120),
    urllib3.Retry(
        3,
        read=1,
        allowed_methods=None,
        status_forcelist={429, 502, 503, 504},
        backoff_factor=0.5,
        raise_on_status=False,
    ),
)
_FOR_A_QUESTION = urllib3.Timeout(connect=2, read=5), urllib3.Retry(False)
_CHECK = "check that it runs, and embeddings.url and embeddings.model"


class _RefusedError(ModelUnavailableError):
    """The endpoint may take the same text in smaller parts."""


class EndpointModel(Model):
    def __init__(self, settings: EmbeddingSettings) -> None:
        parts = urlsplit((settings.url or "").strip())
        path = parts.path.rstrip("/").removesuffix("/embeddings") if parts.path.strip("/") else "/v1"
        self._settings = settings
        self._url = parts._replace(path=f"{path}/embeddings", fragment="").geturl()
        self._name = f"the embeddings endpoint at {parts.netloc}"
        self._key = (settings.api_key or "").strip()
        self._pool = urllib3.PoolManager(maxsize=8)

    def identity(self) -> str:
        """The address is no part of it, as each machine may reach the same model by another."""
        return identity_of(self._settings.model, PIECE_BYTES, self._settings.page_prefix or "")

    def embed_pages(self, texts: Sequence[str]) -> list[Vectors]:
        return self._embed(texts, self._settings.page_prefix or "", _FOR_PAGES)

    def embed_question(self, text: str) -> Vectors:
        return self._embed([text], self._settings.query_prefix or "", _FOR_A_QUESTION)[0]

    def _embed(self, texts: Sequence[str], prefix: str, limits: tuple[urllib3.Timeout, urllib3.Retry]) -> list[Vectors]:
        def embed(batch: list[str]) -> list[Vectors]:
            try:
                return list(self._request([prefix + piece for piece in batch], *limits)[:, None])
            except _RefusedError:
                if half := len(batch) // 2:
                    return embed(batch[:half]) + embed(batch[half:])
                if (size := _size(batch[0])) <= _SHORTEST_PIECE:
                    raise
                return [np.concatenate(embed(pieces.split(batch[0], _size, size * 2 // 3)))]

        pages = [pieces.split(text, _size, PIECE_BYTES) for text in texts]
        parts = [piece for page in pages for piece in page]
        found = (vectors for start in range(0, len(parts), _BATCH) for vectors in embed(parts[start : start + _BATCH]))
        return [np.concatenate(list(islice(found, len(page)))) for page in pages]

    def _request(self, texts: list[str], timeout: urllib3.Timeout, retries: urllib3.Retry) -> Vectors:
        try:
            response = self._pool.request(
                "POST",
                self._url,
                json={"model": self._settings.model, "input": texts},
                headers={"Authorization": f"Bearer {self._key}"} if self._key else {},
                timeout=timeout,
                retries=retries,
                redirect=False,
            )
        except urllib3.exceptions.HTTPError as error:
            raise ModelUnavailableError(f"{self._name} does not answer", _CHECK) from error
        if response.status != 200:
            raise self._refusal(response.status, response.data)
        try:
            rows = sorted(response.json()["data"], key=lambda row: row.get("index", 0))
            vectors = np.array([row["embedding"] for row in rows], dtype=np.float32)
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise ModelUnavailableError(f"{self._name} does not answer as OpenAI's API does", _CHECK) from error
        if vectors.ndim != 2 or len(vectors) != len(texts) or not vectors.size or not np.isfinite(vectors).all():
            raise ModelUnavailableError(f"{self._name} did not give one vector for each text", _CHECK)
        return vectors

    def _refusal(self, status: int, body: bytes) -> ModelUnavailableError:
        """The body of a refusal may quote the key or a page, so it is passed on only for an unknown model or path."""
        if status in {401, 403}:
            return ModelUnavailableError(f"{self._name} refused the credentials", "set embeddings.api_key")
        said = " ".join(body.decode(errors="replace").split()) if status == 404 else ""
        said = f": {said.replace(self._key, '...') if self._key else said}"[:200] if said else ""
        kind = _RefusedError if status in _TOO_LONG else ModelUnavailableError
        return kind(f"{self._name} answered HTTP {status}{said}", _CHECK)


def _size(text: str) -> int:
    return len(text.encode())
