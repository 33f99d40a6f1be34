"""What a trace may keep of a call. Pure.

Whether keys will land in a password field can't always be known beforehand: a terminal or a window with no tree never
says. But a secure field never gives its value, so text that was read back went somewhere else. Only that is kept.
"""

import re
from collections.abc import Collection, Mapping

from pillion.contract.results import Result
from pillion.input.keys import parse_chord
from pillion.runtime.secrets import WITHHELD

_CONTENT = ("text", "value", "prefix", "suffix", "key", "keys", "code", "script", "arguments")
_NEVER = ("js", "run_applescript", "clipboard_read", "clipboard_write")
"""A script or the clipboard may hold what a later call types."""
_QUOTED = re.compile(r"""(\[\d+\] \w+ )?(?:"(?:[^"\\]|\\.)*"|(?<!\w)'(?:[^'\\]|\\.)*')""")
# With Alt, or Ctrl and Alt, many layouts type a character too.
_TYPING = ({"shift"}, {"shift", "alt"}, {"shift", "ctrl", "alt"})


def redacted(
    tool: str, arguments: Mapping[str, object] | None, result: Result | None, read_back: Collection[str] = ()
) -> tuple[dict[str, object], str]:
    """The arguments and the result's text. A malformed call has no arguments, and a cancelled one no result."""
    text = result.text if result else ""
    if arguments is not None and tool not in _NEVER and _is_public(arguments, result):
        return dict(arguments), text
    kept = {name: WITHHELD if name in _CONTENT else value for name, value in (arguments or {}).items()}
    if isinstance(fields := kept.get("fields"), list):
        pairs = (field.split("=", 1) for field in fields)
        kept["fields"] = [f"{name}={value if value in read_back else WITHHELD}" for name, value in pairs]
    if result and tool in _NEVER:
        return kept, f"{result.outcome}{f' {result.code}' if result.code else ''}: {WITHHELD}"
    # The first line describes the call, and may quote its arguments. The rest is what the app shows.
    headline, newline, rest = text.partition("\n")
    headline = re.sub(r"(?<=\bpressed )\S+", WITHHELD, headline)
    return kept, _QUOTED.sub(lambda quoted: quoted[0] if quoted[1] else WITHHELD, headline) + newline + rest


def _is_public(arguments: Mapping[str, object], result: Result | None) -> bool:
    if keys := arguments.get("keys") or arguments.get("key"):
        chord = parse_chord("+".join(keys) if isinstance(keys, list) else str(keys))
        character = len(chord.key) == 1 or (chord.key.startswith("KP_") and chord.key != "KP_Enter")
        return not (character and chord.modifiers | {"shift"} in _TYPING)
    if "fields" in arguments:
        return False
    read_back = result is not None and result.outcome in ("confirmed", "satisfied") and not arguments.get("absent")
    return read_back or not arguments.keys() & set(_CONTENT)
