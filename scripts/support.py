"""Writes docs/support.md from the results that the tests have recorded. With --check, fails if it is out of date."""

import json
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
MARKS = {
    "accessibility": "A",
    "document": "D",
    "targeted": "T",
    "borrowed": "B",
    "foreground": "F",
    "refused": "**refused**",
}
WIDEST = 10
INTRODUCTION = """\
# Which actions work in which toolkit

Each cell is one test: the app is wholly covered, a simulated person types in another window throughout, and the app's
own state must show the action exactly once. The letter is the most intrusive [route](tools.md) that the cell took:
**A**ccessibility, **D**ocument, **T**argeted, **B**orrowed or **F**oreground. A refusal comes before anything is
sent. An empty cell has nothing to test. [Linux](linux.md) and [Desktops](desktops.md) explain the routes and their
limits.

This page is generated: `PILLION_TEST_RECORD=1 scripts/test --slow`, then `.venv/bin/python scripts/support.py`.
"""


def section(results: dict) -> str:
    """Columns that are named `GROUP, TOOLKIT` get a table for each group, if one table would be too wide."""
    columns, groups = results["columns"], {}
    for name, cells in columns.items():
        group, _, own = name.rpartition(", ") if len(columns) > WIDEST else ("", "", name)
        groups.setdefault(group, {})[own] = cells
    tables = [(f"\n### {group}\n" if group else "") + table(own) for group, own in groups.items()]
    return f"\n## {results['title']}\n\n{results['note']}\n" + "".join(tables)


def table(columns: dict) -> str:
    rows = dict.fromkeys(row for cells in sorted(columns.values(), key=len, reverse=True) for row in cells)
    lines = [["", *columns], ["---", *[":-:"] * len(columns)]]
    lines += [[row, *(MARKS.get(cells.get(row), "") for cells in columns.values())] for row in rows]
    cells = [cell for column in columns.values() for cell in column.values()]
    count = f"{len(cells) - cells.count('refused')} of {len(cells)} cells are delivered."
    return f"\n{count}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


paths = sorted(ROOT.glob("tests/apps/*/support*.json"), key=lambda path: (path.parent, path.stem))
target = ROOT / "docs/support.md"
page = INTRODUCTION + "".join(section(json.loads(path.read_text())) for path in paths)
if "--check" not in sys.argv:
    target.write_text(page)
elif target.read_text() != page:
    sys.exit("docs/support.md is out of date; run scripts/support.py")
