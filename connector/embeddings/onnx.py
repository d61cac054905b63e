"""A model that ONNX Runtime runs in this process."""

import hashlib
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from connector.embeddings import model_files, pieces
from connector.embeddings.base import Model, ModelUnavailableError, identity_of
from connector.embeddings.model_files import ModelFiles
from connector.embeddings.settings import EmbeddingSettings, Pooling
from connector.embeddings.vectors import Vectors

_RETRY_SECONDS = 60
_POOLED_OUTPUT = "sentence_embedding"
_POOL: dict[Pooling, Callable[[Vectors], Vectors]] = {
    "mean": lambda tokens: tokens.mean(axis=0),
    "max": lambda tokens: tokens.max(axis=0),
    "cls": lambda tokens: tokens[0],
    "lasttoken": lambda tokens: tokens[-1],
}


class OnnxModel(Model):
    """Fetches and loads the model when it is first needed."""

    def __init__(self, settings: EmbeddingSettings) -> None:
        self._settings = settings
        self._lock = threading.Lock()
        self._found: tuple[ModelFiles, str] | None = None
        self._failure: tuple[float, ModelUnavailableError] | None = None
        self._session: _Session | None = None

    def identity(self) -> str:
        """It follows from the files' bytes, so it is the same wherever they lie."""
        return self._find()[1]

    def embed_pages(self, texts: Sequence[str]) -> list[Vectors]:
        session = self._load()
        return [session.embed(session.files.page_prefix, text) for text in texts]

    def embed_question(self, text: str) -> Vectors:
        session = self._load()
        return session.embed(session.files.query_prefix, text)

    def _find(self) -> tuple[ModelFiles, str]:
        with self._lock:
            if not self._found:
                files = self._fetch()
                digests = [_digest(file) for file in (*files.weights, files.tokenizer)]
                self._found = files, identity_of(digests, files.pooling, files.max_tokens, files.page_prefix)
            return self._found

    def _fetch(self) -> ModelFiles:
        """A hub that cannot be reached is slow to say so, and is not asked again for every question."""
        if self._failure and time.monotonic() < self._failure[0]:
            raise ModelUnavailableError(*self._failure[1].args)
        try:
            return model_files.find(self._settings)
        except ModelUnavailableError as error:
            self._failure = (time.monotonic() + _RETRY_SECONDS, error) if self._settings.is_on_hub else None
            raise

    def _load(self) -> "_Session":
        files, _ = self._find()
        with self._lock:
            try:
                self._session = self._session or _Session(files)
            except Exception as error:  # neither library has a base class for its errors
                self._found = None
                message = f"cannot load the model {self._settings.model}: {' '.join(str(error).split())[:300]}"
                raise ModelUnavailableError(message, "fetch it again, or choose another") from error
            return self._session


class _Session:
    """Runs on one thread, since several workers share the cores."""

    def __init__(self, files: ModelFiles) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4  # faults are raised, and need not be printed too
        self.files = files
        self._tokenizer = Tokenizer.from_file(str(files.tokenizer)).compile()
        self._session = onnxruntime.InferenceSession(str(files.weights[0]), options, ["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]
        outputs = [each.name for each in self._session.get_outputs()]
        self._output = _POOLED_OUTPUT if _POOLED_OUTPUT in outputs else outputs[0]
        self._run("a")  # a model that is not for embeddings fails here

    def embed(self, prefix: str, text: str) -> Vectors:
        parts = pieces.split(text, lambda part: len(self._tokens(prefix + part)), self.files.max_tokens)
        return np.stack([self._run(prefix + part) for part in parts])

    def _tokens(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, padding=None, truncation=None).ids)

    def _run(self, text: str) -> Vectors:
        """One piece at a time. A batch is no faster on one thread, and in 8 bits its pieces would affect each other."""
        ids = np.array([self._tokens(text)], dtype=np.int64)
        known = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
            "position_ids": np.arange(ids.size, dtype=np.int64)[None],
        }
        inputs = {name: known[name] for name in self._inputs if name in known}
        found: Vectors = self._session.run([self._output], inputs)[0][0].astype(np.float32, copy=False)
        return found if found.ndim == 1 else _POOL[self.files.pooling](found)


def _digest(file: Path) -> str:
    try:
        with file.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError as error:
        raise ModelUnavailableError(f"cannot read {file}: {error.strerror}", "check its permissions") from error
