import pytest

from pillion.backends.linux.atspi.profiles.chromium import without_memory_use
from pillion.backends.linux.toolkits import is_terminal


@pytest.mark.parametrize(
    "app_id",
    ["foot", "org.codeberg.dnkl.foot", "kitty", "xfce4-terminal", "qterminal", "org.kde.konsole", "org.gnome.Console"],
)
def test_a_terminal_is_known_by_its_id(app_id):
    assert is_terminal(app_id)


@pytest.mark.parametrize("app_id", ["football-manager", "org.example.Footnotes", "hello-kitty", "exterminator"])
def test_an_id_that_only_contains_a_terminals_is_none(app_id):
    assert not is_terminal(app_id)


@pytest.mark.parametrize(
    "added",
    [
        " - Memory usage - 25.1 MB",
        " \u2013 Speicher \u2013 1,2 GB",
        "\xa0\u2013 Mémoire\xa0\u2013 9\xa0Mo",
        "",
    ],
)
def test_a_tab_is_named_without_its_memory_use(added):
    assert without_memory_use(f"Soup - 5 min{added}") == "Soup - 5 min"
