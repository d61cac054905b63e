"""Choosing the model that the settings name."""

from importlib.util import find_spec

from connector.embeddings.base import Model, ModelUnavailableError
from connector.embeddings.settings import EmbeddingSettings


def open_model(settings: EmbeddingSettings) -> Model:
    """Contacts nothing and loads nothing yet."""
    needed = ["numpy"] if settings.url else ["numpy", "onnxruntime", "tokenizers", "huggingface_hub"]
    if missing := [name for name in needed if not find_spec(name)]:
        raise ModelUnavailableError(f"embeddings need {missing[0]}", "pip install 'pagedex[semantic]'")
    if settings.url:
        from connector.embeddings.endpoint import EndpointModel

        return EndpointModel(settings)

    from connector.embeddings.onnx import OnnxModel

    return OnnxModel(settings)
