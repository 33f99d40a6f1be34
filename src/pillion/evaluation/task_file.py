"""A task that is written as a TOML file. docs/evaluation.md describes the format."""

import shutil
import tomllib
import traceback
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, ValidationError, model_validator

from pillion.evaluation.task import BrokenTask, Episode, Limits, Machine, Score, Stage, Strict
from pillion.folders import read_settings

_BAD_END_STATE = (AssertionError, OSError, ValueError, SyntaxError, LookupError, zipfile.BadZipFile)
"""What a check raises when a file is missing, damaged or wrong. Anything else is a fault of the check."""


def _inside(path: str) -> str:
    if (parsed := PurePosixPath(path)).is_absolute() or not parsed.parts or {"..", "~"} & set(parsed.parts):
        raise ValueError(f"{path!r} must be a relative path that stays inside its folder")
    return path


Relative = Annotated[str, AfterValidator(_inside)]
Function = Annotated[Relative, Field(pattern=r"^.+\.py:\w+$")]


class App(Strict):
    command: list[str] = Field(min_length=1)
    title: str = ""
    ready: dict[str, Any] = Field(default_factory=dict)


class Copied(Strict):
    source: Relative = Field(alias="from")


class Made(Strict):
    make: Function


class Content(Strict):
    version: Literal[1]
    instruction: str = Field(min_length=1)
    files: dict[Relative, str | Copied | Made] = Field(default_factory=dict)
    apps: list[App] = Field(default_factory=list)
    limits: Limits = Limits()
    expect: dict[Relative, str] = Field(default_factory=dict)
    check: Function | None = None
    reference: str | None = None

    @model_validator(mode="after")
    def _has_a_check(self) -> Self:
        if not (self.expect or self.check):
            raise ValueError("a task needs `expect` or `check`")
        return self


@dataclass(frozen=True, slots=True)
class FileTask:
    path: Path
    content: Content
    machine: Machine = Machine()  # noqa: RUF009 (it is frozen)
    flaw: str = ""

    @classmethod
    def read(cls, path: Path) -> Self:
        """Raises `ValueError`, naming the file and the key."""
        try:
            return cls(path, Content.model_validate(tomllib.loads(read_settings(path))))
        except tomllib.TOMLDecodeError as error:
            raise ValueError(f"{path}: {error}") from None
        except ValidationError as error:
            faults = [f"{'.'.join(map(str, fault['loc'])) or 'task'}: {fault['msg']}" for fault in error.errors()]
            raise ValueError(f"{path}: {'; '.join(faults)}") from None

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def limits(self) -> Limits:
        return self.content.limits

    @property
    def reference(self) -> str | None:
        if self.content.reference and (prelude := self.path.with_name("prelude.js")).exists():
            return f"{read_settings(prelude)}\n{self.content.reference}"
        return self.content.reference

    @property
    def template(self) -> Path | None:
        return folder if (folder := self.path.with_name("home")).is_dir() else None

    def parts(self) -> list[Path]:
        """The files and folders that the task is made of."""
        content = self.content
        copied = [source.source for source in content.files.values() if isinstance(source, Copied)]
        functions = [content.check, *(source.make for source in content.files.values() if isinstance(source, Made))]
        modules = [function.rpartition(":")[0] for function in functions if function]
        return [self.path, *(self.path.parent / name for name in (*copied, *modules, "prelude.js", "home"))]

    @contextmanager
    def set_up(self, stage: Stage) -> Iterator[Episode]:
        content, home = self.content, stage.home
        check = self._function(content.check) if content.check else None
        for name, source in content.files.items():
            (file := home / name).parent.mkdir(parents=True, exist_ok=True)
            if isinstance(source, Copied):
                shutil.copyfile(self.path.parent / source.source, file)
            elif isinstance(source, Made):
                self._function(source.make)(file)
            else:
                file.write_bytes(source.encode())
        for app in content.apps:
            stage.start_app([word.replace("{home}", str(home)) for word in app.command], app.title, app.ready)
        yield Episode(content.instruction.strip().replace("{home}", str(home)), partial(self._score, home, check))

    def _score(self, home: Path, check: Callable[[Path], object] | None) -> Score:
        try:
            for name, expected in self.content.expect.items():
                if (found := (home / name).read_text(encoding="utf-8-sig")).rstrip("\n") != expected.rstrip("\n"):
                    return Score(0, f"{name} holds {found[:300]!r}")
            verdict = check(home) if check else None
        except _BAD_END_STATE as error:
            line = traceback.extract_tb(error.__traceback__)[-1].line
            return Score(0, f"{type(error).__name__}: {str(error) or line}"[:1000])
        except Exception as error:
            raise BrokenTask(f"the check {self.content.check} raised {error!r}") from error
        return Score(1) if verdict is None or verdict else Score(0, f"{self.content.check} returned {verdict!r}")

    def _function(self, name: str) -> Callable[[Path], object]:
        file, _, function = name.rpartition(":")
        path = self.path.parent / file
        names: dict[str, Any] = {"__file__": str(path), "__name__": __name__}
        # Not imported: under `python -O` that would drop the assertions, and every check would pass.
        exec(compile(path.read_bytes(), path, "exec", optimize=0), names)
        if function not in names:
            raise BrokenTask(f"{path} has no function {function}")
        found: Callable[[Path], object] = names[function]
        return found
