"""Apps that die at the worst moment."""

import asyncio
import signal

import psutil
import pytest

import pillion
from pillion.selftest.fixture import start_fixture
from tests.support.desktop import eventually


async def test_an_app_that_dies_mid_call_ends_the_call_and_is_read_when_it_is_back(desktop):
    windows = []
    async with pillion.AsyncDriver(environ=desktop.environ) as driver:
        await driver.list_windows()
        for _ in range(3):
            async with start_fixture(desktop.environ) as fixture:
                desktop.window(fixture.title)
                result = await driver.set_value(app="pillion-selftest", name="Name", value="again")
                assert result.outcome == "confirmed"
                windows.append(result.window)
                (app := psutil.Process(result.window.pid)).send_signal(signal.SIGSTOP)
                call = asyncio.create_task(driver.click(window_id=result.window.window_id, name="Count"))
                assert not (await asyncio.wait([call], timeout=0.2))[0]
                app.kill()
                with pytest.raises(pillion.Refused, match="app_gone"):
                    await call
            eventually(lambda: not desktop.display.stacking())
    assert len({window.pid for window in windows}) == 3
    assert len({window.window_id for window in windows}) < 3, "no window id came again, so little was tried"
