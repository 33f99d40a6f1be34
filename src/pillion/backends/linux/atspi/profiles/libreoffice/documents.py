"""A document's children are only its visible paragraphs, so that relations must find the rest."""

import re
from itertools import groupby

from pillion.backends.linux.atspi import methods as m
from pillion.backends.linux.atspi import vocabulary as v
from pillion.backends.linux.atspi.accessible import Accessible, new_accessible, path_in
from pillion.backends.linux.atspi.frame import Frame
from pillion.tree.node import Node

_MOST_PARAGRAPHS = 20_000


async def complete_documents(frame: Frame, everything: list[Accessible], *, whole: bool) -> None:
    for seen in everything:
        if seen.number == v.PRESENTATION:
            # Only the current slide is in the tree.
            seen.node.partial = True
        elif seen.number == v.TEXT_DOCUMENT:
            await _complete_text(frame, seen.node, whole=whole)
            _merge_plain_cells(seen.node)


async def _complete_text(frame: Frame, document: Node, *, whole: bool) -> None:
    """With `whole`, adds the text that is off screen."""
    shown = [path_in(node) for node in document.walk() if node.role in ("text_area", "heading")]
    relations = [answer for (answer,) in await frame.call_for(shown, m.RELATIONS)]
    previous = _first_beyond(shown, relations, v.FLOWS_FROM)
    following = _first_beyond(shown, relations, v.FLOWS_TO)
    # Even the relations don't lead to the headers, footnotes and frames of other pages.
    document.partial = bool(previous or following)
    if whole:
        before = await _chain(frame, previous, v.FLOWS_FROM)
        after = await _chain(frame, following, v.FLOWS_TO)
        document.children[:0] = await _paragraphs(frame, before[::-1])
        document.children += await _paragraphs(frame, [path for path in after if path not in shown])


def _merge_plain_cells(document: Node) -> None:
    """A table's cell that is one paragraph becomes that paragraph."""
    for cell in document.walk():
        if cell.role == "cell" and [child.role for child in cell.children] == ["text_area"]:
            paragraph = cell.children.pop()
            cell.ref = paragraph.ref
            cell.value = paragraph.value
            cell.states = paragraph.states


def _neighbour(relations: v.Relations | None, direction: int) -> str | None:
    return next(iter(v.related(relations, direction)), None)


def _first_beyond(shown: list[str], relations: list[v.Relations | None], direction: int) -> str | None:
    neighbours = (_neighbour(of_paragraph, direction) for of_paragraph in relations)
    return next((path for path in neighbours if path and path not in shown), None)


async def _chain(frame: Frame, path: str | None, direction: int) -> list[str]:
    paths: dict[str, None] = {}
    while path and path not in paths and len(paths) < _MOST_PARAGRAPHS:
        paths[path] = None
        path = _neighbour(await frame.call(path, m.RELATIONS), direction)
    return list(paths)


async def _paragraphs(frame: Frame, paths: list[str]) -> list[Node]:
    """Nodes for paragraphs that are off screen, with those of tables in rows."""
    facts = await frame.call_for(paths, m.ROLE, m.STATE, m.WHOLE_TEXT, m.PARENT)
    addresses = await _cell_addresses(frame, list(dict.fromkeys(parent[1] for *_, parent in facts if parent)))
    nodes = []
    for path, (number, state, text, parent) in zip(paths, facts, strict=True):
        node = new_accessible(frame, path, number, v.bits(state), "", shown=False).node
        if node.role == "heading":
            node.name = text or ""
        else:
            node.role = "text_area"
            node.value = text or ""
        if parent and parent[1] in addresses:
            node.role = "cell"
            node.name = addresses[parent[1]]
        nodes.append(node)
    return _in_rows(nodes)


async def _cell_addresses(frame: Frame, paths: list[str]) -> dict[str, str]:
    """The name, such as `B2`, of each of these that is a cell."""
    facts = zip(paths, await frame.call_for(paths, m.ROLE, m.NAME), strict=True)
    return {path: name or "" for path, (number, name) in facts if v.role_of(number) == "cell"}


def _in_rows(nodes: list[Node]) -> list[Node]:
    def row_number(node: Node) -> str | None:
        return re.sub(r"\D", "", node.name) if node.role == "cell" else None

    grouped: list[Node] = []
    for row, run in groupby(nodes, row_number):
        if row is None:
            grouped += run
        else:
            grouped.append(Node(None, "row", children=list(run)))
    return grouped
