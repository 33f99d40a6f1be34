"""In real apps, `refused` means that nothing was done, and `failed` says how much was."""

import re

import pytest

import pillion
from tests.apps.linux.apps import open_probe
from tests.support.desktop import eventually
from tests.support.mcp import daemon, run
from tests.support.person import Person


@pytest.mark.parametrize("toolkit", ["GTK 3", "GTK 4", "Qt 6"])
def test_a_menu_path_that_goes_on_past_a_command_runs_nothing(desktop, driver, toolkit):
    probe = open_probe(desktop, toolkit)
    # GTK 4 has its items only once the menu has been opened.
    with pytest.raises(pillion.Failed if toolkit == "GTK 4" else pillion.Refused, match="is a command, not a menu"):
        driver.invoke_menu(window_id=probe.window, path=["Actions", "Mark", "Line"])
    driver.invoke_menu(window_id=probe.window, path=["Actions", "Mark"])
    driver.get_app_state(window_id=probe.window)
    assert len(eventually(lambda: probe.said("menu"))) == 1


def test_text_that_lands_in_an_app_that_then_hangs_is_a_failure(desktop, driver):
    probe = open_probe(desktop, "a busy app")
    with pytest.raises(pillion.Failed, match=r"app_not_responding.*typed 3 characters") as caught:
        driver.type_text(window_id=probe.window, name="Search", text="abc")
    assert "try again" not in caught.value.message
    assert probe.said("search") == ["abc"]


def test_typing_stops_with_a_true_count_when_the_app_dies(desktop, driver):
    probe = open_probe(desktop, "a busy app")
    with pytest.raises(pillion.Failed, match="app_gone") as caught:
        driver.type_text(window_id=probe.window, name="Passphrase", text="x" * 19_999 + "\n")
    sure, more = re.search(
        r"first (\d+) of 20,000 characters, may have typed up to (\d+)", caught.value.message
    ).groups()
    assert int(sure) <= probe.last("length") == 300 <= int(sure) + int(more)


def test_an_app_launched_in_the_foreground_gets_the_focus_and_keeps_it(desktop, driver):
    with Person(desktop):
        for _ in range(2):
            window = driver.launch_app(app="mousepad", foreground=True).window.window_id
            driver.type_text(window_id=window, text="a")
            assert desktop.display.stacking()[-1] == window
            assert desktop.display.numbers(desktop.display.root, "_NET_ACTIVE_WINDOW") == [window]
            open_probe(desktop, "Tk")


def test_an_index_from_before_the_daemon_restarted_is_refused(desktop):
    probe, indices = open_probe(desktop, "GTK 3"), []
    for _ in range(2):
        with daemon(desktop.environ) as (_, socket):
            call = ("call", "--socket", socket, "--session", "work")
            state = run(desktop.environ, *call, "get_app_state", f'{{"window_id": {probe.window}}}')
            indices += re.findall(r'\[(\d+)\] button "Count"', state.stdout)
            click = run(desktop.environ, *call, "click", f'{{"element_index": {indices[0]}}}')
    assert "refused not_found" in click.stdout + click.stderr
    assert len(eventually(lambda: probe.said("count"))) == 1
