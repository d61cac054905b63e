import struct
import zlib

from connector.model import Limits
from connector.parsers.office.ole.writer import compound_file
from connector.parsers.office.slides import PptParser
from tests.support.office import biff, emf_blip, members, packager_object, picture, texts
from tests.support.parsing import run

TITLE, BODY, NOTES, FREE = 0, 1, 2, 4


def atom(kind, data=b"", instance=0):
    return struct.pack("<HHI", instance << 4, kind, len(data)) + data


def container(kind, *children, instance=0):
    data = b"".join(children)
    return struct.pack("<HHI", instance << 4 | 15, kind, len(data)) + data


def string(text, instance):
    return atom(4026, text.encode("utf-16-le"), instance)


def text(kind, characters):
    return atom(3999, struct.pack("<I", kind)) + atom(4000, characters.encode("utf-16-le"))


def shape(kind, characters):
    return container(0xF004, container(0xF00D, text(kind, characters)))


def slide(*children, master=0, notes=0):
    return container(1006, atom(1007, struct.pack("<12xIIH2x", master, notes, 1)), *children)


def listing(which, *keys, outline=b""):
    entries = (atom(1011, struct.pack("<I8xI4x", key, key)) for key in keys)
    return container(4080, *entries, outline, instance=which)


def presentation(tmp_path, *saves, pictures=b""):
    """Each save maps ids to records, and is appended to the one before. The document has the id 1."""
    stream, edit = b"", 0
    for objects in saves:
        directory = b""
        for key, record in objects.items():
            directory += struct.pack("<II", 1 << 20 | key, len(stream))
            stream += record
        last = atom(4085, struct.pack("<8xIII8x", edit, len(stream), 1))
        stream += atom(6002, directory)
        edit = len(stream)
        stream += last
    user = atom(4086, struct.pack("<III", 20, 0xE391C05F, edit))
    streams = {"PowerPoint Document": stream, "Current User": user, "Pictures": pictures}
    (path := tmp_path / "deck.ppt").write_bytes(compound_file(streams))
    return path


def with_object(tmp_path, data):
    document = container(1000, listing(0, 2), container(1033, atom(4035, struct.pack("<8xI4xI4x", 7, 3))))
    stored = atom(4113, struct.pack("<I", len(data)) + zlib.compress(data), 1)
    return presentation(
        tmp_path, {1: document, 2: slide(container(0xF004, atom(3009, struct.pack("<I", 7)))), 3: stored}
    )


def test_slides_come_in_show_order_as_last_saved(tmp_path):
    first = {1: container(1000, listing(0, 2, 3, 4)), **{key: slide(shape(FREE, f"old {key}")) for key in (2, 3, 4)}}
    second = {1: container(1000, listing(0, 4, 2)), 2: slide(shape(FREE, "new 2"))}
    assert texts(run(PptParser(), presentation(tmp_path, first, second))) == ["old 4", "new 2"]


def test_a_slide_has_its_outline_notes_comments_and_footer(tmp_path):
    margins = container(
        4057, atom(4058, struct.pack("<HH", 0, 0x20)), string("Footer", 2), string("off", 0), instance=3
    )
    lists = listing(0, 2, outline=text(TITLE, "Plan") + text(BODY, "one\rtwo")) + listing(1, 3) + listing(2, 4)
    comment = container(5000, atom(5003, container(12000, string("Ann", 0), string("shorter", 1))))
    objects = {
        1: container(1000, lists, margins),
        2: slide(container(0xF003, shape(FREE, "grouped")), comment, master=3, notes=4),
        3: container(1016, shape(TITLE, "Click to edit"), shape(FREE, "Acme")),
        4: container(1008, shape(NOTES, "smile")),
    }
    (page,) = run(PptParser(), presentation(tmp_path, objects)).pages
    assert (page.kind, page.heading, page.footer) == ("slide", "Plan", "Footer\nAcme")
    assert page.text == "Plan\none\ntwo\ngrouped\nsmile\nAnn: shorter"


def test_a_graph_chart_is_text_on_its_slide(tmp_path):
    cells = biff(0x204, struct.pack("<HH3xBB", 1, 0, 4, 0) + b"East") + biff(0x03, struct.pack("<HH3xd", 1, 1, 20.5))
    graph = compound_file({"Workbook": biff(0x809, struct.pack("<HH12x", 0x680, 5)) + cells})
    result = run(PptParser(), with_object(tmp_path, graph))
    assert (texts(result), result.members) == (["East\t20.5"], ())


def test_an_inserted_file_is_a_member_within_the_limit(tmp_path):
    path = with_object(tmp_path, packager_object("a.txt", b"x" * 9000))
    assert members(run(PptParser(), path)) == {"a.txt": b"x" * 9000}
    assert run(PptParser(), path, limits=Limits(max_expanded_bytes=5000)).failure.status == "too_large"


def test_a_pasted_scan_is_a_member(tmp_path):
    unused, scan = (atom(0xF01E, bytes(17) + picture(side), 0x6E0) for side in (901, 900))
    document = container(1000, listing(0, 2), atom(0xF007, struct.pack("<28xI4x", len(unused))))
    placed = slide(container(0xF004, atom(0xF00B, struct.pack("<HI", 0x4104, 1), 1)))
    path = presentation(tmp_path, {1: document, 2: placed}, pictures=unused + scan)
    assert list(members(run(PptParser(), path)).values()) == [picture(900)]


def test_a_powerpoint_95_file_is_unsupported(tmp_path):
    (path := tmp_path / "old.ppt").write_bytes(compound_file({"PowerPoint Document": b"old", "Current User": b"Ann"}))
    assert run(PptParser(), path).failure.status == "unsupported"


def test_the_text_that_a_metafile_draws_is_on_its_slide(tmp_path):
    document = container(1000, listing(0, 2), atom(0xF007, bytes(36)))
    placed = slide(container(0xF004, atom(0xF00B, struct.pack("<HI", 0x4104, 1), 1)))
    assert texts(run(PptParser(), presentation(tmp_path, {1: document, 2: placed}, pictures=emf_blip("drawn")))) == [
        "drawn"
    ]


def test_a_file_that_is_cut_short_is_damaged_rather_than_unsupported(tmp_path):
    path = presentation(tmp_path, {1: container(1000, listing(0, 2)), 2: slide(shape(FREE, "text"))})
    path.write_bytes(path.read_bytes()[:-512])
    assert "damaged" in run(PptParser(), path).failure.message
