from copy import deepcopy
from io import BytesIO

import pytest
from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from connector.parsers.office.slides import PptxParser
from tests.support.office import edit_package, emf, members, picture, relationship, texts
from tests.support.parsing import run

BOX = (0, 0, 999, 999)
TITLE_ONLY = 5


@pytest.fixture
def deck():
    return Presentation()


@pytest.fixture
def parse(deck, tmp_path):
    def parse(changes=None):
        deck.save(path := tmp_path / "deck.pptx")
        return run(PptxParser(), edit_package(path, changes or {}))

    return parse


def add_slide(deck, title=""):
    slide = deck.slides.add_slide(deck.slide_layouts[TITLE_ONLY])
    slide.shapes.title.text = title
    return slide


def test_slides_are_pages_in_show_order(deck, parse):
    for title in ("made first", "", "made last"):
        add_slide(deck, title)
    order = deck.element.sldIdLst
    order.insert(0, order[-1])
    pages = [(page.kind, page.heading, page.text) for page in parse().pages]
    assert pages == [("slide", "made last", "made last"), ("slide", "made first", "made first"), ("slide", None, "")]


def test_groups_tables_charts_and_notes_are_on_their_slide(deck, parse):
    slide = add_slide(deck, "Results")
    slide.shapes.add_group_shape().shapes.add_group_shape().shapes.add_textbox(*BOX).text = "deep\vdown"
    table = slide.shapes.add_table(1, 2, *BOX).table
    table.cell(0, 0).text, table.cell(0, 1).text = "left", "right"
    data = CategoryChartData(number_format="0%")
    data.categories = ["North", "South"]
    data.add_series("Growth", (0.1, 0.25))
    slide.shapes.add_chart(XL_CHART_TYPE.PIE, *BOX, data)
    slide.notes_slide.notes_text_frame.text = "speak slowly"
    add_slide(deck, "End")
    result = parse()
    assert texts(result) == ["Results\ndeep\ndown\nleft\tright\nGrowth\nNorth\tSouth\n10%\t25%\nspeak slowly", "End"]
    assert result.members == ()


def test_diagrams_and_both_kinds_of_comment_are_read(deck, parse):
    add_slide(deck)
    links = [("d", "diagramData", "d.xml"), ("o", "comments", "old.xml"), ("n", "comments", "new.xml")]
    added = "".join(relationship(*link)[1].removesuffix("</Relationships>") for link in links)
    body = "<txBody><p><r><t>{}</t></r></p></txBody>"
    changes = {
        "ppt/slides/_rels/slide1.xml.rels": ("</Relationships>", added + "</Relationships>"),
        "ppt/_rels/presentation.xml.rels": relationship("a", "commentAuthors", "authors.xml"),
        "ppt/authors.xml": '<all><cmAuthor id="0" name="Ann"/></all>',
        "ppt/slides/d.xml": "<dataModel><pt><t><p><r><t>Step one</t></r></p></t></pt></dataModel>",
        "ppt/slides/old.xml": '<cmLst><cm authorId="0"><text>too long</text></cm></cmLst>',
        "ppt/slides/new.xml": f"<cmLst><cm><reply>{body.format('yes')}</reply>{body.format('keep?')}</cm></cmLst>",
    }
    assert texts(parse(changes)) == ["Step one\nAnn: too long\nkeep?\nyes"]


def test_a_master_shows_its_text_but_not_its_prompts(deck, parse):
    shown, hiding = add_slide(deck), add_slide(deck)
    (box := shown.shapes.add_textbox(*BOX)).text = "Confidential"
    deck.slide_master.shapes.element.append(deepcopy(box.element))
    shown.shapes.element.remove(box.element)
    hiding.element.set("showMasterSp", "0")
    assert [page.full_text for page in parse().pages] == ["Confidential", ""]


def test_a_pasted_scan_and_an_inserted_file_are_members(deck, parse):
    add_slide(deck).shapes.add_picture(BytesIO(picture(900)), 0, 0)
    busy = add_slide(deck, "word " * 40)
    busy.shapes.add_picture(BytesIO(picture(901)), 0, 0)
    busy.shapes.add_ole_object(BytesIO(b"inserted"), "Package", *BOX)
    assert sorted(members(parse()).values()) == [b"inserted", picture(900)]


def test_the_slides_before_a_missing_one_are_kept(deck, parse):
    add_slide(deck, "kept")
    add_slide(deck, "lost")
    result = parse({"ppt/slides/slide2.xml": None})
    assert [page.text for page in result.pages] == ["kept"]
    assert "slide 2 is missing" in result.failure.message


def test_the_text_that_a_metafile_draws_is_on_its_slide(deck, parse):
    add_slide(deck)
    changes = {
        "ppt/slides/_rels/slide1.xml.rels": relationship("m", "image", "a.emf"),
        "ppt/slides/a.emf": emf((0, 0, "drawn")),
    }
    assert texts(parse(changes)) == ["drawn"]
