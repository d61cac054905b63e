import pytest

from connector.content.inline import raised, ruby_reading, without_readings


@pytest.mark.parametrize(
    ("before", "text", "shown"),
    [
        ("rainfall", "12", "rainfall¹²"),
        ("rainfall", "1,3", "rainfall¹,³"),
        ("rainfall", "[4]", "rainfall[4]"),
        ("5 m", "2", "5 m²"),
        ("10", "-3", "10⁻³"),
        ("the 1", "st", "the 1st"),
        ("M", "lle", "Mlle"),
        ("XVIII", "e", "XVIIIe"),
        ("Quillfeather", "a", "Quillfeather a"),
        ("Acme", "TM", "Acme TM"),
        ("", "b", "b "),
    ],
)
def test_raised_text_stays_apart_from_its_word_unless_it_ends_it(before, text, shown):
    assert before + raised(text, before) == shown


def test_readings_leave_the_text_and_those_of_one_word_are_joined():
    text = f"町の図{ruby_reading('と')}書{ruby_reading('しょ')}へ行{ruby_reading('い')}く"
    assert without_readings(text) == ("町の図書へ行く", "としょ い")
