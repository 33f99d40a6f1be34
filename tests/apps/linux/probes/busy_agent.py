"""Drives the probe whose window it is given, without end, so that it can be killed or stopped in mid-gesture."""

import contextlib
import itertools
import sys

import pillion

window = {"window_id": int(sys.argv[1])}
steps = [
    ("drag", {"from_x": 40, "from_y": 60, "to_x": 200, "to_y": 140}),
    ("type_text", {"name": "Notes", "text": "東京Øß€Ж\n" * 8}),
    ("drag", {"from_x": 200, "from_y": 60, "to_x": 40, "to_y": 140, "foreground": True}),
    ("click", {"x": 100, "y": 100, "modifiers": ["ctrl"]}),
]
with pillion.Driver(ocr=False) as driver:
    driver.get_app_state(**window)
    for tool, arguments in itertools.islice(itertools.cycle(steps), int(sys.argv[2]), None):
        print(tool, flush=True)
        with contextlib.suppress(pillion.PillionError):
            driver.call(tool, **window, **arguments)
