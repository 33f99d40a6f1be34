import pytest

from tests.unit.runtime.memory import Memory, Opener, Widget, page


def menu_bar():
    return Widget("menu_bar", "", Widget("menu", "File", Widget("menu_item", "Save"), Widget("menu_item", "Save All")))


@pytest.mark.parametrize("path", [["File", "Save"], ["save"]])
def test_a_command_runs_without_its_menu_being_opened(path):
    app = Memory(menu_bar())
    app.call("invoke_menu", path=path)
    assert app.did("click") == ["Save"]


@pytest.mark.parametrize("path", [["File", "All"], ["File", "Save", "Now"], ["File"], ["Edit", "Save"]])
def test_a_wrong_path_runs_nothing(path):
    app = Memory(menu_bar())
    assert app.call("invoke_menu", path=path).outcome == "refused"
    assert not app.events


def test_a_pages_menu_button_is_the_start_of_a_path():
    button = Opener("button", "Actions", ["Rename", "Archive"], "menu_item")
    Memory(page(button, button.popup)).call("invoke_menu", path=["Actions", "Archive"])
    assert button.chosen == ["Archive"]


def test_a_menu_that_lacks_the_command_is_closed_again():
    button = Opener("button", "Actions", ["Rename"], "menu_item")
    assert Memory(page(button, button.popup)).call("invoke_menu", path=["Actions", "Move"]).outcome == "failed"
    assert (button.chosen, button.popup.is_shown) == ([], False)


def test_a_menu_button_is_known_by_the_apps_own_word():
    button = Opener("button", "メインメニュー", ["設定"], "menu_item")
    Memory(button, button.popup, words={"main menu": ["メインメニュー"]}).call("invoke_menu", path=["設定"])
    assert button.chosen == ["設定"]
