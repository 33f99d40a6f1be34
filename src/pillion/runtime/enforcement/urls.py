"""Applies the policy's URL rules to the page that a browser shows."""

import os
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from urllib.request import url2pathname

from pillion.backends.model import Window
from pillion.contract.tools import Effect
from pillion.policy import controls
from pillion.policy.addresses import as_typed, host_of, plain, scheme_of
from pillion.policy.builtin import is_browser
from pillion.policy.engine import Denial
from pillion.runtime.enforcement.checks import Checks, program
from pillion.tree.node import Node

_LEAVE = "Ask the user to leave that page, or open another with launch_app"


def file_of(url: str) -> Path | None:
    """The local file that a `file:` URL names."""
    if scheme_of(url) != "file" or host_of(url) not in (None, "localhost"):
        return None
    path = re.sub(r"(?is)^file:(?://[^/?#]*)?|[?#].*", "", plain(url).replace("\\", "/"))
    return Path(os.path.realpath(re.sub("[\0\ud800-\udfff]", "", url2pathname(path))))


def in_browser(window: Window) -> bool:
    return is_browser(program(window.app))


def url_denial(checks: Checks, window: Window, url: str, effect: Effect) -> Denial | None:
    request = replace(checks.request, effects=frozenset({effect}), app=program(window.app))
    file = file_of(url)
    return checks.policy.denial(replace(request, file=file) if file else replace(request, url=url))


def admit_pages(checks: Checks, window: Window, root: Node, translate: Callable[[str], frozenset[str]]) -> None:
    if not in_browser(window):
        return
    urls = [node.url for node in root.walk() if node.role == "document" and node.url]
    is_asking = controls.asks_for_debugging(root, translate)
    if is_asking and (denial := url_denial(checks, window, "chrome://inspect", "observe")):
        checks.refuse(replace(denial, reason="leaves it to the user whether to allow remote debugging"), "Ask them")
    if urls and not any(node.name[:20] in window.title for node in root.walk() if node.role == "document"):
        # The tree lags behind the window, which may show the next page already.
        unfocused = (field for field in controls.own_fields(root) if "focused" not in field.states)
        urls += [url for field in unfocused if (url := as_typed((field.value or "")[:4096]))]
    elif not urls:
        # A page that is loading, or that publishes no tree, is known only by the address bar.
        fields = controls.own_fields(root)
        urls = [url for field in fields if (url := as_typed((field.value or "")[:4096]))]
        if not fields and not (window.modal or window.owner):
            admit_without_tree(checks, window, "its tree has none")
    for url in (*urls, *(url for node in root.children for url in node.frame_urls)):
        if denial := url_denial(checks, window, url, "observe"):
            checks.refuse(replace(denial, reason=f"{denial.reason}, and this browser shows one"), _LEAVE)


def admit_without_tree(checks: Checks, window: Window, reason: str) -> None:
    if in_browser(window) and checks.policy.needs_addresses:
        checks.refuse(Denial("the URL rule", f"needs to see this browser's address, but {reason}"))
