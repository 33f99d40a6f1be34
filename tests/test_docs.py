"""The examples in the README and the docs run, and their links lead somewhere."""

import re
import shlex
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from pillion.frontends.cli.app import command_line
from pillion.frontends.config import config_path, load_config
from tests.support.desktop import scratch_environ

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# The commands of the other pages need their own platform or server, so they are only parsed.
RUN_PAGES = ("guide", "clients", "configuration", "security", "troubleshooting")
RUN = ["README.md", *(f"docs/{name}.md" for name in RUN_PAGES)]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


PYTHON = {f"{page.stem}-{at}": code for page in PAGES for at, code in enumerate(blocks(page, "python"))}


@pytest.mark.parametrize("name", PYTHON)
def test_the_python_runs(tmp_path, name):
    subprocess.run([sys.executable, "-c", PYTHON[name]], cwd=tmp_path, env=scratch_environ(tmp_path), check=True)
    # What an editor keeps in the user's home would change the example's next run, and their own editor's.
    assert list(tmp_path.rglob("Mousepad")) == []


@pytest.mark.parametrize("page", RUN)
def test_the_commands_run(desktop, page):
    desktop.open("mousepad", desktop.home / "notes.txt", title="notes.txt")
    environ = desktop.environ | {"PATH": f"{Path(sys.executable).parent}:{desktop.environ['PATH']}"}
    options = {"env": environ, "cwd": desktop.home, "text": True, "stdin": subprocess.DEVNULL}
    for block in blocks(page, "sh"):
        exports = "".join(re.findall(r"(?m)^export .*\n", block))
        with ExitStack() as servers:
            # tests/test_install.py runs the install and the demo.
            for line in re.findall(r"(?m)^pillion .*", block):
                script = ["bash", "-c", f"{exports}exec {line.removesuffix('&').replace('8931', '0')}"]
                if line.endswith("&") or "--http-port" in line:
                    server = servers.enter_context(subprocess.Popen(script, stderr=subprocess.PIPE, **options))
                    servers.callback(server.kill)
                    assert "serving" in server.stderr.readline()
                else:
                    done = subprocess.run(script, capture_output=True, **options)
                    assert done.returncode == 0, f"{line}\n{done.stdout}{done.stderr}"


def test_every_command_in_a_block_exists_with_its_flags():
    for page in PAGES:
        for line in re.findall(r"(?m)^(?:\$ )?pillion ([^|&>\n]*)", "".join(blocks(page, "(?:sh|console)"))):
            command_line().parse_args(shlex.split(line, comments=True), exit_on_error=False)


def test_the_config_file_loads():
    [text] = blocks("docs/configuration.md", "toml")
    config_path().parent.mkdir()
    config_path().write_text(text)
    assert load_config({}, {}).tools == "all"


def test_every_link_leads_somewhere():
    def anchors(page):
        headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
        return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]

    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)(?:#([^)]+))?\)", page.read_text()):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []
