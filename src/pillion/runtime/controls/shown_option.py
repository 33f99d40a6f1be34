"""What must hold once an option has been chosen in a list that a page draws."""

from pillion.contract.errors import Refused
from pillion.input.geometry import Rect
from pillion.runtime.actions.action import Action, Target
from pillion.runtime.actions.expectations import MET, Expectation, Finding, Follower, amended, unmet
from pillion.runtime.actions.scrolling import is_shown
from pillion.runtime.controls.drawn_list import DrawnList
from pillion.tree.node import Node
from pillion.tree.outline import below
from pillion.tree.query import bare, has_words
from pillion.tree.render import quote

_TAGS = ("text", "group", "button", "link", "list_item")
_SIGNS = "×✕▾▼▴▲⌄ "
"""The cross that removes a tag, and the arrow of a drop-down's face."""
_TAG_REACH = 400
"""How far from its field a chosen option's tag may be."""
_TAG_RISE = 120
"""The same for the tags that stand above it."""
_TAGGED = Finding("flawed", ", which doesn't show the option, although the page now does just above it")
_MARKED = Finding("flawed", ", which doesn't show the option, although its list has marked that")


def lists(drop_down: Node, option: str) -> bool:
    """A value with commas may be several options, or one such as "Paris, Texas"."""
    return bare(option) in map(bare, (drop_down.value or "").split(", "))


async def after_choice(drawn: DrawnList, option: Node, expected: Expectation) -> Expectation:
    """Closes a list that stays open because it takes several options, and gives what must hold then."""
    if await drawn.popups.closes_by_itself():
        return expected
    is_marked = await drawn.is_marked(option)
    await drawn.close()
    return or_marked(expected) if is_marked else expected


def or_marked(expected: Expectation) -> Expectation:
    """A control may show only how many options are chosen."""
    return amended(expected, lambda finding: _MARKED if finding.state == "unmet" else finding)


def showing(action: Action, target: Target, option: str) -> Expectation:
    """The control has the option as its value or its text, or a text with that name is drawn in its box."""
    follower = Follower(action, target)
    before = target.element
    old_texts = {(item.node.ref, item.node.name) for item in action.finder.known}
    # A frame of plain elements may show the option in a field of its own, which is never typed in.
    inside = below(action.finder.known, before) if before.role == "group" else []
    own_fields = {item.node.ref for item in inside if item.node.role == "text_field"}

    def has_as_own(now: Node) -> bool:
        if now.value:
            has_gained = lists(now, option) and not lists(before, option)
            return has_gained or bare(now.value) == bare(option)
        return bare(now.name) == bare(option) or (now.name != before.name and has_words(now.name, option))

    async def look() -> Finding:
        now = await follower.now()
        if now and has_as_own(now):
            return MET
        box = (now and now.bounds) or before.bounds
        is_tag_above = False
        for item in (await action.snapshot()).items:
            node = item.node
            if node.ref in own_fields and bare(node.value or node.name) == bare(option):
                return MET
            is_new = (node.ref, node.name) not in old_texts
            is_exact = bare(node.name.strip(_SIGNS)) == bare(option)
            is_longer = is_new and node.role == "list_item" and has_words(node.name, option)
            may_be_tag = node.role in _TAGS and (is_exact or is_longer)
            if box and may_be_tag and await _is_drawn_at(action, node, box, _TAG_REACH if is_new else 0):
                return MET if is_exact else Finding("flawed", f", which now shows {quote(node.name, 80)}")
            if box and is_new and is_exact and node.role == "text" and await _is_drawn_above(action, node, box):
                is_tag_above = True
        return _TAGGED if is_tag_above else unmet(target, now)

    return Expectation(look)


async def _is_drawn_at(action: Action, text: Node, box: Rect, reach: int) -> bool:
    try:
        now = await action.inspect(text)
    except Refused:
        return False
    if now.bounds is None or not is_shown(now):
        return False
    is_on_line = box.y <= now.bounds.center.y < box.bottom
    return is_on_line and now.bounds.right + reach > box.x and now.bounds.x < box.right


async def _is_drawn_above(action: Action, text: Node, box: Rect) -> bool:
    try:
        now = await action.inspect(text)
    except Refused:
        return False
    return now.bounds is not None and is_shown(now) and 0 <= box.y - now.bounds.y <= _TAG_RISE
