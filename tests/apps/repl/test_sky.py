"""Scripts against a real app, judged by the app's own state."""

import asyncio
import io

import pytest
from PIL import Image

import pillion
from pillion.selftest.fixture import SWATCH, start_fixture
from tests.support.desktop import eventually


@pytest.fixture
async def fixture(module_desktop):
    async with start_fixture(module_desktop.environ) as fixture:
        module_desktop.window(fixture.title)
        yield fixture


@pytest.fixture
async def driver(module_desktop, fixture):
    async with pillion.AsyncDriver(environ=module_desktop.environ) as driver:
        await driver.js("const app = (await sky.list_apps()).find(app => app.windows.length).name")
        yield driver


async def test_ten_steps_cost_one_call_and_a_read_shows_what_they_changed(driver, fixture):
    first = await driver.js("var state = await sky.get_app_state({app, screenshot: false}); state.text")
    assert 'button "Locked"' in first.text
    result = await driver.js("""
        const {index} = state.elements.find(element => element.name === "Count")
        for (let n = 0; n < 9; n++) await sky.click({app, element_index: index})
        await sky.set_value({app, name: "Name", value: "東京"})
        nodeRepl.write((await sky.get_app_state({app})).text)
    """)
    await asyncio.to_thread(eventually, lambda: (fixture.state().count, fixture.state().name) == (9, "東京"))
    assert "Pressed 9 times" in result.text
    assert "東京" in result.text
    assert "Locked" not in result.text
    assert "Locked" in (await driver.js("(await sky.get_app_state({app, disableDiff: true})).text")).text


async def test_a_script_and_the_tools_share_indices_and_pixels(driver, fixture):
    result = await driver.js("""
        var s = await sky.get_app_state({app}); const fs = await import("node:fs/promises");
        const url = await import("node:url");
        await nodeRepl.emitImage({bytes: await fs.readFile(url.fileURLToPath(s.screenshot.url)), mimeType: "image/png"})
        s.elements.find(element => element.name === "Subscribe").index
    """)
    assert SWATCH in [color for _, color in Image.open(io.BytesIO(result.screenshot.data)).getcolors(1 << 16)]
    await driver.click(element_index=int(result.value))
    await driver.verify_state(element_index=int(result.value), state="checked")
    await asyncio.to_thread(eventually, lambda: fixture.state().subscribed)

    result = await driver.js(
        "var {url: path, note} = await sky.get_screenshot(); nodeRepl.emitImage(path); typeof note"
    )
    assert (result.value, result.screenshot.width) == ("string", 1280)
    assert (await driver.js("(await sky.get_app_state({app, screenshot: false})).screenshot")).value == "null"
    await driver.start_session(name="other")
    with pytest.raises(pillion.Failed, match="not_found"):
        await driver.js("(await import('node:fs/promises')).readFile('/screenshots/1.png')")


async def test_an_error_says_what_was_already_done(driver, fixture):
    with pytest.raises(pillion.Failed) as caught:
        await driver.js("""await sky.click({app, name: "Count"})
            await sky.click({app, name: "Twin"})
            await sky.click({app, name: "Count"})""")
    assert caught.value.code == "ambiguous"
    assert caught.value.message.startswith("line 2: ")
    assert 'button "Count"' in caught.value.message.partition("already done:")[2]
    assert (fixture.state().count, fixture.state().twins) == (1, 0)
