"""The witness of what pruning keeps, and trees that real apps gave. `python -m tests.unit.tree.words` records them."""

import json
import re
from pathlib import Path

from pillion.input.geometry import Rect
from pillion.tree.node import Node
from pillion.tree.prune import prune

RECORDED = Path(__file__).with_name("recorded")
PAGES = ("antd", "aggrid", "bootstrap", "mui", "traps")
_FACTS = ("role", "name", "value", "inline", "is_label", "is_name_made_up", "url")
_NEARBY = 2
"""In elements that are kept, between a text and the one that has its words."""


def lost_words(root):
    """The texts whose words are neither in what holds them, nor in an element beside their place."""
    order = {node.ref: at for at, node in enumerate(root.walk())}
    kept = [node for node in prune(root).walk() if node.ref is not None]
    holders = {id(part): [] for part in root.walk()}
    for node in root.walk():
        for part in node.walk():
            holders[id(part)].append(node.ref)
    lost = []
    for text in root.walk():
        if text.role != "text" or text.children or text.ref is None:
            continue
        start = sum(order[node.ref] < order[text.ref] for node in kept)
        near = kept[max(0, start - _NEARBY) : start + _NEARBY]
        near += [node for node in kept if {node.ref, node.label} & set(holders[id(text)]) - {None}]
        near += [node for node in kept if any(part.ref == text.ref for piece in node.pieces for part in piece.walk())]
        if not any(_letters(text.name) in _letters(f"{node.name} {node.value or ''}") for node in near):
            lost.append(text.name)
    return lost


def _letters(text):
    return re.sub(r"[\W_]", "", text)


def recorded_tree(path):
    def node_of(facts):
        children = [node_of(child) for child in facts.pop("children", [])]
        bounds = Rect(*facts.pop("bounds")) if "bounds" in facts else None
        states = frozenset(facts.pop("states", []))
        return Node(children=children, bounds=bounds, states=states, **facts)

    return node_of(json.loads(path.read_text("utf-8")))


def _facts_of(node, numbers):
    facts = {name: getattr(node, name) for name in (*_FACTS, "bounds")} | {"states": sorted(node.states)}
    facts["url"] = re.sub(r":\d+/", "/", node.url)
    facts["children"] = [_facts_of(child, numbers) for child in node.children]
    ref = None if node.ref is None else numbers.setdefault(node.ref, len(numbers))
    return {"ref": ref} | {name: fact for name, fact in facts.items() if fact}


def record():
    from tests.apps.web.site import browsing
    from tests.support.backend import ask_backend
    from tests.support.desktop import new_desktop

    RECORDED.mkdir(exist_ok=True)
    for browser in ("Chromium", "Firefox"):
        with new_desktop() as desktop, browsing(desktop, browser) as page:
            for name in PAGES:
                page.go(f"/{name}.html")
                page.evaluate("witness.still()")
                root = ask_backend(desktop, page.window, lambda tree: tree.accessibility.read(tree.window, whole=True))
                document = next(node for node in root.walk() if node.is_page)
                text = json.dumps(_facts_of(document, {}), ensure_ascii=False, separators=(",", ":"))
                (RECORDED / f"{browser.lower()}-{name}.json").write_text(text + "\n", "utf-8")


if __name__ == "__main__":
    record()
