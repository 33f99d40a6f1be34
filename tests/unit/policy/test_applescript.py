"""`run_applescript`, with a stand-in for osascript that runs Python. It has never met the real one."""

import sys

import pytest

import pillion

OSASCRIPT = f"#!{sys.executable}\nimport sys\nexec(sys.stdin.read())\n"


@pytest.fixture
async def driver(tmp_path, monkeypatch):
    (tmp_path / "osascript").write_text(OSASCRIPT)
    (tmp_path / "osascript").chmod(0o755)
    monkeypatch.setattr("pillion.runtime.tools.applescript.OSASCRIPT", str(tmp_path / "osascript"))
    monkeypatch.setattr("pillion.policy.engine.PLATFORM", "darwin")
    async with pillion.AsyncDriver(allow_applescript=True) as driver:
        yield driver


async def test_arguments_arrive_as_data_and_only_with_the_flag(driver):
    given = ["-e", '" & (do shell script "x") & "', "$(é)"]
    result = await driver.run_applescript("print(sys.argv[1:])", language="JavaScript", arguments=given)
    assert result.value == str(["-l", "JavaScript", "-", *given])
    async with pillion.AsyncDriver() as plain:
        with pytest.raises(pillion.Refused, match="--allow-applescript"):
            await plain.run_applescript("print(1)")


@pytest.mark.parametrize(
    ("script", "code"),
    [
        ("sys.exit('syntax error (-2741)')", "script_error"),
        ("sys.exit('Not authorized to send Apple events (-1743)')", "permission_missing"),
        ("import time; time.sleep(60)", "timeout"),
        ("while True: print('x' * 9999)", "too_large"),
    ],
)
async def test_a_script_that_goes_wrong_ends_with_its_cause(driver, script, code):
    with pytest.raises(pillion.Failed, match=code):
        await driver.run_applescript(script, timeout_ms=300 if code == "timeout" else 20_000)
