import pickle
import re
import subprocess
from pathlib import Path

import pymupdf
import pytest
from PIL import Image, ImageChops, ImageOps

from connector.parsers.ocr import OcrParser, recognition, tint
from connector.parsers.ocr.reading import Reading
from connector.strategies import recipe
from tests.support import needs
from tests.support.parsing import run

ENGLISH = "The fees for the use of the harbour are due each month, and they are not paid back if the boat leaves."
GERMAN = "Die Gebühren für die Benutzung des Hafens sind monatlich fällig und werden auch nicht zurückgezahlt."
RUSSIAN = (
    "Плата за пользование портом вносится ежемесячно и не возвращается, если судно покидает причал до окончания "
    "срока договора. Капитан обязан сообщить о выходе в море заранее."
)


@pytest.fixture(autouse=True)
def tesseract():
    needs.program("tesseract", "tesseract-ocr")
    recognition._recent.clear()


@pytest.fixture
def only_english(tmp_path, monkeypatch):
    """Tesseract's data folder without the other languages, and a function that installs one."""
    listing = subprocess.run(["tesseract", "--list-langs"], capture_output=True, text=True, check=True).stdout
    real, own = Path(re.search('"(.*)"', listing)[1]), tmp_path / "tessdata"
    own.mkdir()

    def install(language):
        (own / f"{language}.traineddata").symlink_to(real / f"{language}.traineddata")

    install("eng")
    install("osd")
    monkeypatch.setenv("TESSDATA_PREFIX", str(own))
    return install


def printed(text):
    with pymupdf.open() as document:
        page = document.new_page(width=360, height=130)
        page.insert_htmlbox(pymupdf.Rect(15, 15, 345, 125), text, css="* {font-family: sans-serif; font-size: 12px}")
        return page.get_pixmap(dpi=200, colorspace="gray").pil_image()


@pytest.fixture
def parse(tmp_path):
    def parse(picture, parser=None):
        picture.save(tmp_path / "scan.png")
        return run(parser or OcrParser(), tmp_path / "scan.png", media_type="image/png")

    return parse


@pytest.mark.parametrize(
    ("text", "angle"), [(GERMAN, 0), (RUSSIAN, 0), (RUSSIAN, 90), ("Größere Gebühren", 0), ("Договор поставки", 0)]
)
def test_a_page_is_read_in_the_installed_language_that_it_is_in(parse, text, angle):
    result = parse(printed(text).rotate(angle, expand=True))
    assert (result.pages[0].text.split(), result.failure) == (text.split(), None)


@pytest.mark.parametrize(("text", "name", "code"), [(GERMAN, "German", "deu"), (RUSSIAN, "Russian", "rus")])
def test_a_missing_language_is_named_and_then_used(parse, only_english, text, name, code):
    result = parse(printed(text))
    assert (len(result.pages), name in result.failure.message) == (1, True)
    assert f"apt install tesseract-ocr-{code}" in result.failure.remedy
    only_english(code)
    assert parse(printed(text)).pages[0].text.split() == text.split()


@pytest.mark.parametrize(
    "text",
    [
        "Attendees: Maria de la Cruz, Juan del Rio, Ana de los Santos, Pieter van der Berg, John Smith (Chair)",
        "Branch offices: Los Angeles CA, Las Vegas NV, El Paso TX, La Jolla CA, Del Mar CA, Wilmington DE",
        "Dinner menu: Soupe du jour, Coq au vin with mash, Steak a la carte, Pain et beurre. Service not included",
    ],
)
def test_foreign_names_on_an_english_page_ask_for_no_language(parse, only_english, text):
    assert parse(printed(text)).failure is None


def test_languages_that_are_given_are_the_only_ones(parse):
    result = parse(printed(GERMAN), OcrParser(("eng",)))
    assert ("Hafens" in result.pages[0].text, "ü" in result.pages[0].text, result.failure) == (True, False, None)


def test_the_default_reaches_a_worker_and_leaves_recipes_as_they_were():
    assert type(pickle.loads(pickle.dumps(OcrParser())).languages) is type(OcrParser().languages) is not tuple
    assert recipe.options(OcrParser(("eng",))) == recipe.options(OcrParser()) == ""


def test_plain_english_is_read_once(parse, monkeypatch):
    calls, recognise = [], recognition.tesseract.recognise
    monkeypatch.setattr(recognition.tesseract, "recognise", lambda *a, **k: calls.append(a) or recognise(*a, **k))
    assert (parse(printed(ENGLISH)).pages[0].text.split(), len(calls)) == (ENGLISH.split(), 1)


def on_white(slip, heading=""):
    sheet = Image.new("L", (1400, 1100), 255)
    sheet.paste(printed(heading), (0, 0))
    sheet.paste(slip, (200, 500))
    return sheet


@pytest.mark.parametrize(("ink", "paper"), [(40, 160), (20, 100), (110, 175)])
@pytest.mark.parametrize("heading", ["", "Receipts for the month"])
def test_print_on_tinted_paper_is_read(parse, ink, paper, heading):
    slip = ImageOps.colorize(printed("Marmalade and biscuits"), (ink,) * 3, (paper,) * 3).convert("L")
    grainy = ImageChops.add(slip, Image.effect_noise(slip.size, 3), offset=-128)
    assert sorted(parse(on_white(grainy, heading)).pages[0].text.split()) == sorted(
        f"{heading} Marmalade and biscuits".split()
    )


def test_an_empty_tint_or_a_gradient_is_not_read_again():
    for patch in (Image.new("L", (900, 400), 150), Image.radial_gradient("L").resize((900, 400))):
        assert not tint.has_unread_print(on_white(patch), Reading())
