"""Qt makes a tree view's cells anew whenever it is asked for them."""

import pytest

from tests.apps.linux.apps import open_probe
from tests.support.desktop import eventually
from tests.support.marks import slow


@pytest.fixture(params="56")
def probe(request, desktop):
    return open_probe(desktop, "a Qt tree", env={"PROBE_QT": request.param})


def indices(driver, probe, name):
    elements = driver.get_app_state(window_id=probe.window, screenshot=False).elements
    return [item.index for item in elements if item.name == name]


def test_cells_keep_their_indices_and_are_not_taken_for_a_change(driver, probe):
    first = indices(driver, probe, "file")
    assert len(first) == 2
    assert indices(driver, probe, "file") == first
    result = driver.click(window_id=probe.window, name="Nothing")
    assert len(probe.said("nothing")) == 1
    assert "Alpha" not in result.text


def test_an_index_never_passes_to_a_cell_that_looks_the_same(driver, probe):
    of_alpha, _ = indices(driver, probe, "file")
    driver.click(window_id=probe.window, name="Add")
    assert indices(driver, probe, "file")[1] == of_alpha
    driver.click(element_index=of_alpha)
    probe.reaches("row", "Alpha")
    driver.click(window_id=probe.window, name="Refill")
    _, of_beta = indices(driver, probe, "file")
    driver.click(element_index=of_beta)
    probe.reaches("row", "Beta")


@pytest.mark.parametrize("toolkit", ["Qt 5", *slow("Qt 6")])
def test_a_submenu_that_is_filled_as_it_opens_is_followed(desktop, driver, toolkit):
    probe = open_probe(desktop, toolkit, env={"QT_SCALE_FACTOR": "1.0417"})
    driver.invoke_menu(window_id=probe.window, path=["Actions", "Recent", "Notes"])
    assert len(eventually(lambda: probe.said("recent"))) == 1
    assert not probe.said("menu")


def test_an_open_menu_does_not_make_a_closed_drop_down_show_its_options(desktop, driver):
    probe = open_probe(desktop, "Qt 5")
    result = driver.click(window_id=probe.window, name="Actions")
    assert '"Recent"' in result.text
    assert "list_item" not in result.text
