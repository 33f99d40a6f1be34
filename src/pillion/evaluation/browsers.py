"""Commands that open one page on loopback in a browser with a new profile."""

import json
import os
import shutil
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

Browser = Literal["chromium", "firefox"]

_PROGRAMS = {"chromium": ("chromium", "chromium-browser", "google-chrome"), "firefox": ("firefox-esr", "firefox")}
_FIREFOX_SETTINGS = {
    "browser.aboutwelcome.enabled": False,
    # For thumbnails, Firefox loads a hidden copy of pages that were visited often, and runs their scripts again.
    "browser.pagethumbnails.capturing_disabled": True,
    "browser.shell.checkDefaultBrowser": False,
    "browser.startup.homepage_override.mstone": "ignore",
    "browser.translations.enable": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "signon.rememberSignons": False,
    "termsofuse.bypassNotification": True,
    "toolkit.telemetry.reportingpolicy.firstRun": False,
    "network.proxy.type": 1,
    "network.proxy.http": "127.0.0.1",
    "network.proxy.ssl": "127.0.0.1",
    "network.proxy.allow_bypass": False,
    "network.proxy.failover_direct": False,
}


def _program(browser: Browser) -> str:
    return next(filter(shutil.which, _PROGRAMS[browser]), _PROGRAMS[browser][0])


def browser_needs(browser: Browser) -> dict[str, str]:
    """Its program, with its Debian package."""
    return {_program(browser): _PROGRAMS[browser][0]}


def browser_command(browser: Browser, profile: Path, url: str, size: tuple[int, int] = (900, 700)) -> list[str]:
    """The page's server is also the browser's proxy, so what the browser fetches by itself stays on this machine."""
    program, port = _program(browser), urlsplit(url).port
    profile.mkdir()
    if browser == "firefox":
        settings = _FIREFOX_SETTINGS | {"network.proxy.http_port": port, "network.proxy.ssl_port": port}
        lines = [f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in settings.items()]
        (profile / "user.js").write_text("".join(lines))
        return [
            program,
            "--no-remote",
            "--profile",
            str(profile),
            "--width",
            str(size[0]),
            "--height",
            str(size[1]),
            url,
        ]
    flags = ["--no-first-run", "--disable-background-networking", f"--proxy-server=127.0.0.1:{port}", "--disable-gpu"]
    flags += [
        "--window-size={},{}".format(*size),
        "--password-store=basic",
        "--test-type",
        f"--user-data-dir={profile}",
    ]
    # Its invitation to sign in would change the toolbar some time after the start.
    flags += ["--allow-browser-signin=false"]
    # Chromium refuses to start as root with its sandbox on.
    return [program, *flags, *(["--no-sandbox"] if os.getuid() == 0 else []), url]
