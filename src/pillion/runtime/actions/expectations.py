"""What must hold after an action. A control states it, and only `verdict.py` judges it."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Literal

from pillion.backends.model import Unavailable
from pillion.contract.errors import Refused
from pillion.runtime.actions.action import Action, Target
from pillion.runtime.waiting import READ_BACK_SECONDS
from pillion.tree.dates import days_meant, lacks_only_century
from pillion.tree.node import Node
from pillion.tree.outline import Item
from pillion.tree.render import quote
from pillion.tree.values import NUMERIC, is_reformatted, may_be_other_number, without_caption

Test = Callable[[Node], bool]


@dataclass(frozen=True, slots=True)
class Finding:
    """What one look at the app showed. The `clause` continues the result's first line, or says what is wrong."""

    state: Literal["met", "reformed", "flawed", "doubtful", "astray", "unmet"]
    """`reformed`: met, in a form of the app's own. `flawed`: it landed, but not as it was meant to. `doubtful`: the app
    is as it was, and that may or may not be what was meant. `astray`: it landed on something else."""
    clause: str = ""
    element: Node | None = field(default=None, compare=False)
    """The element as this look saw it, if it is at hand."""
    has_gone: bool = False
    """Whether it is unmet only because the element can no longer be read."""


MET = Finding("met")


@dataclass(frozen=True, slots=True)
class Expectation:
    look: Callable[[], Awaitable[Finding]]
    is_required: bool = True
    """Whether the action has failed without it. Otherwise the window's changes decide the outcome."""
    seconds: float = READ_BACK_SECONDS


def fact(
    holds: Callable[[], Awaitable[bool]],
    otherwise: str,
    *,
    is_required: bool = True,
    seconds: float = READ_BACK_SECONDS,
) -> Expectation:
    """Something other than one element's state, such as that a window has closed."""

    async def look() -> Finding:
        return MET if await holds() else Finding("unmet", otherwise)

    return Expectation(look, is_required, seconds)


def state_of(
    action: Action, target: Target, test: Test, *, is_required: bool = True, seconds: float = READ_BACK_SECONDS
) -> Expectation:
    follower = Follower(action, target)

    async def look() -> Finding:
        now = await follower.now()
        return MET if now and test(now) else unmet(target, now)

    return Expectation(look, is_required, seconds)


def value_of(action: Action, target: Target, exact: Test, written: str | None) -> Expectation:
    """The element passes the test, or has changed to show what was `written` in a form of its own."""
    follower = Follower(action, target)
    old = target.element.value or ""

    async def look() -> Finding:
        now = await follower.now()
        if now and exact(now):
            return Finding("met", element=now)
        if now is None or written is None:
            return unmet(target, now)
        shown = now.value or ""
        return compare(written, old, shown, is_number=now.role in NUMERIC) or unmet(target, now)

    return Expectation(look)


def amended(expected: Expectation, amend: Callable[[Finding], Finding]) -> Expectation:
    """The same look, with more to say about what it finds."""

    async def look() -> Finding:
        return amend(await expected.look())

    return replace(expected, look=look)


def saying(expected: Expectation, clause: str) -> Expectation:
    """The same, with a clause for the result if it is met."""
    return amended(expected, lambda finding: Finding("met", clause) if finding == MET else finding)


def flawed(expected: Expectation, clause: str) -> Expectation:
    """The same, but for something that keeps it from being confirmed."""
    return amended(expected, lambda found: Finding("flawed", clause) if found.state in ("met", "reformed") else found)


def compare(written: str, old: str, shown: str, *, is_number: bool = False) -> Finding | None:
    """None unless what is shown is what was written, in some form."""
    if shown.replace("\xa0", " ") == written:
        return MET
    if shown != old and lacks_only_century(shown, written):
        return Finding("flawed", f", which shows {quote(written, 80)} as {quote(shown, 80)}, with no century")
    days = days_meant(shown)
    forms = (shown, without_caption(shown)) if is_number else (shown,)
    if written not in days and not any(is_reformatted(form, written) for form in forms):
        return None
    if shown == old:
        return Finding("doubtful", f", but it still shows {quote(shown, 80)}")
    if written in days and len(days) > 1:
        return Finding("flawed", f", which shows {quote(written, 80)} as {quote(shown, 80)}, perhaps another day")
    if may_be_other_number(shown, written):
        return Finding("flawed", f", which shows {quote(written, 80)} as {quote(shown, 80)}, perhaps another number")
    return Finding("reformed", f", which shows {quote(written, 80)} as {quote(shown, 80)}")


def unmet(target: Target, now: Node | None) -> Finding:
    if now is None:
        return Finding("unmet", f"{target.label} has gone", has_gone=True)
    if now.value is not None:
        return Finding("unmet", f"{target.label} holds {quote(now.value)}")
    states = sorted(now.states & {"checked", "mixed", "selected", "expanded", "collapsed"})
    return Finding("unmet", f"{target.label} is {' and '.join(states) or 'neither checked nor selected'}")


class Follower:
    """Owns the way back to one element, which the app may replace with a new one when its value changes."""

    def __init__(self, action: Action, target: Target) -> None:
        self._action = action
        self._target = target
        self._before = action.finder.known

    async def now(self) -> Node | None:
        """The element, inspected. None if it has gone, and nothing has taken its place."""
        with _unless_gone():
            return await self._action.inspect(self._target.element)
        with _unless_gone():
            if successor := self._successor((await self._action.snapshot()).items):
                self._target.item = await self._action.finder.refreshed(successor)
                return await self._action.inspect(self._target.element)
        return None

    def _successor(self, items: list[Item]) -> Item | None:
        """A new element in the same place among those of its role, if there are still as many of them."""
        node = self._target.element
        old = [item.node.ref for item in self._before if item.node.role == node.role]
        new = [item for item in items if item.node.role == node.role]
        if node.ref not in old or len(old) != len(new):
            return None
        successor = new[old.index(node.ref)]
        is_new = successor.node.ref not in old
        # A drop-down may be named after its value.
        is_alike = successor.node.name == node.name or node.role == "combo_box" or node.has_popup
        return successor if is_new and is_alike else None


@contextmanager
def _unless_gone() -> Iterator[None]:
    """A window that is closing loses its tree first."""
    try:
        yield
    except Unavailable:
        pass
    except Refused as refusal:
        if refusal.code not in ("stale_element", "app_gone"):
            raise
