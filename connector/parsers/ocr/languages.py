"""Tesseract's codes for the languages and scripts that a page can turn out to be in."""

import re

from connector.language.function_words import FUNCTION_WORDS
from connector.language.stemming import stemmed_as


class Automatic(tuple[str, ...]):
    """The default `languages`: these first, and then the page's own.

    It equals the plain tuple, so that a file's recipe is the same whether or not English is spelled out.
    """


AUTOMATIC = Automatic(("eng",))

# By script, with the most written language first: the ISO 639 code, Tesseract's code and the name.
_LANGUAGES = {
    "Latin": "en eng English, es spa Spanish, fr fra French, de deu German, pt por Portuguese, it ita Italian, "
    "nl nld Dutch, pl pol Polish, tr tur Turkish, vi vie Vietnamese, id ind Indonesian, ms msa Malay, ro ron Romanian, "
    "cs ces Czech, sk slk Slovak, hu hun Hungarian, sv swe Swedish, da dan Danish, no nor Norwegian, fi fin Finnish, "
    "et est Estonian, lv lav Latvian, lt lit Lithuanian, hr hrv Croatian, sl slv Slovenian, ca cat Catalan, "
    "eu eus Basque, is isl Icelandic, ga gle Irish, cy cym Welsh, sq sqi Albanian, az aze Azerbaijani",
    "Cyrillic": "ru rus Russian, uk ukr Ukrainian, bg bul Bulgarian, sr srp Serbian, be bel Belarusian, "
    "mk mkd Macedonian, kk kaz Kazakh",
    "Greek": "el ell Greek",
    "Arabic": "ar ara Arabic, fa fas Persian, ur urd Urdu",
    "Hebrew": "he heb Hebrew",
    "Han": "zh chi_sim Chinese, zh-Hant chi_tra Chinese",
    "Japanese": "ja jpn Japanese",
    "Korean": "ko kor Korean",
    "Devanagari": "hi hin Hindi, mr mar Marathi, ne nep Nepali",
    "Bengali": "bn ben Bengali",
    "Tamil": "ta tam Tamil",
    "Telugu": "te tel Telugu",
    "Kannada": "kn kan Kannada",
    "Malayalam": "ml mal Malayalam",
    "Thai": "th tha Thai",
}
_OTHER_SCRIPT_NAMES = {"Hangul": "Korean", "Katakana": "Japanese", "Hiragana": "Japanese"}
_ENTRIES = [(script, *entry.split()) for script, entries in _LANGUAGES.items() for entry in entries.split(", ")]


def code_of(language: str | None) -> str | None:
    """Tesseract's code for an ISO 639 code."""
    return next((code for _, iso, code, _ in _ENTRIES if iso == language), None)


def codes_in(script: str) -> list[str]:
    return [code for own, _, code, _ in _ENTRIES if own == _OTHER_SCRIPT_NAMES.get(script, script)]


def name_of(code: str) -> str:
    return next((name for _, _, own, name in _ENTRIES if own == code), code)


def is_known(code: str) -> bool:
    return any(own == code for _, _, own, _ in _ENTRIES)


def has_sentences_in(code: str, text: str, *, is_misread: bool) -> bool:
    """Names, places, dishes and abbreviations on an English page also look like a language's function words.

    Sentences have these in lower case, among longer words, and few English ones. Where a language has hardly any
    function words, running text that was misread is the sign.
    """
    iso = next((iso for _, iso, own, _ in _ENTRIES if own == code), "")
    own, english = (set(FUNCTION_WORDS.get(each, "").split()) for each in (stemmed_as(iso) or iso, "en"))
    words = re.findall(r"[^\W\d_]{2,}", text)
    lower = [word for word in words if word.islower()]
    signs, english_signs = len((own - english).intersection(lower)), len((english - own).intersection(lower))
    longer = sum(len(word) > 3 for word in lower)
    if is_misread and not english_signs and 2 * longer > len(words):
        return True
    return signs >= 3 * max(english_signs, 1) and longer >= max(3, len(words) / 10)
