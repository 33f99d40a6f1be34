"""Chooses, from all that a step changed, the few things that a replay is to expect. Pure.

The best sign has an argument in it, as only this run can have caused it. Next come what the app says, its new
controls, and last its data, of which only the kind is expected.
"""

from pillion.runtime.records.parameters import Parameters
from pillion.tree.changes import Change, Kind

_MOST = 2
_FIXTURES = ("button", "dialog", "text_field")
_FALLBACKS: tuple[Kind, ...] = ("control", "state", "emptied", "value", "content")

Written = dict[str, object]


def expected_of(changes: list[Change], parameters: Parameters, *, is_read_back: bool) -> dict[str, list[Written]]:
    """`shows`, `gone`, and the `alerts` that may come besides. A step that is read back needs no other sign."""
    shows = [] if is_read_back else _shows(changes, parameters)
    gone = (
        []
        if is_read_back or any(_is_telling(change, parameters) for change in shows)
        else _gone(changes, parameters, shows)
    )
    alerts = [change for change in changes if change.kind == "alert" and change not in shows]
    chosen = {"shows": shows, "gone": gone, "alerts": alerts}
    return {part: [_written(change, parameters) for change in listed] for part, listed in chosen.items() if listed}


def _follows(change: Change, parameters: Parameters) -> bool:
    return bool(parameters.pattern(change.name).values)


def _is_telling(change: Change, parameters: Parameters) -> bool:
    return change.kind in ("alert", "message", "control") or _follows(change, parameters)


def _shows(changes: list[Change], parameters: Parameters) -> list[Change]:
    def of(*kinds: Kind) -> list[Change]:
        return [change for change in changes if change.kind in kinds]

    announced = [change for change in of("alert") if change.state is None][:_MOST]
    following = [change for change in of("message", "control", "content", "state") if _follows(change, parameters)]
    if following:
        # A sentence about the value says more than the value alone, which an app may show before it has stored it.
        # A status bar or a title may only name what is selected, which can differ from run to run.
        following.sort(key=lambda change: (change.role in ("status", "window"), change.kind != "message"))
        return announced + following[:1]
    if said := announced or of("message")[:_MOST]:
        # A message may be left over from the run before, while a form is emptied each time.
        return said + of("emptied")[:1]
    for kind in _FALLBACKS:
        if found := of(kind):
            # A heading, a link or a title may be data.
            return [min(found, key=lambda change: change.role in ("heading", "link", "window"))]
    return []


def _gone(changes: list[Change], parameters: Parameters, shows: list[Change]) -> list[Change]:
    gone = [change for change in changes if change.kind == "gone" and change.role != "window"]
    following = [change for change in gone if _follows(change, parameters)]
    return (following or ([] if shows else sorted(gone, key=lambda change: change.role not in _FIXTURES)))[:1]


def _written(change: Change, parameters: Parameters) -> Written:
    is_data = change.kind == "content" or (change.kind == "gone" and change.role not in _FIXTURES)
    sign: Written = {"role": change.role}
    if not is_data or _follows(change, parameters):
        sign["name"] = change.name if change.kind in ("value", "emptied") else parameters.loose(change.name)
    if change.kind == "emptied":
        sign["value"] = ""
    if change.state:
        sign["state"] = change.state
    return sign
