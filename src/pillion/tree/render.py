"""Renders outlines as text, within a budget. Text from an app is quoted, so it can't be mistaken for Pillion's."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from pillion.tree.diff import Change
from pillion.tree.node import CELLS, Node, State
from pillion.tree.outline import Item

MAX_BYTES = 8000
MAX_LINES = 250
NAME_LENGTH = 400
VALUE_LENGTH = 600
PROSE_LENGTH = 2000
CELL_LENGTH = 80
_MOST_IN_LINE = 30

SHOWN_STATES: tuple[State, ...] = (
    "focused", "checked", "mixed", "selected", "expanded", "collapsed", "disabled", "readonly", "required",
    "invalid", "secure", "busy", "offscreen", "ocr", "covered", "clickable",
)  # fmt: skip
_MARKS: dict[Change | None, str] = {None: "", "added": "+ ", "updated": "~ "}
# Line breaks that JSON leaves alone, marks that reorder or hide text, and halves of surrogate pairs.
_INVISIBLE = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\U000e0000-\U000e007f]")


def quote(text: str, limit: int = NAME_LENGTH) -> str:
    """A JSON string. An ellipsis after the closing quote says that it was cut."""
    quoted = _INVISIBLE.sub(lambda match: json.dumps(match[0])[1:-1], json.dumps(text[:limit], ensure_ascii=False))
    return quoted.replace("\x7f", "\\u007f") + ("…" if len(text) > limit else "")


def visible_controls(text: str) -> str:
    """Escapes what could end a line or hide text, except for newlines and tabs."""
    return re.sub(f"[\x00-\x08\x0b-\x1f]|{_INVISIBLE.pattern}", lambda match: ascii(match[0])[1:-1], text)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def size(text: str) -> int:
    return len(text.encode())


def title(node: Node, limit: int = CELL_LENGTH) -> str:
    return f"{node.role} {quote(node.name, limit)}" if node.name else node.role


def name_length(node: Node) -> int:
    return PROSE_LENGTH if node.role in ("text", "list_item") else NAME_LENGTH


def is_brief(item: Item) -> bool:
    """A cell in its row's line is cut short."""
    return item.line is not None and item.node.role in CELLS


def describe(node: Node, *, in_line: bool = False) -> str:
    """Within a line, a text or a cell goes without its role."""
    is_cell = in_line and node.role in CELLS
    length = CELL_LENGTH if is_cell else name_length(node)
    parts = [quote(node.name, length) if is_cell or (in_line and node.role == "text") else title(node, length)]
    if (value := node.shown_value) and "secure" not in node.states:
        parts.append(f"= {quote(value, CELL_LENGTH if is_cell else VALUE_LENGTH)}")
    if node.formula:
        parts.append(f"from {quote(node.formula)}")
    if node.shortcut:
        parts.append(f"keys {quote(node.shortcut, 40)}")
    if node.url:
        parts.append(f"-> {quote(node.url, 200)}")
    if states := [state for state in SHOWN_STATES if state in node.states]:
        parts.append(f"({', '.join(states)})")
    if actions := [re.sub(r"\W", "_", action[:40]) for action in node.actions[:8]]:
        parts.append(f"{{{', '.join(actions)}}}")
    if node.unread:
        parts.append(f"… {node.unread:,} more {'rows ' if node.role in ('list', 'table', 'tree') else ''}off screen")
    elif node.partial and node.value is None:
        parts.append("… doesn't publish its text" if node.role == "text_area" else "… may go on off screen")
    return " ".join(parts)


def whereabouts(item: Item) -> str:
    """What tells it from its twins, as the end of its line."""
    context = item.context
    texts = [text for text in (context.marks or context.texts) if text != item.node.name] if context else []
    if not (context and texts):
        return ""
    worded = [text for text in texts if any(map(str.isalpha, text))] or texts
    return f" {'in the row' if context.is_own else 'near'} {' '.join(quote(text, 40) for text in worded[:2])}"


@dataclass(slots=True)
class Page:
    lines: list[str] = field(default_factory=list)
    shown: list[tuple[int, Change | None, Item]] = field(default_factory=list)
    used: int = 0
    """How many of the entries fitted."""


def page(
    entries: Sequence[tuple[Change | None, Item]],
    number: Callable[[Item], int],
    max_bytes: int = MAX_BYTES,
    max_lines: int = MAX_LINES,
) -> Page:
    """As many entries as fit. `number` is called only for those."""
    result = Page()
    margin = min((item.depth for _, item in entries), default=0)
    added_depths: list[int] = []
    line: tuple[int | None, Change | None] = None, None
    in_line = 0
    for change, item in entries:
        if item.folded:
            result.shown += [(number(item), change, item)] if item.node.ref is not None else []
            result.used += 1
            continue
        joins = item.line is not None and line == (item.line, change) and in_line < _MOST_IN_LINE
        joins = joins and change != "updated"
        text = describe(_without_echo(item), in_line=joins) + (f" … {item.summary}" if item.summary else "")
        depth = item.depth - margin
        if change:
            # In a diff, only what was added together is nested.
            added_depths = [above for above in added_depths if above < item.depth and change == "added"]
            depth = len(added_depths)
            added_depths += [item.depth] if change == "added" else []
        start = " " if joins else _MARKS[change] + "  " * min(depth, 12)
        max_bytes -= size(start + text) + len("[1234567] \n")
        if result.used and (max_bytes < 0 or (not joins and len(result.lines) >= max_lines)):
            break
        if item.node.ref is not None:
            result.shown.append((index := number(item), change, item))
            text = f"[{index}] {text}"
            max_bytes += 7 - len(str(index))
        result.lines.append((result.lines.pop() if joins else "") + start + text)
        line, in_line = (item.line, change), in_line + 1 if joins else 0
        result.used += 1
    return result


def _without_echo(item: Item) -> Node:
    """A browser names a row or a cell after all that is in it, which follows on the same line."""
    node = item.node
    if item.line is None or not (node.name and node.children and node.role in ("row", "cell")):
        return node
    inside = " ".join(f"{part.name} {part.value or ''}" for part in node.walk() if part is not node)
    return replace(node, name="") if set(node.name.split()) <= set(inside.split()) else node


def removals(numbers: Iterable[int], most: int = 30) -> str:
    """One line for the elements that have gone, with runs written as ranges."""
    runs = [[number for _, number in run] for _, run in groupby(enumerate(sorted(numbers)), lambda at: at[1] - at[0])]
    parts = [f"[{run[0]}]" if len(run) == 1 else f"[{run[0]}]-[{run[-1]}]" for run in runs[:most]]
    rest = sum(map(len, runs[most:]))
    return "- " + " ".join(parts) + (f" and {rest:,} more" if rest else "")


def fitting_prefix(text: str, max_bytes: int) -> str:
    """As much of the start of `text` as fits in `max_bytes` once it is quoted."""
    text = text[:max_bytes]
    while (needed := size(quote(text, len(text)))) > max_bytes and text:
        text = text[: min(len(text) - 1, len(text) * max_bytes // needed)]
    return text


def within_budget(lines: Sequence[str], advice: str) -> str:
    """Joins as many lines as fit, and says how many did not."""
    room = MAX_BYTES - size(advice) - 40
    for count, line in enumerate(lines):
        room -= size(line) + 1
        if room < 0 or count == MAX_LINES - 1:
            return "\n".join([*lines[:count], f"… {len(lines) - count:,} more; {advice}"])
    return "\n".join(lines)
