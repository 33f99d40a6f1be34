"""An environment in namespaces of its own: mounts, network and pids, and an ordinary user whose home is /home/user.

Outside tasks name fixed paths and ports, and run their own commands. The runtime is inside too, so that it sees the
apps' files. The agent stays outside, with its network, and reaches the runtime's socket through a shared folder.
`python -m pillion.evaluation.sandbox PLAN TASK` is the inside: it sets the task up, and scores it when a line comes.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import Any, Self

import pillion
from pillion.contract.errors import PillionError
from pillion.evaluation.environment import SANDBOX_MARK, Environment, Usage
from pillion.evaluation.records import Plan
from pillion.evaluation.suite import load_suite
from pillion.evaluation.task import FIXED_HOME, BrokenTask, Score
from pillion.folders import config_folder, state_folder

_TRACE = "/run/trace"
_USER = 1000
_USUAL_FOLDERS = ("Desktop", "Documents", "Downloads", "Music", "Pictures", "Videos")


class SandboxedEnvironment:
    """Owns the sandbox of one episode. It has those of `Environment`'s members that a run needs."""

    def __init__(self, plan: Plan, name: str, trace: Path) -> None:
        self._plan, self._name, self._trace = plan, name, trace
        self._scope = ExitStack()
        self.usage = Usage()
        self.socket = ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._scope.close()

    def reset(self) -> str:
        if shutil.which("bwrap") is None:
            raise BrokenTask("this suite needs bwrap; on Debian or Ubuntu: sudo apt install bubblewrap")
        # Not under TMPDIR: the path of a socket is limited to 107 bytes.
        scratch = tempfile.TemporaryDirectory(prefix="pillion-box-", dir="/tmp", ignore_cleanup_errors=True)
        folder = Path(self._scope.enter_context(scratch))
        inside = [sys.executable, "-P", "-m", __name__, self._plan.model_dump_json(), self._name]
        self._log = folder / "log"
        with self._log.open("wb") as log:
            pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log}
            command = [*_bwrap(folder, Path(self._plan.suite), self._trace), *inside]
            self._process = self._scope.enter_context(subprocess.Popen(command, text=True, env=_environ(), **pipes))
        self._scope.callback(self._process.kill)
        started = self._answer()
        self.socket = f"{folder}{started['socket']}"
        return str(started["instruction"])

    def score(self) -> Score:
        assert self._process.stdin
        print(file=self._process.stdin, flush=True)
        return Score(**self._answer()["score"])

    def _answer(self) -> dict[str, Any]:
        assert self._process.stdout
        if not (line := self._process.stdout.readline()):
            last_words = self._log.read_text(errors="replace").strip().rpartition("\n")[2]
            raise BrokenTask(f"the task's sandbox ended: {last_words}")
        answer: dict[str, Any] = json.loads(line)
        self.usage = Usage(**answer["usage"])
        if "error" in answer:
            raise BrokenTask(answer["error"])
        return answer


def _environ() -> dict[str, str]:
    """The user's policy and pause apply inside too."""
    folders = {"XDG_CONFIG_HOME": config_folder().parent, "XDG_STATE_HOME": state_folder().parent}
    kept = {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ}
    fixed = {"HOME": FIXED_HOME, "LANG": "C.UTF-8", SANDBOX_MARK: "1"}
    return kept | {name: str(path) for name, path in folders.items()} | fixed


def _bwrap(folder: Path, suite: Path, trace: Path) -> list[str]:
    for name in ("tmp", *(f"home/{usual}" for usual in _USUAL_FOLDERS)):
        (folder / name).mkdir(parents=True)
    (folder / "passwd").write_text(f"user:x:{_USER}:{_USER}:User:{FIXED_HOME}:/bin/bash\n")
    (folder / "group").write_text(f"user:x:{_USER}:\n")
    state_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    writable = {folder / "tmp": "/tmp", folder / "home": FIXED_HOME, trace: _TRACE, state_folder(): state_folder()}
    # These may lie in one of the folders that are replaced.
    needed = {sys.prefix, sys.base_prefix, Path(pillion.__file__).parent.parent, suite, config_folder()}
    command: list[object] = ["bwrap", "--unshare-all", "--die-with-parent", "--uid", _USER, "--gid", _USER]
    command += ["--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev", "--chdir", FIXED_HOME]
    command += [word for path in ("/home", "/run", "/var/tmp") for word in ("--tmpfs", path)]
    command += [word for source, place in writable.items() for word in ("--bind", source, place)]
    command += [word for path in needed for word in ("--ro-bind-try", path, path)]
    command += [word for name in ("passwd", "group") for word in ("--ro-bind", folder / name, f"/etc/{name}")]
    return list(map(str, command))


def main(plan_json: str, name: str) -> None:
    plan = Plan.model_validate_json(plan_json)
    task = load_suite(plan.suite, seed=plan.seed, browser=plan.browser)[name]
    with Environment(task, person=plan.person, trace=_TRACE) as environment:

        def tell(**answer: object) -> None:
            print(json.dumps(answer | {"usage": asdict(environment.usage)}), flush=True)

        try:
            tell(instruction=environment.reset(), socket=environment.socket)
            if sys.stdin.readline():
                tell(score=asdict(environment.score()))
        except (BrokenTask, PillionError, OSError) as error:
            tell(error=str(error))


if __name__ == "__main__":
    main(*sys.argv[1:])
