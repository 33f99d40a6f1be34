"""The URL rule in a real browser, against a loopback server of our own. The browser can resolve no name."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import pillion
from tests.support.desktop import eventually

CHROMIUM = [
    "chromium", "--no-sandbox", "--no-first-run", "--disable-background-networking", "--force-renderer-accessibility",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server", "--password-store=basic",
]  # fmt: skip


@pytest.fixture
def site():
    """Gives its port, and the paths that were asked for."""
    visits = []

    class Pages(BaseHTTPRequestHandler):
        def do_GET(self):
            visits.append(self.path)
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(b"<title>Inside</title><p>classified</p>")

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Pages) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield server.server_port, visits
        server.shutdown()


async def test_a_browser_that_does_not_tell_its_page_is_out_of_reach_once_an_address_is_denied(apps):
    _, window = apps.open("xterm", "-name", "midori", "-class", "Midori", "-e", "cat")
    async with pillion.AsyncDriver(environ=apps.environ) as driver:
        assert (await driver.get_screenshot(window_id=window)).screenshot
    async with pillion.AsyncDriver(environ=apps.environ, deny_urls="loopback") as driver:
        with pytest.raises(pillion.Refused, match="needs to see this browser's address"):
            await driver.get_screenshot(window_id=window)


async def test_a_denied_address_is_not_opened_typed_or_read(apps, site, tmp_path):
    port, visits = site
    url, page = f"http://127.0.0.1:{port}/", tmp_path / "start.html"
    page.write_text(f'<title>Start</title><input aria-label="Note"> <a href="{url}linked">Onward</a>')
    profile = f"--user-data-dir={tmp_path / 'profile'}"
    _, window = apps.open(*CHROMIUM, profile, page.as_uri(), title="Start", env={"ACCESSIBILITY_ENABLED": "1"})
    bar = {"window_id": window, "name": "Address and search bar"}

    async def denied(call, kind=pillion.Refused):
        with pytest.raises(kind, match=r"policy_denied.*--deny-urls") as caught:
            await call
        assert "classified" not in str(caught.value)

    async with pillion.AsyncDriver(environ=apps.environ, deny_urls="loopback", timeout=30) as driver:
        await driver.window(window).locator("Note").set_value(url)
        await denied(driver.launch_app("chromium", open=[url]))
        await denied(driver.type_text(f"0x7f.1:{port}/typed\n", **bar))
        await denied(driver.set_value(f"2130706433:{port}/set", **bar))
        await denied(driver.paste(f"{url}pasted", **bar))
        await driver.set_value("127", **bar)
        await driver.press_key("End", **bar)
        await driver.type_text(f".0.0.1:{port}/pieces", **bar)
        await denied(driver.press_key("Return", **bar))
        assert visits == []

        # The address bar's suggestions lie over the link.
        await driver.press_key("Escape", **bar)
        await driver.js(f"await sky.click({{window_id: {window}, name: 'Onward'}}).catch(() => 0)")
        apps.window("Inside")
        await denied(driver.get_app_state(window_id=window))
        await denied(driver.get_screenshot(window_id=window))
        await denied(driver.click(window_id=window, x=300, y=300))

    async with pillion.AsyncDriver(environ=apps.environ) as driver:
        assert "classified" in (await driver.get_app_state(window_id=window)).text
        await driver.set_value(f"{url}allowed", **bar)
        await driver.press_key("Return", **bar)
        eventually(lambda: "/allowed" in visits)
