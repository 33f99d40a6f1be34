"""Where a secret may be written. Pure."""

from pydantic import BaseModel

from pillion.backends.model import App
from pillion.policy.addresses import origin_of
from pillion.policy.builtin import is_browser
from pillion.policy.rules import Program
from pillion.tree.node import Node


class Binding(BaseModel, frozen=True, defer_build=True):
    """An origin, or else an app. Every part that is given must fit exactly."""

    origin: str = ""
    executable: str = ""
    app_id: str = ""
    """It tells apart the apps that one interpreter runs."""

    def __str__(self) -> str:
        return self.origin or self.executable + (f" ({self.app_id})" if self.app_id else "")

    def allows(self, place: "Binding | None") -> bool:
        if place is None or (place.origin, place.executable) != (self.origin, self.executable):
            return False
        return self.app_id in ("", place.app_id)


def web_origin(url: str) -> str:
    """The origin in its canonical spelling. Empty unless it is an http or https address."""
    scheme, host, port = origin_of(url)
    if scheme not in ("http", "https") or not host or not url.lower().startswith(scheme):
        return ""
    return f"{scheme}://{f'[{host}]' if ':' in host else host}" + (f":{port}" if port else "")


def place_of(app: App, holders: list[Node]) -> Binding | None:
    """The place of a field, given what holds it, the nearest first. None where no secret may go."""
    frames = [node for node in holders if node.role == "document"]
    if frames and (origin := web_origin(frames[0].url)):
        return Binding(origin=origin)
    # A frame with no address of its own, such as `about:blank`, may have been filled by any page around it.
    is_from_web = any(web_origin(frame.url) for frame in frames)
    if is_from_web or not app.executable or is_browser(Program(app.name, app.id, app.executable)):
        return None
    return Binding(executable=app.executable, app_id=app.id)
