"""Run by test_ray.py in a network namespace: scores a suite on two Ray nodes, and kills one in the middle of a task."""

import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
from ray.cluster_utils import Cluster

from tests.apps.evaluation.suites import EVAL
from tests.support.desktop import eventually

suite, out, starts = map(Path, sys.argv[1:])
assert list(psutil.net_if_addrs()) == ["lo"]
options = {"num_cpus": 1, "object_store_memory": 80 << 20, "node_ip_address": "127.0.0.1"}
detection = {"health_check_period_ms": 1000, "health_check_initial_delay_ms": 0}
cluster = Cluster(
    initialize_head=True, head_node_args=options | {"include_dashboard": False, "_system_config": detection}
)
try:
    node = cluster.add_node(**options)
    raylet = psutil.Process(node.all_processes["raylet"][0].process.pid)
    # The agent notes its start, and then waits until the node has been killed.
    agent = f"sh -c 'echo $$ $(cat) >> {starts}; until [ -e {starts}.killed ]; do sleep 0.1; done'"
    with subprocess.Popen([*EVAL, suite, "--out", out, "--ray", cluster.address, "--agent", agent]) as run:
        eventually(lambda: starts.exists() and len(starts.read_text().splitlines()) == 2, 120, "a task on each node")
        workers = raylet.children()
        for process in (raylet, *workers):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        Path(f"{starts}.killed").touch()
    sys.exit(run.returncode)
finally:
    cluster.shutdown()
