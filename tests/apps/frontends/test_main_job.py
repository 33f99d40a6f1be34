"""Real apps, wholly covered by a window in which the person types, driven by a real MCP client over stdio."""

import asyncio
import re
import signal
import subprocess
import time
from pathlib import Path

from PIL import Image, ImageChops

from tests.support.desktop import eventually, scratch_environ
from tests.support.mcp import PILLION, mcp_agent
from tests.support.person import Person

TEXT = 'Première ligne: thé glacé!\n東京東京 Øß€Ж🙂\n\tשלום "quoted" \\ <b>&amp;\nend'


def differing_share(one, other):
    assert one.size == other.size
    histogram = ImageChops.difference(one, other).convert("L").histogram()
    return sum(histogram[60:]) / sum(histogram)


def open_form(desktop):
    log = desktop.home / "form.log"
    with log.open("wb") as output:
        process, _ = desktop.open("/usr/bin/python3", Path(__file__).with_name("form_app.py"), stdout=output)
    return process, lambda: log.read_text().splitlines()


async def test_an_agent_edits_and_saves_a_covered_file_while_the_person_types(desktop):
    file = desktop.home / "notes.txt"
    file.write_text("the old text\n" + "MMMM WWWW MMMM WWWW MMMM WWWW MMMM WWWW\n" * 12)
    _, window = desktop.open("mousepad", file, title="notes.txt")
    frame = desktop.display.frame(window)

    def on_screen():
        return desktop.display.picture().crop((frame.x, frame.y, frame.right, frame.bottom))

    blank = Image.new("RGB", frame[2:], "white")
    eventually(lambda: 0.02 < differing_share(on_screen(), blank) < 0.3, what="the editor to be drawn")
    uncovered = on_screen()
    with Person(desktop) as person:
        assert desktop.display.frame(person.window).overlap(frame) == frame
        with person.typing():
            async with mcp_agent(desktop.environ) as agent:
                state = await agent("get_app_state", app="Mousepad")
                assert state.text.startswith("ok: ")
                assert "the old text" in state.text
                assert differing_share(state.image, uncovered) < 0.005 < differing_share(state.image, on_screen())
                for reply in (
                    await agent("press_key", app="mousepad", key="ctrl+a"),
                    await agent("type_text", app="mousepad", text=TEXT),
                    await agent("press_key", app="mousepad", key="ctrl+s"),
                ):
                    assert reply.text.startswith(("confirmed", "changed")), reply.text
                eventually(lambda: file.read_text() == TEXT, what="the file to be saved")
        assert len(person.sent) > 20
        person.assert_undisturbed()


async def test_results_are_true_and_targets_exact(desktop):
    form, log = open_form(desktop)
    with Person(desktop) as person:
        with person.typing():
            async with mcp_agent(desktop.environ) as agent:
                state = await agent("get_app_state", app="form")

                assert "secure" in state.text
                password = await agent("get_app_state", app="form", element_index=state.index('text_field "Password"'))
                search = await agent("get_app_state", app="form", query="horse")
                assert "horse" not in state.text + password.text + search.text
                assert "Password" not in search.text

                assert "Pay" in state.text
                assert not any(re.match(r"\s*(\[9\d\]|confirmed)", line) for line in state.text.splitlines())

                toggled = await agent("click", app="form", element_index=state.index('checkbox "Wrap lines"'))
                assert toggled.text.startswith("confirmed: ")
                assert re.search(r'^~ \[\d+\] checkbox "Wrap lines" \(.*checked', toggled.text, re.MULTILINE)
                assert len(toggled.text.splitlines()) <= 4
                assert toggled.image is None

                twins = await agent("click", app="form", name="Delete")
                assert twins.is_error
                assert twins.text.startswith("refused ambiguous: ")
                assert twins.text.count('button "Delete"') == 2

                form.send_signal(signal.SIGUSR1)
                eventually(lambda: "relabelled" in log())
                stale = await agent("click", app="form", element_index=state.index(r'\w+ "Invoice 1"'))
                assert stale.text.startswith("refused stale_element: ")

                misspelt = await agent("click", app="form", elemnt_index=1)
                assert "'elemnt_index'; did you mean element_index?" in misspelt.text

                nul = await agent("type_text", app="form", name="Find", text="a\0b")
                assert nul.text.startswith("refused invalid_argument: ")
                assert (await agent("set_value", app="form", name="Find", value="café")).text.startswith("confirmed")
        assert [line for line in log() if line] == ["toggled", "relabelled", "café"]
        person.assert_undisturbed()


async def test_a_stopped_app_costs_only_its_own_calls(desktop):
    form, log = open_form(desktop)
    desktop.open("mousepad")
    async with mcp_agent(desktop.environ, mode="legacy") as agent:
        assert not (await agent("get_app_state", app="form")).is_error
        form.send_signal(signal.SIGSTOP)
        start = time.monotonic()
        hung = asyncio.create_task(agent("click", app="form", name="Wrap lines"))
        assert (await agent("get_app_state", app="mousepad")).text.startswith("ok: ")
        assert not hung.done()
        assert (await hung).text.startswith("refused app_not_responding: ")
        assert time.monotonic() - start < 5
        form.send_signal(signal.SIGCONT)
        assert (await agent("click", app="form", name="Wrap lines")).text.startswith("confirmed")
        assert log() == ["toggled"]


async def test_a_long_call_reports_progress_and_can_be_cancelled(desktop):
    _, log = open_form(desktop)
    async with mcp_agent(desktop.environ, mode="legacy") as agent:
        reported = asyncio.Event()

        async def progress(*_):
            reported.set()

        script = """
            await sky.verify_state({app: "form", text: "never", timeout_ms: 10})
            await new Promise(resolve => setTimeout(resolve, 2000))
            await sky.click({app: "form", name: "Wrap lines"})
        """
        for tool, arguments in {
            "verify_state": {"app": "form", "text": "never", "timeout_ms": 45_000},
            "js": {"code": script},
        }.items():
            call = asyncio.create_task(agent.client.call_tool(tool, arguments, progress_callback=progress))
            await reported.wait()
            reported.clear()
            call.cancel()
            await asyncio.wait([call])
        # Scripts take turns, so this one ends after the other would have clicked.
        assert (await agent("js", code="1")).text.startswith("ok: 1")
        assert log() == []


def test_the_demo_passes_and_writes_its_picture(tmp_path):
    done = subprocess.run(
        [*PILLION, "demo"], cwd=tmp_path, env=scratch_environ(tmp_path), capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "> type_text" in done.stdout
    assert "pass the file on disk holds exactly the text" in done.stdout
    assert Image.open(tmp_path / "pillion-demo.png").width > 1400
