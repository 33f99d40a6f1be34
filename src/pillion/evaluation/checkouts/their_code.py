"""Runs a benchmark's own Python, in a process of its own: `python -m THIS VERB`, with JSON in and out."""

import importlib
import json
import runpy
import subprocess
import sys
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any

_HOOK_SECONDS = 60


class _StandIn:
    """What OpenComputer's hooks take for a virtual machine: it runs a command, and writes a file."""

    def __init__(self) -> None:
        self.commands = self.files = self

    def run(self, command: str, timeout: float = _HOOK_SECONDS, **_: object) -> subprocess.CompletedProcess[str]:
        done = subprocess.run(["bash", "-c", command], capture_output=True, text=True, timeout=timeout, check=False)
        if done.returncode:
            failure = importlib.import_module("computer_env.backends.base").CommandExitException
            raise failure(command, done.returncode, done.stdout, done.stderr)
        return done

    def write(self, path: str, data: str | bytes) -> None:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_bytes(data.encode() if isinstance(data, str) else data)


def _context(checkout: str, task: dict[str, Any], screen: list[int]) -> Any:
    sys.path.insert(0, checkout)
    # These packages' own modules would import the clients of cloud services.
    for name in ("computer_env", "computer_env.backends"):
        sys.modules[name] = types.ModuleType(name)
        sys.modules[name].__path__ = [str(Path(checkout, *name.split(".")))]
    spec = importlib.import_module("evaluation.apps.registry").get_app_spec(task["app"])
    context = importlib.import_module("evaluation.apps.base").AppContext
    return context(sandbox=_StandIn(), app_spec=spec, task=task, display_width=screen[0], display_height=screen[1])


def prepare(checkout: str, task: dict[str, Any], screen: list[int]) -> str:
    """Gives the shell command that starts the app."""
    context = _context(checkout, task, screen)
    for hook in context.app_spec.prepare_task_hooks:
        hook(context)
    for file in task["env"]["files"]:
        if file["filename"].startswith("setup_"):
            path = file["sandbox_path"]
            context.sandbox.run(f"{'python3' if path.endswith('.py') else 'bash'} {path}")
    for hook in context.app_spec.prepare_profile_hooks:
        hook(context)
    return str(context.app_spec.build_launch_command(context))


def await_ready(checkout: str, task: dict[str, Any], screen: list[int]) -> bool:
    context = _context(checkout, task, screen)
    for hook in context.app_spec.post_launch_hooks:
        hook(context)
    return bool(context.app_spec.ready_check(context.sandbox))


def evaluate(expression: str, result: object) -> bool:
    try:
        return bool(eval(expression, {"result": result, "data": result, "json": json}))
    except Exception:  # noqa: BLE001 (their harness counts any error as a failed check)
        return False


def verify(checker: str, url: str) -> list[object]:
    return list(runpy.run_path(checker)["verify"](url))


def main() -> None:
    verbs: dict[str, Callable[..., object]] = {verb.__name__: verb for verb in (prepare, await_ready, evaluate, verify)}
    answers, sys.stdout = sys.stdout, sys.stderr
    json.dump(verbs[sys.argv[1]](*json.load(sys.stdin)), answers)


if __name__ == "__main__":
    main()
