"""`pillion selftest --apps`, in real apps on a private desktop."""

import subprocess
import sys

import pytest

from pillion.backends import native_errors
from pillion.selftest.apps import TASKS
from tests.support.desktop import scratch_environ


@pytest.mark.slow
def test_every_task_passes_and_the_report_holds_no_path(tmp_path):
    command = [sys.executable, "-m", "pillion", "selftest", "--apps", "--desktop", "private"]
    done = subprocess.run(command, cwd=tmp_path, env=scratch_environ(tmp_path), capture_output=True, text=True)
    report = (tmp_path / "pillion-report.md").read_text()
    rows = {cells[1].strip(): cells[2].strip() for line in report.splitlines() if len(cells := line.split("|")) > 2}
    assert ([rows[name] for name in TASKS], done.returncode) == (["passed"] * len(TASKS), 0), report
    assert report == done.stdout and "/tmp" not in report


def test_a_system_error_is_counted_without_its_message():
    with native_errors.counted() as errors:
        for error in (OSError(5, "salaries.xlsx"), OSError(5, "diary.txt"), -25200):
            native_errors.ignored("reading", error)
    assert errors == {"reading: OSError 0x5": 2, "reading: error -25200": 1}
