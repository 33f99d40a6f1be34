"""Measures how Pillion reads the apps of a WebArena-Infinity checkout. See docs/performance.md.

It makes seeded clicks in each app, and judges every view that it reaches by the page's own DOM.
"""

import argparse
import random
import re
from collections import Counter
from contextlib import suppress
from pathlib import Path

import pillion
from tests.apps.web import site
from tests.apps.web.conftest import Browser
from tests.support.desktop import new_desktop

_FACTS = Path(__file__).with_name("web_apps.js").read_text("utf-8")
_SMALL = 3
"""A click is small if it changes no more than this many lines of the page's own text."""
_CONTROLS = ("button", "toggle_button", "link", "checkbox", "radio", "switch", "tab", "menu_item", "option")
_FIELDS = ("text_field", "text_area", "combo_box", "spin_button", "slider")


class App:
    """Owns the figures of one app."""

    def __init__(self, browser, name, verbose):
        self._browser, self._name, self._verbose = browser, name, verbose
        self.counts = Counter()
        self._judged = set()

    def _page(self, function):
        return self._browser.page.evaluate(f"witness.still().then(() => (() => {{{_FACTS}}})().{function})")

    def load(self):
        self._browser.page.evaluate("localStorage.clear()")
        self._browser.go(f"/apps/{self._name}/index.html")

    def read(self):
        """All pages of the listing, from the document on."""
        results = [self._browser.get_app_state(screenshot=False)]
        while results[-1].next_offset:
            results.append(self._browser.get_app_state(screenshot=False, offset=results[-1].next_offset))
        elements = [element for result in results for element in result.elements]
        start = next(at for at, element in enumerate(elements) if element.role == "document")
        end = next((at for at in range(start + 1, len(elements)) if not elements[at].depth), None)
        return elements[start:end], "\n".join(result.text for result in results)

    def judge_view(self, elements):
        facts = self._page("facts()")
        unjudged = [fact for fact in facts["clickable"] + facts["switches"] if fact["key"] not in self._judged]
        if not unjudged:
            return
        self._judged.update(fact["key"] for fact in unjudged)
        left, top, _, _ = self._box(elements[0])
        boxes = [(own, box) for own in elements[1:] if _is_offered(own) and (box := self._box(own))]
        offered = [(own, (x - left, y - top, width, height)) for own, (x, y, width, height) in boxes]
        for fact in unjudged:
            there = [own for own, box in offered if _stands_for(box, fact["box"]) or _is_at(box, fact.get("label"))]
            if "titles" in fact:
                names = [own.name for own in there if own.role in ("checkbox", "switch", "toggle_button")]
                self._count("switches", any(name in fact["titles"] for name in names), (fact, names))
            else:
                self._count("clickable", bool(there), fact)

    def click(self, element, listing):
        before = Counter(self._page("lines()"))
        with suppress(pillion.PillionError):
            text = self._browser.click(element_index=element.index, screenshot=False).text
            after = Counter(self._page("lines()"))
            if max((after - before).total(), (before - after).total()) <= _SMALL:
                old = set(_entries(listing))
                repeats = [entry for entry in _entries(text.partition("\n")[2]) if entry in old]
                size = sum(len(f"[0000] {entry} ".encode()) for entry in repeats)
                self.counts.update({"small clicks": 1, "bytes": len(text.encode()), "repeated": size})
                if self._verbose and size > len(text) / 4:
                    print(f"{self._name} repeats {size} bytes: {text[:600]}")

    def _count(self, what, is_right, detail):
        self.counts.update({what: 1, f"right {what}": is_right})
        if self._verbose and not is_right:
            print(f"{self._name}, {what}: {detail}")

    def _box(self, element):
        with suppress(pillion.PillionError):
            text = self._browser.get_app_state(element_index=element.index, screenshot=False).text
            place = re.search(r"^at (-?\d+),(-?\d+) (\d+)x(\d+) in", text, re.MULTILINE)
            return place and tuple(map(int, place.groups()))
        return None


def _is_offered(element):
    return element.role in _CONTROLS + _FIELDS or "clickable" in element.states


def _stands_for(offered, box):
    """A click on the middle of what is offered reaches the box, and it is no small part of a large one."""
    x, y, width, height = offered
    is_inside = (
        box[0] - 2 <= x + width / 2 <= box[0] + box[2] + 2 and box[1] - 2 <= y + height / 2 <= box[1] + box[3] + 2
    )
    return is_inside and height <= box[3] + 30


def _is_at(offered, box):
    return box is not None and all(abs(own - its) <= 2 for own, its in zip(offered, box, strict=True))


def _entries(text):
    """What a result says of each element, without its index. A text goes without its role inside a line."""
    parts = re.findall(r'\[\d+\] ((?:"(?:[^"\\\n]|\\.)*"|[^"\[\n])+)', re.sub(r"(?m)^- .*", "", text))
    return [part.strip().removeprefix("text ") for part in parts]


def explore(app, clicks, choices, judges_views):
    app.load()
    tried = set()
    for number in range(clicks):
        elements, listing = app.read()
        if judges_views:
            app.judge_view(elements)
        open_to_click = [own for own in elements[1:] if not {"disabled", "covered"} & set(own.states)]
        fresh = [own for own in open_to_click if (own.role, own.name) not in tried and own.role not in _FIELDS]
        toggles = [own for own in fresh if own.role in ("checkbox", "switch")]
        pool = toggles if toggles and number % 2 else [own for own in fresh if _is_offered(own)] or fresh
        if not pool or number % 8 == 7:
            app.load()
            continue
        element = choices.choice(pool)
        tried.add((element.role, element.name))
        app.click(element, listing)


def _with_listeners_noted(page):
    script = """<script>{
      const add = EventTarget.prototype.addEventListener;
      window.listeners = new WeakSet();
      EventTarget.prototype.addEventListener = function (type, ...rest) {
        if (type == "click" && this) listeners.add(this);
        return add.call(this, type, ...rest);
      };
    }</script>"""
    return page.read_text("utf-8").replace("<head>", "<head>" + script, 1)


def _row(name, counts):
    share = counts["repeated"] / max(1, counts["bytes"])
    shares = [f"{counts[f'right {what}']} of {counts[what]}" for what in ("switches", "clickable")]
    return f"| {name} | {counts['small clicks']} | {share:.1%} | {' | '.join(shares)} |"


def main():
    parser = argparse.ArgumentParser("python -m benchmarks.web_apps")
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--browser", choices=["DevTools", "Chromium", "Firefox"], default="DevTools")
    parser.add_argument("--clicks", type=int, default=24, help="in each app")
    parser.add_argument("--seed", default="0")
    parser.add_argument("--apps", nargs="+")
    parser.add_argument("--only-clicks", action="store_true", help="leave the switches and the clickable out")
    parser.add_argument("--verbose", action="store_true", help="tell of each miss")
    options = parser.parse_args()
    apps = options.checkout / "apps"
    site.FOLDERS = {"/apps/": apps} | site.FOLDERS
    total = Counter()
    print(
        "| App | Small clicks | Their bytes that repeat | Switches by name | Clickable offered |\n|---|--:|--:|--:|--:|"
    )
    for name in options.apps or sorted(tasks.parent.name for tasks in apps.glob("*/real-tasks.json")):
        with (
            new_desktop() as desktop,
            pillion.Driver(environ=desktop.environ, ocr=False, max_steps=0) as driver,
            site.browsing(desktop, options.browser) as page,
        ):
            page.written[f"/apps/{name}/index.html"] = _with_listeners_noted(apps / name / "index.html")
            browser = Browser(desktop, driver, page)
            browser.set_window_frame(x=0, y=0, width=1280, height=780)
            explore(
                app := App(browser, name, options.verbose),
                options.clicks,
                random.Random(options.seed + name),
                not options.only_clicks,
            )
        print(_row(name, app.counts), flush=True)
        total += app.counts
    print(_row("All", total))


if __name__ == "__main__":
    main()
