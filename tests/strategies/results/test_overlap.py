import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from connector.strategies.results.overlap import Seen, SeenLoosely

TEXT = "The committee approved the annual mainte-\nnance budget for the northern warehouse.\nInvoice 1001"


@pytest.mark.parametrize(
    ("known", "other", "added"),
    [
        (TEXT, "THE COMMITTEE approved the annual maintenance budget\nfor the northern warehouse", ""),
        ("the maintenance budget", "the mainte-\nnance budget", ""),
        ("il supporto per svariati strumenti", "ilsupporto per svariatistrumenti", ""),
        ("패키지 풀 구현", "패키지풀구현", ""),
        ("net proﬁt", "net profit", ""),
        (TEXT, "Invoice 1007", "Invoice 1007"),
        (TEXT, "Invoice 1001 was paid", "was paid"),
        (TEXT, "budget for the northern warehouse, signed in March.", "signed in March."),
        ("concatenate", "cat", "cat"),
        ("found by the first parser", "found by the second parser", "found by the second parser"),
        ("東京都の人口は増加している", "東京都の人口は\n増加している\n大阪府", "大阪府"),
        ("भारत एक देश है", "भारत एक\nदेश है\nनई दिल्ली", "नई दिल्ली"),
    ],
)
def test_only_new_text_remains(known, other, added):
    assert Seen(known).remainder(other) == added


@pytest.mark.parametrize(
    ("other", "added"),
    [
        ("The cornmittee approvcd the annua1 maintenance", ""),
        ("Tlie committee approved the annual", ""),
        ("budgetfor the north ern warehouse", ""),
        ("budget far tbe northem warehouse", ""),
        ("lnvoice 1001", ""),
        ("Invoice 1OO1", ""),
        ("Invoice 1007", "1007"),
        ("budget for the northem warehouse PAID", "PAID"),
        ("Received by the treasurer", "Received by the treasurer"),
    ],
)
def test_what_ocr_misreads_is_still_a_repeat(other, added):
    assert SeenLoosely(TEXT).remainder(other) == added


WORDS = st.lists(st.sampled_from(["alpha", "beta", "gamma", "delta", "omega", "12", "7", "\n"]), max_size=30)


@settings(derandomize=True, deadline=None)
@given(WORDS, WORDS)
def test_no_word_is_lost(known, other):
    known, other = " ".join(known), " ".join(other)
    assert set(other.split()) <= {*known.split(), *Seen(known).remainder(other).split()}


@settings(derandomize=True, deadline=None)
@given(st.text(max_size=200), st.sampled_from([Seen, SeenLoosely]))
def test_a_text_adds_nothing_to_itself(text, seen):
    assert seen(text).remainder(text) == ""
