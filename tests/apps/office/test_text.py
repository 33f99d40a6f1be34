"""Writer's text, and the slides of Impress and Draw, through the API. The saved file is the judge."""

import re

import pytest

import pillion
from pillion.evaluation import odf
from tests.long.walk.scenes.office import SLIDES
from tests.support.marks import slow

RICH = r"""
text = document.Text
text.String = "Terms\rThe price is 100 dollars, in bold words here.\rOne\rTwo \U0001f600 ends\rLast"
def find(words):
    search = document.createSearchDescriptor()
    search.SearchString, search.SearchCaseSensitive = words, True
    return document.findFirst(search)
find("Terms").ParaStyleName = "Heading 1"
find("One").NumberingStyleName = "Numbering 123"
find("bold words").CharWeight = 150
note = document.createInstance("com.sun.star.text.Footnote")
text.insertTextContent(find("here.").End, note, False)
note.String = "Net of tax"
comment = document.createInstance("com.sun.star.text.textfield.Annotation")
comment.Content, comment.Author = "Check", "Legal"
text.insertTextContent(find("price").End, comment, False)
table = document.createInstance("com.sun.star.text.TextTable")
table.initialize(2, 2)
text.insertTextContent(find("Last").Start, table, False)
table.DataArray = (("Tea", "$4.25"), ("Jam", ""))
page = document.StyleFamilies["PageStyles"]["Standard"]
page.HeaderIsOn = True
page.HeaderText.String = "Draft"
document.RecordChanges = True
text.insertString(find("100").End, "900", False)
find("100").String = ""
document.RecordChanges = False
document.CurrentController.ViewCursor.gotoStart(False)
"""
LONG = r"""
document.Text.String = "\r".join(f"Paragraph {number} " + "word " * 80 for number in range(%d))
document.CurrentController.ViewCursor.gotoStart(False)
"""
FOUR = r"document.Text.String = 'First\rSecond\rThird\rFourth'"


@pytest.fixture(scope="module", params=["en-US", *slow("de")])
def language(request):
    return request.param


def index_of(call, words, **arguments):
    [index] = (own.index for own in call("get_app_state", **arguments).elements if words in (own.value or ""))
    return index


def body(office):
    """The saved text, without the names of styles."""
    saved = office.saved("fodt").read_text().partition("<office:text")[2]
    return re.sub(r' text:style-name="[^"]*"', "", saved)


def paragraphs(office):
    return ["".join(own.itertext()) for own in odf.read(office.saved("fodt")).iterfind(".//text:p", odf.NAMESPACES)]


def test_a_document_is_read_with_its_marks_and_edits_keep_them(office, document):
    call = document("writer", RICH)
    price = "The price{>>Legal: Check<<} is {--100--}{++900++} dollars, in bold words here.[^1]"
    read = call("read_text")
    assert read.value.split("\n") == [
        *("# Terms", price, "1. One", "Two 😀 ends", "| Tea | $4.25 |", "| Jam |  |", "Last"),
        *("[^1]: Net of tax", "Header: Draft"),
    ]
    assert "not all was read" not in read.text
    for text, outcome in {"is 900 dollars": "unsatisfied", "100900": "satisfied"}.items():
        assert call("verify_state", text=text, absent=True, timeout_ms=0).outcome == outcome
    on_screen = index_of(call, "{--100--}{++900++}")
    edited = call("set_value", element_index=on_screen, value="The price is 900 euros, in bold letters here.1")
    assert (edited.outcome, "it still has its 1 footnote and 1 comment" in edited.text) == ("confirmed", True)
    call("set_value", element_index=index_of(call, "euros", query="euros"), value=price.replace("The", "Our"))
    call("set_value", element_index=index_of(call, "ends"), value="Two 😀 stops\nThree")
    call("set_value", name="B2", value="$9.99")
    call("set_value", name="[^1]", value="Gross")
    saved = body(office)
    assert re.search(
        r"Our price<office:annotation.*Check.*change-start.*900.*dollars, in <text:span>bold words<", saved, re.S
    )
    assert re.search(r"here\.<text:note.*Gross.*>Two 😀 stops</text:p>\s*<text:p>Three<.*\$9\.99", saved, re.S)
    office.ask(after="document.RecordChanges = True")
    assert "the change is tracked" in call("set_value", element_index=index_of(call, "Last"), value="At last").text
    assert "\n{--Last--}{++At last++}\n" in call("read_text").value
    office.ask("document.UndoManager.undo()")
    assert "\nLast\n" in call("read_text").value
    office.ask(after="span = text.createTextCursorByRange(find('ne').Start)\nspan.gotoRange(find('Thr').End, True)")
    office.ask("span.setString('')")
    assert re.findall("{--(.*?)--}", call("read_text").value) == ["100", "ne", "Two 😀 stops", "Thr"]


@pytest.mark.parametrize("count", [400, *slow(3000)])
@pytest.mark.slow
def test_a_long_document_is_read_whole_and_edited_off_screen(office, document, count):
    call = document("writer", LONG % count)
    text, offset = "", 0
    while offset is not None:
        part = call("read_text", max_bytes=100_000, offset=offset)
        text, offset = text + part.value, part.next_offset
    assert re.findall(r"Paragraph (\d+)", text) == list(map(str, range(count)))
    office.ask("document.Text.End.setString('The end')")
    assert call("read_text", offset=len(text) - 4).value.endswith("The end")
    assert call("verify_state", text=f"Paragraph {count} ", absent=True, timeout_ms=0).outcome == "satisfied"
    far, farther = (index_of(call, f"Paragraph {number} ", query=f"Paragraph {number} word") for number in (245, 333))
    assert call("set_value", element_index=far, value="Short\nand sweet").outcome == "confirmed"
    assert call("type_text", element_index=farther, text="more").outcome == "confirmed"
    assert re.search(r"word </text:p>\s*<text:p>Short</text:p>\s*<text:p>and sweet<", body(office))
    assert paragraphs(office)[334].endswith("word more")


def test_selections_cross_paragraphs_and_edits_stay_in_theirs(office, document):
    call = document("writer", FOUR)
    assert call("select_text", text="cond\nThi").outcome == "confirmed"
    assert office.ask("document.CurrentSelection[0].String") == "cond\nThi"
    fourth = index_of(call, "Fourth")
    for tool, given in [("type_text", {"text": "a"}), ("paste", {"text": "b"}), ("press_key", {"key": "c"})]:
        call("select_text", text="First")
        call(tool, element_index=fourth, **given)
    assert paragraphs(office) == ["First", "Second", "Third", "Fourthabc"]
    assert "which selected 28 characters" in call("press_key", element_index=fourth, key="ctrl+a").text
    colour = "Zeichenfarbe" if office.is_german else "Font Color"
    assert call("set_value", name=colour, value="red").outcome == "confirmed"
    assert 'fo:color="#ff0000"' in office.saved("fodt").read_text()
    assert call("set_value", role="document", value="First\nNew\nlines\nFourth").outcome == "confirmed"
    assert office.ask("document.Text.String") == "First\nNew\nlines\nFourth"


@pytest.mark.slow
def test_every_slide_is_read_and_its_texts_are_set_without_entering_them(office, document):
    call = document("impress", SLIDES + "document.DrawPages[1].NotesPage[1].String = 'Speak slowly'")
    read = call("read_text")
    assert re.fullmatch(
        r"# Slide 1\nTitle: Harvest report\nSubtitle: Apples came early\n\| Orchard west \| Ninety crates \|\nNotes: \n"
        r"# Slide 2\n.*Notes: Speak slowly",
        read.value,
        re.S,
    ), read.value
    assert "not all was read" not in read.text
    for old, new in [("Harvest report", "Yield"), ("Yield", "Final\nsum"), ("sum", "yield"), ("Ninety crates", "90")]:
        assert call("set_value", element_index=index_of(call, old), value=new).outcome == "confirmed"
    call("set_value", element_index=index_of(call, "Speak", query="Speak"), value="Speak up")
    saved = office.saved("fodp").read_text().partition("<office:presentation")[2]
    assert re.findall(r">([^<>\n]+)</text:(?:p|span)>", saved) == [
        *("Final", "yield", "Apples came early", "Orchard west", "90", "Speak up")
    ]
    assert office.ask("document.CurrentController.Selection") is None
    for words in ("Apples", "Orchard"):
        call("click", element_index=index_of(call, words))
        with pytest.raises(pillion.Refused, match="is being edited"):
            call("set_value", element_index=index_of(call, words), value="Cut up")
        call("press_key", key="Escape")
    call("press_key", key="Escape")
    gone = index_of(call, "Apples", query="Apples")
    office.ask("document.DrawPages[0].remove(document.DrawPages[0][1])")
    with pytest.raises(pillion.Refused, match="stale_element"):
        call("set_value", element_index=gone, value="Pears")


def test_a_paragraph_keeps_its_index_through_edits_at_the_focus(office, document):
    call = document("writer", FOUR)
    index = index_of(call, "Fourth")
    for tool, arguments, text in (
        ("type_text", {"text": " one"}, "Fourth one"),
        ("press_key", {"key": "BackSpace"}, "Fourth on"),
        ("press_key", {"key": "l"}, "Fourth onl"),
        ("paste", {"text": "y"}, "Fourth only"),
        ("type_text", {"text": ",\nFifth"}, "Fourth only,"),
    ):
        call(tool, **arguments)
        assert index_of(call, text) == index
    call("set_value", element_index=index, value="Last but one")
    assert paragraphs(office) == ["First", "Second", "Third", "Last but one", "Fifth"]
