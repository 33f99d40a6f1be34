"""Whether a replayed step did what it did when it was recorded, and brought no complaint that it didn't bring then."""

from collections.abc import Sequence
from dataclasses import dataclass

from pillion.backends.model import Window
from pillion.contract.errors import Failed
from pillion.contract.results import Result
from pillion.runtime.scene import Scene
from pillion.tree.changes import Change, Shown, Sign, holders, is_error, sounds_wrong
from pillion.tree.render import quote


@dataclass(frozen=True, slots=True)
class Proof:
    """What one step expects, and the scene before it."""

    before: Scene
    shows: Sequence[Sign]
    gone: Sequence[Sign]
    alerts: Sequence[Sign]
    knows_alerts: bool
    """False for a script of version 1, which lists none. Then only an error stops it."""
    may_be_there: bool
    """Whether the step leads to a place, where the app may be already."""

    def complaint(self, since: Scene, now: Scene, *, only_errors: bool = False) -> Change | None:
        known = [*self.shows, *self.alerts]
        new = [change for change in now.changes_since(since) if change.kind == "alert"]
        unknown = [change for change in new if not any(sign.fits(change) for sign in known)]
        return next((change for change in unknown if is_error(change) or (self.knows_alerts and not only_errors)), None)

    def lack(self, now: Scene, passing: list[Shown]) -> str:
        """What does not hold yet, if anything. `passing` is what the step's own result listed, and may have gone."""
        before, after = self.before.shared_with(now), now.shared_with(self.before)
        for sign in self.shows:
            if not holders(sign, (*after, *passing)):
                return f"the window does not show {sign}, as it did when recorded"
        for sign in self.gone:
            if len(holders(sign, after)) >= max(1, len(holders(sign, before))):
                return f"the window still shows {sign}, which went when this was recorded"
        is_new = any(holders(sign, after) - holders(sign, before) for sign in self.shows)
        is_new = is_new or any(not holders(sign, after) for sign in self.shows)
        has_gone = any(holders(sign, before) for sign in self.gone)
        if (self.shows or self.gone) and not (is_new or has_gone or self.may_be_there):
            return f"nothing shows that it worked: the window was so before it ({(*self.shows, *self.gone)[0]})"
        return ""

    def stray_window(self, now: Scene, expected: Sequence[int]) -> Window | None:
        return next((window for window in now.opened_since(self.before) if window.id not in expected), None)


def passing_in(result: Result) -> list[Shown]:
    """The messages that a result lists as new."""
    new = [element for element in result.elements if element.change == "added"]
    return [Shown(element.role, element.name) for element in new if element.role in ("alert", "status", "text")]


def complaint_error(change: Change) -> Failed:
    what = f"marks {quote(change.name, 80)} as invalid" if change.state else f"says {quote(change.name, 200)}"
    return Failed("mismatch", f"the app {what}, which it did not when this was recorded")


def window_error(window: Window, scene: Scene, *, only_errors: bool) -> Failed | None:
    texts = [shown.name for shown in scene.shown.get(window.id, []) if shown.role in ("window", "text", "alert")]
    words = " ".join(dict.fromkeys(texts))
    if only_errors and not sounds_wrong(words):
        return None
    return Failed(
        "mismatch", f"a window opened that did not when this was recorded: {quote(words or window.title, 200)}"
    )
