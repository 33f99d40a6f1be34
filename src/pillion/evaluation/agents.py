"""The two ways in which an agent gets a task: its command is run, or it is told how to attach."""

import json
import os
import re
import select
import shlex
import signal
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pillion.desktop.cleanup import MARKER
from pillion.desktop.supervisor import describe_exit


def write_program(file: Path, *arguments: str) -> str:
    """Writes a script that runs `pillion` with these arguments and any more, and gives its path."""
    command = shlex.join([sys.executable, "-P", "-m", "pillion", *arguments])
    # With the user's own config.toml, it would insist on settings that the task's runtime doesn't have.
    file.write_text(f'#!/bin/sh\nXDG_CONFIG_HOME={shlex.quote(str(file.parent))} exec {command} "$@"\n')
    file.chmod(0o700)
    return str(file)


@dataclass(frozen=True, slots=True)
class Assignment:
    """A task that is set up. Each method says what was wrong with how the agent ended, if anything."""

    instruction: str
    socket: str
    tools: str | None
    seconds: float

    @property
    def _folder(self) -> Path:
        """The desktop's own, which goes with it."""
        return Path(self.socket).parent

    def run(self, agent: str, output: Path) -> str:
        """Runs the agent's command until it ends or its time is up."""
        server, config = self._mcp_files()
        (prompt := self._folder / "instruction.txt").write_text(self.instruction + "\n", encoding="utf-8")
        values = {"instruction": self.instruction, "mcp_config": config, "mcp_command": server}
        words = [
            re.sub(r"\{(\w+)\}", lambda found: values.get(found[1], found[0]), word) for word in shlex.split(agent)
        ]
        # With the marker, whatever the agent starts ends with the desktop.
        environ = {name: value for name, value in os.environ.items() if not name.startswith("PILLION_")}
        environ[MARKER] = str(self._folder)
        with prompt.open("rb") as stdin, output.open("wb") as log:
            process = subprocess.Popen(words, env=environ, stdin=stdin, stdout=log, stderr=log, start_new_session=True)
        try:
            status = process.wait(self.seconds)
            return f"the agent {describe_exit(status)}" if status else ""
        except subprocess.TimeoutExpired:
            return "it was stopped"
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def announce(self) -> str:
        """Prints how to connect, and waits until it is told that the task is done."""
        server, config = self._mcp_files()
        call = write_program(self._folder / "call", "call", "--socket", self.socket, "--session", "agent")
        done = self._folder / "done"
        print(f"{self.instruction}\n")
        print(f"  MCP server:  {server}\n  MCP config:  {config}\n  One call:    {call} TOOL JSON")
        print(f"  To score it: press Enter, or: touch {done}", flush=True)
        deadline, inputs = time.monotonic() + self.seconds, [0]
        while not done.exists():
            if time.monotonic() > deadline:
                return "it was stopped"
            if select.select(inputs, [], [], 0.1)[0]:
                typed = os.read(0, 1)
                if typed == b"\n":
                    break
                inputs = inputs if typed else []
        return ""

    def _mcp_files(self) -> tuple[str, str]:
        flags = ["--tools", self.tools] if self.tools else []
        server = write_program(self._folder / "mcp-server", "mcp", "--socket", self.socket, *flags)
        entry = {"command": server, "args": [], "env": {}}
        (config := self._folder / "mcp.json").write_text(json.dumps({"mcpServers": {"pillion": entry}}))
        return server, str(config)
