"""Eight clients of one daemon run conformance checks at random, each on its own app, while a person types, apps are
killed in the middle of calls, and the accessibility bus is restarted. For the long run, with its figures:

    PILLION_TEST_SECONDS=600 scripts/test --slow tests/long/stress/test_soak.py -s
"""

import asyncio
import os
import random
import statistics
import time
from collections import Counter
from contextlib import suppress

import psutil
import pytest

import pillion
from pillion.selftest.fixture import start_fixture
from pillion.selftest.suite import CHECKS, run_check
from tests.support.desktop import eventually
from tests.support.mcp import daemon
from tests.support.person import Person

SECONDS = int(os.environ.get("PILLION_TEST_SECONDS", "45"))
CLIENTS = 8
# The others can run only once on an app, or would take another client's borrowing for a fault.
REPEATABLE = sorted(
    CHECKS.keys() - {"close_window", "resize_window", "refuse_stale_element", "leave_focus_and_pointer"}
)


class Client(pillion.AsyncDriver):
    def __init__(self, socket, calls):
        super().__init__(socket=socket)
        self.calls, self.app, self.harmed = calls, None, False
        self.calling = asyncio.Event()

    async def _send(self, tool, arguments):
        began, outcome = time.monotonic(), "cancelled"
        self.calling.set()
        try:
            outcome = (result := await super()._send(tool, arguments)).outcome
            return result
        except pillion.PillionError as error:
            outcome = error.code
            raise
        finally:
            self.calling.clear()
            self.calls.append((outcome, time.monotonic() - began))

    async def work(self, environ, dice, deadline, verdicts):
        while time.monotonic() < deadline:
            self.harmed = False
            async with start_fixture(environ) as fixture:
                [self.app] = [child for child in psutil.Process().children() if fixture.title in command_of(child)]
                while time.monotonic() < deadline and not self.harmed:
                    verdict = await run_check(dice.choice(REPEATABLE), self, fixture)
                    if not self.harmed:
                        verdicts.append(verdict)
                    await asyncio.sleep(dice.random())
                self.app = None


def command_of(process):
    with suppress(psutil.Error):
        return process.cmdline()
    return []


async def kill_apps(clients, dice, harms):
    while True:
        await asyncio.sleep(dice.uniform(2, 8))
        await (victim := dice.choice(clients)).calling.wait()
        await asyncio.sleep(dice.random() / 20)
        if victim.app and not victim.harmed:
            victim.harmed = True
            victim.app.kill()
            harms["apps killed"] += 1


async def restart_bus(desktop, clients, harms):
    while True:
        await asyncio.sleep(min(SECONDS / 2.2, 120))
        for process in psutil.process_iter(["cmdline", "environ"]):
            ours = (process.info["environ"] or {}).get("HOME") == str(desktop.home)
            if ours and any(word.endswith("accessibility.conf") for word in process.info["cmdline"] or ()):
                launcher = process.parent()
                process.kill()
                eventually(lambda: not command_of(launcher))  # noqa: B023
                harms["buses killed"] += 1
        # GTK never joins the new bus, so each client starts its app anew.
        for client in clients:
            client.harmed = True


def use_of(process):
    return process.memory_info().rss >> 20, process.num_fds(), process.num_threads(), len(process.children())


@pytest.mark.slow
@pytest.mark.timeout(SECONDS + 180)
async def test_eight_clients_share_one_daemon_through_trouble(desktop):
    calls, verdicts, harms, uses = [], [], Counter(), []
    with daemon(desktop.environ, "--max-steps", "0", "--no-ocr") as (process, socket), Person(desktop) as person:
        clients, deadline = [Client(socket, calls) for _ in range(CLIENTS)], time.monotonic() + SECONDS

        async def work(number):
            async with clients[number] as client:
                await client.work(desktop.environ, random.Random(number), deadline, verdicts)

        async def measure():
            while True:
                await asyncio.sleep(SECONDS / 10.5)
                uses.append(use_of(psutil.Process(process.pid)))

        trouble = [kill_apps(clients, random.Random(0), harms), restart_bus(desktop, clients, harms), measure()]
        with person.typing(0.2):
            async with asyncio.TaskGroup() as group:
                background = [group.create_task(task) for task in trouble]
                await asyncio.gather(*map(work, range(CLIENTS)))
                for task in background:
                    task.cancel()
        disturbances = person.disturbances(blurs=True)
        process.terminate()
        complaints = process.stderr.read()

    outcomes, times = Counter(outcome for outcome, _ in calls), [seconds for _, seconds in calls]
    wrong = [f"{verdict.check}: {verdict.detail[:300]}" for verdict in verdicts if verdict.status != "passed"]
    middle, late = (statistics.quantiles(times, n=100)[at] * 1000 for at in (49, 98))
    print(f"\n{SECONDS} s, {len(calls):,} calls: median {middle:.0f} ms, 99% {late:.0f} ms, longest {max(times):.1f} s")
    print(f"{len(verdicts) - len(wrong):,} of {len(verdicts):,} checks passed; {dict(harms)}; {dict(outcomes)}")
    print(f"the person typed {len(person.sent):,} keys; the daemon's MB, files, threads and children: {uses}")
    # X11 has one primary selection, and GTK drops its own whenever another client's app selects something.
    wrong = [line for line in wrong if not line.startswith("replace_selection")]
    assert (wrong, disturbances, complaints) == ([], [], "")
    assert not outcomes.keys() & {"internal_error", "timeout"}
    assert harms["apps killed"]
    assert harms["buses killed"]
    assert uses[-1][1] <= max(use[1] for use in uses[:5]) + 2 * CLIENTS
