import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import psutil
import pytest

from tests.apps.evaluation.suites import lines, write_task


@pytest.mark.slow
@pytest.mark.timeout(400)
def test_each_task_is_scored_once_though_a_node_dies(tmp_path):
    suite, out, starts, names = tmp_path / "suite", tmp_path / "out", tmp_path / "starts", ["a", "b", "c", "d"]
    for name in names:
        write_task(suite, name, name, expected="old")
    namespace = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    # A short path, as Ray puts its sockets there.
    with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as folder:
        environ = os.environ | {"RAY_USAGE_STATS_ENABLED": "0", "RAY_TMPDIR": folder, "TMPDIR": folder, "HOME": folder}
        command = [*namespace, sys.executable, "-m", "tests.apps.evaluation.two_nodes", suite, out, starts]
        subprocess.run(command, env=environ, cwd=Path(__file__).parents[3], check=True)
    assert sorted((record["task"], record["status"]) for record in lines(out)) == [(name, "passed") for name in names]
    pids, started = zip(*map(str.split, starts.read_text().splitlines()), strict=True)
    assert sorted(Counter(started).values()) == [1, 1, 1, 2]
    running = [process for process in psutil.process_iter(["status"]) if str(process.pid) in pids]
    assert [process for process in running if process.info["status"] != psutil.STATUS_ZOMBIE] == []
