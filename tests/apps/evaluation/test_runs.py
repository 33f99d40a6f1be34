"""`pillion eval` and the environment, on real desktops."""

import signal
import subprocess
from pathlib import Path

import psutil
import pytest

import pillion
from pillion.desktop.cleanup import MARKER, marked
from tests.apps.evaluation.suites import AGENT, EDITOR, EVAL, evaluate, lines, write_task
from tests.support.desktop import eventually


def test_an_agent_gets_the_instruction_and_a_server_and_is_scored(tmp_path):
    text = "<script>$(Zoë) {mcp_config}"
    done, records = evaluate(
        write_task(tmp_path, "one", f"write {text}", EDITOR, text), tmp_path / "out", "--agent", AGENT
    )
    record = records["one"]
    assert (done.returncode, record["status"], record["calls"], record["solver"]) == (0, "passed", 2, "agent")
    assert done.stdout.startswith("The agent passed 1 of 1")
    page = (tmp_path / "out/report.html").read_text()
    assert "<script" not in page and "&lt;script&gt;$(Zoë)" in page
    assert page.count("<article") == 2


def test_a_reference_script_passes_in_the_background_and_each_of_its_calls_counts(tmp_path):
    script = """reference = '''const { window_id } = task;
    await sky.set_value({ window_id, role: "text_area", value: "new" });
    await sky.invoke_menu({ window_id, path: ["File", "Save"] }); "done"'''"""
    task = pillion.load_suite(write_task(tmp_path, "one", more=f"{EDITOR}\n{script}\nlimits.calls = 3"))["one"]
    with pillion.Environment(task, person=True) as environment:
        environment.reset()
        assert environment.score(wait=0).reason == "a.txt holds 'old'"
        assert environment.run_reference().outcome == "ok"
        assert environment.score().passed
        usage = environment.usage
        assert (usage.calls, usage.requests, usage.shown_bytes) == (2, 1, len("ok: done")) and usage.text_bytes > 100
        assert environment.call("press_key", app="mousepad", key="a", foreground=True).code == "policy_denied"
        environment.call("list_windows")
        assert "limit of 3 calls" in environment.score().reason


@pytest.mark.slow
def test_the_agents_failures_are_told_from_the_environments(tmp_path):
    suite = tmp_path / "suite"
    write_task(suite, "idle")
    write_task(suite, "hung", "hang", "limits.seconds = 2")
    write_task(suite, "no-app", more='apps = [{ command = ["sh", "-c", "echo broken; exit 3"] }]')
    write_task(suite, "app", "kill mousepad", EDITOR)
    write_task(suite, "desktop", "kill Xvfb")
    write_task(suite, "process", "kill episode")
    done, records = evaluate(suite, tmp_path / "out", "--agent", AGENT, "--jobs", "2")
    assert {name: (record["status"], record["reason"]) for name, record in records.items()} == {
        "idle": ("failed", "a.txt holds 'old'"),
        "hung": ("failed", "the agent went past the limit of 2 s; it was stopped"),
        "no-app": ("error", "sh ended with status 3: broken"),
        "app": ("error", "mousepad was killed by signal 9"),
        "desktop": ("error", "the desktop ended, as its X server was killed by signal 9"),
        "process": ("error", "the task's process was killed by signal 9"),
    }
    assert done.returncode == 1 and "passed 0 of 2 scored tasks; 4 not scored" in done.stdout


@pytest.mark.slow
def test_libreoffice_leaves_no_process_or_socket():
    earlier = set(psutil.Process().children())
    with pillion.Environment(pillion.load_suite("office")["calc-total"]) as environment:
        environment.reset()
        processes = marked(folder := Path(environment.environ[MARKER]))
        [office] = (process for process in processes if process.name() == "soffice.bin")
        pipes = {Path(link.laddr) for link in office.net_connections("unix") if "OSL_PIPE" in link.laddr}
        assert any(pipe.exists() for pipe in pipes)
    assert [path for path in (*pipes, folder) if path.exists()] == []
    assert set(psutil.Process().children()) <= earlier


@pytest.mark.slow
def test_an_interrupted_run_resumes(tmp_path):
    suite, out = tmp_path / "suite", tmp_path / "out"
    for name in "abc":
        write_task(suite, name, more='reference = "1"', expected="old")
    with subprocess.Popen([*EVAL, suite, "--out", out]) as run:
        [first] = eventually(lambda: lines(out), 60)
        run.send_signal(signal.SIGINT)
    assert (run.returncode, lines(out)) == (130, [first])
    done, _ = evaluate(suite, out)
    assert [record["task"] for record in lines(out)] == ["a", "b", "c"] and lines(out)[0] == first
    assert done.stdout.startswith("The reference scripts (no model) passed 3 of 3")


@pytest.mark.slow
@pytest.mark.parametrize("browser", ["chromium", "firefox"])
def test_a_miniwob_page_is_seeded_and_only_its_first_episode_counts(browser):
    task = pillion.load_suite("miniwob", seed=3, browser=browser)["enter-text"]
    with pillion.Environment(task) as environment:
        instruction = environment.reset()
        assert environment.score(wait=0).value == 0
        environment.run_reference()
        assert environment.score().value == 1
        assert environment.reset() == instruction
        environment.call("click", app=browser, name="Submit", role="button")
        environment.call("press_key", app=browser, key="F5")
        assert environment.call("verify_state", app=browser, text="START", absent=True).outcome == "satisfied"
        assert environment.run_reference().outcome == "ok"
        assert environment.score().value == -1


@pytest.mark.slow
@pytest.mark.timeout(3600)
@pytest.mark.parametrize("arguments", [["office"], ["office", "--person"], ["miniwob"]], ids=" ".join)
def test_every_reference_script_passes(tmp_path, arguments):
    done, records = evaluate(arguments[0], tmp_path / "out", *arguments[1:])
    missed = {name: own["score"] for name, own in records.items() if own["status"] not in ("passed", "no_reference")}
    assert done.returncode == bool(missed), done.stderr
    # The reward of button-delay falls as the time between its two clicks strays, which depends on the machine's load.
    assert missed.pop("button-delay", 1) > 0
    assert not missed, done.stderr
    assert "passed" in {record["status"] for record in records.values()}


@pytest.mark.slow
@pytest.mark.timeout(1800)
def test_an_agent_that_does_nothing_scores_zero(tmp_path):
    done, records = evaluate("office", tmp_path / "out", "--agent", "true")
    assert {record["score"] for record in records.values()} == {0}, done.stderr
