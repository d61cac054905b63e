"""The passage of a page that answers a question best."""

import math
import re
from collections.abc import Iterable
from copy import copy
from itertools import pairwise

from connector.index.query.marks import SNIPPET_CHARACTERS, Marker
from connector.index.query.spans import Span
from connector.index.query.syntax import no_tag_keys
from connector.index.query.tree import Query, any_of
from connector.index.questions.candidates import CandidateFile
from connector.index.questions.question import read_question
from connector.index.questions.scoring import Scorer
from connector.index.results import Search

_CORE_CHARACTERS = SNIPPET_CHARACTERS * 3 // 4  # the answer tends to follow the words that were asked with
_PAIR_GAP = len(" of the ")
_SENTENCE_END = re.compile(r"[.!?]\s|[。！？]")


def keyword_marker(request: Search, language: str) -> Marker:
    """Marks a question on a whole page, without asking the index."""
    keywords = read_question(request, [language], no_tag_keys).keywords.values()
    return Marker(Query(any_of(keyword.term for keyword in keywords)))


class PassageMarker(Marker):
    """Shows the stretch whose keywords, and pairs of them, weigh most. One within a single sentence wins a tie."""

    def __init__(self, scorer: Scorer, files: Iterable[CandidateFile]) -> None:
        super().__init__(Query(any_of(scorer.terms)))
        self._scorer = scorer
        self._files = {file.checksum: file for file in files}
        self._rarities = scorer.rarities

    def for_file(self, checksum: str | None) -> Marker:
        marker = copy(self)
        if file := self._files.get(checksum):
            marker._rarities = self._scorer.rarities_within(file)
        return marker

    def _core(self, text: str, marks: list[tuple[Span, int]]) -> Span:
        best, best_rank = marks[0][0], (0.0, 0, 0)
        latest: dict[tuple[int, ...], int] = {}  # where each keyword and each pair last began
        for ((before, gap), previous), ((start, end), keyword) in pairwise([((0, 0), -1), *marks]):
            if (previous, keyword) in self._scorer.pairs and start - gap <= _PAIR_GAP:
                latest[previous, keyword] = before
            latest = {each: at for each, at in latest.items() if end - at <= _CORE_CHARACTERS} | {(keyword,): start}
            weight = math.fsum(self._rarities[each] / len(found) for found in latest for each in found)
            if weight >= best_rank[0]:
                first = min(latest.values())
                if (rank := (weight, -len(_SENTENCE_END.findall(text, first, end)), -first)) > best_rank:
                    best, best_rank = (first, end), rank
        return best
