"""The passage of a page that answers a question best."""

import re
from collections.abc import Mapping

from connector.index.query.marks import SNIPPET_CHARACTERS, Marker, Span
from connector.index.query.syntax import no_tag_keys
from connector.index.query.tree import Query, Term, any_of
from connector.index.questions.question import read_question
from connector.index.results import Search

_CORE_CHARACTERS = SNIPPET_CHARACTERS * 3 // 4  # the answer tends to follow the words that were asked with
_SENTENCE_END = re.compile(r"[.!?]\s|[。！？]")


def keyword_marker(request: Search, language: str) -> Marker:
    """Marks a question on a whole page, without asking the index."""
    keywords = read_question(request, [language], no_tag_keys).keywords.values()
    return Marker(Query(any_of(keyword.term for keyword in keywords)))


class PassageMarker(Marker):
    """Shows the stretch whose keywords weigh most. One within a single sentence wins a tie."""

    def __init__(self, weights: Mapping[Term, float]) -> None:
        super().__init__(Query(any_of(weights)))
        self._weights = list(weights.values())

    def _core(self, text: str, marks: list[tuple[Span, int]]) -> Span:
        best, best_rank = marks[0][0], (0.0, 0, 0)
        latest: dict[int, int] = {}
        for (start, end), term in marks:
            latest[term] = start
            near = {each: at for each, at in latest.items() if end - at <= _CORE_CHARACTERS or each == term}
            first, weight = min(near.values()), sum(self._weights[each] for each in sorted(near))
            if weight >= best_rank[0]:
                rank = weight, -len(_SENTENCE_END.findall(text, first, end)), -first
                if rank > best_rank:
                    best, best_rank = (first, end), rank
        return best
