"""Vectors as they are stored: the number of dimensions in four bytes, then one signed byte for each value."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Vectors: TypeAlias = NDArray[np.float32]
"""One row for each piece of a text."""

_HEADER_BYTES = 4


def pack(vectors: Vectors) -> bytes:
    """Only a vector's direction is compared, so each is scaled to fill the bytes' range, and the scale is dropped."""
    scaled: Vectors = vectors * (127 / np.abs(vectors).max(axis=1, keepdims=True).clip(1e-30))
    return int(vectors.shape[1]).to_bytes(_HEADER_BYTES) + scaled.round().astype(np.int8).tobytes()


def similarity(question: Vectors, packed: bytes) -> float | None:
    """The mean of the cosines of the page's closest piece and of its average one. `None` if the dimensions differ."""
    if int.from_bytes(packed[:_HEADER_BYTES]) != question.shape[1]:
        return None
    found = cosines(question, packed)
    return (max(found) + sum(found) / len(found)) / 2


def cosines(question: Vectors, packed: bytes) -> list[float]:
    """One for each piece of the page."""
    pieces = np.frombuffer(packed, np.int8, offset=_HEADER_BYTES).reshape(-1, question.shape[1]).astype(np.float32)
    return list(map(float, _unit(pieces) @ _unit(question).mean(axis=0)))


def _unit(vectors: Vectors) -> Vectors:
    unit: Vectors = vectors / np.sqrt((vectors * vectors).sum(axis=1, keepdims=True)).clip(1e-30)
    return unit
