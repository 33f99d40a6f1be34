"""A save is confirmed by the document's file, and by nothing else."""

import pytest

WAYS = {
    "menu": ("invoke_menu", {"path": ["File", "Save"]}),
    "key": ("press_key", {"key": "ctrl+s"}),
    "button": ("click", {"name": "Save", "role": "button"}),
}


def stored_as(path, kind):
    options = f"uno.createUnoStruct('com.sun.star.beans.PropertyValue', 'FilterName', 0, {kind!r}, 0)"
    return f"document.storeAsURL({path.as_uri()!r}, [{options}])"


@pytest.mark.parametrize("way", WAYS)
def test_a_save_is_confirmed_once_the_file_has_the_edit(office, document, way):
    path = office.desktop.home / f"été {way}.fods"
    call = document("calc", stored_as(path, "OpenDocument Spreadsheet Flat XML"))
    call("set_value", name="A1", value="leeks")
    tool, arguments = WAYS[way]
    assert call(tool, **arguments).outcome == "confirmed"
    assert "leeks" in path.read_text()


@pytest.mark.parametrize(
    ("kind", "file_type", "edit"),
    [
        ("writer", "OpenDocument Text Flat XML", "document.Text.String = 'leeks'"),
        ("impress", "OpenDocument Presentation Flat XML", "document.DrawPages[0][0].String = 'leeks'"),
    ],
)
def test_a_text_and_a_presentation_are_confirmed_by_their_files_too(office, document, kind, file_type, edit):
    path = office.desktop.home / f"{kind}.xml"
    call = document(kind, f"{stored_as(path, file_type)}; {edit}")
    assert "leeks" not in path.read_text()
    assert call("invoke_menu", path=["File", "Save"]).outcome == "confirmed"
    assert "leeks" in path.read_text()


def test_a_save_that_waits_for_a_dialog_is_not_confirmed(document):
    call = document("calc")
    call("set_value", name="A1", value="leeks")
    result = call("invoke_menu", path=["File", "Save"])
    [dialog] = result.windows
    call("close_window", window_id=dialog.window_id)
    assert result.outcome == "changed"
    assert "has not been saved yet" in result.text
