"""The main tasks, with apps in German and in Japanese."""

import pytest

import pillion
from pillion.folders import config_folder
from tests.apps.web.site import browsing
from tests.support.desktop import eventually, new_desktop
from tests.support.locales import variables_for
from tests.support.person import CLIPBOARD, Person

WORDS = {
    "de_DE": {"paste": "Einfügen", "edit": "Bearbeiten"},
    "ja_JP": {"paste": "貼り付け", "edit": "編集"},
}


@pytest.fixture(scope="module")
def locales(tmp_path_factory):
    return tmp_path_factory.mktemp("locales")


@pytest.fixture
def desktop(locales, language):
    with new_desktop(env=variables_for(language, locales)) as desktop:
        yield desktop


@pytest.mark.parametrize("language", WORDS)
@pytest.mark.parametrize("editor", ["mousepad", "featherpad"])
def test_a_file_is_opened_edited_and_saved_under_another_name(desktop, driver, editor):
    old, new = desktop.home / "alt.txt", desktop.home / "新しい.txt"
    old.write_text("Milch")
    _, window = desktop.open(editor)
    # FeatherPad takes the focus once more when it has started up.
    driver.get_app_state(window_id=window)
    with Person(desktop) as person:
        with person.typing():
            driver.press_key(window_id=window, key="ctrl+o")
            driver.choose_file(window_id=window, paths=[old])
            assert driver.verify_state(window_id=window, text="Milch").outcome == "satisfied"
            driver.set_value(window_id=window, role="text_area", value="牛乳")
            driver.press_key(window_id=window, key="ctrl+shift+s")
            assert driver.choose_file(window_id=window, paths=[new]).outcome == "confirmed"
        person.assert_undisturbed(blurs=True)
    assert (old.read_text(), new.read_text().strip()) == ("Milch", "牛乳")


@pytest.mark.parametrize("language", WORDS)
def test_a_menus_paste_needs_the_clipboard(desktop, language):
    config_folder().mkdir(parents=True, exist_ok=True)
    (config_folder() / "policy.yaml").write_text("version: 1\ndeny:\n  effects: [clipboard]\n")
    _, window = desktop.open("mousepad")
    with Person(desktop), pillion.Driver(environ=desktop.environ) as driver:
        with pytest.raises(pillion.Refused, match="policy_denied"):
            driver.invoke_menu(window_id=window, path=[WORDS[language]["edit"], WORDS[language]["paste"]])
        assert CLIPBOARD not in driver.read_text(window_id=window).value


@pytest.mark.parametrize(
    ("browser", "language", "command"), [("Chromium", "de_DE", "Neuer Tab"), ("Firefox", "ja_JP", "新しいタブ")]
)
@pytest.mark.slow
def test_a_browser_navigates_uploads_downloads_and_runs_a_command(desktop, driver, browser, command):
    (file := desktop.home / "Bild.txt").write_text("content")
    with browsing(desktop, browser) as page:
        page.written["/form.html"] = """<!doctype html><meta charset=utf-8><title>Form</title>
            <label>Anhang <input id=upload type=file></label>
            <a download=Liste.txt href="data:text/plain,a">Liste</a>"""
        aim = {"window_id": page.window}
        with page.loading():
            assert driver.navigate(**aim, url=f"{page.address}/form.html").outcome == "confirmed"
        driver.choose_file(**aim, name="Anhang", paths=[file])
        eventually(lambda: page.evaluate("upload.files[0]?.name ?? null") == "Bild.txt")
        assert 'downloaded "Liste.txt"' in driver.click(**aim, name="Liste").text
        driver.press_key(**aim, key="Escape")
        driver.invoke_menu(**aim, path=[command])
        eventually(lambda: "Form" not in desktop.display.title(page.window))
