"""What the probe apps share. Each shows the same controls in the same places, and prints what happens to it."""

import json
import os
import sys

TITLE = sys.argv[1] if len(sys.argv) > 1 else "Probe"
SIZE = (620, 470)
PAD_COLOR = "#ff00ff"
COLOURS = ("Red", "Green", "Blue")
ROWS = [f"Row {number}" for number in range(1, int(os.environ.get("PROBE_ROWS", 200)) + 1)]
PLACES = {
    "Pad": (20, 20, 200, 120),
    "Count": (240, 20, 100, 34),
    "Subscribe": (360, 20, 120, 34),
    "Name:": (240, 64, 56, 34),
    "Name": (300, 64, 280, 34),
    "Colour:": (240, 108, 56, 34),
    "Colour": (300, 108, 140, 34),
    "Volume": (300, 150, 200, 34),
    "Status": (20, 150, 200, 30),
    "Notes": (20, 200, 260, 120),
    "Rows": (300, 200, 280, 200),
    "Present": (20, 335, 110, 34),
    "Ask…": (140, 335, 110, 34),
    "Password": (20, 380, 200, 34),
}


def say(what, value=None):
    print(json.dumps([what, value]), flush=True)


class Pad:
    """Turns presses and releases into clicks and drags."""

    start = None

    def press(self, button, x, y, ctrl):
        self.start = (x, y)
        say("press", {"button": button, "ctrl": bool(ctrl), "at": [round(x), round(y)]})

    def release(self, x, y):
        if self.start and abs(x - self.start[0]) + abs(y - self.start[1]) > 10:
            say("drag", [round(x - self.start[0]), round(y - self.start[1])])
        self.start = None
