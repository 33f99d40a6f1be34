"""Reads the values of launch settings as people write them, in a flag, a variable, the file or a keyword."""

import os
import re
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Annotated, Any, get_args, get_origin

from pydantic import TypeAdapter, ValidationError

from pillion import settings
from pillion.backends.vnc.address import parse_address
from pillion.contract.validate import suggestion
from pillion.input.keys import parse_chord
from pillion.policy.addresses import parse_place

_DESKTOPS = ("own", "private", "shared")
_NOTHING = ("", "none")
_LEAST_PIXELS = 10_000


def parse_setting(name: str, value: object, types: Mapping[str, Any] = settings.SETTING_TYPES) -> Any:
    """Raises `ValueError`, naming the setting and what it takes."""
    if name not in types:
        raise ValueError(f"there is no setting {name!r}; {suggestion(name, types)}")
    kind = types[name]
    if get_origin(kind) is tuple:
        entries = value if isinstance(value, list | tuple | set | frozenset) else [value]
        words = [word for entry in entries for word in re.split(r"[\s,]+", str(entry)) if word.lower() not in _NOTHING]
        return tuple(sorted({parse_setting(name, word, {name: get_args(kind)[0]}) for word in words}))
    if kind == settings.Desktop:
        return _desktop(str(value).strip())
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    base = get_args(kind)[0] if get_origin(kind) is Annotated else kind
    if isinstance(value, str):
        value = value.strip() if base is str else value.strip().lower()
    try:
        checked = TypeAdapter(base).validate_python(value)
    except ValidationError:
        allowed = ", ".join(get_args(base)) or {bool: "true or false", str: "text", int: "a whole number"}[base]
        raise ValueError(f"{name} can't be {value!r}; it takes {allowed}") from None
    if base is int and checked < 0:
        raise ValueError(f"{name} can't be negative")
    if name == "max_pixels" and checked < _LEAST_PIXELS:
        raise ValueError(f"max_pixels must be at least {_LEAST_PIXELS}")
    return _SYNTAXES[kind](checked) if kind in _SYNTAXES else checked


def parse_settings(given: Mapping[str, object]) -> dict[str, Any]:
    """Parses each value. One that is None counts as not given."""
    return {name: parse_setting(name, value) for name, value in given.items() if value is not None}


def settings_from(parsed: Mapping[str, Any]) -> settings.Settings:
    if parsed.get("desktop_home") and parsed.get("desktop") != "private":
        raise ValueError("desktop_home is for a private desktop; set desktop to private too")
    return settings.Settings(**{name: value for name, value in parsed.items() if (name, value) != ("desktop", "own")})


def _desktop(text: str) -> str:
    if text.lower() in _DESKTOPS:
        return text.lower()
    if text.lower().startswith("vnc:") or "@" in text:
        return str(parse_address(text))
    raise ValueError(f"desktop can't be {text!r}; it takes {', '.join(_DESKTOPS)} or vnc://HOST:PORT")


def _home(text: str) -> str:
    if text.lower() in _NOTHING:
        return ""
    if text.lower() in ("fresh", "own"):
        return text.lower()
    if not (folder := Path(text).expanduser().absolute()).is_dir():
        raise ValueError(f"desktop_home takes fresh, own, or a folder to copy; {folder} is no folder")
    return str(folder)


_SYNTAXES: dict[object, Callable[[str], str]] = {
    settings.KeyChord: lambda text: "" if text.lower() in _NOTHING else str(parse_chord(text)),
    settings.Folder: lambda text: "" if text.lower() in _NOTHING else os.path.abspath(os.path.expanduser(text)),  # noqa: PTH100, PTH111
    settings.Home: _home,
    settings.AllowedPlace: partial(parse_place, allow_dotless=True),
    settings.DeniedPlace: parse_place,
}
