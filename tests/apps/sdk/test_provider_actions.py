"""Each provider's actions, given to its SDK's own async toolset with no model, and judged by the apps' own events."""

import base64
import io
from contextlib import closing
from dataclasses import replace

import pytest
from PIL import Image

import pillion
from pillion.backends.linux.x11.display import Display
from pillion.input.geometry import ImageSpace, Point, Rect
from pillion.sdk.adapters.surface import Surface
from tests.support.desktop import eventually

_EVENTS = """
import sys, tkinter
root = tkinter.Tk(); root.title(sys.argv[1]); root.geometry(sys.argv[2])
def tell(*words):
    with open(sys.argv[1], "a") as log: print(*words, file=log)
menu = tkinter.Menu(root, tearoff=False)
menu.add_command(label="A long entry that hangs out of its window", command=lambda: tell("chosen"))
root.bind("<Button-3>", lambda event: menu.tk_popup(event.x_root, event.y_root))
for button in "145": root.bind(f"<Button-{button}>", lambda event: tell("button", event.num, event.state & 4))
root.bind("<ButtonRelease-1>", lambda event: tell("up", event.x, event.y))
root.bind("<Key>", lambda event: tell("key", event.keysym))
root.mainloop()
"""


@pytest.fixture
def app(desktop):
    """Starts a Tk window, and gives its frame and a function for its events."""

    def start(name, geometry):
        (log := desktop.home / name).touch()
        _, window = desktop.open("/usr/bin/python3", "-c", _EVENTS, log, geometry, title=name)
        with closing(Display(desktop.environ)) as display:
            return display.bounds(window), lambda: log.read_text().splitlines()

    return start


@pytest.fixture
async def driver(desktop):
    async with pillion.AsyncDriver(environ=desktop.environ, ocr=False) as driver:
        yield driver


async def test_a_click_on_a_menu_that_hangs_over_another_window_goes_to_the_menu(app, driver):
    _, below = app("below", "500x300+350+100")
    frame, above = app("above", "200x200+100+100")
    surface = Surface(driver)
    await surface.click(Point(frame.right - 10, frame.y + 50), "right")
    await surface.screenshot()
    await surface.click(Point(frame.right + 120, frame.y + 62))
    eventually(lambda: "chosen" in above())
    assert below() == []


async def test_anthropics_scroll_counts_notches_and_holds_keys(app, driver):
    from anthropic.types import beta

    from pillion.sdk.adapters.anthropic import AsyncComputer

    frame, events = app("pad", "300x300+100+100")
    computer, at = AsyncComputer(driver, confirm=lambda _: True), list(frame.center)
    for amount, direction, keys in [(10, "down", None), (0, "down", None), (2, "up", "ctrl")]:
        turn = beta.BetaComputerScrollInput(coordinate=at, scroll_amount=amount, scroll_direction=direction, text=keys)
        await computer.execute(None, "scroll", turn)
    await computer.execute(None, "hold_key", beta.BetaComputerHoldKeyInput(text="Down", duration=0))
    eventually(lambda: events() == ["button 5 0"] * 10 + ["button 4 4"] * 2 + ["key Down"])


@pytest.mark.slow
async def test_no_valid_action_ends_openais_loop_and_a_refusal_is_written_on_the_picture(app, driver):
    from openai.lib.computer import AsyncComputerToolset
    from openai.types.responses import ResponseComputerToolCall

    from pillion.sdk.adapters.openai import AsyncComputer

    frame, events = app("pad", "300x300+100+100")
    toolset = AsyncComputerToolset(AsyncComputer(driver))

    async def corner_after(name, *actions):
        call = {"type": "computer_call", "id": name, "call_id": name, "status": "completed", "actions": actions}
        answer = await toolset.execute(ResponseComputerToolCall(**call, pending_safety_checks=[]))
        image = Image.open(io.BytesIO(base64.b64decode(answer["output"]["image_url"].partition(",")[2])))
        return image.convert("RGB").getpixel((0, image.height - 1))

    path = [{"x": frame.x + 10 + step, "y": frame.y + 20} for step in range(250)]
    plain = await corner_after(
        "first",
        {"type": "move", "x": 900, "y": 600, "keys": ["SHIFT"]},
        {"type": "keypress", "keys": ["A", "B"]},
        {"type": "type", "text": ""},
        {"type": "drag", "path": path},
    )
    eventually(lambda: events() == ["key a", "key b", "button 1 0", "up 259 20"])
    beside = {"type": "click", "x": 900, "y": 600, "button": "left"}
    assert await corner_after("second", beside, {"type": "type", "text": "lost"}) != plain
    assert await corner_after("third", {"type": "type", "text": "c"}) == plain
    eventually(lambda: events()[4:] == ["key c"])


async def test_a_point_lands_where_it_was_seen_on_a_display_of_scale_two(app, driver, monkeypatch):
    from pillion.backends.linux.x11.capture import Capture

    def doubled(capture):
        async def take(*arguments):
            picture = await capture(*arguments)
            return replace(picture, image=picture.image.resize([2 * side for side in picture.image.size]))

        return take

    for name in ("window", "screen"):
        monkeypatch.setattr(Capture, name, doubled(getattr(Capture, name)))
    frame, events = app("pad", "300x300+100+100")
    surface = Surface(driver)
    shot = await surface.screenshot()
    space = ImageSpace(Rect(*shot.area), shot.width, shot.height)
    await surface.click(space.to_pixel(Point(frame.x + 200, frame.y + 120)))
    eventually(lambda: "up 200 120" in events())


async def test_a_script_scrolls_down_by_default_and_prints_an_action_as_its_text(app, driver):
    _, events = app("pad", "300x300+100+100")
    code = "const [{pid}] = await sky.list_windows(); var done = await sky.scroll({pid, notches: 1}); done"
    assert "scrolled the window down" in (await driver.js(code)).text.partition("\n")[0]
    assert (await driver.js("`${done}` === done.text")).text == "ok: true"
    eventually(lambda: events() == ["button 5 0"])
