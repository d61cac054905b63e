import struct

from connector.parsers.office.metafile import blip_lines, metafile_lines
from tests.support.office import emf, emf_blip


def test_runs_that_touch_are_one_word_and_others_are_not():
    picture = emf((0, 5, "To"), (20, 5, "tal"), (90, 5, "12"), (0, 30, "Net"))
    assert metafile_lines(picture) == ["Total 12", "Net"]


def test_an_old_metafile_is_read_in_the_character_set_of_its_font():
    font = struct.pack("<IH13xB4x", 12, 0x02FB, 204)
    plain = struct.pack("<IHH4shh", 8, 0x0521, 3, "Акт".encode("cp1251"), 1, 1)
    extended = struct.pack("<IHhhHH2s", 8, 0x0A32, 9, 1, 2, 0, b"42")
    assert metafile_lines(bytes(18) + font + plain + extended) == ["Акт", "42"]


def test_a_damaged_picture_shows_what_it_can():
    assert metafile_lines(emf((0, 0, "kept"), (0, 9, "lost"))[:-30]) == ["kept"]
    assert blip_lines(emf_blip("whole")) == ["whole"]
    assert blip_lines(emf_blip("broken")[:58] + b"noise") == []
