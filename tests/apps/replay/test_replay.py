"""A chore is recorded once, and replayed on new processes of its app. The app's own log is the judge."""

import json
from contextlib import contextmanager
from pathlib import Path

import pytest

import pillion
from pillion.folders import config_folder
from pillion.frontends.trace_page import read_steps
from pillion.runtime.records.script import script_of
from tests.support.desktop import eventually
from tests.support.mcp import run

HOSTILE = 'Ann"}); throw 1; //`${x}`'


@contextmanager
def chore(desktop, *arguments):
    with (log := desktop.home / "log").open("w") as output:
        desktop.open(
            "/usr/bin/python3", Path(__file__).with_name("chore_app.py"), *arguments, title="Chore", stdout=output
        )
    try:
        yield lambda: log.read_text().splitlines()
    finally:
        desktop.stop_apps()


@pytest.fixture(scope="module")
def script(module_desktop):
    folder = module_desktop.home / "trace"
    with (
        chore(module_desktop, "Send", HOSTILE, "Bob"),
        pillion.Driver(environ=module_desktop.environ, trace=folder, ocr=False) as driver,
    ):
        elements = driver.get_app_state(app="chore", screenshot=False).elements
        driver.set_value(app="chore", name="Note", value="rent")
        driver.set_value(app="chore", name="Password", value="first secret")
        with pytest.raises(pillion.Refused):
            driver.click(app="chore", name="Pay")
        driver.click(app="chore", name="Urgent")
        driver.click(element_index=next(own.index for own in elements if own.name == "Pay"))
        driver.click(app="chore", name="Send")
    (file := module_desktop.home / "chore.js").write_text(script_of(read_steps(folder)[0]))
    assert file.read_text().count("await step") == 5
    assert "first secret" not in file.read_text()
    return file


def test_it_runs_with_other_arguments_and_rows_and_logs_no_secret(module_desktop, script, tmp_path):
    with chore(module_desktop, "Send", "Cy", "Bob", HOSTILE) as log:
        environ = module_desktop.environ | {"PILLION_ARG_PASSWORD": "swordfish", "PILLION_ARG_NOTE": "hushed"}
        done = run(environ, "run", script, "--trace", tmp_path, "--no-ocr")
        assert done.returncode == 0, done.stderr
        assert log() == [f"paid {HOSTILE}", "sent hushed swordfish True"]
    assert done.stdout.splitlines()[-2:] == ['step 5: click button "Send"', "ok: all steps held"]
    for secret in ("swordfish", "hushed"):
        assert secret not in done.stdout + done.stderr + (tmp_path / "calls.jsonl").read_text()


def test_a_renamed_button_stops_it_and_an_agent_can_carry_on(module_desktop, script):
    (folder := config_folder() / "scripts").mkdir(parents=True)
    (folder / "pay.js").write_text(script.read_text().replace("version: 2,", "version: 2, wait_ms: 200,"))
    with (
        chore(module_desktop, "Send to all", HOSTILE, "Bob") as log,
        pillion.Driver(environ=module_desktop.environ, ocr=False) as driver,
    ):
        assert json.loads(driver.js("await scripts.list()").value)[0]["args"] == {"note": "rent", "password": None}
        for code, message in [
            ("'../chore'", "has no"),
            ("'pay'", "password is required"),
            ("'pay', {password: 1, nte: 1}", 'no argument "nte"'),
        ]:
            with pytest.raises(pillion.Failed, match=f"(?s){message}.*no action was taken"):
                driver.js(f"await scripts.run({code})")
        with pytest.raises(pillion.Failed, match=r'(?s)stopped at step 5.*it did nothing.*\] button "Send to all"'):
            driver.js("await scripts.run('pay', {password: 'swordfish'})")
        # A second click would clear the box.
        with pytest.raises(pillion.Failed, match=r"step 3.*is not unchecked"):
            driver.js("await scripts.run('pay', {password: 'swordfish'}, {from: 3})")
        assert log() == [f"paid {HOSTILE}"]
        driver.click(app="chore", name="Send to all")
        assert driver.js("await scripts.run('pay', {password: 'swordfish'}, {from: 6})").value == '{"steps":5}'
        eventually(lambda: log() == [f"paid {HOSTILE}", "sent rent swordfish True"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rows", "change", "message"),
    [
        (["Bob"], ("", ""), "has no button"),
        ([HOSTILE, HOSTILE], ("", ""), "several elements fit"),
        ([HOSTILE], ('title: "Chore"', 'title: "Chor"'), "there is no window"),
        ([HOSTILE], ('{ outcome: "confirmed" }); // 3', "{ closes: true });"), "is still open"),
        ([HOSTILE], ('{ outcome: "confirmed" }); // 3', "{ size: [9, 9] });"), "for a window of 9x9"),
    ],
)
def test_what_does_not_hold_ends_the_command(module_desktop, script, tmp_path, rows, change, message):
    (file := tmp_path / "own.js").write_text(
        script.read_text().replace("version: 2,", "version: 2, wait_ms: 200,").replace(*change)
    )
    with chore(module_desktop, "Send", *rows) as log:
        done = run(module_desktop.environ, "run", file, "--arg", "password=a=b", "--no-ocr")
        assert (done.returncode, log()) == (1, [])
        assert message in done.stderr


def test_a_script_of_version_1_still_runs(module_desktop):
    with chore(module_desktop, "Send", "Bob", "Ann") as log:
        done = run(
            module_desktop.environ, "run", Path(__file__).parents[2] / "unit/stored/d7004cb/chore.js", "--no-ocr"
        )
        assert (done.returncode, log()) == (0, ["paid Bob", "sent rent  True"]), done.stderr
