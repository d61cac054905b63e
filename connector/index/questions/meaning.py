"""How close in meaning the candidates are to a question, by their vectors."""

from collections.abc import Sequence
from statistics import median

from connector.embeddings.base import Model, ModelUnavailableError
from connector.errors import StoreError
from connector.index.vectors import VectorKey, VectorStore

_LEAST_RANGE = 0.1  # of cosines; a smaller one is mostly chance


def closeness(
    model: Model, store: VectorStore, question: str, keys: Sequence[VectorKey | None]
) -> tuple[list[float], list[str]]:
    """From 0 for the farthest page to 1 for the closest, and notes. A page without vectors gets the median."""
    try:
        wanted = set(filter(None, keys))
        stored = store.get(model.identity(), wanted) if store.exists() else {}
        vectors = model.embed_question(question) if stored else None
    except (ModelUnavailableError, StoreError) as error:
        return [0] * len(keys), [f"Pages were ranked by their words alone: {error}."]

    from connector.embeddings.vectors import similarity

    found = {} if vectors is None else {key: similarity(vectors, data) for key, data in stored.items()}
    known = {key: cosine for key, cosine in found.items() if cosine is not None}
    notes = []
    if len(known) < len(found):
        notes.append("The model is not the one that made the vectors. Give it a new name, and run pagedex index.")
    elif missing := len(wanted) - len(known):
        notes.append(f"{missing} of the best {len(wanted)} pages are not embedded yet, and were ranked by their words.")
    cosines = list(known.values()) or [0]
    lowest, usual = min(cosines), median(cosines)
    spread = max(max(cosines) - lowest, _LEAST_RANGE)
    return [((known.get(key, usual) if key else usual) - lowest) / spread for key in keys], notes
