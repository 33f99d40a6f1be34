"""Task files, and what needs no desktop."""

import re
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pillion import BrokenTask, load_suite
from pillion.evaluation import jobs, odf
from pillion.evaluation.records import Plan, Record, RunFolder
from pillion.evaluation.suite import select
from tests.apps.evaluation.suites import write_task


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ('version = 1\ninstruction = "x"', "needs `expect` or `check`"),
        ('version = 2\ninstruction = "x"\ncheck = "a.py:b"', "version: Input should be 1"),
        ('version = 1\ninstruction = "x"\ncheck = "a.py:b"\nlimit = 3', "limit: Extra inputs"),
        ('version = 1\ninstruction = "x"\nexpect = {"../a" = ""}', "stays inside"),
        ("version = ", "Invalid value"),
    ],
)
def test_a_wrong_task_file_is_named_with_its_fault(tmp_path, text, fault):
    (tmp_path / "one.toml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    with pytest.raises(ValueError, match=f"one.toml: .*{re.escape(fault)}"):
        load_suite(tmp_path)


@pytest.mark.parametrize(
    ("body", "verdict"),
    [("pass", 1), ("return False", 0), ("assert 1 > 2", 0), ("(home / 'gone').read_text()", 0), ("typo", None)],
)
def test_a_wrong_end_state_fails_and_a_broken_check_is_an_error(tmp_path, body, verdict):
    file = write_task(tmp_path, "one", more='check = "checks.py:check"', expected="old")
    (tmp_path / "checks.py").write_text(f"def check(home):\n    {body}\n")
    with load_suite(file)["one"].set_up(SimpleNamespace(home=tmp_path / "home")) as episode:
        if verdict is None:
            with pytest.raises(BrokenTask, match="NameError"):
                episode.check()
        else:
            assert episode.check().value == verdict


def test_no_office_task_passes_untouched_and_each_has_a_reference(tmp_path):
    for name, task in load_suite("office").items():
        with task.set_up(SimpleNamespace(home=tmp_path / name, start_app=lambda *_: None)) as episode:
            assert (name, episode.check().value, bool(task.reference)) == (name, 0, True)


def test_tasks_are_chosen_by_name_or_pattern():
    tasks = load_suite("miniwob")
    assert len(tasks) == 130
    assert select(tasks, ["Enter-Text, click-test*"])[-2:] == ["click-test", "enter-text"]
    with pytest.raises(ValueError, match=r"no task 'enter-txet'.*enter-text"):
        select(tasks, ["enter-txet"])


def test_a_resumed_run_keeps_its_scores_and_repeats_its_errors(tmp_path):
    run = RunFolder(tmp_path, plan := Plan(suite="office"))
    run.add(Record(task="a", solver="reference", status="failed", score=0), {})
    run.add(Record.unscored(plan, "b", "error", "crashed"), {})
    with (tmp_path / "results.jsonl").open("a") as file:
        file.write('{"task": "c", "sol')
    assert RunFolder(tmp_path, plan).resume(["a", "b", "c"]) == ["b", "c"]
    assert len((tmp_path / "results.jsonl").read_text().splitlines()) == 1
    with pytest.raises(ValueError, match="holds a run with agent = None"):
        RunFolder(tmp_path, Plan(suite="office", agent="other"))


def test_a_task_that_hangs_is_killed(tmp_path, monkeypatch):
    write_task(tmp_path, "one", more='check = "checks.py:check"')
    (tmp_path / "checks.py").write_text("import time; time.sleep(600)")
    monkeypatch.setattr(jobs, "SPARE_SECONDS", 0)
    record, _ = jobs.run_task(Plan(suite=str(tmp_path)), "one", 2)
    assert (record.status, record.reason) == ("error", "the task's process hung, and was killed")


@given(st.lists(st.lists(st.text("a<&é ", min_size=1) | st.integers(), max_size=3), max_size=3))
def test_a_sheet_reads_back_as_written(tmp_path_factory, rows):
    odf.write_sheets(file := tmp_path_factory.getbasetemp() / "sheet.fods", {'"One"': rows})
    written = {f"{'ABC'[x]}{y}": str(value) for y, row in enumerate(rows, 1) for x, value in enumerate(row)}
    assert {address: cell.text for address, cell in odf.cells(file).items()} == written
