"""OpenComputer: tasks in desktop apps, each with checks that a verifier of its app answers while the app runs."""

import json
import re
import shlex
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from pillion.evaluation.checkouts.asking import ask
from pillion.evaluation.checkouts.wrong_checks import flaw_of, wrong_checks_of
from pillion.evaluation.task import BrokenTask, Episode, Limits, Machine, Score, Stage

_APPS = {
    "audacity": ("audacity", "audacity"), "blender": ("blender", "blender"),
    "cloudcompare": ("CloudCompare", "cloudcompare"), "darktable": ("darktable", "darktable"),
    "freecad": ("freecad", "freecad"), "galculator": ("galculator", "galculator"), "gedit": ("gedit", "gedit"),
    "gimp": ("gimp", "gimp"), "inkscape": ("inkscape", "inkscape"), "kdenlive": ("kdenlive", "kdenlive"),
    "krita": ("krita", "krita"), "libreoffice_calc": ("localc", "libreoffice-calc"),
    "libreoffice_draw": ("lodraw", "libreoffice-draw"), "libreoffice_impress": ("loimpress", "libreoffice-impress"),
    "libreoffice_writer": ("lowriter", "libreoffice-writer"), "musescore3": ("mscore3", "musescore3"),
    "obs": ("obs", "obs-studio"), "pcmanfm": ("pcmanfm", "pcmanfm"), "shotcut": ("shotcut", "shotcut"),
    "thunderbird": ("thunderbird", "thunderbird"), "vlc": ("vlc", "vlc"),
}  # fmt: skip
"""Those of its apps that Debian has and that need no internet, each with its program and its package."""
_TASKS = "task_generator/tasks"
_SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"
"""The verifiers need the system's Python, which has LibreOffice's and GTK's modules."""
_CHECK_SECONDS = 60
_OUTSIDE_URL = re.compile(r"https?://(?!localhost|127\.0\.0\.1|[\w.-]*example\.)")


class _File(BaseModel):
    filename: str
    sandbox_path: str


class _Check(BaseModel):
    command: str = ""
    description: str = ""
    key: str | None = None
    expected: Any = None
    eval: str | None = None
    judge: str | None = None


class _Spec(BaseModel):
    app: str
    task: str
    env: dict[str, list[_File]] = {}
    verification: list[_Check]


def is_checkout(folder: Path) -> bool:
    return (folder / _TASKS).is_dir() and (folder / "verifiers").is_dir()


def tasks(checkout: Path) -> list["DesktopTask"]:
    """Those that have all their files, and need no internet and no model as a judge."""
    usable = []
    for file in sorted((checkout / _TASKS).glob("*/task.json")):
        try:
            task = DesktopTask(file.parent.name, checkout, _Spec.model_validate_json(file.read_bytes()))
        except ValidationError as error:
            raise ValueError(f"{file}: {error.errors()[0]['loc']}: {error.errors()[0]['msg']}") from None
        is_judged = any(check.judge for check in task.spec.verification)
        has_files = all(source.is_file() for source in task.files().values())
        if task.spec.app in _APPS and has_files and not is_judged and not _OUTSIDE_URL.search(task.spec.task):
            usable.append(task)
    return usable


@dataclass(frozen=True, slots=True)
class DesktopTask:
    name: str
    checkout: Path
    spec: _Spec
    limits: Limits = Limits(seconds=1800, calls=500)  # noqa: RUF009 (it is frozen)
    reference: None = None
    template: None = None

    @property
    def machine(self) -> Machine:
        program, package = _APPS[self.spec.app]
        return Machine(self.spec.app, {program: package}, screen=(1600, 900), is_sandboxed=True, needs_fixed_home=True)

    @property
    def flaw(self) -> str:
        return flaw_of(self.name)

    def files(self) -> dict[Path, Path]:
        """Each input file's source, by its place."""
        folder = self.checkout / _TASKS / self.name / "env"
        return {Path(file.sandbox_path): folder / file.filename for file in self.spec.env.get("files", [])}

    def parts(self) -> list[Path]:
        names = [f"{_TASKS}/{self.name}", f"verifiers/{self.spec.app}", "evaluation", "computer_env/backends/base.py"]
        return [self.checkout / name for name in names]

    @contextmanager
    def set_up(self, stage: Stage) -> Iterator[Episode]:
        for place, source in self.files().items():
            place.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, place)
        environ = {**stage.environ, "PATH": _SYSTEM_PATH}
        task = json.loads((self.checkout / _TASKS / self.name / "task.json").read_bytes())
        context = str(self.checkout), task, self.machine.screen
        stage.start_app(["env", f"PATH={_SYSTEM_PATH}", "bash", "-c", ask(environ, "prepare", *context)], "", None)
        if not ask(environ, "await_ready", *context):
            raise BrokenTask(f"{self.spec.app} did not get ready for its verifier")
        stage.wait_until_still()
        if all(self._holds(check, environ) for check in self._sound_checks()):
            raise BrokenTask("its checks pass with nothing done")
        yield Episode(self.spec.task, lambda: self._score(environ))

    def _sound_checks(self) -> list[_Check]:
        marks = [wrong.check for wrong in wrong_checks_of(self.name)]
        checks = self.spec.verification
        return [check for check in checks if not any(mark in f"{check.command} {check.eval}" for mark in marks)]

    def _score(self, environ: Mapping[str, str]) -> Score:
        checks = self._sound_checks()
        unmet = [check.description or check.command for check in checks if not self._holds(check, environ)]
        notes = [f"{len(checks) - len(unmet)} of {len(checks)} checks", *(f"not met: {text}" for text in unmet[:5])]
        notes += [f"a check was left out, as {wrong.reason}" for wrong in wrong_checks_of(self.name)]
        return Score(1 - len(unmet) / len(checks), "; ".join(notes))

    def _holds(self, check: _Check, environ: Mapping[str, str]) -> bool:
        verifier = self.checkout / "verifiers" / self.spec.app / f"{self.spec.app}.py"
        command = ["python3", "-B", str(verifier), *shlex.split(check.command)]
        try:
            done = subprocess.run(command, env=environ, capture_output=True, timeout=_CHECK_SECONDS, check=False)
            result = json.loads(done.stdout)
        except subprocess.TimeoutExpired:
            return False
        except ValueError:
            if lack := re.search(rb"No module named '[\w.]+'", done.stderr):
                raise BrokenTask(f"the verifier can't run in the system's Python: {lack[0].decode()}") from None
            return False
        if check.eval is not None:
            return bool(ask(environ, "evaluate", check.eval, result))
        return isinstance(result, dict) and bool(result.get(check.key) == check.expected)
