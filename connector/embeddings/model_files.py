"""A model's folder, as Sentence Transformers and Transformers.js lay it out, and fetching one from the hub."""

import json
from pathlib import Path
from typing import Any, NamedTuple, get_args

from connector.embeddings.base import ModelUnavailableError
from connector.embeddings.settings import EmbeddingSettings, Pooling

MAX_TOKENS = 256
"""A longer piece blurs what it says, and costs more for each token."""

TOKENIZER = "tokenizer.json"

# Weights in 8 bits come first: they rank as well, and are smaller and faster on a CPU.
_WEIGHTS = [f"{folder}{name}.onnx" for name in ("model_quantized", "model_int8", "model") for folder in ("onnx/", "")]
_POOLING, _LENGTH, _PROMPTS = "1_Pooling/config.json", "sentence_bert_config.json", "config_sentence_transformers.json"
_TOKENIZER_CONFIG = "tokenizer_config.json"
_NEEDS = f"it needs {TOKENIZER} and onnx/model.onnx, as Xenova/all-MiniLM-L6-v2 has"


class ModelFiles(NamedTuple):
    """`weights` starts with the ONNX file, and goes on with any files of data that it refers to."""

    weights: list[Path]
    tokenizer: Path
    pooling: Pooling
    max_tokens: int
    query_prefix: str
    page_prefix: str


def find(settings: EmbeddingSettings) -> ModelFiles:
    """The hub is asked only for a model that is not in its cache."""
    folder = _cached(settings.model) or _download(settings.model) if settings.is_on_hub else Path(settings.model)
    if not folder.is_dir():
        raise ModelUnavailableError(f"there is no model folder {folder}", "correct embeddings.model")
    if not (weights := _weights_in(folder)) or not (folder / TOKENIZER).is_file():
        raise ModelUnavailableError(f"{settings.model} is not a model for ONNX Runtime", _NEEDS)
    length = _read(folder / _LENGTH).get("max_seq_length") or _read(folder / _TOKENIZER_CONFIG).get("model_max_length")
    prompts = _read(folder / _PROMPTS).get("prompts") or {}
    page_prompt = prompts.get("document") or prompts.get("passage", "")
    return ModelFiles(
        weights=sorted(weights.parent.glob(f"{weights.name}*")),
        tokenizer=folder / TOKENIZER,
        pooling=settings.pooling or _pooling(_read(folder / _POOLING)),
        max_tokens=int(min(length or MAX_TOKENS, MAX_TOKENS)),
        query_prefix=prompts.get("query", "") if settings.query_prefix is None else settings.query_prefix,
        page_prefix=page_prompt if settings.page_prefix is None else settings.page_prefix,
    )


def _weights_in(folder: Path) -> Path | None:
    return next((folder / name for name in _WEIGHTS if (folder / name).is_file()), None)


def _read(file: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(file.read_bytes()))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, TypeError) as error:
        raise ModelUnavailableError(f"cannot read {file}: {error}", "fetch the model again") from error


def _pooling(config: dict[str, Any]) -> Pooling:
    """The file has either `"pooling_mode": "cls"` or flags such as `"pooling_mode_cls_token": true`."""
    flags = [key.removeprefix("pooling_mode_").partition("_")[0] for key, value in config.items() if value is True]
    stated = [config.get("pooling_mode"), *flags]
    known: tuple[Pooling, ...] = get_args(Pooling)
    return next((mode for mode in known if mode in stated), "mean")


def _cached(name: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    tokenizer = try_to_load_from_cache(name, TOKENIZER)
    return Path(tokenizer).parent if isinstance(tokenizer, str) and _weights_in(Path(tokenizer).parent) else None


def _download(name: str) -> Path:
    """The ONNX file comes last, so that a cache which has it has everything."""
    from huggingface_hub import hf_hub_download, list_repo_files

    try:
        listed = list_repo_files(name)
        weights = next((file for file in _WEIGHTS if file in listed), None)
        if weights and TOKENIZER in listed:
            small = [file for file in (TOKENIZER, _TOKENIZER_CONFIG, _POOLING, _LENGTH, _PROMPTS) if file in listed]
            large = sorted((file for file in listed if file.startswith(weights)), reverse=True)
            paths = [hf_hub_download(name, file) for file in small + large]
            return Path(paths[0]).parent
    except Exception as error:  # the hub's client lets those of its HTTP library through
        cause = next(iter(str(error).splitlines()), type(error).__name__)
        remedy = "check embeddings.model and the connection to the hub, or name a folder that holds the model"
        raise ModelUnavailableError(f"cannot download the model {name}: {cause}", remedy) from error
    raise ModelUnavailableError(f"{name} is not a model for ONNX Runtime", _NEEDS)
