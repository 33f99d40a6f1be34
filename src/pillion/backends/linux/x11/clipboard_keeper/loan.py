"""When an app can no longer be about to ask for a paste that it was sent. Pure."""

from dataclasses import dataclass

from pillion.backends.linux.x11.selection import Content

_QUIET_SECONDS = 0.25
_NEXT_FETCH_SECONDS = 1.0
"""An app may fetch several times for one paste."""


@dataclass(slots=True)
class Loan:
    """What one app gets in place of the person's content. No time limit ends it, as an app may be stalled for long."""

    content: Content
    selections: set[int]
    proxy: int | None
    is_held: bool = True
    """Whether the call that made it is still under way."""
    has_earlier_paste: bool = False
    """Whether it has taken the place of a loan that was not over."""
    fetched_at: float | None = None
    stalled_at: float = 0
    """When the app was last seen unable to read its events, or the call ended."""

    def is_under_way(self, now: float) -> bool:
        """Whether the app may be in the middle of its paste. One that has never asked may have ignored it."""
        return self.is_held or (self.fetched_at is not None and not self.is_over(now, has_focus=False))

    def may_end(self, *, has_focus: bool) -> bool:
        """Whether time alone can end it. Through a proxy, a fetch can't be told from another app's."""
        return not self.is_held and (has_focus or self.fetched_at is not None or self.proxy is not None)

    def is_over(self, now: float, *, has_focus: bool) -> bool:
        """An app that has the focus is the person's again, and their own pastes there must work."""
        if not self.may_end(has_focus=has_focus):
            return False
        is_quiet = now > self.stalled_at + _QUIET_SECONDS
        has_stopped_fetching = self.fetched_at is not None and now > self.fetched_at + _NEXT_FETCH_SECONDS
        if self.proxy is not None:
            # Until it ends, the person's own pastes get it too.
            return is_quiet
        if has_focus:
            return is_quiet or has_stopped_fetching
        # An app that was stalled between two fetches needs as long again, from when it went on.
        return has_stopped_fetching and now > self.stalled_at + _NEXT_FETCH_SECONDS
