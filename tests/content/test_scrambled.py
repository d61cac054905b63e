import base64
import random
import textwrap
from string import ascii_lowercase

import pytest

from connector.content.scrambled import has_scrambled, without_scrambled

PROSE = textwrap.fill(
    "Your mortgage statement is enclosed with this letter. The committee met in the old hall and went through the "
    "accounts for the year. Nobody objected to the figures, and the meeting closed shortly before noon.",
    80,
)


def shifted(text, by):
    return "".join(chr(ord(letter) + by) if letter.isalpha() else letter for letter in text)


def shuffled(text, seed):
    letters = "".join(random.Random(seed).sample(ascii_lowercase, 26))
    return text.translate(str.maketrans(ascii_lowercase + ascii_lowercase.upper(), letters + letters.upper()))


@pytest.mark.parametrize("by", [-29, -11, -3, -1, 1, 2, 3])
def test_shifted_letters_are_scrambled(by):
    assert has_scrambled(shifted(PROSE, by))


def test_nearly_every_shuffled_alphabet_is_noticed():
    assert sum(has_scrambled(shuffled(PROSE, seed)) for seed in range(200)) >= 190


def test_one_scrambled_paragraph_among_sound_ones_is_found_and_removed():
    text = "\n".join([PROSE, PROSE, shifted(PROSE, 3), PROSE])
    assert has_scrambled(text)
    assert without_scrambled(text) == "\n".join([PROSE] * 3)


@pytest.mark.parametrize(
    "text",
    [
        PROSE,
        "Die Durchschnittsgeschwindigkeit des Frachtschiffs während der Herbststürme entspricht ihm nicht",
        "W Szczebrzeszynie chrząszcz brzmi w trzcinie i Szczebrzeszyn z tego słynie, a wszystkich względnych przyczyn",
        "Čtvrtletní zpráva o zmrzlině: strč prst skrz krk, vlk zmrzl a zhltl hrst zrn, což prodavače překvapilo",
        textwrap.fill(base64.b64encode(random.Random(1).randbytes(900)).decode(), 64),
        textwrap.fill(random.Random(1).randbytes(600).hex(), 64),
        textwrap.fill("".join(random.Random(1).choices("ACGT", k=900)), 60),
        "drwxr-xr-x root root /usr/lib/systemd\n-rwxr-xr-x root root /sbin/mkfs.xfs\nlrwxrwxrwx root root /etc/mtab\n"
        * 5,
    ],
)
def test_languages_keys_and_listings_are_not(text):
    assert not has_scrambled(textwrap.fill(f"{text} " * 2, 80) if "\n" not in text else text)
