import asyncio
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

import pillion
from pillion import expect
from pillion.selftest.fixture import start_fixture
from tests.support.desktop import scratch_environ
from tests.support.mcp import daemon


@pytest.mark.parametrize("worker", [False, True])
async def test_locators_and_expectations_drive_a_real_app(module_desktop, worker):
    environ = module_desktop.environ
    async with start_fixture(environ) as fixture, pillion.AsyncDriver(environ=environ, worker=worker) as driver:
        window = await driver.app("pillion-selftest").window(fixture.title)
        notes, long = window.locator("Notes"), "é東🙂\n" * 3000
        assert (await notes.set_value(long)).outcome == "confirmed"
        assert await notes.text() == long
        await window.locator("subscribe", role="checkbox").check()
        await expect(window.locator("Subscribe")).to_be("checked")
        await window.locator("Vanish").click()
        await expect(window.locator("Vanish")).to_be_absent()
        assert (fixture.state().subscribed, fixture.state().notes) == (True, long)
        await window.locator("Subscribe").uncheck()
        await expect(window.locator("Subscribe")).to_exist()
        await expect(window).to_contain_text("Subscribe")
        await expect(window).not_to_contain_text("Vanish")
        assert fixture.state().subscribed is False
        assert (await window.screenshot()).screenshot.data.startswith(b"\x89PNG")

        waiting = asyncio.create_task(window.locator("Pressed 2 times").element(timeout=20))
        await window.locator("Count").click()
        assert not waiting.done()
        await window.locator("Count").click()
        assert (await waiting).role == "text"

        for use in (window.locator("Twin").click, window.locator("Twin").text):
            with pytest.raises(pillion.Refused, match="ambiguous"):
                await use()
        with pytest.raises(pillion.Refused, match="disabled"):
            await window.locator("Locked").click(timeout=0.1)
        with pytest.raises(pillion.ExpectationFailed, match=r"(?s)to have the value 'x'.*The window:.*slider \"Volume"):
            await expect(window.locator("Name"), timeout=0.1).to_have_value("x")
        with pytest.raises(pillion.ExpectationFailed, match="unknown"):
            await expect(window.locator("Password"), timeout=0).to_have_value("x")


def test_a_blocking_locator_waits_for_its_app(desktop):
    file = desktop.home / "late.txt"
    file.write_text("came late")
    with pillion.Driver(environ=desktop.environ, timeout=30) as driver:
        with pytest.raises(pillion.Refused, match="not_found"):
            driver.app("mousepad").state(timeout=0)
        threading.Thread(target=desktop.start, args=["mousepad", file]).start()
        expect(driver.app("mousepad").locator(role="text_area")).to_have_value("came late")
    with pytest.raises(RuntimeError, match="not running"):
        driver.list_apps()


def test_private_desktops_run_side_by_side(tmp_path):
    both_open = threading.Barrier(2, timeout=60)

    def write(word):
        (file := tmp_path / f"{word}.txt").write_text("")
        with pillion.Driver(desktop="private", environ=scratch_environ(tmp_path / word)) as driver:
            editor = driver.launch("mousepad", file)
            both_open.wait()
            editor.type_text(f"{word} 東京")
            editor.press_key("ctrl+s")
            assert len(driver.list_windows().windows) == 1
        return file.read_text()

    with ThreadPoolExecutor() as pool:
        assert list(pool.map(write, ["one", "two"])) == ["one 東京", "two 東京"]


async def test_a_dead_worker_gives_a_clear_error():
    async with pillion.AsyncDriver(worker=True) as driver:
        await driver.js("1")
        [worker] = [child for child in psutil.Process().children() if "worker" in child.cmdline()]
        call = asyncio.create_task(driver.js("await new Promise(r => setTimeout(r, 1e6))"))
        await driver.start_session()
        worker.kill()
        with pytest.raises(pillion.PillionError, match="worker"):
            await call
        with pytest.raises(pillion.Refused, match="worker has ended"):
            await driver.js("1")


def test_a_path_is_the_callers_even_through_a_daemon(desktop, monkeypatch):
    (desktop.home / "near.txt").write_text("near")
    with daemon(desktop.environ, cwd="/") as (_, socket), pillion.Driver(socket=socket) as driver:
        monkeypatch.chdir(desktop.home)
        driver.launch_app("mousepad", open=[Path("near.txt")])
        assert driver.app("mousepad").locator(role="text_area").text() == "near"
        with pytest.raises(pillion.Refused, match="invalid_argument"):
            driver.call("list_apps", query=object())


def test_an_empty_environment_does_not_mean_this_process_desktop(monkeypatch):
    seen = []

    def open_backend(environ):
        seen.append(environ)
        raise pillion.Refused("no_desktop", "there is none")

    monkeypatch.setattr("pillion.backends.native.open_backend", open_backend)
    with pillion.Driver(environ={}, worker=False) as driver, pytest.raises(pillion.Refused):
        driver.list_apps()
    assert seen == [{}]


def test_wrong_use_is_named():
    with pytest.raises(ValueError, match="did you mean desktop"):
        pillion.Driver(dekstop="private")
    with pytest.raises(ValueError, match="a daemon has its own desktop"):
        pillion.Driver(socket="d.sock", environ={})
    with pytest.raises(TypeError, match="not a str"):
        expect("Save")


def test_every_public_name_is_there():
    assert [getattr(pillion, name).__name__ for name in pillion.__all__] == pillion.__all__


def test_a_type_checker_tells_the_two_styles_apart(tmp_path):
    (tmp_path / "use.py").write_text("""
from typing import assert_type
import pillion

def blocking(driver: pillion.Driver) -> None:
    assert_type(driver.click(name="OK"), pillion.Result)
    assert_type(driver.launch("x").window().locator("OK").text(), str)
    driver.scroll("sideways")  # type: ignore[arg-type]

async def concurrent(driver: pillion.AsyncDriver) -> None:
    button = (await driver.launch("x")).locator("OK")
    assert_type(await pillion.expect(button).to_exist(), pillion.Result)
    assert_type(await button.element(), pillion.Element)
""")
    # With the project's own options, so that it reuses the cache of the mypy run in scripts/test.
    done = subprocess.run([sys.executable, "-m", "mypy", tmp_path / "use.py"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
