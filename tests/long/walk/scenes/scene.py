"""What all scenes share."""

from abc import ABC, abstractmethod

from tests.long.walk.calls import send
from tests.long.walk.sight import Lost
from tests.support.desktop import eventually


def wait_or_lose(condition, seconds, what):
    try:
        return eventually(condition, seconds, what)
    except AssertionError:
        raise Lost(f"gave up waiting for {what}") from None


class Scene(ABC):
    """One app's window, with its witness."""

    is_browser = False
    navigates = 0.5
    """How often `navigate` is tried, against a weight of 9 for the other calls that name no control."""

    def __init__(self, desktop, driver, window):
        self.desktop = desktop
        self.driver = driver
        self.window = window
        self.person_window = None
        self.indices = {}
        """By control, the index that a read once gave it. It is used again, however old it is."""

    @abstractmethod
    def reset(self):
        """Puts the app back as it started."""

    @abstractmethod
    def look(self):
        """The app's `Sight`."""

    def look_when_still(self):
        """The same, once the app has handled the input that was sent."""
        return self.look()

    @abstractmethod
    def phrases(self):
        """Texts that a person can see now."""

    def held(self):
        """Texts of a long list's rows, which may not be drawn."""
        return []

    def link(self, number):
        """An address for `navigate`. An app that is no browser gets a file of the walk's own."""
        return (self.desktop.home / f"page-{number}.html").as_uri()

    def other_windows(self):
        return [window for window in self.desktop.display.stacking() if window not in (self.window, self.person_window)]

    def has_strayed(self):
        """Whether the app has gone where the witness can't follow, so that the episode must end."""
        return bool(self.other_windows())

    def close_other_windows(self):
        for window in self.other_windows():
            send(self.driver, "close_window", {"window_id": window})
        wait_or_lose(lambda: not self.other_windows(), 3, "its other windows to close")

    def wait_for_tree(self, **element):
        """A tree follows its app a moment later, and the walk is not about that moment."""
        self.driver.verify_state(window_id=self.window, timeout_ms=10_000, **element)

    def files(self):
        """Files to choose in a dialog."""
        paths = [self.desktop.home / name for name in ("minutes.txt", "summer plan.txt")]
        for path in paths:
            path.write_text(path.stem)
        return [str(path) for path in paths]
