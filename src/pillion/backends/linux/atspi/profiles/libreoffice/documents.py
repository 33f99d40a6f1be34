"""A document's tree has only what is on screen, and runs a tracked deletion and its replacement together."""

from pillion.backends.linux.atspi import methods as m
from pillion.backends.linux.atspi import vocabulary as v
from pillion.backends.linux.atspi.accessible import Accessible, CallQueue, path_in
from pillion.backends.linux.atspi.frame import Frame
from pillion.backends.linux.atspi.text import EMBEDDED, from_units, to_units
from pillion.backends.model import NO_DOCUMENT_API
from pillion.tree.node import Node

_MARKS = {"insertion": "{{++{}++}}", "deletion": "{{--{}--}}"}
_GAP = f"only the part of the document that is on screen could be read; {NO_DOCUMENT_API}"


async def complete_documents(frame: Frame, everything: list[Accessible]) -> None:
    for seen in everything:
        if seen.number == v.TEXT_DOCUMENT:
            await _complete_text(frame, seen.node)
        elif seen.number in (v.PRESENTATION, v.DOCUMENT_FRAME):
            seen.node.partial = True
        if seen.node.role == "document":
            seen.node.gap = _GAP


async def _complete_text(frame: Frame, document: Node) -> None:
    paragraphs = [node for node in document.walk() if node.role in ("text_area", "heading")]
    shown = [path_in(node) for node in paragraphs]
    relations = [answer for (answer,) in await frame.call_for(shown, m.RELATIONS)]
    neighbours = {path for own in relations for way in (v.FLOWS_FROM, v.FLOWS_TO) for path in v.related(own, way)}
    document.partial = not neighbours.issubset(shown)
    await read_runs(frame, paragraphs)
    _merge_plain_cells(document)


async def read_runs(frame: Frame, paragraphs: list[Node]) -> None:
    """Finds which paragraphs have more than one run of text, and marks their tracked changes."""
    queue = CallQueue(frame)
    for paragraph in paragraphs:
        _Runs(queue, frame, paragraph).ask(0)
    await queue.run()


class _Runs:
    def __init__(self, queue: CallQueue, frame: Frame, paragraph: Node) -> None:
        self._queue = queue
        self._frame = frame
        self._paragraph = paragraph
        self._text = paragraph.name if paragraph.value is None else paragraph.value
        self._marked = ""

    def ask(self, start: int) -> None:
        def take(run: tuple[dict[str, str], int, int]) -> None:
            end = max(from_units(self._frame, self._text, run[2]), start + 1)
            self._marked += _MARKS.get(run[0].get("text-tracked-change", ""), "{}").format(self._text[start:end])
            self.ask(end)

        if start < len(self._text):
            self._paragraph.is_rich = start > 0
            method = m.attribute_run(to_units(self._frame, self._text, start), with_defaults=False)
            self._queue.add(path_in(self._paragraph), method, take)
        elif self._marked != self._text:
            self._paragraph.marked = self._marked.replace("++}{++", "").replace("--}{--", "").replace(EMBEDDED, "")
            if self._paragraph.value is None:
                self._paragraph.name = self._paragraph.marked


def _merge_plain_cells(document: Node) -> None:
    """A table's cell that is one paragraph becomes that paragraph."""
    for cell in document.walk():
        if cell.role == "cell" and [child.role for child in cell.children] == ["text_area"]:
            paragraph = cell.children.pop()
            cell.ref = paragraph.ref
            cell.value = paragraph.value
            cell.marked = paragraph.marked
            cell.states = paragraph.states
