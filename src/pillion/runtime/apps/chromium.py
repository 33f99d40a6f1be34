"""Chromium, the browsers that are built on it, and Electron."""

import re
from pathlib import Path
from urllib.parse import urlsplit

from pillion.backends.model import App
from pillion.contract.errors import Refused
from pillion.runtime.actions.action import Action, Target
from pillion.runtime.actions.keys import overwrite_unseen, press_mnemonic, require_paste
from pillion.runtime.actions.scrolling import wait_until_still
from pillion.runtime.apps.browser import Browser
from pillion.runtime.apps.profile import Profile
from pillion.runtime.controls.address_bar import AddressBar
from pillion.runtime.controls.file_dialog import FileDialog
from pillion.runtime.output.reply import window_line
from pillion.runtime.sources.devtools.endpoints import is_chromium
from pillion.tree.node import Node
from pillion.tree.query import bare

_ERROR_CODE = re.compile(r"(ERR|DNS_PROBE)_[A-Z_]+")
_NEW_TAB = re.compile(r"(chrome|edge)://new-?tab")
_FINISHED_DOWNLOAD = re.compile(r"(.+) [\d.,]+\s?\w{1,2} • \D+")
"""One that is under way has two sizes, or the time that is left."""


class ChromiumToolkit(Profile):
    async def file_dialog(self, action: Action) -> FileDialog:
        if action.window.modal and (await action.snapshot()).no_tree:
            return _UnseenDialog(action)
        return await super().file_dialog(action)


class Chromium(Browser):
    # It passes on changes of place only twice a second, and its hit test goes by the same places.
    place_lag = 0.55

    @staticmethod
    def fits(app: App) -> bool:
        return Browser.fits(app) and is_chromium(app.executable)

    def address_bar(self, action: Action) -> AddressBar:
        return _Omnibox(action)

    def is_menu_button(self, node: Node) -> bool:
        return node.kind == "BrowserAppMenuButton" or self.is_called(node, "chrome", "chromium")

    def tells_of_loading(self, node: Node) -> bool:
        """The old page says nothing until the server has answered."""
        return bool(node.tip) and bare(node.tip) in self.words("stop loading this page")

    def tells_of_download(self, node: Node) -> bool:
        return "Download" in node.kind or self.mentions(node, "download", "downloads")

    def downloaded_file(self, node: Node) -> str:
        finished = _FINISHED_DOWNLOAD.fullmatch(node.name)
        return finished[1] if finished else ""


class _Omnibox(AddressBar):
    marks = ("OmniboxViewViews",)

    def is_error_page(self, page: Node) -> bool:
        if page.url.startswith("chrome-error:") or super().is_error_page(page):
            return True
        # The error page keeps the address that failed, and has its host for a title.
        is_named_for_host = page.name in (urlsplit(page.url).hostname, page.url)
        return is_named_for_host and any(_ERROR_CODE.fullmatch(node.name) for node in page.walk())

    def is_new_tab_page(self, page: Node) -> bool:
        return bool(_NEW_TAB.match(page.url))


class _UnseenDialog(FileDialog):
    """Without a desktop portal, Chromium on Linux shows a GTK dialog, which never has a tree."""

    async def recognise(self) -> None:
        title = bare(self.action.window.title)
        traits = self.action.traits
        self.saves = title in traits.words("save file")
        if not self.saves and title not in traits.words("open file", "open files"):
            await super().recognise()

    def check(self, paths: list[Path]) -> None:
        if len(paths) > 1:
            advice = "it takes several files only by the screenshot's x,y; with a desktop portal, it would have one"
            raise Refused("unsupported", f"{window_line(self.action.window)} has no tree, so {advice}")

    async def answer(self, paths: list[Path]) -> None:
        action = self.action
        # Return would cancel an Open dialog, so the button is pressed by its mnemonic.
        letter = action.traits.mnemonic("_Save" if self.saves else "_Open")
        if letter is None:
            raise Refused("unsupported", f"{window_line(action.window)} has no tree; aim by the screenshot's x,y")
        await require_paste(action)
        await wait_until_still(action.call, action.window)
        await self.ask_for_path_field()
        # Typed key by key, a path gets mixed with the dialog's own completions.
        await overwrite_unseen(action, Target("the field for a path"), str(paths[0]), by_paste=True)
        await wait_until_still(action.call, action.window)
        await action.observer.new_baseline()
        await press_mnemonic(action, letter)
