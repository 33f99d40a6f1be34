"""Firefox, the browsers that are built on it, and Thunderbird."""

import re

from pillion.backends.model import App
from pillion.policy.builtin import names_of
from pillion.runtime.actions.action import Action
from pillion.runtime.apps.browser import Browser
from pillion.runtime.apps.gtk import Gtk
from pillion.runtime.controls.address_bar import AddressBar
from pillion.runtime.controls.choice import DropDown
from pillion.runtime.controls.control import Control
from pillion.runtime.controls.number import Number
from pillion.runtime.enforcement.checks import program
from pillion.tree.node import Node
from pillion.tree.query import best_named

_NAMES = re.compile(r"\b(firefox|librewolf|waterfox|floorp|zen|(tor|mullvad).?browser)\b")
_ERROR_PAGE = re.compile(r"about:(net|cert|https-?only)error|about:blocked")
_FINISHED_DOWNLOAD = re.compile(r"(?!.* \d+\s?% )(.+) \S+ — [\d.,]+\s?\w+.*")
"""The file, a word and its size. One that is under way also has a percentage."""


class FirefoxToolkit(Gtk):
    async def better_kind(self, action: Action, node: Node, kind: type[Control]) -> type[Control]:
        if kind is DropDown and await action.is_in_page(node):
            return _Select
        return _Number if kind is Number else await super().better_kind(action, node, kind)

    def has_true_press(self, node: Node) -> bool:
        """A field's action only gives it the focus, while a page may open its list at a click."""
        return not (node.role == "combo_box" and node.kind.startswith("input"))

    def is_menu_button(self, node: Node) -> bool:
        return node.id in ("PanelUI-menu-button", "button-appmenu") or super().is_menu_button(node)


class Firefox(Browser):
    @staticmethod
    def fits(app: App) -> bool:
        return any(_NAMES.search(name) for name in names_of(program(app)))

    def address_bar(self, action: Action) -> AddressBar:
        return _UrlBar(action)

    def is_menu_button(self, node: Node) -> bool:
        return self.is_called(node, "firefox", "open application menu") or super().is_menu_button(node)

    def is_suggestion_list(self, menu: Node) -> bool:
        return menu.kind == "richlistbox"

    def tells_of_loading(self, node: Node) -> bool:
        return bool(node.tip) and self.is_called(node, "stop")

    def tells_of_download(self, node: Node) -> bool:
        return node.id.startswith("downloads") or self.mentions(node, "download", "downloads")

    def downloaded_file(self, node: Node) -> str:
        finished = _FINISHED_DOWNLOAD.fullmatch(node.name)
        return finished[1] if finished else ""


class _UrlBar(AddressBar):
    marks = ("urlbar-input",)

    def is_error_page(self, page: Node) -> bool:
        return bool(_ERROR_PAGE.match(page.url)) or super().is_error_page(page)

    def is_new_tab_page(self, page: Node) -> bool:
        return page.url in ("about:newtab", "about:home")


class _Number(Number):
    async def set_number(self, value: str) -> bool:
        """Firefox would move the control without sending the page any event."""
        return False


class _Select(DropDown):
    async def known_options(self, value: str) -> list[Node]:
        """Until it is opened, its tree lacks the options that a script has added."""
        options = await super().known_options(value)
        return options if best_named(options, value, lambda option: option.name)[0] else []
