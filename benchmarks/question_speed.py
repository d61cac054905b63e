"""What a question and an embedded page cost, in CPU time. `questions.py` runs it."""

import random
import re
import sqlite3
import statistics
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measuring import Figure, pagedex, ratio, run
from benchmarks.search_speed import BARE_QUERY, fill, milliseconds, repeated
from connector.api.assembly import index_of
from connector.config import Settings
from connector.documents import PageDocument
from connector.embeddings import model_files
from connector.embeddings.base import Model
from connector.index.base import Index
from connector.index.results import Search
from connector.index.vectors import PageVectors, VectorKey
from connector.model import Document

QUESTIONS = 40


def search(sets: Sequence[Settings], questions: Sequence[str], model: Model, pages: int) -> Iterator[Figure]:
    """The sets are repeated, as distinct files, until they have so many pages. No question is kept to a file."""
    documents: list[Document] = []
    vectors: dict[str, bytes] = {}
    for settings in sets:
        with index_of(settings) as index:
            documents += index.export()
            vectors |= {each.key.digest: each.data for each in index.vectors.export()}
    with (
        TemporaryDirectory(prefix="pagedex-benchmark-") as folder,
        closing(sqlite3.connect(Path(folder, "bare.sqlite"))) as bare,
        index_of(Settings(data=folder)) as index,
    ):
        index.prepare()
        fill(index, bare, repeated(documents, pages))
        copies = (PageDocument.from_json(document) for file in repeated(documents, pages) for document in file)
        keys = (VectorKey.of(each.content.info.checksum or "", each.page) for each in copies)
        index.vectors.put(
            PageVectors(key, model.identity(), vectors[key.digest]) for key in keys if key.digest in vectors
        )
        yield from compare(index, bare, random.Random(1).sample(questions, min(QUESTIONS, len(questions))), model)


def compare(index: Index, bare: sqlite3.Connection, questions: Sequence[str], model: Model) -> Iterator[Figure]:
    def bare_search(question: str) -> object:
        any_word = " OR ".join(f'"{word}"' for word in dict.fromkeys(re.findall(r"[^\W_]+", question.lower())))
        return bare.execute(BARE_QUERY, (any_word,)).fetchall()

    def times(question: str) -> list[float]:
        ours = (partial(index.search, Search(question, match="best", model=each)) for each in (None, model))
        return [milliseconds(action) for action in (partial(bare_search, question), *ours)]

    measured = list(map(times, questions))
    for at, (name, target) in enumerate({"by words": 5, "with embeddings": 10}.items(), 1):
        ours, theirs = (statistics.median(each[column] for each in measured) for column in (at, 0))
        worst = max(each[at] / each[0] for each in measured)
        basis = f"{ours:.0f} ms / {theirs:.0f} ms; {worst:.1f} at worst"
        yield Figure(f"a question {name}, to bare FTS5", ours / theirs, basis, target)


def embedding(settings: Settings, pages: int) -> Figure:
    """A pass that has nothing left to do but embed, with all its processes, to a loop over the loaded model."""
    assert settings.embeddings
    with index_of(settings) as index:
        texts = list(dict.fromkeys(document["content"] for document in index.export() if "content" in document))
    with TemporaryDirectory(prefix="pagedex-benchmark-") as name:
        folder = Path(name)
        (folder / "docs").mkdir()
        (folder / "docs/pages.txt").write_text("\f".join(random.Random(1).sample(texts, min(pages, len(texts)))))
        config = f"{{sources: [docs], data: data, embeddings: {{model: '{settings.embeddings.model}'}}}}"
        (folder / "config.yaml").write_text(config)
        run(pagedex("index", "--text-only", "-c", folder / "config.yaml"))
        ours = run(pagedex("index", "-c", folder / "config.yaml")).cpu
        with index_of(Settings(data=str(folder / "data"))) as index:
            texts = [PageDocument.from_json(document).page.full_text for document in index.export()]
    return ratio("embedding, to the bare model", ours, _bare_model(settings, texts), 1.2)


def _bare_model(settings: Settings, texts: Sequence[str]) -> float:
    """Each page is tokenized once, and its tokens go through ONNX Runtime in windows of the same length as ours."""
    import numpy as np
    import onnxruntime
    from tokenizers import Tokenizer

    assert settings.embeddings
    files = model_files.find(settings.embeddings)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(str(files.weights[0]), options)
    tokenizer = Tokenizer.from_file(str(files.tokenizer)).compile()
    start = time.process_time()
    for text in texts:
        tokens = list(tokenizer.encode(text, padding=None, truncation=None).ids)
        for first in range(0, len(tokens), files.max_tokens):
            ids = np.array([tokens[first : first + files.max_tokens]], dtype=np.int64)
            inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            session.run(None, {each.name: inputs[each.name] for each in session.get_inputs()})[0].mean(axis=1)
    return time.process_time() - start
