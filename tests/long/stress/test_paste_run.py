"""Pastes into apps that are stopped at random, while the person copies twice a second. For the long run:

PILLION_TEST_PASTES=1000 scripts/test --slow tests/long/stress/test_paste_run.py -s
"""

import contextlib
import os
import random
import signal
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

import pillion
from tests.apps.linux.apps import open_probe, probing
from tests.support.person import Person

PASTES = int(os.environ.get("PILLION_TEST_PASTES", "100"))
TOOLKITS = ("GTK 3", "GTK 4", "Qt 5", "Qt 6", "Chromium", "Firefox", "xterm")
AGENTS = 3
MARK = "THEIRS"


@contextlib.contextmanager
def stalling(probe, choices):
    """Stops the app's processes at some moment of the block, for up to four seconds."""
    done = threading.Event()

    def stall():
        if not done.wait(choices.uniform(0, 0.4)):
            os.killpg(probe.process.pid, signal.SIGSTOP)
            threading.Event().wait(choices.choice([0.2, 0.5, 1, 4]))
            os.killpg(probe.process.pid, signal.SIGCONT)

    thread = threading.Thread(target=stall)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


@pytest.mark.slow
@pytest.mark.timeout(PASTES * 2 + 300)
def test_what_the_person_copies_reaches_no_app_result_or_trace(desktop, tmp_path):
    outcomes, told = Counter(), []
    with contextlib.ExitStack() as stack:
        driver = stack.enter_context(pillion.Driver(environ=desktop.environ, trace=tmp_path, ocr=False))
        probes = [stack.enter_context(probing(desktop, toolkit)) for toolkit in TOOLKITS]
        copier = open_probe(desktop, "a copier", "Copier")
        person = stack.enter_context(Person(desktop, clipboard=None))

        def work(number):
            choices = random.Random(number)
            while outcomes.total() < PASTES:
                probe = choices.choice(probes[number::AGENTS])
                # Rich text can go in only by the clipboard.
                arguments = {"text": f"{outcomes.total()} ", "format": choices.choice(["text", "md"])}
                arguments |= {} if probe.toolkit == "xterm" else {"name": "Notes"}
                with stalling(probe, choices) if choices.random() < 0.3 else contextlib.nullcontext():
                    try:
                        told.append(driver.paste(window_id=probe.window, screenshot=False, **arguments).text)
                        outcomes["by the clipboard" if "borrowed and put back" in told[-1] else "without it"] += 1
                    except pillion.PillionError as error:
                        told.append(error.message)
                        outcomes[f"{type(error).__name__} {error.code}"] += 1

        with person.typing(0.1), ThreadPoolExecutor(AGENTS) as agents:
            list(agents.map(work, range(AGENTS)))
        print(f"{dict(outcomes)}, while the person copied {copier.last('copied')} times")
        texts = {probe.toolkit: probe.last("name" if probe.toolkit == "xterm" else "notes") for probe in probes}
        print({toolkit: len(text.split()) for toolkit, text in texts.items()}, "pastes arrived")
        assert {
            probe.toolkit: texts[probe.toolkit].count(MARK) for probe in probes if MARK in probe.log.read_text()
        } == {}
        assert MARK not in "".join(told) + (tmp_path / "calls.jsonl").read_text()
        assert outcomes["by the clipboard"] > PASTES / 3
        person.assert_undisturbed(blurs=True)
