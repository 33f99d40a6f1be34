"""Chromium's file dialogs are the desktop portal's, and without one its own, which have no tree."""

import contextlib

import pytest

import pillion
from tests.apps.web.conftest import Browser
from tests.apps.web.site import browsing
from tests.support.desktop import eventually, new_desktop
from tests.support.person import Person

PAGE = "<input id=up type=file multiple aria-label=Upload><p>Worth keeping"
TEXTS = "Promise.all([...up.files].map((file) => file.text()))"


@contextlib.contextmanager
def chromium(env=None):
    with (
        new_desktop(env=env) as desktop,
        pillion.Driver(environ=desktop.environ, ocr=False) as driver,
        browsing(desktop, "Chromium") as page,
        Person(desktop) as person,
    ):
        paths = [desktop.home / name for name in ("one.txt", "one.txt é.bak")]
        for path in paths:
            path.write_text(path.name)
        (browser := Browser(desktop, driver, page)).show(PAGE)
        with person.typing():
            yield browser, paths
        person.assert_undisturbed(blurs=True)


@pytest.mark.slow
def test_its_own_dialog_is_answered_by_keys(tmp_path):
    (services := tmp_path / "dbus-1/services").mkdir(parents=True)
    portal = "org.freedesktop.portal.Desktop"
    (services / f"{portal}.service").write_text(f"[D-BUS Service]\nName={portal}\nExec=/bin/false\n")
    with chromium({"XDG_DATA_HOME": str(tmp_path)}) as (browser, paths):
        with pytest.raises(pillion.Failed, match="has no tree"):
            browser.choose_file(name="Upload", paths=list(map(str, paths)))
        for path in paths:
            browser.choose_file(name="Upload", paths=[str(path)])
            eventually(lambda: browser.page.evaluate(TEXTS) == [path.name])  # noqa: B023
        saved = browser.desktop.home / "new.html"
        browser.press_key(key="ctrl+s")
        assert browser.choose_file(paths=[str(saved)]).outcome == "confirmed"
        eventually(lambda: "Worth keeping" in saved.read_text())


@pytest.mark.slow
def test_the_portals_dialog_takes_several_files():
    with chromium() as (browser, paths):
        browser.choose_file(name="Upload", paths=list(map(str, paths)))
        eventually(lambda: sorted(browser.page.evaluate(TEXTS)) == [path.name for path in paths])
