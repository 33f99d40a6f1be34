"""Fetches what tells an inspected element from others in any language: its id, its class and what it controls."""

from typing import Any

from pillion.backends.linux.atspi import methods as m
from pillion.backends.linux.atspi import vocabulary as v
from pillion.backends.linux.atspi.accessible import Accessible, CallQueue
from pillion.backends.linux.atspi.frame import Frame
from pillion.tree.node import FIELDS
from pillion.tree.prune import clean


def queue_identity(queue: CallQueue, frame: Frame, seen: Accessible) -> None:
    node = seen.node

    def take_id(identifier: str) -> None:
        node.id = node.id or identifier

    def take_attributes(attributes: dict[str, str]) -> None:
        node.id = attributes.get("id") or node.id
        node.kind = _kind(attributes)
        node.classes = attributes.get("class", "") if frame.toolkit.web else ""
        placeholder = attributes.get("placeholder") or attributes.get("placeholder-text")
        node.placeholder = placeholder or ""
        node.is_name_made_up = attributes.get("name-from") == "placeholder" or node.name == placeholder

    def take_relations(relations: list[Any]) -> None:
        controlled = [path for kind, targets in relations if kind == v.CONTROLLER_FOR for _, path in targets]
        node.controls = tuple(map(frame.ref, controlled))
        labels = v.related(relations, v.LABELLED_BY)
        node.is_unlabelled = frame.toolkit.web and not labels
        if frame.toolkit.web and len(labels) == 1:
            queue.add(labels[0], m.NAME, take_label)

    def take_label(text: str) -> None:
        node.is_unlabelled = clean(text) not in clean(node.name)

    def take_minimum(least: float) -> None:
        def take_maximum(most: float) -> None:
            node.limits = (least, most) if least < most else None

        queue.add(seen.path, m.MAXIMUM, take_maximum)

    queue.add(seen.path, m.ID, take_id)
    queue.add(seen.path, m.ATTRIBUTES, take_attributes)
    if node.has_popup or node.role == "combo_box" or (frame.toolkit.web and node.role in (*FIELDS, "slider")):
        queue.add(seen.path, m.RELATIONS, take_relations)
    if node.role in ("slider", "spin_button"):
        queue.add(seen.path, m.MINIMUM, take_minimum)


def _kind(attributes: dict[str, str]) -> str:
    tag = attributes.get("tag", "")
    input_type = attributes.get("html-input-type") or attributes.get("text-input-type")
    if tag == "input" and input_type:
        return f"input:{input_type}"
    return tag or attributes.get("class", "")
