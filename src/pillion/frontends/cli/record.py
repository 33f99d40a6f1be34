"""`pillion record`: a script from what a person does."""

import asyncio
import signal
import sys
from dataclasses import replace
from pathlib import Path

from pillion.backends import native
from pillion.backends.model import Window
from pillion.frontends.cli.flags import NO_FLAGS, Flags, load, usage_error
from pillion.frontends.cli.trace import require_new, write_script
from pillion.frontends.config import Config
from pillion.runtime.recording.watch import Watch
from pillion.runtime.records.script import script_of_steps
from pillion.runtime.records.trace import UNDESCRIBED, RecordedStep
from pillion.runtime.runtime import Runtime
from pillion.tree.render import counted, quote


def record(file: Path, /, *, app: str | None = None, window_id: int | None = None, flags: Flags = NO_FLAGS) -> int:
    """Write what you do in one app as a script for `pillion run`, until Ctrl+C or the stop key.

    Args:
        file: The new script.
        app: The app's name.
        window_id: One of its windows, as list_windows gives it.
    """
    if app is None and window_id is None:
        usage_error("say which app to watch, with --app or --window-id")
    file = file.expanduser().absolute()
    require_new(file)
    config = load(flags)
    if config.settings.desktop == "private":
        usage_error("nobody can work on a private desktop; start `pillion desktop`, and give --desktop shared")
    steps, interruption = native.run(_record(config, app, window_id))
    if interruption:
        print(f"pillion: the recording was cut short: {interruption}", file=sys.stderr)
    if not steps:
        sys.exit("pillion: nothing was done in that app, so no script was written")
    write_script(file, script_of_steps(steps))
    if marked := [str(number) for number, step in enumerate(steps, 1) if step.tool == UNDESCRIBED]:
        print(f"pillion: a replay stops at what could not be described: step {', '.join(marked)}", file=sys.stderr)
    print(f"{file}: {counted(len(steps), 'step')}")
    return 1 if interruption else 0


async def _record(config: Config, app: str | None, window_id: int | None) -> tuple[list[RecordedStep], str]:
    def started(window: Window) -> None:
        ways = " or ".join(filter(None, ("Ctrl+C here", config.settings.stop_key)))
        print(f"Recording {quote(window.app.name, 60)}. Do the chore once, and then press {ways}.")

    # Text that is read from a picture can't be found again for certain, and would make each click wait.
    settings = replace(config.settings, ocr=False, trace="", max_steps=0)
    async with Runtime(settings, policy=config.policy, is_brief=True) as runtime:
        connection = runtime.connect()
        given = {"app": app, "window_id": window_id}
        watch = Watch(lambda reader: connection.read(given, reader), app, window_id)
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP) if sys.platform == "linux" else ():
            asyncio.get_running_loop().add_signal_handler(number, watch.stop)
        return await watch.run(started), watch.interruption
