"""A pasted paragraph is a query on every back end. A server counts a clause for each stem in each language."""

import pytest

from connector.index.results import Search
from tests.support.indexed import found, make_file, ranked

pytestmark = pytest.mark.parametrize("library", ["embedded", "server"], indirect=True)

LANGUAGES = ["ca", "cs", "da", "de", "es", "et", "fi", "fr", "hu", "it", "nl", "no", "pl", "pt", "ro", "sv", "tr"]
WORDS = [f"{start}{end}" for start in ["bar", "cor", "dal", "fen", "gol", "hin", "jor", "kal"] for end in "abcdfgik"]
CHINESE = "".join(chr(0x4E00 + 7 * number) for number in range(280))
TEXTS = {
    "words": " ".join(WORDS),
    "compounds": " ".join(f"{word}-{word}s-{word}ing" for word in WORDS[:24]),
    "codes": " ".join(f"{word}{number}x{number}" for number, word in enumerate(WORDS)),
    "numbers": " ".join(str(10 + number % 7) for number in range(64)),
    "sentence": "所以debian 上的许多系统维护脚本使用perl 让我们考虑下面一行awk 脚本片段和它在perl",
    "run": f"{CHINESE[:30]}debian{CHINESE[30:60]}perl",
    "chinese": " ".join(f"{CHINESE[at : at + 35]}perl" for at in range(0, 280, 35)),
    "lines": "\n".join(CHINESE[::-1][at : at + 28] for at in range(0, 280, 28)),
    "starred": " ".join(f"blue{word} {word}" for word in WORDS).replace("bluefena", "bl*a"),
}
SPLIT = f"{CHINESE[100:200:5]}linux{CHINESE[200:280:3]}"
FILES = [
    make_file("split.pdf", SPLIT[:28], SPLIT[28:]),
    *(make_file(f"{language}.pdf", "text", meta={"language": language}) for language in LANGUAGES),
    # The words are in every zone, so that few of their clauses can be left out.
    *(
        make_file(f"{name}.pdf", {"content": text, "header": text, "heading": text}, meta={"title": f"On {text}"})
        for name, text in ((name, text.replace("*", "uefen")) for name, text in TEXTS.items())
    ),
]


@pytest.mark.parametrize("name", TEXTS)
def test_a_pasted_paragraph_finds_its_page(library, name):
    text, page = TEXTS[name], f"{name}.pdf:1"
    assert ranked(library, f'"{text}"') == [page]
    assert page in ranked(library, text, match="best")
    if len(text.split()) <= 64:
        assert ranked(library, text)[0] == page


def test_long_queries_may_have_operators_or_the_scope_of_a_file(library):
    assert found(library, TEXTS["words"], scope="file") == ["starred.pdf:1", "words.pdf:1"]
    assert found(library, f'debian -"{TEXTS["run"]}"') == ["sentence.pdf:1"]
    assert ranked(library, f"{'-'.join(WORDS[:40])} w/5 {WORDS[42]}") == ["words.pdf:1"]
    assert ranked(library, "bara0x0 w/1 barc2x2") == ["codes.pdf:1"]
    assert ranked(library, f'"{TEXTS["words"]}"~3') == ["words.pdf:1"]
    assert library.search(Search(f'{TEXTS["codes"]} -"{TEXTS["words"]}"', match="best")).total_files


def test_a_long_run_is_found_over_a_page_break(library):
    assert found(library, SPLIT) == ["split.pdf:1"]
