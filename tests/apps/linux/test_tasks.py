"""Whole tasks in real apps, wholly covered, while the person types. The disk or the page is the judge."""

import io
import random
import re
import subprocess
import zipfile

import pytest
from PIL import Image, ImageChops

from tests.apps.linux.apps import browsing
from tests.apps.linux.calc import start_office
from tests.support.desktop import eventually
from tests.support.marks import slow
from tests.support.person import Person

TEXT = "Première ligne\n東京 Øß€Ж 🙂\nthird"


def holds(path, text):
    eventually(lambda: path.exists() and path.read_text().rstrip("\n") == text, 10, f"{path.name} to hold the text")


@pytest.mark.parametrize(("editor", "field"), [("mousepad", "Name"), ("featherpad", "File name")])
def test_save_as_goes_through_the_dialog(desktop, driver, editor, field):
    _, window = desktop.open(editor)
    with Person(desktop) as person:
        with person.typing():
            driver.type_text(window_id=window, role="text_area", text=TEXT)
            [dialog] = driver.invoke_menu(window_id=window, path=["file", "save as"]).windows
            driver.set_value(window_id=dialog.window_id, name=field, value=str(desktop.home / "süd.txt"))
            driver.click(window_id=dialog.window_id, name="Save", role="button")
            holds(desktop.home / "süd.txt", TEXT)
        person.assert_undisturbed(blurs=True)


def test_shortcuts_select_all_and_save_in_a_gtk4_editor(desktop, driver):
    (notes := desktop.home / "notes.txt").write_text("old text\n")
    _, window = desktop.open("gnome-text-editor", notes, title="notes.txt")
    with Person(desktop) as person:
        with person.typing():
            assert driver.verify_state(window_id=window, text="old text").outcome == "satisfied"
            driver.press_key(window_id=window, key="ctrl+a")
            driver.type_text(window_id=window, text=TEXT)
            driver.press_key(window_id=window, key="ctrl+s")
            holds(notes, TEXT)
        person.assert_undisturbed(blurs=True)


@pytest.mark.slow
def test_cells_are_set_by_address_read_back_and_saved(desktop, driver):
    (sheet := desktop.home / "bill.fods").write_text(
        '<?xml version="1.0"?><office:document xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0" '
        'office:mimetype="application/vnd.oasis.opendocument.spreadsheet"><office:body><office:spreadsheet/>'
        "</office:body></office:document>"
    )
    _, window = start_office(desktop, sheet)
    # Calc raises itself once more when the sheet has loaded.
    assert driver.verify_state(window_id=window, name="A1", timeout_ms=30_000).outcome == "satisfied"
    with Person(desktop) as person:
        with person.typing():
            for cell, value in {"A1": "Thé", "B1": "3", "b2": 4.5, "B3": "=SUM(B1:B2)", "C900": "far"}.items():
                assert driver.set_value(window_id=window, name=cell, value=value).outcome == "confirmed"
            assert driver.verify_state(window_id=window, name="B3", value="7.5").outcome == "satisfied"
            driver.press_key(window_id=window, key="ctrl+Home")
            state = driver.get_app_state(window_id=window).text
            assert re.search(r'row \[\d+\] "A1" = "Thé".* \[\d+\] "B1" = "3"\n', state), state
            driver.invoke_menu(window_id=window, path=["File", "Save"])
            eventually(lambda: 'table:formula="of:=SUM([.B1:.B2])"' in sheet.read_text())
        person.assert_undisturbed(blurs=True)
    eventually(lambda: re.findall("<text:p>(Thé|[0-9.]+|far)<", sheet.read_text()) == ["Thé", "3", "4.5", "7.5", "far"])


def test_a_gtk4_editor_names_each_button_once_and_saves_through_its_dialog(desktop, driver):
    _, window = desktop.open("gnome-text-editor")
    with Person(desktop) as person:
        with person.typing():
            driver.type_text(window_id=window, role="text_area", text="Milk")
            names = [item.name for item in driver.get_app_state(window_id=window).elements]
            assert (names.count("View"), names.count("Menu")) == (1, 1)
            [dialog] = driver.press_key(window_id=window, key="ctrl+s").windows
            driver.set_value(window_id=dialog.window_id, name="Name", role="text_field", value=f"{desktop.home}/a.txt")
            [save] = (item for item in driver.get_app_state(window_id=dialog.window_id).elements if item.name == "Save")
            driver.click(element_index=save.index)
            holds(desktop.home / "a.txt", "Milk")
        person.assert_undisturbed(blurs=True)


@pytest.mark.parametrize("browser", ["Firefox", *slow("Chromium")])
def test_a_web_form_is_read_filled_and_sent(desktop, driver, browser):
    (note := desktop.home / "note.txt").write_text("with love")
    with browsing(desktop, browser, "/form.html", "Order form") as page, Person(desktop) as person:
        window = {"window_id": page.window}
        with person.typing():
            state = driver.get_app_state(**window)
            assert re.search(r'link "terms" -> "http://127.0.0.1:\d+/terms"', state.text), state.text
            assert re.search(r'row \[\d+\] "Tea" \[\d+\] "3"\n', state.text), state.text
            assert "\ufffc" not in state.text
            assert state.text.count("Gift wrap") == 1

            driver.type_text(**window, name="Name", text="Zoë 東")
            driver.set_value(**window, name="Size", value="large")
            driver.set_value(**window, name="Gift wrap", value="true")
            driver.choose_file(**window, name="Note", role="button", paths=[str(note)])
            assert driver.verify_state(**window, text="note.txt", timeout_ms=10_000).outcome == "satisfied"
            driver.click(**window, name="Order", role="button")
            page.reaches("order", {"name": "Zoë 東", "size": "Large", "wrap": "on", "note": "with love"})

            card, bin_ = (
                item.index for item in state.elements if item.role == "image" and item.name in ("Card", "Bin")
            )
            driver.drag(from_element_index=card, to_element_index=bin_)
            page.reaches("dropped", "the card")
        person.assert_undisturbed(blurs=True)


@pytest.mark.parametrize("editor", ["featherpad", *slow("mousepad")])
def test_a_context_menu_is_seen_in_the_tree_and_the_picture_and_used(desktop, driver, editor):
    (notes := desktop.home / "notes.txt").write_text("old text")
    _, window = desktop.open(editor, notes, title="notes.txt")
    with Person(desktop) as person:
        with person.typing():
            before = driver.get_app_state(window_id=window).screenshot
            menu = driver.click(window_id=window, role="text_area", mouse_button="right", screenshot=True)
            [item] = [item for item in menu.elements if item.name.startswith("Select All")]
            driver.click(element_index=item.index)
            driver.type_text(window_id=window, role="text_area", text="new")
            driver.press_key(window_id=window, key="ctrl+s")
            holds(notes, "new")
        person.assert_undisturbed()
    before, after = (Image.open(io.BytesIO(shot.data)).convert("L") for shot in (before, menu.screenshot))
    middle = (before.width // 2, before.height // 2, before.width // 2 + 100, before.height // 2 + 100)
    assert ImageChops.difference(before.crop(middle), after.crop(middle)).getextrema()[1] > 60


def test_markdown_is_pasted_as_rich_text_and_a_large_image_comes_back(desktop, driver):
    Image.frombytes("RGB", (1500, 1000), random.Random(1).randbytes(4_500_000)).save(image := desktop.home / "big.png")
    xclip = ("xclip", "-selection", "clipboard", "-target", "image/png")

    def copied():
        return desktop.run(*xclip, "-o", text=False, check=False, stderr=subprocess.DEVNULL)

    with browsing(desktop, "Chromium", "/form.html", "Order form") as page, Person(desktop, clipboard=None) as person:
        desktop.start(*xclip, "-quiet", image)
        eventually(lambda: copied() == image.read_bytes())
        with person.typing():
            driver.paste(window_id=page.window, name="Letter", text="# Dear\n\nso **bold** <i>", format="md")
            eventually(lambda: re.search(r"(?s)<h1.*Dear.*<strong.*bold.*&lt;i&gt;", page.last("letter") or ""))
        person.assert_undisturbed()
    assert copied() == image.read_bytes()


@pytest.mark.slow
def test_writer_takes_text_and_markdown(desktop, driver):
    _, window = start_office(desktop, "--writer")
    with Person(desktop) as person:
        with person.typing():
            driver.type_text(window_id=window, text="Première ligne\n")
            driver.paste(window_id=window, text="so **bold**", format="md")
            assert driver.verify_state(window_id=window, text="so bold").outcome == "satisfied"
            dialog = driver.invoke_menu(window_id=window, path=["File", "Save As"]).windows[0]
            driver.set_value(window_id=dialog.window_id, name="Name", value=str(letter := desktop.home / "letter.odt"))
            driver.press_key(window_id=dialog.window_id, key="Return")
            eventually(lambda: zipfile.is_zipfile(letter))
        person.assert_undisturbed(blurs=True)
    assert re.search("Première ligne.*Strong[^>]*>bold", zipfile.ZipFile(letter).read("content.xml").decode())


def test_a_field_that_qt_names_after_its_group_takes_its_own_label(desktop, driver):
    _, window = desktop.open("featherpad")
    [dialog] = driver.invoke_menu(window_id=window, path=["Options", "Preferences"]).windows
    [choice] = driver.get_app_state(window_id=dialog.window_id, query="Tab position").elements
    driver.set_value(element_index=choice.index, value="West")
    driver.click(window_id=dialog.window_id, name="Close", role="button")
    driver.close_window(window_id=window)
    settings = desktop.home / ".config/featherpad/fp.conf"
    eventually(lambda: settings.exists() and "tabPosition=2" in settings.read_text())
