"""The table of commands. Each is imported only when it is run."""

import io
import os
import sys
from typing import TYPE_CHECKING

from pillion.contract.errors import PillionError
from pillion.version import VERSION

if TYPE_CHECKING:
    from cyclopts import App

_SUMMARY = "Lets AI agents read and operate desktop apps in the background."
_COMMANDS = {
    "setup": ("setup:setup", "Register Pillion with your MCP clients"),
    "doctor": ("diagnostics:doctor", "Try each capability, and say how to fix what is missing"),
    "mcp": ("serve:mcp", "Serve MCP over stdio, or HTTP"),
    "call": ("call:call", "Call one tool"),
    "serve": ("serve:serve", "Run the daemon, which several clients can share"),
    "stop": ("controls:stop", "End the daemon"),
    "desktop": ("desktop:app", "Start, watch or end a private desktop that outlives its clients"),
    "demo": ("diagnostics:demo", "Watch an agent save a file in a covered window while someone types"),
    "selftest": ("diagnostics:selftest", "Run the conformance suite on this desktop"),
    "permissions": ("permissions:app", "Show or request the operating system's grants"),
    "pause": ("controls:pause", "Stop every Pillion of this user from acting"),
    "resume": ("controls:resume", "Let them act again"),
    "status": ("controls:status", "Show the pause, the daemon, the policy and the guard's log"),
    "approvals": ("approvals:app", "List, grant or revoke your approvals"),
    "secret": ("secret:app", "Keep a password that an agent can use, and never sees"),
    "policy": ("policy:app", "Check a manifest or a policy file, and explain a decision"),
    "trace": ("trace:trace", "Make one HTML page, or a script, of what --trace recorded"),
    "record": ("record:record", "Write what you do in one app as a script"),
    "run": ("run:run", "Run a recorded script, with no model"),
    "eval": ("evaluate:evaluate", "Score an agent on a suite of tasks, each on a fresh private desktop"),
    "worker": ("serve:worker", "Serve an SDK over stdio"),
}


def main() -> None:
    # Text from apps may hold any character, so write UTF-8 whatever the locale.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", line_buffering=True)
    try:
        _run()
    except BrokenPipeError:
        # The reader has gone, as `| head` does. Python would flush stdout again as it exits, and print an error.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except PillionError as error:
        sys.exit(f"pillion: {error.message}")
    except OSError as error:
        sys.exit(f"pillion: {error}")


def _run() -> None:
    # Help and version are answered without cyclopts, whose import would take most of their time.
    if sys.argv[1:] in ([], ["--help"], ["-h"], ["help"]):
        commands = "".join(f"  {name:<13}{summary}\n" for name, (_, summary) in _COMMANDS.items())
        print(
            f"Usage: pillion COMMAND\n\n{_SUMMARY}\n\n{commands}\nSee also: pillion COMMAND --help, pillion --version"
        )
    elif sys.argv[1:] == ["--version"]:
        print(f"pillion {VERSION}")
    else:
        if sys.argv[1] == "call":
            from pillion.frontends.cli.quick_call import quick_call

            if (status := quick_call(sys.argv[2:])) is not None:
                sys.exit(status)
        from cyclopts import CycloptsError

        try:
            command_line()(exit_on_error=False)
        except CycloptsError:
            sys.exit(2)


def command_line() -> "App":
    from cyclopts import App

    app = App(name="pillion", help=_SUMMARY, version=f"pillion {VERSION}")
    for name, (target, summary) in _COMMANDS.items():
        app.command(f"pillion.frontends.cli.{target}", name=name, help=summary)
    return app
