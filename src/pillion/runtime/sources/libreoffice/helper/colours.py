"""The colours of the selection, as the toolbars' buttons stand for them."""

from collections.abc import Iterator
from functools import lru_cache

from .bridge import Uno
from .errors import NotServed, Refusal
from .views import View

_COMMANDS = ("Color", "CharBackColor", "BackColor", "BackgroundColor", "FillColor", "XLineColor")
"""Of two with one label, the first that is enabled is used."""
_LABELS = ("Label", "ContextLabel", "TooltipLabel")


def read(view: View) -> dict[str, str]:
    """By each label that such a button may have: `#rrggbb`, or nothing for the automatic colour or for several."""
    colours: dict[str, str] = {}
    for _, labels, state in _enabled(view):
        for label in labels:
            colours.setdefault(label, f"#{state:06x}" if type(state) is int and 0 <= state <= 0xFFFFFF else "")
    return colours


def write(view: View, label: str, colour: str) -> None:
    view.require_editable()
    if all(label not in labels for labels in _labels(view).values()):
        raise NotServed("no command for a colour has this label")
    command = next((command for command, labels, _ in _enabled(view) if label in labels), None)
    if command is None:
        raise Refusal("disabled", "nothing is selected that takes this colour")
    view.run(command, **{command: int(colour[1:], 16)})


def _enabled(view: View) -> Iterator[tuple[str, set[str], Uno]]:
    for command, labels in _labels(view).items():
        status = view.status(command)
        if status and status.IsEnabled:
            yield command, labels, status.State


@lru_cache(maxsize=8)
def _labels(view: View) -> dict[str, set[str]]:
    module = view.office.service("frame.ModuleManager").identify(view.document)
    commands = view.office.service("frame.UICommandDescription").getByName(module)
    labels = {}
    for command in _COMMANDS:
        if commands.hasByName(f".uno:{command}"):
            facts = commands.getByName(f".uno:{command}")
            labels[command] = {fact.Value.replace("~", "") for fact in facts if fact.Name in _LABELS and fact.Value}
    return labels
