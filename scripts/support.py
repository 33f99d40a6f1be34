"""Writes docs/support.md from the results that the tests have recorded. With --check, fails if it is out of date."""

import json
import re
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
MARKS = {
    "accessibility": "A",
    "document": "D",
    "targeted": "T",
    "borrowed": "B",
    "foreground": "F",
    "refused": "**no**",
}
WIDEST = 10
INTRODUCTION = """\
# Which actions work in which toolkit

In each test the app is covered, a simulated person types in another window, and the app's own state must show the
action exactly once. A letter is the most intrusive [route](tools.md#routes) taken: **A**ccessibility, **D**ocument,
**T**argeted, **B**orrowed or **F**oreground. A/B means A by element and B by pixel. **no** is a refusal before anything
is sent, and an empty cell has no test.

This page is generated: `PILLION_TEST_RECORD=1 scripts/test --slow`, then `.venv/bin/python scripts/support.py`.
"""


def section(results: dict) -> str:
    """Columns that are named `GROUP, TOOLKIT` get a table for each group. Groups with the same results share one."""
    columns, groups = results["columns"], {}
    for name, cells in columns.items():
        group, _, own = name.rpartition(", ") if len(columns) > WIDEST else ("", "", name)
        groups.setdefault(group, {})[own] = cells
    tables = {}
    for group, own in groups.items():
        tables.setdefault(table(own), []).append(group)
    parts = [(f"\n### {', '.join(names)}\n" if names[0] else "") + text for text, names in tables.items()]
    return f"\n## {results['title']}\n\n{results['note']}\n" + "".join(parts)


def mark(cells: dict, action: str) -> str:
    found = [cells[row] for row in (action, f"{action}, by element", f"{action}, by pixel") if row in cells]
    return "/".join(MARKS[cell] for cell in dict.fromkeys(found))


def table(columns: dict) -> str:
    """Actions with the same results share a row."""
    actions = {re.sub(", by (element|pixel)$", "", row) for cells in columns.values() for row in cells}
    rows = {}
    for action in sorted(actions):
        rows.setdefault(tuple(mark(cells, action) for cells in columns.values()), []).append(action)
    lines = [["", *columns], ["---", *[":-:"] * len(columns)]]
    lines += [["<br>".join(names), *marks] for marks, names in rows.items()]
    cells = [cell for column in columns.values() for cell in column.values()]
    count = f"{len(cells) - cells.count('refused')} of {len(cells)} actions are delivered."
    return f"\n{count}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


paths = sorted(ROOT.glob("tests/apps/*/support*.json"), key=lambda path: (path.parent, path.stem))
target = ROOT / "docs/support.md"
page = INTRODUCTION + "".join(section(json.loads(path.read_text())) for path in paths)
if "--check" not in sys.argv:
    target.write_text(page)
elif target.read_text() != page:
    sys.exit("docs/support.md is out of date; run scripts/support.py")
