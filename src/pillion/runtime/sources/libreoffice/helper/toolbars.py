"""The colours, the font and the style of the selection, as the toolbars' items stand for them."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

from .bridge import Uno
from .errors import NotServed, Refusal
from .views import View

_LABELS = ("Label", "ContextLabel", "TooltipLabel")
_LARGEST_FONT = 999


class _Item(NamedTuple):
    command: str
    shown: Callable[[Uno], str]
    """Its state as text. Nothing for an automatic colour, or for several values."""
    arguments: Callable[[View, str], dict[str, object]]
    is_colour: bool = False
    status: str = ""
    """The command that has its state, if that is another."""


def _colour(command: str) -> _Item:
    def shown(state: Uno) -> str:
        return f"#{state:06x}" if type(state) is int and 0 <= state <= 0xFFFFFF else ""

    return _Item(command, shown, lambda view, colour: {command: int(colour[1:], 16)}, is_colour=True)


def _height(view: View, text: str) -> dict[str, object]:
    digits = text.removesuffix("pt").strip().replace(",", ".")
    if not (digits.replace(".", "", 1).isdecimal() and 0 < float(digits) <= _LARGEST_FONT):
        raise Refusal("invalid_argument", f"a font's size is a number of points, not {text[:80]!r}")
    return {"FontHeight.Height": float(digits)}


def _style(view: View, name: str) -> dict[str, object]:
    """A built-in style is shown by a translated name, but applied by its English one."""
    styles = list(view.document.getStyleFamilies().getByName("ParagraphStyles"))
    named = [style for style in styles if style.DisplayName == name] or [
        style for style in styles if style.Name == name
    ]
    if not named:
        raise Refusal("not_found", f"there is no paragraph style {name[:80]!r}")
    return {"Style": named[0].Name, "FamilyName": "ParagraphStyles"}


_ITEMS = (
    *map(_colour, ("Color", "CharBackColor", "BackColor", "BackgroundColor", "FillColor", "XLineColor")),
    _Item("CharFontName", lambda font: getattr(font, "Name", ""), lambda view, name: {"CharFontName.FamilyName": name}),
    _Item("FontHeight", lambda size: f"{size.Height:g} pt" if hasattr(size, "Height") else "", _height),
    _Item("StyleApply", lambda style: getattr(style, "StyleName", ""), _style, status="ParaStyle"),
)
"""Of two with one label, the first that is enabled is used."""


def read(view: View) -> dict[str, tuple[str, bool]]:
    """By each label that an item may have: its value, and whether that is a colour."""
    values: dict[str, tuple[str, bool]] = {}
    for item, labels, state in _enabled(view):
        for label in labels:
            values.setdefault(label, (item.shown(state), item.is_colour))
    return values


def write(view: View, label: str, value: str) -> None:
    view.require_editable()
    if all(label not in labels for labels in _labels(view).values()):
        raise NotServed("no item of a toolbar has this label")
    item = next((item for item, labels, _ in _enabled(view) if label in labels), None)
    if item is None:
        raise Refusal("disabled", "nothing is selected that takes this")
    view.run(item.command, **item.arguments(view, value))


def _enabled(view: View) -> Iterator[tuple[_Item, set[str], Uno]]:
    for item, labels in _labels(view).items():
        status = view.status(item.status or item.command)
        if status and status.IsEnabled and (item.command != "StyleApply" or view.kind == "text"):
            yield item, labels, status.State


@lru_cache(maxsize=8)
def _labels(view: View) -> dict[_Item, set[str]]:
    module = view.office.service("frame.ModuleManager").identify(view.document)
    commands = view.office.service("frame.UICommandDescription").getByName(module)
    labels = {}
    for item in _ITEMS:
        if commands.hasByName(f".uno:{item.command}"):
            facts = commands.getByName(f".uno:{item.command}")
            labels[item] = {fact.Value.replace("~", "") for fact in facts if fact.Name in _LABELS and fact.Value}
    return labels
