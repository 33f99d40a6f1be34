"""Joins the inline pieces of a block into one sentence, so that markup neither splits a phrase nor loses a word."""

from collections.abc import Iterator
from itertools import groupby, pairwise

from pillion.input.geometry import Rect
from pillion.tree.lines import area_of
from pillion.tree.node import Node, Role

_PLAIN = ("text", "group")


def joined(siblings: list[Node]) -> list[Node]:
    """Replaces each run of inline siblings by a text node. Links and other controls in it become its children."""
    if not any(node.inline for node in siblings):
        return siblings
    result: list[Node] = []
    for flows, nodes in groupby(_unwrapped(siblings), _flows):
        run = list(nodes)
        if flows and _is_sentence(run):
            result.append(_sentence(run))
        else:
            result += run
    return result


def _is_sentence(run: list[Node]) -> bool:
    """A row of links with only spaces or punctuation between them is none."""
    return len(run) > 1 and (any(map(_has_words, run)) or all(map(_is_plain, run)))


def _sentence(run: list[Node]) -> Node:
    first = next(filter(_has_words, run), run[0])
    controls = [node for node in run if not _is_plain(node)]
    sentence = Node(first.ref, "text", "".join(map(text_of, run)), children=controls, inline=True, pieces=tuple(run))
    sentence.text_bounds = area_of([part for node in run for part in node.walk()])
    sentence.is_label = all(node.is_label for node in run if node.name.strip())
    if all("offscreen" in node.states for node in run):
        sentence.states = frozenset({"offscreen"})
    return sentence


def _has_words(node: Node) -> bool:
    return _is_plain(node) and any(map(str.isalnum, node.name))


def mark_inline(page: Node) -> None:
    """For a platform that doesn't say what flows: takes a page's text and links to flow wherever they touch."""
    for node in page.walk():
        for child in node.children:
            child.inline |= child.role == "link" or (child.role == "text" and not child.children)
        separate(node, ("text", "link"))


def separate(node: Node, roles: tuple[Role, ...]) -> None:
    """Browsers leave plain blocks out of the tree, so that their texts seem to touch. Their positions tell."""
    children = node.children[:1]
    for left, right in pairwise(node.children):
        both_flow = left.inline and right.inline and left.role in roles and right.role in roles
        if both_flow and would_join_words(left, right) and _are_apart(left.bounds, right.bounds):
            children.append(Node(None, "separator"))
        children.append(right)
    node.children = children


def would_join_words(left: Node, right: Node) -> bool:
    """Whether there is no space between the two texts."""
    return bool(left.name[-1:].strip() and right.name[:1].strip())


def _are_apart(left: Rect | None, right: Rect | None) -> bool:
    if not (left and right):
        return False
    shared = left._replace(x=left.x - 1, width=left.width + 3).overlap(right)
    return not shared or shared.height < min(left.height, right.height) // 3


def text_of(node: Node) -> str:
    """What an inline node adds to its sentence."""
    if node.role == "image" or node.is_name_made_up:
        return ""
    return "".join(map(text_of, node.children)) if node.children else node.name


def _unwrapped(siblings: list[Node]) -> Iterator[Node]:
    for node in siblings:
        if node.inline and node.children and _is_plain(node) and not node.unread:
            yield from _unwrapped(node.children)
        else:
            yield node


def _is_plain(node: Node) -> bool:
    return node.role in _PLAIN and "clickable" not in node.states


def _flows(node: Node) -> bool:
    return node.inline and all(map(_flows, node.children))
