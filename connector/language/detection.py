"""Which language a file or a page is in.

A file is judged by CLD3, which knows a hundred languages. That costs too much for every page, and it names some
language even for a table or a few words. So a page is judged by its function words, and else follows its file.
CLD3 is asked only about a page that is one short sentence, where function words are too few to tell.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache

from connector.language.function_words import FUNCTION_WORDS
from connector.language.stemming import DEFAULT_LANGUAGE, stemmed_as
from connector.language.words import chunked

_PAGE_SAMPLE = 600  # characters
_FILE_SAMPLE = 2000
_CLD3_SAMPLE = 500
_PLAINLY_ENGLISH = 6  # distinct function words
_SHORTEST_WITHOUT_EVIDENCE = 80  # letters
_SENTENCE = re.compile(r"(?:[^\W\d_]|[-'’ \n,.:;!?¿¡]){12,200}").fullmatch
_CERTAIN = 0.99
_OLD_CODES = {"iw": "he", "fil": "tl"}
_NOT_LATIN = re.compile("[^\\W\x00-\u036f\u1e00-\u1eff\ufb00-\ufb06]")


@cache
def _languages_by_word() -> dict[str, list[str]]:
    languages: dict[str, list[str]] = {}
    for language, words in FUNCTION_WORDS.items():
        for word in words.split():
            languages.setdefault(word, []).append(language)
    return languages


@cache
def _function_words(language: str) -> frozenset[str]:
    return frozenset(FUNCTION_WORDS.get(language, "").split())


def _votes(words: Iterable[str]) -> Counter[str]:
    """How many of each language's function words are among these."""
    known = _languages_by_word()
    return Counter([language for word in sorted(known.keys() & words) for language in known[word]])


def page_language(text: str, file_language: str | None) -> str:
    """The language to stem a page in. It is the file's, unless clearly more function words speak for another."""
    assumed = stemmed_as(file_language) or DEFAULT_LANGUAGE
    start = max(0, len(text) - _PAGE_SAMPLE) // 2
    found = _languages_by_word().keys() & text[start : start + _PAGE_SAMPLE].lower().split()[bool(start) :]
    if not found & _function_words(assumed) and (guess := _sentence_language(text.strip())):
        return guess
    if len(found) < 2 or 5 * len(found & _function_words(assumed)) >= 4 * len(found):  # no other can lead by enough
        return assumed
    votes = _votes(found)
    leader = max(FUNCTION_WORDS, key=votes.__getitem__)
    return stemmed_as(leader) or assumed if votes[leader] >= max(2, 1.25 * votes[assumed] + 1) else assumed


def _sentence_language(text: str) -> str | None:
    """Titles, names and pairs of plain words are left out, as CLD3 is often sure of a wrong language for them.

    So it is for some English lines, which would lose their word forms. Without accents, a function word must agree.
    """
    if not _SENTENCE(text) or _NOT_LATIN.search(text):
        return None
    words = text.split()
    if len(words) < (3 if text.isascii() else 2) or not any(word.islower() for word in words):
        return None
    guess = stemmed_as(_guess([text], _CERTAIN))
    if guess and guess != DEFAULT_LANGUAGE and text.isascii():
        return None if _function_words(guess).isdisjoint(chunked(text).split()) else guess
    return guess


def file_language(pages: Sequence[str]) -> str | None:
    """The ISO 639 code. It is judged on pages from all over the file, as front matter is often in another language."""
    written = [text for text in pages if text]
    if not written:
        return None
    chosen = written[:: -(-len(written) // 5)]
    texts = [text[: _FILE_SAMPLE // len(chosen)] for text in chosen]
    sample = " ".join(texts)
    votes = _votes(chunked(sample).split())
    leader = max(FUNCTION_WORDS, key=votes.__getitem__)
    foreign = 0 if sample.isascii() else len(_NOT_LATIN.findall(sample))
    if 10 * foreign > len(sample):
        # Terms and code in Latin letters would mislead.
        return _guess([re.sub("[A-Za-z]+", " ", text) for text in texts])
    if leader == "en" and votes[leader] >= _PLAINLY_ENGLISH:
        return leader
    guess = _guess(texts)
    relative = stemmed_as(guess)
    if relative in FUNCTION_WORDS and votes[relative] and 2 * votes[relative] >= votes[leader]:
        return guess
    if guess and not relative and votes["en"] < 2 and _has_prose(sample):
        return guess
    return leader if votes[leader] >= 3 else None


def _has_prose(sample: str) -> bool:
    words = sample.split()
    lower_case = [word for word in words if word.isalpha() and word.islower()]
    return 2 * len(lower_case) > len(words) and sum(map(len, set(lower_case))) >= _SHORTEST_WITHOUT_EVIDENCE


def _guess(texts: Sequence[str], least_probability: float = 0) -> str | None:
    from gcld3 import NNetLanguageIdentifier

    sample = " ".join(" ".join(text.split())[: _CLD3_SAMPLE // len(texts)] for text in texts)
    found = NNetLanguageIdentifier(0, 4 * _CLD3_SAMPLE).FindLanguage(sample.encode(errors="ignore").decode())
    # Codes such as `ru-Latn` are mostly given to text that is no language at all.
    if not found.is_reliable or found.language == "und" or "-" in found.language:
        return None
    return str(_OLD_CODES.get(found.language, found.language)) if found.probability >= least_probability else None
