from pillion.selftest.suite import CHECKS, run_check
from tests.simulated.macos.running import driver, on_mac, person, undisturbed
from tests.simulated.macos.sim.apps import TEXT, Fixture


@on_mac
async def test_the_suite_passes_under_the_persons_window(mac):
    fixture, diary = Fixture(), person()
    mac.board = [{TEXT: b"mine", "public.rtf": b"{\\rtf mine}"}, {"public.png": b"\x89PNG"}]
    verdicts = []
    async with driver() as pillion:
        for name in CHECKS:
            with undisturbed():
                verdicts.append(await run_check(name, pillion, fixture))
                mac.person_types("a")
    unpassed = [verdict for verdict in verdicts if verdict.status != "passed"]
    assert [(verdict.check, verdict.status) for verdict in unpassed] == [("drag", "unavailable")], unpassed
    assert (diary.field.text, mac.activations, mac.posted, mac.prompts) == ("a" * len(CHECKS), [], [], [])
    routes = {verdict.check: verdict.detail for verdict in verdicts}
    assert (routes["invoke_menu"], routes["click_pixel"], routes["set_text"]) == (
        "borrowed",
        "borrowed",
        "accessibility",
    )
