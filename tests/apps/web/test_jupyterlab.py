"""A notebook is written, run and saved in JupyterLab, which uv fetches. The saved file is the judge."""

import json
import os
import subprocess

import psutil
import pytest

from tests.support.desktop import eventually

pytestmark = [pytest.mark.slow, pytest.mark.timeout(400)]


@pytest.fixture
def lab(tmp_path):
    """The address of a server on loopback, for the notebooks in `tmp_path`."""
    folders = {f"JUPYTER_{kind}_DIR": str(tmp_path / f".{kind}") for kind in ("CONFIG", "DATA", "RUNTIME")}
    command = ["uv", "tool", "run", "--from", "jupyterlab==4.4.10", "jupyter-lab", "--no-browser", "--allow-root"]
    command += ["--ip=127.0.0.1", "--port=0", "--LabApp.news_url=", "--LabApp.extension_manager=readonly"]
    command += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    environ = os.environ | folders | {"IPYTHONDIR": str(tmp_path / ".ipython")}
    with subprocess.Popen(command, cwd=tmp_path, env=environ, stderr=subprocess.DEVNULL) as server:
        try:
            eventually(lambda: list(tmp_path.glob(".RUNTIME/jpserver-*-open.html")), seconds=200)
            facts = json.loads(next(tmp_path.glob(".RUNTIME/jpserver-*.json")).read_text())
            yield lambda name: f"{facts['url']}lab/tree/{name}?token={facts['token']}"
        finally:
            for process in psutil.Process(server.pid).children(recursive=True):
                process.kill()
            server.kill()


def test_a_notebook_is_written_run_and_saved(lab, browser, tmp_path):
    kernel = {"name": "python3", "display_name": "Python 3"}
    notebook = tmp_path / "sums.ipynb"
    notebook.write_text(
        json.dumps({"cells": [], "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 5})
    )
    code = "def total(n):\n    return sum(range(n))\n\nprint(total(101))"

    browser.navigate(url=lab(notebook.name))
    assert browser.verify_state(text="| Idle", timeout_ms=45_000).outcome == "satisfied"
    assert browser.set_value(role="text_area", value=code).outcome == "confirmed"
    browser.press_key(key="shift+Return")
    assert browser.verify_state(text="5050", timeout_ms=30_000).outcome == "satisfied"
    browser.invoke_menu(path=["File", "Save Notebook"])

    eventually(lambda: "5050" in notebook.read_text())
    cell = json.loads(notebook.read_text())["cells"][0]
    assert ("".join(cell["source"]), cell["outputs"][0]["text"]) == (code, ["5050\n"])
