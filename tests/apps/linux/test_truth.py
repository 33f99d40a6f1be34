"""In native apps, results are true and input reaches its element, as each app's own state shows."""

from subprocess import PIPE

import pytest

import pillion
from pillion.folders import config_folder
from tests.apps.linux.apps import JAVA, PROBES, open_probe
from tests.support.desktop import eventually
from tests.support.person import Person


def test_a_qt_form_hears_every_edit_and_may_reformat_it(desktop, driver):
    probe = open_probe(desktop, "a Qt form")
    window = {"window_id": probe.window}
    with Person(desktop) as person:
        with person.typing():
            assert '"2.5" as "2.50 kg"' in driver.set_value(**window, name="Weight", value="2.5").text
            assert driver.set_value(**window, name="Serial", value="123456").outcome == "confirmed"
            assert driver.set_value(**window, role="combo_box", value="Paris").outcome == "confirmed"
            assert driver.type_text(**window, name="Note", text="hello").outcome == "confirmed"
            with pytest.raises(pillion.Refused, match=r"obscured.*Accept all"):
                driver.click(**window, name="Details", click_count=2)
        person.assert_undisturbed(blurs=True)
    heard = {name: probe.last(name) for name in ("weight", "serial", "city", "note", "pressed")}
    assert heard == {"weight": 2.5, "serial": "123-456", "city": "Paris", "note": "hello", "pressed": None}


@pytest.mark.parametrize("city", ["Paris", "Rome"], ids=["typed", "chosen"])
def test_a_qt_drop_down_that_is_open_already_is_set(desktop, driver, city):
    probe = open_probe(desktop, "a Qt form")
    driver.click(window_id=probe.window, role="combo_box")
    assert driver.set_value(window_id=probe.window, role="combo_box", value=city).outcome == "confirmed"
    assert probe.last("city") == city


def test_qts_file_dialogs_are_answered(desktop, driver):
    probe, paths = open_probe(desktop, "a Qt form"), [str(desktop.home / name) for name in ("a b.txt", "c.txt")]
    driver.choose_file(window_id=probe.window, name="Export", paths=paths[:1])
    probe.reaches("export", paths[0])
    for name in ("a b.txt", "c.txt"):
        (desktop.home / name).touch()
    driver.choose_file(window_id=probe.window, name="Attach", paths=paths)
    probe.reaches("attach", paths)


def test_a_command_is_run_by_its_name_in_an_app_with_no_menu_bar(desktop, driver):
    _, window = desktop.open("gnome-text-editor")
    with Person(desktop) as person:
        with person.typing():
            driver.type_text(window_id=window, role="text_area", text="Milk")
            driver.invoke_menu(window_id=window, path=["Save As"])
            assert driver.choose_file(window_id=window, paths=[f"{desktop.home}/a.txt"]).outcome == "confirmed"
        person.assert_undisturbed(blurs=True)
    eventually(lambda: (desktop.home / "a.txt").read_text().strip() == "Milk")


def test_the_policys_file_rules_bind_a_file_dialog(desktop, driver):
    with pytest.raises(pillion.Refused, match="policy_denied"):
        driver.choose_file(app="any", paths=[f"{config_folder()}/policy.yaml"])


def test_a_program_that_ends_with_an_error_gives_its_status_and_last_words(desktop, driver):
    (entries := desktop.home / ".local/share/applications").mkdir()
    (entries / "broken.desktop").write_text("[Desktop Entry]\nName=Broken\nExec=sh -c 'echo no licence >&2; exit 3'\n")
    with pytest.raises(pillion.Failed, match='exit status 3 and said "no licence"'):
        driver.launch_app(app="Broken")


@pytest.mark.slow
def test_a_launch_is_not_confirmed_by_the_dialog_of_another_app_in_the_same_process(desktop, driver):
    driver.launch_app(app="LibreOffice Calc")
    if tip := next((window for window in driver.list_windows().windows if window.modal), None):
        driver.close_window(window_id=tip.window_id)
    driver.invoke_menu(app="LibreOffice Calc", path=["Save As"])
    (letter := desktop.home / "letter.txt").write_text("Dear all")
    assert "letter.txt" in driver.launch_app(app="LibreOffice Writer", open=[str(letter)]).window.title


def test_no_file_is_said_to_be_absent_while_thunar_publishes_none_or_the_wrong_ones(desktop, driver):
    (folder := desktop.home / "fruit").mkdir()
    for name in ("apple", "fig", "pear", "plum"):
        (folder / name).write_text(name)
    window = {"window_id": desktop.open("thunar", folder, title="fruit")[1]}
    assert driver.verify_state(**window, text="fig", absent=True, timeout_ms=0).outcome == "unknown"
    driver.invoke_menu(**window, path=["View", "List View"])
    driver.click(**window, name="plum")
    dialog = driver.invoke_menu(**window, path=["Rename"]).windows[0].window_id
    driver.set_value(window_id=dialog, role="text_field", value="date", submit=True)
    eventually((folder / "date").exists)
    assert driver.verify_state(**window, text="View > Reload").outcome == "satisfied"
    assert driver.verify_state(**window, text="fig", absent=True, timeout_ms=0).outcome == "unknown"
    driver.invoke_menu(**window, path=["View", "Reload"])
    assert driver.verify_state(**window, name="fig").outcome == "satisfied"


def test_an_editor_with_a_tab_is_not_navigated(desktop, driver):
    (path := desktop.home / "notes.txt").write_text("kept")
    _, window = desktop.open("featherpad", path, title="notes.txt")
    with pytest.raises(pillion.Refused, match="no browser"):
        driver.navigate(window_id=window, url="http://127.0.0.1:9/")
    assert driver.read_text(window_id=window).value == "kept"


@pytest.mark.slow
def test_a_cell_of_a_swing_table_is_set_through_its_editor(desktop, driver):
    with (log := desktop.home / "table.log").open("wb") as output:
        _, window = desktop.open(*JAVA, PROBES / "Table.java", title="Parts", stdout=output)
    assert driver.set_value(window_id=window, name="Nut", value="Screw").outcome == "confirmed"
    assert log.read_text() == "Screw\n"


@pytest.mark.slow
@pytest.mark.parametrize("asking", ["--getopenfilename", "--getsavefilename"])
def test_kdes_file_dialog_is_answered(desktop, driver, asking):
    path = desktop.home / "plan.txt"
    if asking == "--getopenfilename":
        path.touch()
    process, window = desktop.open("kdialog", asking, desktop.home, env={"QT_QPA_PLATFORMTHEME": "kde"}, stdout=PIPE)
    if path.exists():
        # Once it lists the file, it shortens that file's path to its name.
        assert driver.verify_state(window_id=window, text="plan.txt", timeout_ms=20_000).outcome == "satisfied"
    driver.choose_file(window_id=window, paths=[path])
    assert process.stdout.read().decode() == f"{path}\n"
