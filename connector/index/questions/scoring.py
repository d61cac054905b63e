"""How well a file and a page fit a question, by its words.

A file's score says whether the question is about that file. A page's score then weighs each keyword by how rare it is
within the file, so the company's name that picks the report does not also pick the page.
"""

import math
from collections.abc import Iterable, Iterator, Sequence

from connector.index.questions.candidates import CandidateFile, CandidatePage
from connector.index.questions.occurrences import Finder, Occurrences
from connector.index.questions.question import Question
from connector.language.stemming import DEFAULT_LANGUAGE, stemmed_as
from connector.language.words import split_name

# Each multiplies a keyword's rarity. One occurrence on a page of usual length weighs 1.
IN_PATH = 6
IN_TITLE = 3
ON_FIRST_PAGE = 1
THROUGHOUT_FILE = 2  # this multiplies how much commoner the keyword is in the file than elsewhere, as a logarithm
IN_OPENING = 1
IN_HEADING = 0.5
FILLS_LINE = 2
IN_PAIR = 1

OPENING_WORDS = 20
USUAL_WORDS = 250
_K1, _B = 1.2, 0.75  # BM25's usual constants
_PRIOR_PAGES = 10  # a file says little about its words until it has this many pages


class Scorer:
    """`shares` says, for each of these keywords of the question, what part of all pages has it."""

    def __init__(self, question: Question, keys: Sequence[str], shares: Sequence[float]) -> None:
        numbers = {key: number for number, key in enumerate(keys)}
        self._weights = [question.keywords[key].weight for key in keys]
        self._shares = shares
        self.pairs = sorted((numbers[a], numbers[b]) for a, b in question.pairs if a in numbers and b in numbers)
        self.terms = [question.keywords[key].term for key in keys]
        self._finder = Finder(self.terms, question.stop_words)
        self.rarities = [-weight * math.log(share) for weight, share in zip(self._weights, shares, strict=True)]

    def file(self, file: CandidateFile) -> float:
        language = stemmed_as(file.language) or DEFAULT_LANGUAGE
        in_path = self._finder.keywords_in([file.path, split_name(file.path)], language)
        in_title = self._finder.keywords_in([file.title], language)
        score = 0.0
        for keyword, (rarity, share) in enumerate(zip(self.rarities, self._shares, strict=True)):
            named = IN_PATH if keyword in in_path else IN_TITLE if keyword in in_title else 0
            is_announced = file.on_first_page[keyword] and file.page_count > 2
            own_share = (file.pages_with[keyword] + _PRIOR_PAGES * share) / (file.page_count + _PRIOR_PAGES)
            score += rarity * (named + ON_FIRST_PAGE * is_announced)
            score += THROUGHOUT_FILE * self._weights[keyword] * math.log(1 + own_share / share)
        return score

    def pages(self, file: CandidateFile, pages: Iterable[CandidatePage]) -> Iterator[tuple[int, float]]:
        """The number and the score of each."""
        rarities = self.rarities_within(file)
        for _, page, language in pages:
            found = self._finder.find(f"{page.full_text}\n{page.spellings or ''}", language)
            titles = [page.heading, page.label if page.kind == "sheet" else None, page.columns]
            score = IN_HEADING * sum(rarities[keyword] for keyword in self._finder.keywords_in(titles, language))
            yield page.number, score + self._text(found, rarities)

    def rarities_within(self, file: CandidateFile) -> list[float]:
        """From the file's other pages, so a file of one page has those of the whole index."""
        others = max(0, file.page_count - 1) + _PRIOR_PAGES
        return [
            -weight * math.log(max(share, (max(0, pages - 1) + _PRIOR_PAGES * share) / others))
            for weight, share, pages in zip(self._weights, self._shares, file.pages_with, strict=True)
        ]

    def _text(self, found: Occurrences, rarities: Sequence[float]) -> float:
        saturation = _K1 * (1 - _B + _B * len(found.words) / USUAL_WORDS)

        def bm25(count: int) -> float:
            return count * (_K1 + 1) / (count + saturation)

        score = 0.0
        filled = _filled_lines(found)
        for keyword, places in found.places.items():
            opens = places[0][0] < OPENING_WORDS
            score += rarities[keyword] * (bm25(len(places)) + IN_OPENING * opens + FILLS_LINE * filled.get(keyword, 0))
        for one, other in self.pairs:
            if one in found.places and other in found.places:
                starts = {start for start, _ in found.places[other]}
                count = sum(end in starts or start + 1 in starts for start, end in found.places[one])
                score += IN_PAIR * (rarities[one] + rarities[other]) / 2 * bm25(count)
        return score


def _filled_lines(found: Occurrences) -> dict[int, float]:
    """For each keyword, the most that keywords fill a line that has it. Such a line is a title or a row's label.

    Numbers do not count, and one word alone fills half.
    """
    lines: dict[tuple[int, int], dict[int, tuple[int, int]]] = {}
    for keyword, places in found.places.items():
        if found.count_words(*places[0]):
            for place in places:
                lines.setdefault(found.line_at(place[0]), {})[keyword] = place
    filled: dict[int, float] = {}
    for line, keywords in lines.items():
        matched = len({at for start, end in keywords.values() for at in range(start, end)})
        share = min(1, matched / max(2, found.count_words(*line))) ** 2
        for keyword in keywords:
            if share > filled.get(keyword, 0):
                filled[keyword] = share
    return filled
