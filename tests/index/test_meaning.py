"""A query means what was typed: in each language, for names and numbers, and with help where it finds nothing."""

import pytest

from connector.errors import QueryError
from connector.index.query.suggestions import BEST_WOULD_FIND
from connector.index.results import Search
from connector.index.server import checking
from connector.index.synonyms import parse_synonyms
from connector.language import analysis
from tests.support.indexed import found, make_file, ranked

PAGES = {
    "signs": [
        "It is written in C++ throughout.",
        "It is written in C# throughout.",
        "It is written in C throughout, with Notepad++.",
        "See § 12.3 of the lease.",
        "The pump moves 12.3 litres.",
        "As §§12.3.1 says, 12 3 is no number.",
    ],
    "codes": [
        "Order part PX-4471-B today.",
        "Order part KL7012X today, on A4 paper.",
        "Pay to DE00 1234 5678 0000 1111 22 now",
        "Pay to GB00NWBK60161331926819 now",
        "Serial AB-CD-123, item 12-345-678, in FY2018 a 4% rise",
        "Call 030 123 4567 or the host 192.168.100.200 by 25.03.2024",
    ],
    "amounts": [
        "The cap is 500,000 euros.",
        "Die Grenze ist 500.000,00 Euro.",
        "Le plafond est de 500\u202f000 euros.",
        "Only 500 were sold, and 500000 made.",
        "Zimmer 287, 63 Stühle. Summe 1.450,75",
        "Betrag 287,63 und Rest 450,75",
        "Heavy rainfall¹² fell on 5 m² of CO₂. ¹Department",
    ],
    "umlauts": ["Der Schlüssel von Müller liegt hier", "Die Bruecke von Mueller", "The poet has a pot", "A pot is due"],
    "arabic": ["ذهب أحمد إلى المدرسة", "ذهب احمد الي المدرسه", "كتاب رقم ١٢٣"],
    "japanese": [
        "東京の本社で会議を開きます。",
        "支社は関東。京都にも店があります。東",
        "京のﾃﾞｰﾀﾍﾞｰｽをジョン・スミスが更新した。",
        "契約は当事者の一方が書面で通知して解除できる。",
        "本社は東\n京、大阪は支社。関東\t京都",
    ],
}
LANGUAGES = {
    "en": ("They indemnified the owner of the house, and hung it in the hall", "indemnifying", "indemnified"),
    "de": ("Die Rechnungen für die Häuser sind noch nicht bezahlt", "Rechnung", "Rechnungen"),
    "fr": ("Les contrats ont été résiliés par le locataire dans la semaine", "résilier", "résiliés"),
    "nl": ("De verhuurder heeft de huizen niet aan het bedrijf verkocht", "huis", "huizen"),
    "es": ("Las habitaciones del hotel son para los clientes que llegan", "habitación", "habitaciones"),
    "pt": ("As informações não foram enviadas para os clientes pela loja", "informação", "informações"),
    "it": ("Le fatture della società non sono state pagate per il cliente", "fattura", "fatture"),
    "sv": ("Fakturorna är inte betalda och vi har inte fått ett svar", "fakturor", "Fakturorna"),
    "fi": ("Sopimuksessa on virhe, mutta se ei ole vakava ja se korjataan", "sopimuksen", "Sopimuksessa"),
    "tr": ("Bu kitapları okumak için çok zaman ve bir masa gerek", "kitap", "kitapları"),
    "pl": ("Nie jest to problem, ale umowami zajmuje się on dla nas", "umowa", "umowami"),
    "ru": ("Договоры подписаны", "договора", "Договоры"),
    "el": ("Οι συμβάσεις υπογράφηκαν", "σύμβαση", "συμβάσεις"),
    "hi": ("किताबें मेज़ पर हैं", "किताब", "किताबें"),
}
FILES = [
    *(make_file(f"{name}.pdf", *pages) for name, pages in PAGES.items()),
    make_file("mixed.pdf", *(text for text, _, _ in LANGUAGES.values())),
    make_file("short.pdf", "Kündigungsfristen", meta={"language": "de"}),
    make_file("manuals/algebra.pdf", "matrix one", "matrix manual"),
    make_file(
        "signed.pdf",
        "The tenancy is agreed",
        meta={
            "title": "Draft 3",
            "creator_tool": "Microsoft Word",
            "raw": {"template": ["Normal.dotm"], "custom:Client": ["Initech"], "mail:x-mailer": ["Outlook"]},
        },
    ),
    make_file("PensionSchemeRules2024v2.pdf", "Nothing more", "to say"),
    make_file(
        "fleet.pdf", "An automobile is here", "Two cars", "A motor vehicle", "The vehicle has a motor", "A lorry"
    ),
    make_file("parts.pdf", *(f"spare w{number:03}x fits" for number in range(300)), "spare tyre, w999x"),
]


def expect(library, name, cases, **options):
    """The pages of this file that each query finds."""

    def pages(query):
        places = (each.split(":") for each in found(library, query, **options))
        return sorted(int(number) for file, number in places if file == f"{name}.pdf")

    assert {query: pages(query) for query in cases} == cases


def marked(library, query):
    hits = [hit for file in library.search(Search(query, pages_per_file=20)).files for hit in file.hits]
    return sorted(hit.snippet[start:end] for hit in hits for start, end in hit.highlights)


def test_signs_are_part_of_a_name(library):
    cases = {
        "C++": [1],
        "c#": [2],
        "C": [3],
        '"in C++ throughout"': [1],
        "Ｃ＋＋": [1],
        "notepad": [3],
        "notepad++": [3],
    }
    expect(library, "signs", cases | {'"§ 12.3"': [4, 6], "§ 12.3": [4, 6], "§12.3": [4, 6], "12.3": [4, 5, 6]})


def test_a_code_is_found_with_or_without_its_separators(library):
    spellings = {
        1: ["PX4471B", "px-4471b", "PX 4471 B", '"part PX4471B today"', "PX44*", "PX4?71B", "order w/1 PX4471B"],
        2: ["KL-7012-X", "KL 7012 X", '"KL 7012 X"', '"part KL-7012-X today"', "KL-70*", "*012X", "a4", "A-4"],
        3: ["DE00123456780000111122", '"to DE00123456780000111122 now"', "DE00 1234 5678 0000 1111 22", "de001234*"],
        4: ["GB00 NWBK 6016 1331 9268 19", "gb00 nwbk 6016 1331 9268 19 now", '"to GB00 NWBK 6016 1331 9268 19 now"'],
        5: ["ABCD123", "12345678", "2018", "FY 2018"],
        6: ["0301234567", "192.168.100.200", "192.168", "192.168.*", "2024", "25/03/2024"],
    }
    cases = {query: [page] for page, queries in spellings.items() for query in queries}
    expect(library, "codes", cases | {"A-4": [2, 5], "PX4471C": [], "DE00123456780000111123": []})


def test_a_number_is_found_however_its_digits_are_grouped(library):
    cases = {spelling: [1, 2, 3, 4] for spelling in ("500000", "500,000", "500.000", "500'000", "500 000")}
    cases |= {"500": [3, 4], '"de 500000 euros"': [3], '"is 500.000 euros"': [1], "287,63": [6], "287.63": [6]}
    expect(library, "amounts", cases | {"1450,75": [5], "1,450.75": [5], "450,75": [6]})


def test_a_footnote_mark_is_no_part_of_its_word(library):
    queries = ["rainfall", '"rainfall fell"', "department", "m2", "m²", "co2"]
    expect(library, "amounts", {query: [7] for query in queries})


def test_an_umlaut_and_its_two_letters_find_each_other(library):
    cases = {"Schluessel": [1], "Brücke": [2], "Müller": [1, 2], "Mueller": [1, 2], "muller": [1, 2], "Schluess*": [1]}
    cases |= {'"Schluessel von Mueller"': [1], '"Brücke von Müller"': [2], "Brück*": [2], '"Mueller" w/1 liegt': [1]}
    expect(library, "umlauts", cases | {"poet": [3], '"a poet"': [], "du": []})


def test_variants_of_arabic_letters_and_digits_find_each_other(library):
    queries = ["أحمد", "احمد", "المدرسة", "المدرسه", '"إلى المدرسه"']
    expect(library, "arabic", {query: [1, 2] for query in queries} | {"123": [3]})


def test_a_cjk_word_runs_over_a_line_or_page_break_but_not_over_punctuation(library):
    cases = {
        "東京": [1, 2, 5],
        "関東京都": [],
        "関東。京都": [2, 5],
        '"東京 大阪"': [5],
        "データベース": [3],
        "ｽﾐｽ": [3],
    }
    expect(library, "japanese", cases | {"ジョンスミス": [3], "ます支社": []})


def test_a_distance_in_cjk_counts_words(library):
    expect(library, "japanese", {"契約 w/10 解除": [4], '"解除 契約"~10': [4], "契約 w/5 解除": []})


def test_each_page_is_stemmed_and_marked_in_its_own_language(library):
    expect(library, "mixed", {typed: [page] for page, (_, typed, _) in enumerate(LANGUAGES.values(), 1)})
    assert [marked(library, f"{typed} name:mixed") for _, typed, _ in LANGUAGES.values()] == [
        [word] for _, _, word in LANGUAGES.values()
    ]


def test_a_word_without_its_accents_is_found_whatever_the_stemmer_makes_of_it(library):
    expect(library, "mixed", {"informacoes": [6], "informacoes w/3 enviadas": [6], "as-informacoes": [6], "Haus": [2]})


def test_the_stem_of_one_language_finds_no_word_of_another(library):
    expect(library, "mixed", {"hunger": []})


def test_a_short_page_is_stemmed_as_its_file(library):
    expect(library, "short", {"Kündigungsfrist": [1], "*fristen": [1]})


def test_a_folder_or_a_property_excludes_nothing(library):
    expect(library, "algebra", {"matrix -manual": [1], "matrix NOT manuals": [1]})
    for scope in ("page", "file"):
        expect(library, "signed", {"tenancy -draft": [1], "tenancy -normal": [1], "tenancy -signed": []}, scope=scope)


def test_a_hidden_property_makes_a_hit_only_when_asked_for(library):
    cases = {"normal": [], "microsoft": [], "outlook": [], "property:normal": [1], "property:microsoft": [1]}
    expect(library, "signed", cases)


@pytest.mark.parametrize(
    ("query", "found_in", "snippet", "marks"),
    [
        ("draft", "title", "Title: Draft 3", ["Draft"]),
        ("initech", "Client", "Client: Initech", ["Initech"]),
        ("scheme rule 2024", "file name", "File name: PensionSchemeRules2024v2.pdf", ["SchemeRules2024"]),
        ("tenancy", None, "The tenancy is agreed", ["tenancy"]),
    ],
)
def test_a_hit_says_which_name_or_property_it_comes_from(library, query, found_in, snippet, marks):
    ((hit,),) = (file.hits for file in library.search(Search(query)).files)
    assert (hit.found_in, hit.snippet, marked(library, query)) == (found_in, snippet, marks)


def test_a_wildcard_for_many_words_is_not_cut_off(library, monkeypatch):
    monkeypatch.setattr(checking, "_FEW_PAGES", 0)
    cases = {'"spare w*"': 300, "spare w/0 w*x": 300, '"spare * fits"': 300, "w?9*": 31, '"spare w29?x"': 10}
    assert {query: len(found(library, query)) for query in cases} == cases
    assert found(library, 'spare -"spare w*"') == ["parts.pdf:301"]


@pytest.mark.parametrize("library", ["server"], indirect=True)
def test_a_server_refuses_a_wildcard_that_it_cannot_follow_to_the_end(library, monkeypatch):
    monkeypatch.setattr(checking, "_FEW_PAGES", 0)
    monkeypatch.setattr(checking, "MAX_CHECKED_PAGES", 100)
    with pytest.raises(QueryError, match="over 100 pages would have to be read"):
        found(library, '"spare w*"')


def test_synonyms_apply_to_words_outside_quotes(library):
    synonyms = parse_synonyms("# vehicles\ncar, automobile, motor vehicle\ntruck => lorry\n")
    cases = {"car": [1, 2, 3], "Automobiles": [1, 2, 3], "motor vehicle": [1, 2, 3, 4], '"cars"': [2], "trucks": [5]}
    expect(library, "fleet", cases | {"vehicle -car": [4], "two w/1 automobile": [2]}, synonyms=synonyms)


@pytest.mark.parametrize(
    ("query", "suggestion"),
    [
        ("tenansy", "tenancy"),
        ('Tenansy type:pdf "is agred" -foo', 'Tenancy type:pdf "is agreed" -foo'),
        ("matrx OR lorry", "matrix OR lorry"),
        ("two carz", "two cars"),
        ("tenansy lorry", None),
        ("qqqqqq", None),
    ],
)
def test_a_word_in_no_page_gets_the_nearest_query_that_has_hits(library, query, suggestion):
    results = library.search(Search(query))
    assert results.suggestion == suggestion
    assert results.notes[0].startswith("No page has ")


def test_words_that_some_page_has_get_no_help(library):
    results = library.search(Search("tenancy lorry -qqqqqq"))
    assert (results.total_files, results.notes, results.suggestion) == (0, (BEST_WOULD_FIND,), None)


def test_help_names_no_word_of_a_file_that_may_not_be_searched(library):
    within = {"file_id": FILES[0][0].placement.file_id}
    absent, hidden, typo = (library.search(Search(word, **within)) for word in ("qqqqqqq", "tenancy", "tenansy"))
    assert (hidden.notes, absent.notes) == (("No page has tenancy.",), ("No page has qqqqqqq.",))
    assert typo.suggestion is None


def test_a_word_is_no_rarer_for_being_on_a_page_in_another_language(index):
    english = [f"the server is up and it has {'load ' * 9}" for _ in range(8)]
    german = "der server ist nicht mehr auf dem Tisch und wir sind noch nicht zu Hause bei ihr"
    index.write([make_file("en.pdf", "the server and the server", *english), make_file("de.pdf", german)])
    index.write([make_file("other.pdf", *["nothing at all"] * 30)])
    index.refresh()
    assert ranked(index, "server")[0] == "en.pdf:1"


def test_a_search_says_when_the_stemmer_is_no_longer_that_of_the_pages(index, monkeypatch):
    index.write([make_file("a.pdf", "walking")])
    index.refresh()
    assert index.search(Search("walk")).notes == ()
    monkeypatch.setattr(analysis, "stemmer_version", lambda: "99")
    assert "another version of the stemmer" in index.search(Search("walk")).notes[0]
