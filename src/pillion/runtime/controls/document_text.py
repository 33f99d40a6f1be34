"""The paragraphs, shapes and table cells of a document that can be reached. They are edited there, and not by keys."""

from bisect import bisect_right
from itertools import accumulate

from pillion.backends.protocols import Documents
from pillion.contract.arguments import SelectText
from pillion.contract.errors import Refused
from pillion.runtime.actions.action import Action, Target
from pillion.runtime.actions.expectations import MET, Expectation, Finding, fact
from pillion.runtime.actions.focus import focus
from pillion.runtime.actions.verdict import Done
from pillion.runtime.controls.control import Control
from pillion.runtime.controls.document_cells import listed
from pillion.tree.node import Node
from pillion.tree.query import occurrences
from pillion.tree.render import quote
from pillion.tree.values import shows_text


class DocumentText(Control):
    """A text that the document itself has given, or the whole of a text document."""

    def __init__(self, action: Action, target: Target, documents: Documents) -> None:
        super().__init__(action, target)
        self.documents = documents

    async def in_document(self, value: str) -> tuple[Node | None, str]:
        """The document's own text for the target, and all that it is to hold."""
        return (self.node if self.node.is_of_document else None), value

    async def admit_submit(self) -> None:
        raise Refused(
            "invalid_argument", "a document's text needs no Return; a newline in the value begins a paragraph"
        )

    async def write(self, value: str) -> Done:
        action = self.action
        self.refuse_if_read_only()
        node, text = await self.in_document(value)
        summary = f"set {self.label}"
        done = await action.ladder.in_document(summary, lambda: self.documents.rewrite(action.window, node, text))
        if done.notes:
            action.notes.append(listed(done.notes))

        async def look() -> Finding:
            parts = [await action.call.accessibility.inspect(action.window, ref) for ref in done.refs]
            held = "\n".join(part.value or "" for part in parts)
            return MET if held == done.text else Finding("unmet", f"{self.label} holds {quote(held)}")

        return Done(summary, Expectation(look))


class ParagraphOnScreen(DocumentText):
    """The caret is the one thing that the screen's tree and the document have in common."""

    async def in_document(self, value: str) -> tuple[Node | None, str]:
        await focus(self.action, self.target, may_click=False)
        paragraph = await self.documents.paragraph_at_caret(self.action.window)
        if not shows_text(self.node, paragraph.value or ""):
            raise Refused("unsupported", f"{self.label} is not in the document's text; use select_text and type_text")
        return paragraph, value


class ShapeOnScreen(DocumentText):
    """A shape or a cell on the present slide, or one paragraph of it."""

    async def in_document(self, value: str) -> tuple[Node | None, str]:
        action = self.action
        inside = [item.node for item in await action.contents(self.node)]
        shown = "\n".join(node.value for node in inside or [self.node] if node.value is not None)
        page = next(holder for holder in await action.holders(self.node) if holder.role == "document")
        view = (await action.inspect(page)).bounds
        if view is None or self.node.bounds is None:
            raise Refused("not_found", f"{self.label} is not on screen; find it with a query, and use that index")
        across = (self.node.bounds.center.x - view.x) / view.width
        down = (self.node.bounds.center.y - view.y) / view.height
        shape = await self.documents.shape_showing(action.window, shown, across, down)
        if not shape.value:
            return shape, value
        whole = f"\n{shape.value}\n"
        if len(occurrences(whole, shown, "\n", "\n")) > 1:
            raise Refused("ambiguous", "its shape has that line twice; set the whole shape")
        return shape, whole.replace(f"\n{shown}\n", f"\n{value}\n")[1:-1]


async def select_in_document(action: Action, documents: Documents, args: SelectText, only: Node | None) -> Expectation:
    """Selects in `only` one paragraph, or else anywhere, also across paragraphs."""
    nodes = [only] if only else [item.node for item in (await action.snapshot(whole=True)).items]
    paragraphs = [node for node in nodes if node.is_of_document]
    texts = [node.name if node.value is None else node.value for node in paragraphs]
    beginnings = [0, *accumulate(len(text) + 1 for text in texts)]

    def place(offset: int) -> tuple[Node, int]:
        at = bisect_right(beginnings, offset) - 1
        return paragraphs[at], offset - beginnings[at]

    start, end = span_in("\n".join(texts), args, "it" if only else "the document")
    window = action.window
    meant = await action.ladder.in_document(
        "selected text", lambda: documents.select_text(window, place(start), place(end))
    )

    async def is_selected() -> bool:
        return await documents.selected_text(window) == meant and bool(meant) == (start < end)

    return fact(is_selected, "the selection is another")


def span_in(text: str, args: SelectText, holder: str) -> tuple[int, int]:
    starts = occurrences(text, args.text, args.prefix, args.suffix)
    if not starts:
        raise Refused("not_found", f"{holder} doesn't hold {quote(args.prefix + args.text + args.suffix)}")
    if len(starts) > 1:
        raise Refused("ambiguous", f"{quote(args.text, 80)} is there {len(starts)} times; add a prefix or a suffix")
    start = starts[0]
    end = start + len(args.text)
    return {"cursor_before": (start, start), "cursor_after": (end, end)}.get(args.selection_type, (start, end))
