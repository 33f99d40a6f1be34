"""Secrets in a real Secret Service. The page's own fields are the judge of where one went."""

import io
import json
import subprocess
from pathlib import Path

import pytest
from PIL import Image

import pillion
from pillion.backends import ocr
from tests.apps.web.conftest import Browser
from tests.apps.web.site import Page, browsing, serving
from tests.support.desktop import eventually
from tests.support.keyring import start_keyring, store_secret
from tests.support.mcp import run
from tests.support.person import Person

SECRET = "Swordfish Marmalade"
LOGIN = """<input type=password id=pw aria-label=Password style="font-size: 24px"> <input id=note aria-label=Note>
<button onclick="pw.type = 'text'; told.textContent = 'It is ' + pw.value">Show</button><h1 id=told></h1>"""


def share_folders(desktop, monkeypatch):
    for name in ("XDG_CONFIG_HOME", "XDG_STATE_HOME"):
        monkeypatch.setenv(name, desktop.environ[name])


@pytest.fixture(params=["Chromium", "Firefox", pytest.param("DevTools", marks=pytest.mark.slow)])
def browser(request, desktop, monkeypatch):
    share_folders(desktop, monkeypatch)
    start_keyring(desktop)
    with browsing(desktop, request.param) as page:
        store_secret(desktop, "Site", f"{page.address}/login?next=1", SECRET)
        with pillion.Driver(environ=desktop.environ, ocr=False, trace=desktop.home / "trace") as driver:
            yield Browser(desktop, driver, page)


def words_in(screenshot):
    return " ".join(line.text for line in ocr.Page().read(Image.open(io.BytesIO(screenshot.data)).convert("RGB")))


def test_a_secret_reaches_its_field_and_stays_hidden_when_the_page_shows_it(browser):
    desktop = browser.desktop
    with Person(desktop) as person:
        with person.typing():
            results = [browser.show(LOGIN), browser.set_value(name="Password", secret="SITE")]
            assert browser.value("#pw") == SECRET
            assert "as secret here: site" in results[0].text
            results += [browser.click(name="Show"), browser.read_text(), browser.get_app_state(query="It is")]
            assert browser.page.evaluate("[pw.type, told.textContent]") == ["text", f"It is {SECRET}"]
            results += [browser.press_key(name="Password", key="BackSpace"), state := browser.get_app_state()]
            assert browser.verify_state(text="Swordfish", timeout_ms=0).outcome != "satisfied"
            with pytest.raises(pillion.Refused, match="shows a secret"):
                browser.press_key(name="Password", key="ctrl+c")
            with pytest.raises(pillion.Refused, match="only into a secure field"):
                browser.set_value(name="Password", secret="site")
        person.assert_undisturbed(blurs=True)
    assert "It is (withheld)" in state.text
    # Another runtime has not seen the secret go in.
    with pillion.Driver(environ=desktop.environ, ocr=False) as other:
        results.append(elsewhere := other.get_app_state(window_id=browser.page.window))
    for shown in (state, elsewhere):
        assert "Show" in (words := words_in(shown.screenshot)) and "fish" not in words
    assert "fish" not in "".join(result.model_dump_json(exclude={"screenshot"}) for result in results)
    files = [path for folder in ("trace", ".config/pillion", ".local") for path in (desktop.home / folder).rglob("*")]
    assert [path for path in files if path.is_file() and b"Swordfish" in path.read_bytes()] == []


def test_a_look_alike_origin_and_a_plain_field_get_no_secret(browser):
    home = browser.page.address
    browser.page.written["/copy.html"] = f"<title>Copy</title>{LOGIN}"
    assert "as secret" not in browser.go(f"{home.replace('127.0.0.1', 'localhost')}/copy.html").text
    with pytest.raises(pillion.Refused, match="policy_denied"):
        browser.set_value(name="Password", secret="site")
    # The list of names is no authority.
    listing = browser.desktop.home / ".config/pillion/secrets.json"
    listing.write_text((kept := listing.read_text()).replace("127.0.0.1", "localhost"))
    with pytest.raises(pillion.Refused, match="policy_denied"):
        browser.set_value(name="Password", secret="site")
    assert browser.value("#pw") == ""
    listing.write_text(kept)
    browser.go(f"{home}/start.html")

    with serving(Page()) as other_port:
        inner = "<body role=application><input type=password aria-label={} oninput=\"parent.postMessage(value, '*')\">"
        browser.page.written["/host.html"], other_port.written["/port.html"] = (
            inner.format("Host"),
            inner.format("Port"),
        )
        browser.page.written["/own.html"] = inner.format("Own")
        frames = [f"{home.replace('127.0.0.1', 'localhost')}/host.html", f"{other_port.address}/port.html", "/own.html"]
        listening = "<script>got = []; onmessage = (event) => got.push(event.data)</script>"
        browser.show(listening + LOGIN + "".join(f"<iframe role=presentation src={url}></iframe>" for url in frames))
        for name in ("Host", "Port", "Own"):
            assert browser.verify_state(name=name, timeout_ms=10_000).outcome == "satisfied"
        for name, why in (
            ("Host", "belongs to http://localhost"),
            ("Port", f"belongs to {other_port.address}"),
            ("Note", "secure"),
        ):
            with pytest.raises(pillion.Refused, match=why):
                browser.set_value(name=name, secret="site")
        assert (browser.page.evaluate("got"), browser.value("#note")) == ([], "")
        browser.set_value(name="Own", secret="site")
        eventually(lambda: browser.page.evaluate("got.at(-1) ?? ''") == SECRET)


def test_a_secret_for_an_app_is_listed_used_and_removed(desktop, monkeypatch):
    share_folders(desktop, monkeypatch)
    start_keyring(desktop)
    with (log := desktop.home / "log").open("w") as output:
        desktop.open("/usr/bin/python3", Path(__file__).with_name("chore_app.py"), "Send", title="Chore", stdout=output)
    store_secret(desktop, "mine", "chore", SECRET)
    store_secret(desktop, "other", "xclip", "another one")
    store_secret(desktop, "web", "Example.COM", "a third one")
    listed = run(desktop.environ, "secret").stdout.splitlines()
    assert listed[1:] == ["other  /usr/bin/xclip", "web  https://example.com"]
    with pillion.Driver(environ=desktop.environ, ocr=False) as driver:
        assert "as secret here: mine\n" in driver.get_app_state(app="chore", screenshot=False).text + "\n"
        for name, code in (("other", "policy_denied"), ("web", "policy_denied"), ("min", "not_found.*mean mine")):
            with pytest.raises(pillion.Refused, match=code):
                driver.set_value(app="chore", name="Password", secret=name)
        driver.set_value(app="chore", name="Password", secret="mine")
        driver.click(app="chore", name="Send")
        assert log.read_text() == f"sent  {SECRET} False\n"
        assert run(desktop.environ, "secret", "remove", "mine").returncode == 0
        with pytest.raises(pillion.Refused, match="no secret mine"):
            driver.set_value(app="chore", name="Password", secret="mine")
        lock = ["org.freedesktop.Secret.Service.Lock", "array:objpath:/org/freedesktop/secrets/aliases/default"]
        desktop.run("dbus-send", "--print-reply", "--dest=org.freedesktop.secrets", "/org/freedesktop/secrets", *lock)
        listing = json.loads((file := desktop.home / ".config/pillion/secrets.json").read_text())
        file.write_text(
            json.dumps(listing | {"secrets": {"other": {"executable": str(Path("/usr/bin/python3").resolve())}}})
        )
        with pytest.raises(pillion.Refused, match="keyring is locked"):
            driver.set_value(app="chore", name="Password", secret="other")


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        ("https://example.com", "long enough", "install gnome-keyring"),
        ("https://example.com", "abc", "4 to 1,000 characters"),
        ("ftp://example.com", "long enough", "no http or https"),
        ("no such thing", "long enough", "no origin and no program"),
    ],
)
def test_a_secret_that_cannot_be_kept_is_refused(tmp_path, place, value, message):
    environ = {"HOME": str(tmp_path), "DISPLAY": ":9999", "DBUS_SESSION_BUS_ADDRESS": f"unix:path={tmp_path}/none"}
    done = run(environ, "secret", "set", "a", "--for", place, input=value)
    assert done.returncode and message in done.stderr
    assert subprocess.check_output(["find", tmp_path, "-name", "secrets.json"]) == b""
