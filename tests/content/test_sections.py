from hypothesis import given, settings
from hypothesis import strategies as st

from connector.content.sections import Sections


def cut(*chunks, size=40):
    found = []
    flow = Sections(lambda section: found.append(section.text), size)
    for chunk in chunks:
        flow.text(chunk)
    flow.cut()
    return found


def test_a_form_feed_ends_a_section():
    assert cut("one\ftwo\f\f") == ["one", "two"]


def test_a_paragraph_break_is_preferred_to_a_space():
    assert cut("the first paragraph is here\n\nand the second one follows") == [
        "the first paragraph is here",
        "and the second one follows",
    ]


def test_text_without_any_boundary_is_still_bounded():
    assert cut("語" * 100) == ["語" * 40, "語" * 40, "語" * 20]


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.text("abc", min_size=1, max_size=15)), st.integers(1, 50))
def test_words_stay_whole_and_in_order_however_the_text_arrives(words, step):
    text = " ".join(words)
    sections = cut(*(text[at : at + step] for at in range(0, len(text), step)))
    assert " ".join(sections).split() == words
    assert sections == cut(text)
    assert all(len(section) <= 40 for section in sections)
