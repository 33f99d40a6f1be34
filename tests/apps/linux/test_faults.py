"""The ways in which desktop drivers are known to go wrong, each tried on a real app."""

import asyncio
import contextlib
import signal
import string
import time

import psutil
import pytest

import pillion
from pillion.backends.linux.atspi import methods, reader, walk
from pillion.backends.linux.atspi.dbus import Connection
from pillion.runtime.call import Call
from pillion.runtime.waiting import until
from tests.apps.linux import calc
from tests.apps.linux.apps import browsing, open_probe, pad_corner, painted, pixel
from tests.support.desktop import eventually
from tests.support.marks import slow
from tests.support.mcp import mcp_agent
from tests.support.person import Person

PRINTABLE = string.digits + string.ascii_letters + string.punctuation + " Øß€Ж🙂\tend\n"


def on_desktop(desktop, name):
    """The desktop's own processes of this name, each with its command line."""
    found = {}
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            command = process.cmdline()
            if name in "".join(command[:1]) and process.environ().get("HOME") == str(desktop.home):
                found[process] = command
    return found


@pytest.mark.parametrize("toolkit", ["GTK 3", "GTK 4", "Qt 6"])
def test_text_is_neither_cut_short_nor_changed_by_layout_caps_lock_or_shift(desktop, driver, toolkit):
    probe = open_probe(desktop, toolkit)
    window = {"window_id": probe.window}
    with Person(desktop) as person:
        for text in ("thé glacé!", "東京東京!"):
            assert driver.type_text(**window, name="Name", text=text).outcome == "confirmed"
        assert probe.last("name") == "thé glacé!東京東京!"
        for layout in ("fr", "ru,us"):
            desktop.run("setxkbmap", layout)
            person.press("Caps_Lock")
            driver.set_value(**window, name="Notes", value="")
            driver.click(**window, name="Notes")
            # GTK 4 takes only real keys, which wait for the person to let go.
            with contextlib.nullcontext() if toolkit == "GTK 4" else person.holding("Shift_L"):
                assert driver.type_text(**window, name="Notes", text=PRINTABLE).outcome == "confirmed"
            assert probe.last("notes") == PRINTABLE
        assert person.key_mismatch() is None


def test_a_click_never_strays_while_the_persons_mouse_moves(desktop, driver):
    probe = open_probe(desktop, "GTK 3")
    with Person(desktop) as person:
        corner = pad_corner(painted(driver, window_id=probe.window))
        with person.moving(), person.typing():
            for number in range(30):
                driver.click(window_id=probe.window, **pixel(corner, "Count", 10 + number % 3 * 30))
        person.assert_undisturbed()
    assert len(probe.said("count")) == 30


@pytest.mark.slow
def test_bystanders_outlive_200_actions_and_still_take_keys(desktop, driver):
    with browsing(desktop, "Chromium", "/page.html", "Probe") as page:
        bystanders = [page, *(open_probe(desktop, toolkit, toolkit) for toolkit in ("GTK 3", "GTK 4", "Qt 6"))]
        stopped = [open_probe(desktop, toolkit, f"Stopped {toolkit}") for toolkit in ("GTK 3", "Qt 6")]
        desktop.open("gtk3-widget-factory")
        target = open_probe(desktop, "GTK 3", "Target")
        with Person(desktop) as person:
            for probe in stopped:
                probe.process.send_signal(signal.SIGSTOP)
            corner = pad_corner(painted(driver, window_id=target.window))
            with person.typing():
                for number in range(100):
                    driver.click(window_id=target.window, **pixel(corner, "Count", 10 + number % 3 * 30))
                    driver.type_text(window_id=target.window, name="Notes", text="東\n")
            person.assert_undisturbed()
            for probe in stopped:
                probe.process.send_signal(signal.SIGCONT)
            for probe in bystanders + stopped:
                driver.click(window_id=probe.window, name="Name")
                desktop.display.activate(probe.window)
                eventually(
                    lambda probe=probe: (
                        desktop.display.numbers(desktop.display.root, "_NET_ACTIVE_WINDOW")[0] == probe.window
                    )
                )
                eventually(lambda probe=probe: person.press("a", arrives=False) or probe.last("name"))
        assert (len(target.said("count")), target.last("notes")) == (100, "東\n" * 100)


@pytest.mark.slow
def test_a_browser_without_a_tree_gives_pixels_and_says_how_to_get_one(desktop, driver):
    off = {"ACCESSIBILITY_ENABLED": "0", "NO_AT_BRIDGE": "1"}
    with browsing(desktop, "Chromium", "/page.html", "Probe", env=off) as page, Person(desktop):
        state = driver.get_app_state(window_id=page.window)
        assert "no tree" in state.text
        assert "launch_app" in state.text
        driver.type_text(
            window_id=page.window, **pixel(pad_corner(painted(driver, window_id=page.window)), "Name"), text="blind"
        )
        page.reaches("name", "blind")


@pytest.mark.parametrize("toolkit", ["GTK 3", *slow("Qt 6")])
@pytest.mark.slow
def test_a_long_list_gives_its_visible_rows_and_a_count_and_a_query_finds_the_last(desktop, driver, toolkit):
    probe = open_probe(desktop, toolkit, env={"PROBE_ROWS": "10000"})
    state = driver.get_app_state(window_id=probe.window, screenshot=False)
    shown = [item.name for item in state.elements if item.name.startswith("Row ")]
    assert 5 < len(shown) < 20
    assert f"… {10_000 - len(shown):,} more rows off screen" in state.text
    [last] = (
        item for item in driver.get_app_state(window_id=probe.window, query="row 10000").elements if "Row" in item.name
    )
    driver.click(element_index=last.index)
    probe.reaches("row", "Row 10000")


@pytest.mark.parametrize("toolkit", ["GTK 4", *slow("GTK 3", "Qt 6")])
def test_rows_that_are_scrolled_away_leave_the_tree_and_are_still_clicked_exactly(desktop, driver, toolkit):
    probe = open_probe(desktop, toolkit)

    def rows():
        state = driver.get_app_state(window_id=probe.window, screenshot=False)
        return {int(item.name[4:]): item.index for item in state.elements if item.name.startswith("Row ")}

    first = rows()
    driver.scroll(window_id=probe.window, name="Rows", direction="down", pages=3)
    later = eventually(lambda: (now := rows()) and min(now) > max(first) and now)
    assert list(later) == list(range(min(later), max(later) + 1))
    driver.click(element_index=first[3])
    probe.reaches("row", "Row 3")


@pytest.mark.slow
@pytest.mark.parametrize(("browser", "layout"), [("Chromium", ""), ("Firefox", ""), ("Chromium", "columns: 3")])
def test_a_page_of_4000_buttons_gives_what_is_in_view_wherever_it_is_scrolled(desktop, driver, browser, layout):
    lines = [f"<p><button onclick='pressed({number})'>Button {number}</button>" for number in range(4000)]
    lines[2000] += "<button style='position: fixed; top: 0; right: 40px'>Floating</button>"
    lines[2500:2500] = (
        "<p><a href=#far>Away</a>",
        "<p><input title=Deep value=typed>",
        "<p><input type=checkbox title=Tick>",
    )
    html = f"""<title>Many</title><script src=probe.js></script><main style="{layout}">{"".join(lines)}</main><script>
        const inView = box => box.top >= 0 && box.bottom <= innerHeight;
        const pressed = number => say("pressed", [number, [...document.querySelectorAll("button")]
            .filter(button => inView(button.getBoundingClientRect())).map(button => button.textContent)]);
        say("ready")</script>"""
    with browsing(desktop, browser, "/many", "Many", {"/many": html}) as page:
        window = {"window_id": page.window}
        assert driver.verify_state(**window, name="Button 3999", timeout_ms=30_000).outcome == "satisfied"
        for query, name in (("button 777", "Button 777"), ("#far", "Away"), ("typed", "Deep"), ("checkbox", "Tick")):
            assert [item.name for item in driver.get_app_state(**window, query=query).elements] == [name]
        for number in (3, 1234, 3999):
            driver.perform_secondary_action(**window, name=f"Button {number}", action="scroll_into_view")
            driver.click(**window, name=f"Button {number}")
            eventually(lambda number=number: (page.last("pressed") or [None])[0] == number)
            state, in_view = driver.get_app_state(**window, screenshot=False), page.last("pressed")[1]
            shown = {item.name for item in state.elements if item.name.startswith(("Button ", "Floating"))}
            assert {*in_view, f"Button {number}", "Floating"} <= shown
            assert len(shown) <= len(in_view) + 6
            assert "more off screen" in state.text


def test_bad_text_and_a_new_accessibility_bus_spoil_no_later_call(desktop, driver):
    probe = open_probe(desktop, "GTK 3")
    for text in ("a\0b", "a\ud800b"):
        with pytest.raises(pillion.Refused, match="invalid_argument"):
            driver.set_value(window_id=probe.window, name="Name", value=text)
    index = driver.get_app_state(window_id=probe.window).elements[3].index
    for process in on_desktop(desktop, "at-spi"):
        # The registry ends by itself once its bus is gone.
        with contextlib.suppress(psutil.NoSuchProcess):
            for child in process.children():
                child.kill()
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()
    eventually(lambda: not on_desktop(desktop, "at-spi-bus"))
    with pytest.raises(pillion.Refused):
        driver.click(element_index=index)
    later = open_probe(desktop, "GTK 3", "Later")
    driver.click(window_id=later.window, name="Count")
    assert (len(later.said("count")), probe.said("count")) == (1, [])


def test_a_late_dialog_is_awaited_though_its_window_changed_at_once(desktop, driver):
    result = driver.click(window_id=open_probe(desktop, "a late dialog").window, name="Export…")
    assert [window.window_id for window in result.windows] == [desktop.window("Export")]


def test_a_menu_that_yields_to_the_person_between_two_looks_is_still_told_and_used(desktop, driver, monkeypatch):
    probe, look = open_probe(desktop, "GTK 3"), Call.snapshot

    async def until_the_menu_has_gone(call, window, **options):
        async def shows_menu():
            return any(item.node.name == "Mark" for item in (await look(call, window)).items)

        async def has_gone():
            return not await shows_menu()

        sight = await look(call, window, **options)
        if any(item.node.name == "Mark" for item in sight.items):
            person.press("a")
            assert await until(has_gone, 10)
        return sight

    with Person(desktop) as person:
        with monkeypatch.context() as patch:
            patch.setattr(Call, "snapshot", until_the_menu_has_gone)
            result = driver.click(window_id=probe.window, name="Pad", mouse_button="right")
        assert "the menu has closed again" in result.text
        [item] = [item for item in result.elements if item.name == "Mark"]
        driver.click(element_index=item.index)
        eventually(lambda: probe.said("context"))
        person.assert_undisturbed()


@pytest.mark.slow
def test_a_calc_menu_is_told_though_it_yields_while_the_sheet_is_read(desktop, driver, monkeypatch):
    read_sheet = walk.read_sheet

    async def once_the_menu_has_gone(frame, path, table, *, whole):
        async def has_gone():
            return not await frame.popups()

        assert await until(has_gone, 10)
        return await read_sheet(frame, path, table, whole=whole)

    monkeypatch.setattr(walk, "read_sheet", once_the_menu_has_gone)
    with calc.probing_calc(desktop) as probe, Person(desktop) as person, person.typing():
        result = driver.click(window_id=probe.window, name="B5", mouse_button="right")
    assert result.text.count('menu_item "Insert Comment"') == 1
    assert "the menu has closed again" in result.text


def test_a_pages_first_tree_is_whole_though_its_text_came_during_the_read(desktop, driver, monkeypatch):
    add_details = reader.add_details

    async def once_the_text_has_come(frame, everything, *, whole):
        buttons = [seen.path for seen in everything if seen.document and seen.node.role == "button"]

        async def named():
            return all(await frame.call_all([(path, methods.NAME) for path in buttons]))

        assert await until(named, 20)
        await add_details(frame, everything, whole=whole)

    monkeypatch.setattr(reader, "add_details", once_the_text_has_come)
    with browsing(desktop, "Firefox", "/page.html", "Probe") as page:
        names = {item.name for item in driver.get_app_state(window_id=page.window, screenshot=False).elements}
    assert {"Count", "Present", "Ready"} <= names


def test_a_stopped_app_never_shows_what_covers_it(desktop, driver):
    probe = open_probe(desktop, "Tk")
    open_probe(desktop, "GTK 3", "Private")
    probe.process.send_signal(signal.SIGSTOP)
    state = driver.get_app_state(window_id=probe.window)
    assert state.screenshot is None
    assert "not painted" in state.screenshot_note
    probe.process.send_signal(signal.SIGCONT)
    assert pad_corner(eventually(lambda: driver.get_app_state(window_id=probe.window).screenshot))


def test_a_stopped_registry_is_reported_and_recovered_from(desktop, driver):
    probe = open_probe(desktop, "GTK 3")
    [registry] = eventually(lambda: on_desktop(desktop, "registryd"))
    registry.suspend()
    try:
        with pytest.raises(pillion.Refused, match="app_not_responding"):
            driver.get_app_state(window_id=probe.window)
        assert driver.list_windows().windows
    finally:
        registry.resume()
    assert 'button "Count"' in driver.get_app_state(window_id=probe.window).text


def test_no_screen_reader_is_turned_on(desktop, driver):
    def status(name):
        get = ("org.freedesktop.DBus.Properties.Get", "string:org.a11y.Status", f"string:{name}")
        return desktop.run(
            "dbus-send", "--session", "--print-reply", "--dest=org.a11y.Bus", "/org/a11y/bus", *get
        ).split()[-1]

    driver.launch_app(app="mousepad")
    assert (status("IsEnabled"), status("ScreenReaderEnabled")) == ("true", "false")


@pytest.mark.slow
async def test_two_servers_type_and_paste_at_once_and_the_clipboard_outlives_them(desktop):
    probes = [open_probe(desktop, toolkit, toolkit) for toolkit in ("GTK 3", "GTK 4")]
    texts = ["東京Øß€Ж🙂\n", "Ελληνικά한글\n"]

    async def work(probe, text):
        async with mcp_agent(desktop.environ) as agent:
            for tool, more in (("type_text", {}), ("paste", {"format": "md"})) * 3:
                reply = await agent(tool, window_id=probe.window, name="Notes", text=text, **more)
                assert reply.text.startswith(("confirmed", "changed") if more else "confirmed"), reply.text

    with Person(desktop) as person:
        with person.typing():
            await asyncio.gather(*map(work, probes, texts))
        assert [probe.last("notes") for probe in probes] == [text * 6 for text in texts]
        person.assert_undisturbed(blurs=True)
        ours = [own for own in on_desktop(desktop, "python").values() if "pillion" in " ".join(own[1:4])]
        assert [own[-1] for own in ours if "supervisor" not in own[3]] == [
            "pillion.backends.linux.x11.clipboard_keeper"
        ]

        def has_ended():
            # It takes over what is copied just after a paste.
            person.copy("something else")
            return not any("clipboard_keeper" in own[-1] for own in on_desktop(desktop, "python").values())

        eventually(has_ended)


def test_a_secret_on_the_clipboard_is_not_read_even_after_a_paste(desktop, driver):
    probe, vault = open_probe(desktop, "GTK 3"), open_probe(desktop, "a secret", "Vault")
    eventually(lambda: desktop.run("xdotool", "key", "c") or vault.said("copied"))
    for text in ("one", "two"):
        eventually(lambda: desktop.run("xclip", "-o", "-selection", "clipboard", check=False) == "hunter2")
        with pytest.raises(pillion.Refused, match=r"policy_denied.*secret"):
            driver.clipboard_read()
        driver.paste(window_id=probe.window, name="Name", text=text)
    probe.reaches("name", "onetwo")


@pytest.mark.slow
def test_nothing_of_ours_wakes_up_when_idle(desktop, driver):
    probe = open_probe(desktop, "GTK 3")
    with Person(desktop):
        driver.click(window_id=probe.window, name="Pad")
        [hand] = (
            child
            for child in psutil.Process().children()
            if child.cmdline()[-1:] == ["pillion.backends.linux.x11.input_server"]
        )

        def slept():
            before = hand.num_ctx_switches()
            time.sleep(1.5)
            return hand.num_ctx_switches() == before

        eventually(slept, 15)


def test_a_bare_environment_is_told_what_it_lacks(tmp_path):
    bare = {"HOME": str(tmp_path), "DISPLAY": ":4711"}
    with pillion.Driver(environ=bare) as driver, pytest.raises(pillion.Refused, match=r"no_desktop.*DISPLAY"):
        driver.list_windows()


def test_actions_share_their_connections_as_gtk_slows_down_with_each_new_one(desktop, driver, monkeypatch):
    probe, opened, open_link = open_probe(desktop, "GTK 3"), [], Connection.open
    driver.click(window_id=probe.window, name="Subscribe")
    monkeypatch.setattr(Connection, "open", lambda *address: opened.append(address) or open_link(*address))
    for _ in range(10):
        driver.click(window_id=probe.window, name="Subscribe")
    assert (len(probe.said("subscribed")), opened) == (11, [])
