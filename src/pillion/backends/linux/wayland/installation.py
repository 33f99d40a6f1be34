"""What GNOME and KWin need installed before they let Pillion in: a shell extension, or a desktop file."""

import ast
import filecmp
import json
import re
import shutil
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

_UUID = "pillion@pillion.github.io"
_ENABLED = ("org.gnome.shell", "enabled-extensions")
_LIBRARIES = ("Clutter", "Gio", "GLib", "Meta", "Shell", "St")
_MODULES_SINCE = 45
_GRANT = (
    "X-KDE-DBUS-Restricted-Interfaces=org.kde.KWin.ScreenShot2\n"
    "X-KDE-Wayland-Interfaces=org_kde_kwin_fake_input,org_kde_kwin_keystate\n"
)
_COPY = "X-Pillion-Copy=true\n"
"""Marks a copy of another desktop file, by which an earlier release gave the grant to all of Python."""


def desktop_of(environ: Mapping[str, str]) -> str | None:
    """`GNOME` or `KDE`, if this is a Wayland session of either."""
    names = environ.get("XDG_CURRENT_DESKTOP", "").upper().split(":")
    wayland = environ.get("WAYLAND_DISPLAY") or environ.get("XDG_SESSION_TYPE") == "wayland"
    return next((name for name in ("GNOME", "KDE") if wayland and name in names), None)


def needed(environ: Mapping[str, str]) -> str | None:
    """What this session lacks, if anything."""
    files = _files(environ)
    current = all(path.is_file() and _code(path.read_text("utf-8")) == _code(text) for path, text in files.items())
    if desktop_of(environ) == "GNOME" and not (current and _UUID in _enabled(environ)):
        return "GNOME lists, shows and operates windows only through Pillion's shell extension."
    if desktop_of(environ) == "KDE" and (kwin_program(environ) is None or _wide_grants(environ)):
        current = False
    return None if current else "KWin gives screenshots and input only to a program that a desktop file names."


def install(environ: Mapping[str, str]) -> str:
    """Says what was done, and what is left for the person. Raises `OSError`."""
    for path, text in (files := _files(environ)).items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
    if desktop_of(environ) == "GNOME":
        _run(environ, "gsettings", "set", *_ENABLED, repr(list(dict.fromkeys([*_enabled(environ), _UUID]))))
        return f"Installed the GNOME Shell extension in {_extension(environ)}. Log out and in again to load it."
    if not files:
        return "This desktop needs nothing installed."
    _copy_program(environ)
    for path in _wide_grants(environ):
        path.unlink()
    for builder in ("kbuildsycoca6", "kbuildsycoca5"):
        with suppress(OSError):
            _run(environ, builder)
    return (
        f"Wrote {_entry(environ)}. It lets {_own_program(environ)}, a copy of Python, take screenshots and send input."
    )


def remove(environ: Mapping[str, str]) -> str | None:
    if _extension(environ).is_dir():
        with suppress(OSError):
            rest = [name for name in _enabled(environ) if name != _UUID]
            _run(environ, "gsettings", "set", *_ENABLED, repr(rest))
    folders = _extension(environ), _own_program(environ).parents[1]
    files = _entry(environ), *_wide_grants(environ)
    found = [path for path in (*folders, *files) if path.exists()]
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)
    for path in files:
        path.unlink(missing_ok=True)
    return f"Removed {' and '.join(map(str, found))}." if found else None


def _code(text: str) -> str:
    """Without comment lines, so that an installed extension stays current until its code changes."""
    return re.sub(r"(?m)^ *//.*\n", "", text)


def _data(environ: Mapping[str, str]) -> Path:
    return Path(environ.get("XDG_DATA_HOME") or Path(environ.get("HOME") or Path.home(), ".local/share"))


def _extension(environ: Mapping[str, str]) -> Path:
    return _data(environ) / "gnome-shell/extensions" / _UUID


def _entry(environ: Mapping[str, str]) -> Path:
    return _data(environ) / "applications/io.github.pillion.desktop"


def kwin_program(environ: Mapping[str, str]) -> Path | None:
    """The copy of this Python that has KWin's grant, if there is one."""
    with suppress(OSError):
        if filecmp.cmp(sys.executable, _own_program(environ)):
            return _own_program(environ)
    return None


def _own_program(environ: Mapping[str, str]) -> Path:
    return (_data(environ) / "pillion-kwin/bin").resolve() / "pillion-kwin"


def _copy_program(environ: Mapping[str, str]) -> None:
    program = _own_program(environ)
    shutil.rmtree(program.parents[1], ignore_errors=True)
    program.parent.mkdir(parents=True)
    shutil.copy2(sys.executable, program)
    # Some builds of Python find their library from where their program is.
    (program.parents[1] / "lib").symlink_to(Path(sys.base_prefix, "lib"))


def _wide_grants(environ: Mapping[str, str]) -> list[Path]:
    return [path for path in _entry(environ).parent.rglob("*.desktop") if _COPY in _text(path)]


def _text(path: Path) -> str:
    try:
        return path.read_text("utf-8", "replace")
    except OSError:
        return ""


def _files(environ: Mapping[str, str]) -> dict[Path, str]:
    if desktop_of(environ) == "KDE":
        about = f'Type=Application\nName=Pillion\nNoDisplay=true\nExec="{_own_program(environ)}"\n'
        return {_entry(environ): f"[Desktop Entry]\n{about}{_GRANT}"}
    if desktop_of(environ) != "GNOME":
        return {}
    version = _shell_version(environ)
    metadata = {"uuid": _UUID, "name": "Pillion", "description": "Lets Pillion list, show and operate windows."}
    body = Path(__file__).with_name("extension.js").read_text("utf-8")
    if version >= _MODULES_SINCE:
        head = "".join(f"import {name} from 'gi://{name}';\n" for name in _LIBRARIES)
        head += "import * as Main from 'resource:///org/gnome/shell/ui/main.js';\n"
        tail = "export default Pillion;\n"
    else:
        head = f"const {{{', '.join(_LIBRARIES)}}} = imports.gi;\nconst Main = imports.ui.main;\n"
        tail = "function init() { return new Pillion(); }\n"
    return {
        _extension(environ) / "metadata.json": json.dumps(metadata | {"shell-version": [str(version)]}),
        _extension(environ) / "extension.js": f"{head}\n{body}\n{tail}",
    }


def _shell_version(environ: Mapping[str, str]) -> int:
    with suppress(OSError):
        if found := re.search(r"\d+", _run(environ, "gnome-shell", "--version")):
            return int(found[0])
    return _MODULES_SINCE


def _enabled(environ: Mapping[str, str]) -> list[str]:
    return list(ast.literal_eval(_run(environ, "gsettings", "get", *_ENABLED).removeprefix("@as").strip()))


def _run(environ: Mapping[str, str], *command: str) -> str:
    try:
        return subprocess.run(command, env=environ, capture_output=True, text=True, check=True, timeout=20).stdout
    except subprocess.SubprocessError as error:
        raise OSError(str(error)) from None
