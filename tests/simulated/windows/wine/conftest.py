"""These files run on a Windows Python, under `scripts/wine`. Their names keep an ordinary pytest from them."""

import subprocess

import pytest

from pillion.backends.windows.win32 import handles
from tests.simulated.windows.wine.desk import eventually


@pytest.fixture
async def program():
    """A function that starts a program, and gives its window."""
    started = []

    async def start(*command):
        started.append(process := subprocess.Popen(command))
        return await eventually(lambda: next((h for h in handles.top_level() if handles.pid_of(h) == process.pid), 0))

    yield start
    for process in started:
        process.kill()
        process.wait()
