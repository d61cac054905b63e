"""The stem of a word, by the Snowball stemmer of its page's language or else of its own script."""

import re
import threading
from collections.abc import Callable

from connector.language.folding import fold

DEFAULT_LANGUAGE = "en"

# Each script's languages, by their ISO 639-1 codes. The first stems that script on a page in any other language.
_SCRIPTS = {
    "a-z\u00c0-\u024f\u1e00-\u1eff": {
        "en": "english",
        "ca": "catalan",
        "cs": "czech",
        "da": "danish",
        "de": "german",
        "eo": "esperanto",
        "es": "spanish",
        "et": "estonian",
        "eu": "basque",
        "fi": "finnish",
        "fr": "french",
        "ga": "irish",
        "hu": "hungarian",
        "id": "indonesian",
        "it": "italian",
        "lt": "lithuanian",
        "nl": "dutch",
        "no": "norwegian",
        "pl": "polish",
        "pt": "portuguese",
        "ro": "romanian",
        "sr": "serbian",
        "st": "sesotho",
        "sv": "swedish",
        "tr": "turkish",
    },
    "\u0400-\u052f": {"ru": "russian", "sr": "serbian"},
    "\u0370-\u03ff\u1f00-\u1fff": {"el": "greek"},
    "\u0530-\u058f": {"hy": "armenian"},
    "\u0590-\u05ff": {"he": "", "yi": "yiddish"},
    "\u0600-\u06ff": {"ar": "arabic", "fa": "persian"},
    "\u0900-\u097f": {"hi": "hindi", "ne": "nepali"},
    "\u0b80-\u0bff": {"ta": "tamil"},
}
_ALGORITHMS = {code: name for languages in _SCRIPTS.values() for code, name in languages.items() if name}
_CLOSE_RELATIVES = {"bs": "sr", "hr": "sr", "ms": "id", "nb": "no", "nn": "no"}
_SCRIPT = re.compile("|".join(f"([{letters}]+)" for letters in _SCRIPTS))
_LANGUAGES_OF = list(_SCRIPTS.values())


class _Stemmers(threading.local):
    """A Stemmer must not be shared between threads."""

    def __init__(self) -> None:
        self.made: dict[str, Callable[[str], str]] = {}

    def of(self, language: str) -> Callable[[str], str]:
        if language not in self.made:
            from Stemmer import Stemmer

            self.made[language] = Stemmer(_ALGORITHMS[language], 0).stemWord
        return self.made[language]


_STEMMERS = _Stemmers()


def stemmed_as(language: str | None) -> str | None:
    """The language whose stemmer serves this one, which is given by its code or by its English name."""
    code = _CLOSE_RELATIVES.get(language or "", language)
    return code if code in _ALGORITHMS else next((each for each, name in _ALGORITHMS.items() if name == code), None)


def stem(spelled: str, language: str) -> str:
    """The folded stem. Outside English it ends in its language, so that stems of two languages are never confused.

    A word with a digit or a sign is its own stem.
    """
    if spelled.isascii() and not spelled.isalpha():
        return spelled
    if spelled.isascii() and language == DEFAULT_LANGUAGE:
        return _STEMMERS.of(language)(spelled)
    if not (script := _SCRIPT.fullmatch(spelled) or _SCRIPT.fullmatch(fold(spelled))):
        return fold(spelled)
    languages = _LANGUAGES_OF[(script.lastindex or 1) - 1]
    language = language if language in languages else next(iter(languages))
    if language == DEFAULT_LANGUAGE:
        return _STEMMERS.of(language)(fold(spelled))
    if not languages[language]:
        return fold(spelled)
    return f"{fold(_STEMMERS.of(language)(spelled)) or fold(spelled)}:{language}"


def language_of(stemmed: str) -> str:
    return stemmed.partition(":")[2] or DEFAULT_LANGUAGE


def stemmer_version() -> str:
    from Stemmer import version

    return str(version())
