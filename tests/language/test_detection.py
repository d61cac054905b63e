import pytest

from connector.language.detection import file_language, page_language

GERMAN = "Wir danken für Ihren Auftrag und melden uns, sobald die Arbeiten abgeschlossen sind."


@pytest.mark.parametrize(
    ("text", "language"),
    [
        (GERMAN, "de"),
        ("The walrus sleeps on the ice with its young.", "en"),
        ("Договор подписан обеими сторонами, см. README and install.sh", "ru"),
        ("東京の本社で会議を開きます。", "ja"),
        ("Quarterly budgets", None),
        ("Name\tQty\nBolt M8\t12\nNut M8\t14", None),
        ("", None),
    ],
)
def test_a_file_gets_a_language_only_on_evidence(text, language):
    assert file_language([text]) == language


@pytest.mark.parametrize(
    ("text", "of_file", "language"),
    [
        (GERMAN, "en", "de"),
        ("Les contrats sont résiliés", None, "fr"),
        ("Kündigungsfristen", "de", "de"),
        ("Los Angeles", None, "en"),
        ("Det er ikke til salg", "nb", "no"),
        ("12 34", "ja", "en"),
        ("Vuokrasopimukset päättyvät vuoden lopussa.", None, "fi"),
        ("Sözleşmeler dün imzalandı.", None, "tr"),
        ("Die Rechnungen fehlen.", "en", "de"),
        ("Payments received late.", "de", "en"),
        ("Financing activities", None, "en"),
        ("walks wall walls owl", None, "en"),
        ("PhD Oral Defence", None, "en"),
        ("José García signed leases", None, "en"),
    ],
)
def test_a_page_follows_its_file_unless_its_function_words_say_otherwise(text, of_file, language):
    assert page_language(text, of_file) == language
