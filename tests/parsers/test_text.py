import pytest

from connector.content.decoding import CHUNK
from connector.content.sections import SECTION_CHARACTERS
from connector.parsers.text import TextParser
from tests.support.texts import PARAGRAPHS, parse, texts


@pytest.mark.parametrize("language", PARAGRAPHS)
def test_the_charset_is_detected(tmp_path, language):
    charsets, paragraph = PARAGRAPHS[language]
    for charset in (*charsets, "utf-8", "utf-8-sig", "utf-16", "utf-32"):
        assert texts(parse(TextParser(), tmp_path, paragraph.encode(charset))) == [paragraph], charset


@pytest.mark.parametrize("language", ["French", "Russian", "Greek", "Arabic"])
@pytest.mark.parametrize("charset", ["utf-16-le", "utf-16-be"])
def test_utf_16_needs_no_byte_order_mark(tmp_path, language, charset):
    paragraph = PARAGRAPHS[language][1]
    assert texts(parse(TextParser(), tmp_path, paragraph.encode(charset))) == [paragraph]


def test_a_given_charset_is_used_even_if_it_is_wrong(tmp_path):
    assert texts(parse(TextParser("cp1252"), tmp_path, "café")) == ["cafÃ©"]


def test_an_unknown_charset_is_refused():
    with pytest.raises(ValueError, match="unknown charset 'klingon'"):
        TextParser("klingon")


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_form_feeds_cut_sections_whatever_the_line_ends(tmp_path, end):
    assert texts(parse(TextParser(), tmp_path, f"one{end}two{end}\fthree")) == ["one\ntwo", "three"]


def test_terminal_colours_do_not_join_words(tmp_path):
    assert texts(parse(TextParser(), tmp_path, "\x1b[1;31merror\x1b[0m here")) == ["error here"]


def test_a_long_file_loses_no_word_and_may_leave_ascii_late(tmp_path):
    text = "".join(f"line number {n}\n" for n in range(CHUNK // 8)) + PARAGRAPHS["Russian"][1]
    pages = texts(parse(TextParser(), tmp_path, text.encode()))
    assert " ".join(pages).split()[-100:] == text.split()[-100:]
    assert sum(len(page.split()) for page in pages) == len(text.split())
    assert max(map(len, pages)) <= SECTION_CHARACTERS
