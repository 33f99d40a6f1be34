"""Qt 5 and Qt 6."""

from pillion.backends.linux.atspi.accessible import Accessible
from pillion.backends.linux.atspi.frame import Frame
from pillion.backends.linux.atspi.profiles.default import Profile


class Qt(Profile):
    async def finish(self, frame: Frame, everything: list[Accessible], *, whole: bool) -> None:
        """A button that passes its focus on to a text area is FOCUSED whenever that is."""
        focused = [seen.node for seen in everything if "focused" in seen.node.states]
        if not any(node.role == "text_area" for node in focused):
            return
        for node in focused:
            if node.role == "button":
                node.states -= {"focused"}
