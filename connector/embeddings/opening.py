"""Choosing the model that the settings name."""

from importlib.util import find_spec
from typing import NoReturn

from connector.embeddings.base import Model, ModelUnavailableError
from connector.embeddings.settings import EmbeddingSettings


def open_model(settings: EmbeddingSettings) -> Model:
    """Contacts nothing and loads nothing yet, and so never fails."""
    needed = ["numpy"] if settings.url else ["numpy", "onnxruntime", "tokenizers", "huggingface_hub"]
    if missing := [name for name in needed if not find_spec(name)]:
        return _NotInstalled(missing[0])
    if settings.url:
        from connector.embeddings.endpoint import EndpointModel

        return EndpointModel(settings)

    from connector.embeddings.onnx import OnnxModel

    return OnnxModel(settings)


class _NotInstalled(Model):
    def __init__(self, package: str) -> None:
        self._error = f"embeddings need {package}", "pip install 'pagedex[semantic]'"

    def identity(self) -> NoReturn:
        raise ModelUnavailableError(*self._error)

    def embed_pages(self, texts: object) -> NoReturn:
        raise ModelUnavailableError(*self._error)

    def embed_question(self, text: str) -> NoReturn:
        raise ModelUnavailableError(*self._error)
