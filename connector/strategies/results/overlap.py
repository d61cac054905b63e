"""Finding what a text adds to another reading of the same file."""

import re
import unicodedata
from collections.abc import Iterator
from difflib import SequenceMatcher, get_close_matches
from itertools import accumulate, groupby

from connector.language.scripts import CHARACTER_WORDS

_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_WORD = re.compile(rf"[{CHARACTER_WORDS}]|(?:(?![{CHARACTER_WORDS}_])[\w{_MARKS}])+")
_LINE_END_HYPHEN = re.compile("[-\u00ad\u2010]\n")
_SPLIT_WORD = re.compile(rf"\b(\w+){_LINE_END_HYPHEN.pattern}(\w+)")
_LOOKALIKES = str.maketrans("0158i", "olsbl")

_RUN = 5
"""So many words in a row are a repeat, wherever they stand."""
_SIMILAR = 0.75
_STRETCH = 8
"""So many letters in a row are a repeat even if their spaces differ."""
_PAGE_CHARACTERS = 50_000
"""Letters are compared only within this much text, as that takes time for each line. No printed page holds more."""


class Seen:
    """Text that is already there, as words: letter case, punctuation, line breaks and hyphenation do not count."""

    def __init__(self, text: str) -> None:
        self._words: set[str] = set()
        self._runs: set[int] = set()
        self._short_lines: set[tuple[str, ...]] = set()
        self._letters = "".join(map(self._fold, _WORD.findall(text[:_PAGE_CHARACTERS])))
        self.add(text)

    def add(self, text: str) -> None:
        for reading in {text, _LINE_END_HYPHEN.sub("", text)}:
            lines = [[self._fold(word) for word in _WORD.findall(line)] for line in reading.splitlines()]
            words = [word for line in lines for word in line]
            self._words.update(words)
            self._short_lines.update(tuple(line) for line in lines if 0 < len(line) < _RUN)
            self._runs.update(map(hash, _runs(words)))

    def remainder(self, text: str) -> str:
        """The lines of `text`, and parts of lines, that are not repeats."""
        if _LINE_END_HYPHEN.search(text):
            text = _SPLIT_WORD.sub(self._rejoined, text)
        return "\n".join(part for line in text.splitlines() for part in self._new_parts(line))

    def _rejoined(self, split: re.Match[str]) -> str:
        return f"{split[1]}{split[2]}\n" if self._fold(split[1] + split[2]) in self._words else split[0]

    def _new_parts(self, line: str) -> Iterator[str]:
        """Known words in a new order are kept only as a whole line that is long enough to be a phrase."""
        found = list(_WORD.finditer(line))
        written = [match[0] for match in found]
        words = list(map(self._recognise, written))
        repeated = self._repeats(words, written)
        is_phrase = len(words) >= _RUN and not any(repeated)
        for is_repeat, group in groupby(range(len(words)), key=repeated.__getitem__):
            places = list(group)
            first, last = places[0], places[-1]
            part = words[first : last + 1]
            if not is_repeat and (is_phrase or not self._words.issuperset(part)) and not self._is_respaced(part):
                start = found[first].start() if first else 0
                yield line[start : found[last].end() if last + 1 < len(words) else None].strip()

    def _is_respaced(self, words: list[str]) -> bool:
        letters = "".join(words)
        return len(letters) >= _STRETCH and not letters.isdigit() and letters in self._letters

    def _repeats(self, words: list[str], written: list[str]) -> list[bool]:
        """Which words belong to a long run that is known, or to a short line that is known and starts or ends this."""
        repeated = [False] * len(words)
        for at, run in enumerate(_runs(words)):
            if hash(run) in self._runs:
                repeated[at : at + _RUN] = [True] * _RUN
        for length in range(1, min(_RUN, len(words))):
            if tuple(words[:length]) in self._short_lines:
                repeated[:length] = [True] * length
            if tuple(words[-length:]) in self._short_lines:
                repeated[-length:] = [True] * length
        return repeated

    def _fold(self, word: str) -> str:
        return (word if word.isascii() else unicodedata.normalize("NFKC", word)).casefold()

    def _recognise(self, word: str) -> str:
        return self._fold(word)


class SeenLoosely(Seen):
    """For comparing one page with what OCR read, which may be off by a few letters and spaces.

    A number that differs is another number.
    """

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._matcher = SequenceMatcher(b=self._letters, autojunk=False)

    def _fold(self, word: str) -> str:
        return super()._fold(word).translate(_LOOKALIKES).replace("rn", "m")

    def _recognise(self, word: str) -> str:
        folded = self._fold(word)
        if folded in self._words or len(word) < _RUN or not word.isalpha():
            return folded
        return next(iter(get_close_matches(folded, self._words, n=1, cutoff=0.8)), folded)

    def _repeats(self, words: list[str], written: list[str]) -> list[bool]:
        if self._words.issuperset(words):
            return [True] * len(words)
        folded = list(map(self._fold, written))
        matched = self._align("".join(folded))
        repeated = super()._repeats(words, written)
        if sum(matched) < _SIMILAR * len(matched):
            return repeated
        for at, end in enumerate(accumulate(map(len, folded))):
            is_number = 2 * sum(map(str.isdigit, written[at])) >= len(written[at])
            is_similar = 2 * sum(matched[end - len(folded[at]) : end]) >= len(folded[at])
            repeated[at] |= words[at] in self._words if is_number else is_similar
        return repeated

    def _align(self, letters: str) -> list[bool]:
        """Which letters agree with the known text, around the longest stretch that the two have in common."""
        self._matcher.set_seq1(letters)
        anchor = self._matcher.find_longest_match()
        start, slack = anchor.b - anchor.a, len(letters) // 8 + 1
        window = self._letters[max(start - slack, 0) : start + len(letters) + slack]
        matched = [False] * len(letters)
        for block in SequenceMatcher(a=letters, b=window, autojunk=False).get_matching_blocks():
            matched[block.a : block.a + block.size] = [True] * block.size
        return matched


def _runs(words: list[str]) -> Iterator[tuple[str, ...]]:
    return zip(*(words[start:] for start in range(_RUN)), strict=False)
