"""From a question to the scores of its pages: the keywords that count, then the files, then their pages."""

import math
from collections.abc import Sequence
from itertools import combinations, groupby
from operator import itemgetter
from typing import NamedTuple

from connector.index.query.marks import Marker
from connector.index.query.tree import Query, Term, all_of
from connector.index.questions.candidates import CandidateFile, CandidatePage, Candidates
from connector.index.questions.meaning import closeness
from connector.index.questions.passages import PassageMarker
from connector.index.questions.question import Question
from connector.index.questions.scoring import Scorer
from connector.index.results import Search
from connector.index.vectors import VectorKey, VectorStore

MAX_KEYWORDS = 40
RESCORED_FILES = 200
RESCORED_PAGES = 200
NEIGHBOUR = 0.1
"""What a page gains of the score of the better page beside it."""
MEANING = 0.5
"""What the page that is closest in meaning gains, of the highest score that a page has by its own words."""

BEST_BY_THEMSELVES = 20  # pages that are rescored whatever their file's score
_COMMON_SHARE, _COMMON_PAGES = 0.5, 5
_PAIRED_COMMON_WORDS = 4


class Ranked(NamedTuple):
    """`query` has the binding, the notes, and the typed keywords that no page has, for which others are suggested."""

    query: Query
    marker: Marker


def rank(question: Question, request: Search, candidates: Candidates, vectors: VectorStore) -> Ranked:
    """Leaves the offered pages, with their scores, in `candidates`."""
    total, found = candidates.count([keyword.term for keyword in question.keywords.values()])
    counts = dict(zip(question.keywords, found, strict=True))
    shares = {key: (min(count, total) + 0.5) / (total + 1) for key, count in counts.items() if count}
    keys = sorted(shares, key=lambda key: question.keywords[key].weight * math.log(shares[key]))[:MAX_KEYWORDS]
    common = [key for key in keys if counts[key] > total * _COMMON_SHARE and counts[key] >= _COMMON_PAGES]
    scorer = Scorer(question, keys, [shares[key] for key in keys])
    candidates.match(scorer.terms, _offering_groups(question, keys, common))
    absent = (keyword.term for key, keyword in question.keywords.items() if not counts[key] and not keyword.guessed)
    root = all_of([question.binding, *absent])
    files = {file.copy: file for file in candidates.best_files(RESCORED_FILES)} if keys and request.limit else {}
    marker = PassageMarker(scorer, files.values())
    if not files:
        return Ranked(Query(root, question.notes), marker)
    file_scores = {copy: scorer.file(file) for copy, file in files.items()}
    pages = candidates.best_pages(file_scores, RESCORED_PAGES, BEST_BY_THEMSELVES)
    scores = _page_scores(scorer, files, pages)
    notes: list[str] = []
    if request.model and pages:
        vector_keys = [_vector_key(files[each.copy], each) for each in pages]
        close, notes = closeness(request.model, vectors, question.text, vector_keys)
        gain = MEANING * max(scores.values())
        for (copy, page, _), value in zip(pages, close, strict=True):
            scores[copy, page.number] += gain * value
    candidates.rescore({place: round(1 + file_scores[place[0]] + score, 3) for place, score in scores.items()})
    return Ranked(Query(root, (*question.notes, *notes)), marker)


def _offering_groups(question: Question, keys: Sequence[str], common: Sequence[str]) -> list[tuple[Term, ...]]:
    """One common keyword offers no page, unless what is asked has no other. Two of them do."""
    rare = [key for key in keys if key not in common]
    asked = [question.keywords[key] for key in rare]
    if not any(keyword.weight == 1 and not keyword.guessed for keyword in asked):
        return [(question.keywords[key].term,) for key in keys]
    groups = [*((key,) for key in rare), *combinations(common[:_PAIRED_COMMON_WORDS], 2)]
    return [tuple(question.keywords[key].term for key in group) for group in groups]


def _page_scores(
    scorer: Scorer, files: dict[str, CandidateFile], pages: Sequence[CandidatePage]
) -> dict[tuple[str, int], float]:
    own: dict[tuple[str, int], float] = {}
    for copy, group in groupby(sorted(pages, key=itemgetter(0)), itemgetter(0)):
        own |= {(copy, number): score for number, score in scorer.pages(files[copy], group)}
    return {
        (copy, number): score + NEIGHBOUR * max(own.get((copy, number - 1), 0), own.get((copy, number + 1), 0))
        for (copy, number), score in own.items()
    }


def _vector_key(file: CandidateFile, candidate: CandidatePage) -> VectorKey | None:
    return VectorKey.of(file.checksum, candidate.page) if file.checksum and candidate.page.full_text.strip() else None
