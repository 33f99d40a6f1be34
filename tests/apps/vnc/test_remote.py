import hashlib
import socket
import struct
import threading

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

import pillion
from pillion.backends.native import open_remote
from pillion.settings_parser import parse_setting
from tests.apps.linux.apps import open_probe
from tests.apps.linux.cases import CASES, TEXT, Trial, press_key, type_text
from tests.apps.vnc.servers import PASSWORD, free_port, remote_desktop, x11vnc
from tests.support.desktop import eventually

ROWS = ("click` a canvas", "click` twice", "click` with the middle button", "click` with ctrl held", "drag`", "scroll`")
ROWS += ("move_cursor`", "type_text`", "press_key`")


def connect(port, password=PASSWORD, user="", **settings):
    address = f"vnc://{user}127.0.0.1:{port}"
    return pillion.Driver(desktop=address, environ={"PILLION_VNC_PASSWORD": password}, **settings)


def refusal(driver, tool="get_app_state", **arguments):
    with pytest.raises(pillion.PillionError) as caught:
        driver.call(tool, **(arguments or {"app": "desktop"}))
    return str(caught.value)


def is_written(driver, text):
    try:
        driver.call("clipboard_write", text=text)
    except pillion.Refused as refused:
        assert "try again in" in str(refused)
        return False
    return True


class RemoteTrial(Trial):
    def call(self, tool, **arguments):
        return self.driver.call(tool, app="desktop", **arguments)


@pytest.fixture(scope="module", params=["TigerVNC", pytest.param("x11vnc", marks=pytest.mark.slow)])
def remote(request):
    with remote_desktop(request.param) as (desktop, port):
        yield open_probe(desktop, "GTK 3"), port, request.param


@pytest.fixture(scope="module")
def driver(remote):
    with connect(remote[1]) as driver:
        yield driver


@pytest.mark.parametrize("row", ROWS)
def test_input_lands_once(remote, driver, row):
    trial = RemoteTrial(driver, remote[0], "pixel")
    CASES[f"`{row}, by pixel"][0](trial)
    assert {result.route for result in trial.results} == {"foreground"}


def test_keys_do_not_overtake_a_click_after_letters_that_the_layout_lacks():
    with remote_desktop("TigerVNC") as (desktop, port), connect(port) as driver:
        trial = RemoteTrial(driver, open_probe(desktop, "GTK 3"), "pixel")
        type_text(trial, "a long run of letters αβγδεζηθικλμνξ")
        press_key(trial)


def test_it_is_one_app_whose_results_follow_its_pixels(remote):
    with connect(remote[1]) as driver:
        assert [app.name for app in driver.call("list_apps").apps] == ["desktop"]
        trial = RemoteTrial(driver, remote[0], "pixel")
        assert "pillion[ocr]" in trial.call("get_app_state").text
        assert trial.act("click", **trial.at("Subscribe", 10)).outcome == "changed"
        trial.once("subscribed")


def test_the_clipboard_goes_both_ways_and_comes_back_after_a_paste(remote):
    probe, port, kind = remote
    text = TEXT if kind == "TigerVNC" else "thé glacé"
    with connect(port) as driver:
        trial = RemoteTrial(driver, probe, "pixel")
        trial.empty("Name")
        eventually(lambda: is_written(driver, "thé\nvert"), seconds=60)
        trial.act("paste", **trial.at("Name"), text=text)
        probe.reaches("name", text)
        wanted = "thé\nvert".encode("utf-8" if kind == "TigerVNC" else "latin-1")
        paste = ["xclip", "-o", "-selection", "clipboard"]
        eventually(lambda: probe.desktop.run(*paste, text=False, check=False) in (wanted, "thé\nvert".encode()))
        if kind == "TigerVNC":
            for key in ("ctrl+a", "ctrl+c"):
                trial.call("press_key", key=key)
            assert driver.call("clipboard_read").value == text
        else:
            assert "Latin-1" in refusal(driver, "clipboard_write", text="東京")


@pytest.mark.slow
def test_the_first_paste_that_a_new_x11vnc_is_sent_is_not_its_older_text():
    with remote_desktop("x11vnc") as (desktop, port), connect(port) as driver:
        desktop.start("sh", "-c", "printf older | xclip -quiet -selection clipboard")
        trial = RemoteTrial(driver, open_probe(desktop, "GTK 3"), "pixel")
        assert "try again in" in refusal(driver, "paste", app="desktop", **trial.at("Name"), text="newer")
        eventually(lambda: is_written(driver, "spare"), seconds=60)
        trial.act("paste", **trial.at("Name"), text="newer")
        trial.probe.reaches("name", "newer")


def test_the_policy_holds_there_too(remote):
    remote[0].forget()
    with connect(remote[1], foreground="never") as driver:
        trial = RemoteTrial(driver, remote[0], "pixel")
        assert "policy_denied" in refusal(driver, "click", app="desktop", **trial.at("Count"))
    assert not remote[0].said("count")


@pytest.mark.parametrize(("password", "cause"), [("", "wants a password"), ("wr0ng", "refused the login")])
def test_a_bad_password_is_named_but_never_shown(remote, password, cause, caplog):
    with connect(remote[1], password) as driver:
        text = refusal(driver)
    assert text.startswith("permission_missing") and cause in text
    assert "wr0ng" not in text + caplog.text


def test_a_dropped_connection_is_told_and_the_next_call_connects_again(desktop):
    with connect(port := free_port()) as driver:
        assert "can't be reached" in refusal(driver)
        with x11vnc(desktop, port):
            driver.call("get_screenshot")
        with x11vnc(desktop, port):
            assert "dropped" in refusal(driver)
            assert driver.call("get_screenshot").screenshot.width == 1280


async def test_a_clipboard_write_has_failed_if_the_connection_drops_after_it_was_sent(desktop, monkeypatch):
    from pillion.backends.vnc.client import Client

    offer = Client.offer
    monkeypatch.setattr("pillion.backends.vnc.backend._DEAF_SECONDS", 0)
    with x11vnc(desktop, port := free_port()) as server:
        monkeypatch.setattr(Client, "offer", lambda *text: (offer(*text), server.kill(), server.wait()))
        async with open_remote(f"vnc://127.0.0.1:{port}", {"PILLION_VNC_PASSWORD": PASSWORD}) as backend:
            [window] = await backend.windows.all()
            await backend.windows.activate(window)
            with pytest.raises(pillion.Failed, match="dropped"):
                await backend.clipboard.write("sent")


def test_apples_login_carries_the_account():
    """Against a mock of that handshake, as no real server here speaks it."""
    prime = 2**1024 - 105
    secret, heard = 0xC0FFEE, []

    def serve():
        with listener.accept()[0] as peer, peer.makefile("rb") as stream:
            peer.sendall(b"RFB 003.889\n")
            stream.read(12)
            peer.sendall(bytes([2, 30, 2]))
            heard.append(stream.read(1))
            peer.sendall(struct.pack("!HH", 2, 128) + prime.to_bytes(128) + pow(2, secret, prime).to_bytes(128))
            sealed, theirs = stream.read(128), int.from_bytes(stream.read(128))
            key = hashlib.md5(pow(theirs, secret, prime).to_bytes(128)).digest()
            heard.append(Cipher(algorithms.AES(key), modes.ECB()).decryptor().update(sealed))
            peer.sendall(struct.pack("!II", 1, 6) + b"Closed")

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        with connect(listener.getsockname()[1], "pässword long", "Zoë@") as driver:
            assert "Closed" in refusal(driver)
    assert heard == [bytes([30]), "Zoë".encode().ljust(64, b"\0") + "pässword long".encode().ljust(64, b"\0")]


@pytest.mark.parametrize(
    ("given", "kept"),
    [(" VNC://Host ", "vnc://host:5900"), ("vnc://Ann@[::1]:5901/", "vnc://Ann@[::1]:5901"), ("Shared", "shared")],
)
def test_addresses_are_read_as_people_write_them(given, kept):
    assert parse_setting("desktop", given) == parse_setting("desktop", kept) == kept


@pytest.mark.parametrize(
    "given",
    ["vnc://ann:hunter2@host", "vnc://:hun/ter2@host", "ann:hunter2@host", "vnc://host?password=hunter2", "vnc://"],
)
def test_a_wrong_address_is_refused_without_being_repeated(given):
    with pytest.raises(ValueError, match="VNC address") as caught:
        parse_setting("desktop", given)
    assert "ter2" not in str(caught.value)
