"""Reading a window's whole content as text, on screen or not."""

import re
from contextlib import suppress

from pillion.backends.model import Unavailable, Window
from pillion.contract.arguments import ReadText
from pillion.contract.errors import Refused
from pillion.contract.results import Result
from pillion.runtime.call import Call, Snapshot
from pillion.runtime.output.reply import window_info, window_line
from pillion.runtime.targets.elements import Finder
from pillion.runtime.targets.windows import find_window
from pillion.tree.markdown import main_content, markdown
from pillion.tree.node import Node
from pillion.tree.outline import flatten, position
from pillion.tree.ranges import MOST_CELLS, CellRange, Sheet, parse_range
from pillion.tree.render import counted, size, title, visible_controls

_UNFORMATTED = " without number formats"


async def read_text(call: Call, args: ReadText) -> Result:
    window, _ = await find_window(call, args.app, args.window_id, args.element_index)
    area = parse_range(args.name) if args.name and args.element_index is None else None
    if area and area.size > MOST_CELLS:
        raise Refused(
            "too_large", f"{area} has {area.size:,} cells, and one call reads {MOST_CELLS:,}; read it in parts"
        )
    sheet = await _sheet(call, window, area) if area or not args.names_element else None
    element = (await Finder(call, window).element(args)).node if args.names_element and not sheet else None
    if element and element.role in ("table", "document"):
        sheet = await _sheet(call, window, None)
    if sheet:
        what = f"{sheet.area}, as tab-separated rows{_UNFORMATTED if sheet.unformatted else ''},"
        text = "\n".join(map(_row, sheet.rows))
        gap = "the used range may go on; name a range to read further" if sheet.partial else ""
    else:
        what = title(element) if element else ""
        text, gap = await _text(call, window, element)
    if args.offset and args.offset >= len(text):
        raise Refused("invalid_argument", f"offset {args.offset} is past the end, which is at {len(text)}")
    part = _fitting(text[args.offset :], args.max_bytes)
    end = args.offset + len(part)
    lines = [f"ok: {counted(len(text), 'character')} of {what and what + ' in '}{window_line(window)}"]
    lines += [_quoted(part)] if part else []
    lines += [f"… {len(text) - end:,} more characters; go on with offset={end}"] if end < len(text) else []
    lines += [f"not all was read: {gap}"] if gap else []
    next_offset = end if end < len(text) else None
    return Result(outcome="ok", text="\n".join(lines), window=window_info(window), value=part, next_offset=next_offset)


async def _sheet(call: Call, window: Window, area: CellRange | None) -> Sheet | None:
    with suppress(Unavailable):
        return await call.accessibility.cells(window, area)
    return None


def _row(cells: list[str]) -> str:
    return "\t".join(re.sub(r"[\t\r\n]", " ", cell) for cell in cells)


async def _text(call: Call, window: Window, element: Node | None) -> tuple[str, str]:
    """The text, and what could not be read."""
    if element and "secure" in element.states:
        raise Refused("unsupported", "a secure field never gives its text")
    if element and element.value is not None:
        return element.value, ""
    snapshot = await call.snapshot(window, whole=True)
    if not snapshot.items and snapshot.no_tree:
        raise Refused("unsupported", f"the window has no tree: {snapshot.no_tree}. Read its screenshot")
    if element is None:
        nodes = main_content(Node(None, "window", children=[item.node for item in snapshot.items if not item.depth]))
    else:
        nodes = [element if (at := position(snapshot.items, element)) is None else snapshot.items[at].node]
    read = Snapshot(flatten(Node(None, "window", children=nodes)), partial=snapshot.partial)
    return markdown(nodes), read.gap


def _quoted(text: str) -> str:
    """Every line of an app's text is marked as a quotation, so that none can pass for Pillion's own."""
    return "> " + visible_controls(text.removesuffix("\n")).replace("\n", "\n> ")


def _fitting(text: str, max_bytes: int) -> str:
    """As much as fits once it is quoted, ending with a whole line or sentence where it can."""
    part = text[:max_bytes]
    while (needed := size(_quoted(part))) > max_bytes:
        part = part[: min(len(part) - 1, len(part) * max_bytes // needed)]
    ends = [at + len(mark) for mark in ("\n", ". ", " ") if (at := part.rfind(mark)) > len(part) // 2]
    return part[: ends[0]] if ends and part != text else part
