"""The daemon's app bundle, with stand-ins for Apple's tools. It has never been made on a Mac."""

import asyncio
import json
import os
import plistlib
import shlex
import subprocess
import sys

import pytest

from pillion import Refused
from pillion.frontends import bundle as bundles
from pillion.frontends import mcp
from pillion.frontends.bundle import make_bundle
from pillion.frontends.config import load_config

OSACOMPILE = """
import pathlib, plistlib, sys
contents = pathlib.Path(sys.argv[2], "Contents")
contents.mkdir(parents=True)
(contents / "Info.plist").write_bytes(plistlib.dumps({"CFBundleExecutable": "applet"}))
(contents / "script").write_text(sys.argv[4])
"""
CODESIGN = "import sys; sys.exit('no identity found' if sys.argv[3] != '-' else 0)"


def test_a_bundle_runs_the_daemon_under_one_identity_and_is_whole_or_absent(tmp_path, monkeypatch):
    for name, source in {"osacompile": OSACOMPILE, "codesign": CODESIGN}.items():
        (tmp_path / name).write_text(f"#!{sys.executable}\n{source}")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(sys, "executable", python := '/Zoë\'s "tools"/python')
    bundle = tmp_path / "Applications/Pillion.app"
    with pytest.raises(Refused, match="codesign failed: no identity found"):
        make_bundle(bundle, "Nobody")
    assert list(bundle.parent.iterdir()) == []
    make_bundle(bundle, "-")
    info = plistlib.loads((bundle / "Contents/Info.plist").read_bytes())
    assert (info["CFBundleIdentifier"], info["LSUIElement"]) == ("org.pillion.daemon", True)
    command = json.loads((bundle / "Contents/script").read_text().removeprefix("do shell script "))
    assert shlex.split(command)[:5] == [python, "-P", "-m", "pillion", "serve"]
    with pytest.raises(Refused, match="is there already"):
        make_bundle(bundle, "-")
    monkeypatch.setattr("pillion.backends.native.PLATFORM", "macos")
    assert bundles.serving_bundle(load_config({}, {})) == bundle


@pytest.mark.parametrize(("flags", "code"), [([], None), (["--no-borrow"], "policy_denied")])
async def test_mcp_starts_the_bundles_daemon_and_uses_it_only_with_its_own_settings(tmp_path, monkeypatch, flags, code):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr("pillion.backends.native.PLATFORM", "macos")
    config, started = load_config({}, {}), []
    assert mcp._daemon_for(config) is None
    (contents := tmp_path / "Applications/Pillion.app/Contents").mkdir(parents=True)
    (contents / "Info.plist").write_bytes(plistlib.dumps({"CFBundleIdentifier": bundles.BUNDLE_ID}))
    assert mcp._daemon_for(load_config({"borrow": False}, {})) is None

    def launch_services(*command):
        assert command == ("open", "-g", str(contents.parent))
        started.append(subprocess.Popen([sys.executable, "-m", "pillion", "serve", *flags], env=os.environ))

    monkeypatch.setattr(bundles, "_run", launch_services)
    monkeypatch.setattr("pillion.rpc.daemon_client._START_SECONDS", 60)
    try:
        async with mcp._daemon_for(config) as first, mcp._daemon_for(config) as second:
            results = [await client.call("js", {"code": "6 * 7"}) for client in (first, second)]
        assert ([result.code for result in results], len(started)) == ([code, code], 1)
    finally:
        for daemon in started:
            daemon.terminate()
            await asyncio.to_thread(daemon.wait)
