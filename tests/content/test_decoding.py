import pytest

from connector.content.decoding import decode


def test_a_declared_charset_is_used():
    assert decode("да".encode("koi8-r"), "KOI8-R") == "да"


def test_latin_1_means_windows_1252():
    assert decode("“5 €”".encode("cp1252"), "ISO-8859-1") == "“5 €”"


@pytest.mark.parametrize("label", [None, "", "us-ascii", "x-unknown", "base64", "idna", "a\0"])
def test_a_label_that_says_nothing_is_passed_over(label):
    assert decode("\ufeffGrüße".encode(), label) == "Grüße"


@pytest.mark.parametrize("text", ["", "1 +AGE- 2", "~{ab~}"])
def test_ascii_stays_as_it_is(text):
    assert decode(text.encode()) == text


def test_a_short_table_from_excel_keeps_its_letters():
    text = "Name;Straße;Größe\r\nMüller;Hauptstraße 1;1,5"
    assert decode(text.encode("cp1252")) == text
