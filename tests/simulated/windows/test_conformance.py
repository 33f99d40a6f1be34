import inspect

import pytest

from pillion.selftest.suite import CHECKS, run_check
from tests.simulated.windows.running import driver, person, undisturbed
from tests.simulated.windows.sim import strict
from tests.simulated.windows.sim.world import App

RAW_INPUT = ["set_text", "type_text", "press_key", "paste", "click_pixel", "drag"]


@pytest.mark.parametrize(("framework", "unavailable"), [("Win32", []), ("Qt", ["paste"]), ("WPF", RAW_INPUT)])
async def test_the_suite_passes_under_the_persons_window(windows, framework, unavailable):
    fixture, diary = App(framework), person()
    verdicts = []
    async with driver() as pillion:
        for name in CHECKS:
            with undisturbed():
                verdicts.append(await run_check(name, pillion, fixture))
                windows.person_presses(0x41, "a")
    unpassed = [verdict for verdict in verdicts if verdict.status != "passed"]
    assert [(verdict.check, verdict.status) for verdict in unpassed] == [(name, "unavailable") for name in unavailable]
    assert (diary.state().name, windows.activations, windows.injected) == ("a" * len(CHECKS), [], [])


@pytest.mark.parametrize(
    ("check", "right", "wrong", "complaint"),
    [
        ("set_text", '"Value").SetValue(', '"Value").SetText(', "IUIAutomationValuePattern has no SetText"),
        ("set_number", "ranged.SetValue(number)", "ranged.SetValue(str(number))", "can't take '40.0' as c_double"),
    ],
)
async def test_a_planted_mistake_fails(windows, monkeypatch, check, right, wrong, complaint):
    from pillion.backends.windows.accessibility import patterns

    source, planted = inspect.getsource(patterns), {}
    assert right in source
    exec(source.replace(right, wrong), planted)
    monkeypatch.setattr(patterns, "apply", planted["apply"])
    async with driver() as pillion:
        verdict = await run_check(check, pillion, App("Qt"))
    assert verdict.status == "failed"
    assert complaint in strict.violations.pop()
