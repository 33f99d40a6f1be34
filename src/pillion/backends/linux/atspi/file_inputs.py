"""Recognises a page's file input, and takes apart the name into which a browser has put its label and its status.

Neither browser tells an input's type, and the status is in the browser's language. So only the form is relied on.
"""

from pillion.backends.linux.atspi import methods as m
from pillion.backends.linux.atspi import vocabulary as v
from pillion.backends.linux.atspi.frame import Frame
from pillion.backends.linux.atspi.text import EMBEDDED, unpadded
from pillion.tree.node import Node

_ICON_WIDTHS = range(4, 64)
"""A button of this width with no text shows an icon. A file input is either wider, or hidden."""


async def read_file_input(frame: Frame, path: str, button: Node, text: str) -> bool:
    """Whether the button, whose own text is given, is a file input. If it has a label, that becomes its name."""
    text = unpadded(text)
    parts = _split_before_text(button.name, text) if text else _split_at_colon(button.name)
    if parts is None:
        return False
    asking = (m.ATTRIBUTES, m.FIRST_ACTION, m.RELATIONS, frame.extents)
    attributes, action, relations, extents = await frame.call_each(path, *asking)
    # An image button has a source, and a colour input has another action.
    if not attributes or attributes.get("tag") != "input" or "src" in attributes or action != "press":
        return False
    if not text and extents and extents[2] in _ICON_WIDTHS:
        return False
    label, status = parts
    if not text and button.name.count(": ") > 1:
        label, status = await _split_after_label(frame, button.name, v.related(relations, v.LABELLED_BY)) or parts
    if label:
        button.name = label
        button.value = status
    return True


def _split_before_text(name: str, text: str) -> tuple[str, str] | None:
    """Firefox's name is `Label Browse… Status`, and its text is `Browse…Status`."""
    for at in range(1, len(text)):
        caption, status = text[:at], text[at:]
        if name.endswith(f"{caption} {status}"):
            return name.removesuffix(f"{caption} {status}").strip(), status
    return None


def _split_at_colon(name: str) -> tuple[str, str] | None:
    """Chromium's name is `Label: Status`, with the colon turned round in a right-to-left page. There is no text."""
    for separator in (": ", " :"):
        label, found, status = name.rpartition(separator)
        if found:
            return label.strip(), status
    return None


async def _split_after_label(frame: Frame, name: str, labels: list[str]) -> tuple[str, str] | None:
    """A file's name may have a colon too."""
    texts = await frame.call_for(labels, m.WHOLE_TEXT)
    label = " ".join(word for (text,) in texts for word in (text or "").replace(EMBEDDED, " ").split())
    return (label, name.removeprefix(f"{label}: ")) if label and name.startswith(f"{label}: ") else None
