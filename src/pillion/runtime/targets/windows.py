"""Decides which app and which window a call means."""

import difflib
import re
from collections.abc import Callable, Iterable
from pathlib import PureWindowsPath

from pillion.backends.model import App, Window
from pillion.contract.errors import Refused
from pillion.runtime.call import Call
from pillion.runtime.output.reply import window_line
from pillion.tree.query import folded
from pillion.tree.render import quote

_MOST_LISTED = 6


def _plain(name: str) -> str:
    return re.sub(r"\.(exe|app|desktop)$", "", folded(name))


def apps_named(apps: Iterable[App], wanted: str) -> list[App]:
    """The apps with this pid, name, id or executable; failing that, those with it as a word of their name."""
    apps, word = list(dict.fromkeys(apps)), _plain(wanted)

    def own(app: App) -> tuple[str, ...]:
        return str(app.pid or ""), _plain(app.name), _plain(app.id)

    def derived(app: App) -> tuple[str, ...]:
        # Windows paths split at both kinds of slash.
        program, bundle = PureWindowsPath(app.executable).name, app.executable.partition(".app/")[0]
        return _plain(app.executable), _plain(program), _plain(bundle), _plain(app.id).rpartition(".")[2]

    def words(app: App) -> tuple[str, ...]:
        return tuple(re.split(r"[\s._-]+", _plain(app.name)))

    tiers = ([app for app in apps if word and word in names(app)] for names in (own, derived, words))
    return next(filter(None, tiers), [])


def no_such_app(wanted: str, apps: Iterable[App], kind: str, advice: str) -> Refused:
    names = {app.name.casefold(): app.name for app in apps}
    close = difflib.get_close_matches(wanted.casefold(), names, n=3)
    hint = f"did you mean {' or '.join(quote(names[name], 60) for name in close)}? " if close else ""
    return Refused("not_found", f"no {kind} app is called {quote(wanted, 80)}; {hint}{advice}")


def windows_of(call: Call, windows: list[Window], app: str) -> list[Window]:
    launched = call.session.launched
    running = dict.fromkeys(window.app for window in windows)
    named = apps_named([*running, *(own for own in launched if launched[own] in running)], app)
    apps = [launched.get(own, own) for own in named]
    if not apps:
        _refuse_withheld(call, lambda window: bool(apps_named([window.app], app)))
        raise no_such_app(app, running, "running", f"launch_app starts one. {_open_windows(windows)}")
    return [window for window in windows if window.app in apps]


def _open_windows(windows: list[Window]) -> str:
    """So that a wrong guess costs no more than a list would have."""
    if not windows or len(windows) > _MOST_LISTED:
        return "list_apps shows what runs"
    return "These are open:" + "".join(f"\n{window_line(window)}" for window in windows)


async def find_window(
    call: Call, app: str | None, window_id: int | None, element_index: int | None = None
) -> tuple[Window, list[Window]]:
    """The window that the arguments mean, and the list of all windows."""
    windows = await call.windows()
    candidates = windows if app is None else windows_of(call, windows, app)
    _refuse_withheld(call, lambda window: window.id == window_id)
    if element_index is not None:
        shown = call.session.index.get(element_index)
        if shown is None:
            if element_index in call.session.index.issued:
                raise Refused("stale_element", f"[{element_index}] was seen too long ago; read the window again")
            raise Refused("not_found", f"this session has no element [{element_index}]; get_app_state gives indices")
        if all(window.id != shown.window_id for window in windows):
            raise Refused("stale_element", f"the window of [{element_index}] has closed; read the app again")
        if window_id not in (None, shown.window_id) or all(window.id != shown.window_id for window in candidates):
            raise Refused("invalid_argument", f"[{element_index}] is in another window: window_id={shown.window_id}")
        window_id = shown.window_id
    if window_id is not None:
        return _by_id(candidates, window_id, app), windows
    if app is None:
        raise Refused("invalid_argument", f"say which window: app or window_id. {_open_windows(windows)}")
    if len({window.app.id for window in candidates}) > 1:
        listed = "".join(f"\n{window_line(window)}" for window in candidates[:10])
        raise Refused("ambiguous", f"{quote(app, 80)} fits several apps; give a window_id{listed}")
    last_read = list(call.views)

    def rank(window: Window) -> tuple[int, bool, bool]:
        return last_read.index(window.id) if window.id in last_read else -1, not window.popup, not window.hidden

    chosen = max(candidates, key=rank)
    return blocking_dialog(chosen, windows, any_owner=True) or chosen, windows


def blocking_dialog(window: Window, windows: list[Window], *, any_owner: bool = False) -> Window | None:
    """The modal dialog that blocks this window, if any. Of nested dialogs, the innermost."""
    dialogs = [
        other
        for other in windows
        if other.modal
        and other.id not in (window.id, window.owner)
        and (other.owner == window.id or (any_owner and other.app == window.app and not window.modal))
    ]
    if not dialogs:
        return None
    return blocking_dialog(dialogs[0], [other for other in windows if other.id != window.id]) or dialogs[0]


def _refuse_withheld(call: Call, meant: Callable[[Window], bool]) -> None:
    for window, denial in call.checks.withheld.items():
        if meant(window):
            call.checks.target = window
            call.checks.refuse(denial)


def _by_id(windows: list[Window], window_id: int, app: str | None) -> Window:
    for window in windows:
        if window.id == window_id:
            return window
    owner = f"{quote(app, 80)} has" if app else "there is"
    raise Refused("not_found", f"{owner} no window {window_id}; it may have closed, and list_apps shows the others")
