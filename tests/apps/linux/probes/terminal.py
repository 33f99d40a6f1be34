"""Runs inside xterm, and writes to the file that PROBE_LOG names. The whole screen is the pad, and the text field."""

import os
import re
import sys
import tty
from pathlib import Path

from common import say

screen, typed, presses = sys.stdout, "", []
sys.stdout = Path(os.environ["PROBE_LOG"]).open("a")  # noqa: SIM115
tty.setraw(0)
# Magenta, no cursor, and every mouse event in pixels.
print("\033[48;2;255;0;255m\033[2J\033[?25l\033[?1003h\033[?1016h", end="", file=screen, flush=True)
start = None
for data in iter(lambda: os.read(0, 65536).decode(), ""):
    for code, x, y, end, character in re.findall(r"\033\[<(\d+);(\d+);(\d+)([Mm])|(.)", data, re.DOTALL):
        if character == "\n":
            say("shortcut")
        elif character:
            typed = "" if character == "\x15" else typed + character.replace("\r", "\n")
            say("name", typed)
        elif (code := int(code)) & 64:
            say("scrolled", 1 if code & 1 else 0)
        elif code & 32:
            say("hover", [int(x), int(y)])
        elif end == "M":
            start = int(x), int(y)
            say("press", {"button": (code & 3) + 1, "ctrl": bool(code & 16), "at": start})
        elif start and abs(int(x) - start[0]) > 10:
            say("drag", [int(x) - start[0], int(y) - start[1]])
