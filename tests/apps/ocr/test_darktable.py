"""darktable's sliders and drop-downs, which draw themselves, judged by the history in its library."""

import sqlite3
import struct

import pytest
from PIL import Image

import pillion
from tests.support.desktop import eventually
from tests.support.person import Person

pytestmark = [pytest.mark.slow, pytest.mark.timeout(400)]


def stored_strength(library):
    with sqlite3.connect(f"file:{library}?immutable=1", uri=True) as database:
        rows = database.execute("select op_params from history where operation = 'velvia' order by num").fetchall()
    return struct.unpack_from("f", rows[-1][0])[0] if rows else None


def test_a_slider_is_set_by_the_name_that_it_draws(desktop):
    Image.new("RGB", (90, 60), "teal").save(photo := desktop.home / "photo.jpg")
    library = desktop.home / "library.db"
    process, window = desktop.open("darktable", "--library", library, photo, title="darktable")
    with pillion.Driver(environ=desktop.environ, timeout=90) as driver, Person(desktop) as person:
        app = driver.window(window)
        pillion.expect(app.locator("quick access panel")).to_exist()
        with person.typing():
            driver.set_value(window_id=window, name="Search", near="quick access panel", value="velvia")
            app.locator("velvia", role="text").click()
            result = app.locator("strength").set_value("73")
        person.assert_undisturbed(blurs=True)
        assert (result.outcome, '"73' in result.text) == ("changed", True)
        app.close()
    process.wait(60)
    assert eventually(lambda: stored_strength(library)) == pytest.approx(73)
