"""Reading a window's whole content as text, on screen or not."""

from contextlib import suppress
from dataclasses import dataclass, field, replace

from pillion.backends.model import NO_DOCUMENT_API, Unavailable, Window
from pillion.backends.protocols import Documents
from pillion.contract.arguments import ReadText
from pillion.contract.errors import Refused
from pillion.contract.results import Result
from pillion.runtime.actions.paging import with_all_rows
from pillion.runtime.call import Call
from pillion.runtime.controls.document_cells import listed
from pillion.runtime.output.reply import window_info, window_line
from pillion.runtime.targets.elements import Finder
from pillion.runtime.targets.windows import find_window
from pillion.runtime.views import View
from pillion.tree.markdown import main_content, markdown
from pillion.tree.node import Node
from pillion.tree.outline import flatten, position
from pillion.tree.ranges import MOST_CELLS, CellRange, Sheet, parse_places
from pillion.tree.render import counted, quote, size, title, visible_controls
from pillion.tree.sheet_text import rows_text

_MOST_SHEETS = 30


@dataclass(frozen=True, slots=True)
class _Reading:
    what: str
    text: str
    gap: str = ""
    notes: list[str] = field(default_factory=list)


async def read_text(call: Call, args: ReadText) -> Result:
    window, _ = await find_window(call, args.app, args.window_id, args.element_index)
    reading = await _read(call, window, args)
    text = reading.text
    if args.offset and args.offset >= len(text):
        raise Refused("invalid_argument", f"offset {args.offset} is past the end, which is at {len(text)}")
    part = _fitting(text[args.offset :], args.max_bytes)
    end = args.offset + len(part)
    lines = [f"ok: {counted(len(text), 'character')} of {reading.what and reading.what + ' in '}{window_line(window)}"]
    lines += [_quoted(part)] if part else []
    lines += [f"… {len(text) - end:,} more characters; go on with offset={end}"] if end < len(text) else []
    lines += reading.notes
    lines += [f"not all was read: {reading.gap}"] if reading.gap else []
    next_offset = end if end < len(text) else None
    return Result(outcome="ok", text="\n".join(lines), window=window_info(window), value=part, next_offset=next_offset)


async def _read(call: Call, window: Window, args: ReadText) -> _Reading:
    places = parse_places(args.name) if args.name and args.element_index is None else []
    if len(places) == 1 or not args.names_element:
        sheet, area = places[0] if places else ("", None)
        if cells := await _cells(call, window, args, sheet, area):
            return cells
    element = (await Finder(call, window).element(args)).node if args.names_element else None
    if element and element.role in ("table", "document", "tab"):
        # A sheet's tab stands for that sheet.
        sheet = element.name if element.role == "tab" else ""
        is_sheet = not sheet or await call.documents(window, "sheets")
        if is_sheet and (cells := await _cells(call, window, args, sheet, None)):
            return cells
    if args.show != "values":
        raise Refused(
            "invalid_argument",
            f"only a spreadsheet's range has {args.show}; get_app_state with an element_index gives a text's format",
        )
    what = title(element) if element else ""
    if (element is None or element.role == "document") and (documents := await call.documents(window, "text")):
        return _Reading(what, *await _long_text(call, window, documents, goes_on=args.offset > 0))
    return _Reading(what, *await _text(call, window, element))


async def _long_text(call: Call, window: Window, documents: Documents, *, goes_on: bool) -> tuple[str, str]:
    """Reading all of it again for each part would take quadratic time."""
    view = call.views.setdefault(window.id, View())
    edition = await documents.edition(window)
    if goes_on and view.document and view.document[0] == edition:
        return view.document[1], ""
    text, gap = await _text(call, window, None)
    view.document = None if gap else (edition, text)
    return text, gap


async def _cells(call: Call, window: Window, args: ReadText, sheet: str, area: CellRange | None) -> _Reading | None:
    """None if the window has no spreadsheet."""
    if area and area.size > MOST_CELLS and args.show != "formats":
        limit = f"{area} has {area.size:,} cells, and one call reads {MOST_CELLS:,}"
        raise Refused("too_large", f"{limit}; read it in parts")
    if documents := await call.documents(window, "sheets"):
        return await _cells_of_document(documents, window, args, sheet, area)
    read = None
    with suppress(Unavailable):
        read = await call.accessibility.cells(window, area)
    if read and (sheet or args.show != "values"):
        advice = f"; {NO_DOCUMENT_API}" if call.traits_of(call, window).has_document_api else ""
        raise Refused("unsupported", f"only the values of the sheet that is shown can be read{advice}")
    return read and _reading_of(read)


async def _cells_of_document(
    documents: Documents, window: Window, args: ReadText, sheet: str, area: CellRange | None
) -> _Reading:
    if args.show == "formats":
        groups = await documents.cell_formats(window, sheet, area)
        return _Reading(f"the formats of {area or 'the used range'}", "\n".join(map(": ".join, groups)))
    read = await documents.cells(window, sheet, area, in_full=args.show == "formulas")
    reading = _reading_of(read)
    if read.false_numbers:
        reading.notes.append(f"text, and no number: {listed(read.false_numbers)}")
    others = [quote(name, 40) for name in read.all_names if name != read.name]
    if others and area is None:
        reading.notes.append(f"other sheets: {', '.join(others[:_MOST_SHEETS])}{' …' * (len(others) > _MOST_SHEETS)}")
    return reading


def _reading_of(sheet: Sheet) -> _Reading:
    of_sheet = f" of sheet {quote(sheet.name, 40)}" if len(sheet.all_names) > 1 else ""
    return _Reading(f"{sheet.area}{of_sheet}, as tab-separated rows,", rows_text(sheet), sheet.gap)


async def _text(call: Call, window: Window, element: Node | None) -> tuple[str, str]:
    """The text, and what could not be read."""
    if element and "secure" in element.states:
        raise Refused("unsupported", "a secure field never gives its text")
    if element and element.shown_value is not None:
        return element.shown_value, ""
    snapshot = await call.snapshot(window, whole=True)
    if not snapshot.items and snapshot.no_tree:
        raise Refused("unsupported", f"the window has no tree: {snapshot.no_tree}. Read its screenshot")
    at = position(snapshot.items, element) if element else None
    snapshot = await with_all_rows(call, window, snapshot, element if at is None else snapshot.items[at].node)
    if element is None:
        nodes = main_content(Node(None, "window", children=[item.node for item in snapshot.items if not item.depth]))
    else:
        nodes = [element if (at := position(snapshot.items, element)) is None else snapshot.items[at].node]
    read = replace(snapshot, items=flatten(Node(None, "window", children=nodes)), unread=0)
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
