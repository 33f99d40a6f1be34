"""Loading a page in a browser's window, by DevTools or through its own address bar."""

from contextlib import suppress

from pillion.contract.arguments import Navigate
from pillion.contract.errors import Refused
from pillion.contract.results import Result
from pillion.policy.addresses import as_typed
from pillion.runtime.actions.action import Action, acting
from pillion.runtime.actions.expectations import Expectation, Finding
from pillion.runtime.actions.verdict import judge
from pillion.runtime.apps import profile_of
from pillion.runtime.call import Call, Snapshot
from pillion.runtime.controls.address_bar import AddressBar, Step
from pillion.runtime.enforcement.urls import url_denial
from pillion.runtime.output.reply import Reply, take_screenshot, wants_screenshot, window_line
from pillion.runtime.waiting import poll
from pillion.tree.diff import diff
from pillion.tree.node import Node
from pillion.tree.render import quote

_STEPS: dict[str, Step] = {"back": "back", "forward": "forward", "reload": "reload"}
_LOAD_SECONDS = 30.0
_HISTORY_SECONDS = 5.0
"""How long back and forward may take to leave the page. There may be nowhere to go."""
_STILL_SECONDS = 0.15
_RESTLESS_SECONDS = 1.0
"""How long a loaded page may go on changing before it is read all the same."""


async def navigate(call: Call, args: Navigate) -> Result:
    step = _STEPS.get(args.url.strip().lower())
    url = step or _checked_url(args.url)
    if step and args.new_tab:
        raise Refused("invalid_argument", f"new_tab goes with a URL, not with {step}")
    async with acting(call, args) as action:
        bar = profile_of(call, action.window).address_bar(action)
        if bar is None:
            raise Refused("unsupported", f"{window_line(action.window)} is no browser; launch_app opens a URL in one")
        if not step and (denial := url_denial(call.checks, action.window, url, "input")):
            call.checks.refuse(denial)
        start = await action.finder.visible()
        if args.new_tab or not await action.ladder.in_page(
            "navigated", lambda pages: pages.navigate(action.window, url)
        ):
            await bar.require()
            if args.new_tab:
                await bar.open_tab()
                start = await action.finder.visible()
            await (bar.go(step) if step else bar.enter(args.url.strip()))
        arrival = _Arrival(action, bar, start, args.url.strip())
        await arrival.wait(_HISTORY_SECONDS if step in ("back", "forward") else _LOAD_SECONDS)
        outcome, summary = await judge(call, Expectation(arrival.look, is_required=False, seconds=0))
        window = next((window for window in await call.windows() if window.id == action.window.id), action.window)
        reply = Reply(call, outcome, f"{summary} ({action.ladder.route}) {window_line(window, with_app=False)}")
        reply.state(window, arrival.snapshot)
        if wants_screenshot(call, args.screenshot, by_default=False):
            reply.attach(await take_screenshot(call, window))
        return reply.result(window, route=action.ladder.route)


def _checked_url(given: str) -> str:
    url = as_typed(given)
    if not url or "\n" in given.strip() or "\t" in given:
        raise Refused("invalid_argument", f"{quote(given, 80)} is no URL, nor back, forward or reload")
    return url


class _Arrival:
    """Owns the latest tree of a window that is on its way to another page."""

    def __init__(self, action: Action, bar: AddressBar, start: Snapshot, wanted: str) -> None:
        self.snapshot = start
        self._action = action
        self._bar = bar
        self._start = start
        self._wanted = wanted

    async def wait(self, seconds: float) -> None:
        """For another page, or the same one at another address, and then until it has loaded and is still."""
        loaded_at = None
        still_since = 0.0
        async for elapsed in poll(_LOAD_SECONDS, self._action.observer.wake):
            earlier, self.snapshot = self.snapshot, await self._action.snapshot()
            if diff(earlier.items, self.snapshot.items):
                still_since = elapsed
            page = self._new_page()
            if page is None or "busy" in page.states:
                loaded_at = None
            elif loaded_at is None:
                loaded_at = elapsed
            elif elapsed > min(still_since + _STILL_SECONDS, loaded_at + _RESTLESS_SECONDS):
                return
            is_still = elapsed > still_since + _RESTLESS_SECONDS
            if page is None and (elapsed > seconds or (is_still and await self._is_interrupted())):
                return

    async def look(self) -> Finding:
        page = self._new_page()
        if page is None:
            return Finding("unmet", f"asked for {quote(self._wanted, 200)}, but no new page came")
        if self._bar.is_error_page(page):
            return Finding("flawed", f"the browser could not load {quote(self._wanted, 200)}, and shows an error")
        if "busy" in page.states:
            return Finding("flawed", f"{quote(page.url, 200)} is still loading")
        return Finding("met", f"loaded {quote(page.url, 200)}")

    def _new_page(self) -> Node | None:
        page, old = _page(self.snapshot), _page(self._start)
        if page is None or (old and (page.ref, page.url) == (old.ref, old.url)):
            return None
        # A new tab's own page may come after the address has been entered.
        comes_from_web = old is not None and old.url.startswith("http")
        return None if self._bar.is_new_tab_page(page) and not comes_from_web else page

    async def _is_interrupted(self) -> bool:
        """A question, such as whether to leave the page, or a download may take the place of a page."""
        changes = diff(self._start.items, self.snapshot.items).changed
        for item in [item for change, item in changes if change == "added"]:
            if item.node.role == "dialog":
                return True
            with suppress(Refused):
                if self._action.traits.tells_of_download(await self._action.inspect(item.node)):
                    return True
        return False


def _page(snapshot: Snapshot) -> Node | None:
    return next((item.node for item in snapshot.items if item.node.is_page), None)
