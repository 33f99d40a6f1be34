import pytest

from tests.unit.runtime.memory import Branch, Cell, Field, Memory, Widget, page


def table(cell, *, in_page):
    grid = Widget("table", "Stock", Widget("row", "", cell, Cell("Oslo", is_editable=False)))
    return Memory(page(grid) if in_page else grid)


@pytest.mark.parametrize("in_page", [False, True])
def test_a_cell_is_set_through_its_editor(in_page):
    cell = Cell("Bolt", is_editable=True)
    app = table(cell, in_page=in_page)
    assert app.call("set_value", name="Bolt", role="cell", value="Washer").outcome == "confirmed"
    assert (cell.name, app.did("harm")) == ("Washer", [])


@pytest.mark.parametrize("in_page", [False, True])
@pytest.mark.parametrize("value", ["Washer", ""])
def test_a_cell_without_an_editor_gets_no_text_delete_or_return(value, in_page):
    app = table(Cell("Bolt", is_editable=False), in_page=in_page)
    assert app.call("set_value", name="Bolt", role="cell", value=value).outcome == "failed"
    assert (app.did("key"), app.did("text")) == (["F2"], [])


def test_a_branch_is_opened_by_a_key_when_its_own_action_does_nothing():
    branch = Branch("Asia")
    app = Memory(page(Widget("tree", "Regions", branch)))
    assert app.call("perform_secondary_action", name="Asia", action="expand").outcome == "confirmed"
    assert (branch.states, app.did("click")) == ({"expanded"}, [])


def test_a_branch_that_stays_closed_fails_and_is_not_clicked():
    branch = Branch("Asia")
    branch.key = lambda chord: None
    app = Memory(page(Widget("tree", "Regions", branch)))
    assert app.call("perform_secondary_action", name="Asia", action="expand").code == "mismatch"
    assert not app.did("click")


def test_the_pointer_goes_to_an_open_branchs_own_line():
    branch = Widget("tree_item", "Asia", Widget("tree_item", "Laos"), Widget("tree_item", "Nepal"), states=["expanded"])
    app = Memory(page(Widget("tree", "Regions", branch)))
    branch.bounds = branch.bounds._replace(height=60)
    app.call("click", name="Asia", click_count=2)
    assert app.did("click") == ["Asia"]


def test_a_key_for_a_pages_cell_does_not_reach_the_open_editor_of_another():
    editor = Field("Editor", "Hinge")
    edited = Widget("cell", "Part", editor)
    other = Widget("cell", "Forge", on_click=edited.children.clear)
    other.key = lambda chord: edited.children and editor.key(chord)
    editor.selection = 0, 5
    Memory(page(Widget("table", "Stock", edited, other))).call("press_key", name="Forge", key="Delete")
    assert (editor.value, edited.children) == ("Hinge", [])
