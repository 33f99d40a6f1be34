"""The launch settings. Each is declared here and nowhere else.

A field of `Settings` becomes a flag, a `PILLION_*` variable, a key of `config.toml` and a keyword of `Driver`. Its type
says how `settings_parser.py` reads it, and its docstring is the flag's help. After adding one, run
`scripts/generate.py` for the SDK's type hints, and describe it in docs/configuration.md.
"""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

Mode = Literal["standard", "bounded", "unrestricted"]
Foreground = Literal["allow", "ask", "never"]
Approve = Literal["apps", "risky"]

# Text with a syntax of its own.
Desktop = Annotated[str, "desktop"]
KeyChord = Annotated[str, "key chord"]
File = Annotated[str, "file"]
Folder = Annotated[str, "folder"]
Home = Annotated[str, "fresh, or a folder"]
AllowedPlace = Annotated[str, "zone, network or host to allow"]
DeniedPlace = Annotated[str, "zone, network or host to deny"]

Consent = Annotated[bool, "consent"]
"""A switch that lets agents do more. It has no `--no-` flag, and is an error in `config.toml`."""


@dataclass(frozen=True, slots=True)
class Settings:
    """What is fixed when Pillion starts. No tool can change it. None stands for the default that is described."""

    desktop: Desktop | None = None
    """own (the default); private, which ends with Pillion; shared, which `pillion desktop` runs; or vnc://HOST:PORT."""
    screenshots: Literal["auto", "always", "never"] = "auto"
    """When a result has a screenshot: auto (the default), always or never."""
    max_pixels: int = 1_150_000
    """The most pixels in a screenshot. The default is 1150000, which models take without shrinking it again."""
    borrow: bool = True
    """Whether the pointer or the focus may be borrowed for an instant. On by default."""
    guard: Literal["foreground", "always", "never"] = "foreground"
    """The actions during which your keyboard and mouse are blocked: foreground (the default), always or never."""
    stop_key: KeyChord = "ctrl+alt+shift+Escape"
    """The chord that pauses Pillion, or none. The default is ctrl+alt+shift+Escape."""
    cursor: bool = True
    """Whether the agent's cursor is drawn. On by default."""
    ocr: bool = True
    """Whether text is read from the picture where the tree lacks it. On by default, with the ocr extra."""
    max_steps: int = 10_000
    """The calls that one session may make. The default is 10000; 0 sets no limit."""
    session_idle: int = 1800
    """The seconds without a call after which a session is cleared. The default is 1800; 0 is never."""
    trace: Folder = ""
    """A folder in which to record each call, for `pillion trace`."""
    permission_mode: Mode | None = None
    """standard (the default), bounded or unrestricted (the default if approvals are bypassed)."""
    capability_manifest: File = ""
    """A YAML file that names all that is allowed. Bounded mode needs one."""
    approve_capability_manifest: Consent = False
    """Confirms that you have read the manifest."""
    dangerously_bypass_approvals: Consent = False
    """Unrestricted mode: removes the built-in rules, but no policy file."""
    foreground: Foreground | None = None
    """Real input: allow (the default), ask or never (the default in bounded mode)."""
    approve: tuple[Approve, ...] = ()
    """What to ask you about first: apps, risky, or both with a comma between."""
    allow_urls: tuple[AllowedPlace, ...] = ()
    """Exceptions to the built-in URL rule: private, link_local, a network or a host."""
    deny_urls: tuple[DeniedPlace, ...] = ()
    """More addresses to deny: loopback, public, a network or a host."""
    allow_applescript: Consent = False
    """On macOS, offers run_applescript, which can do all that you can."""
    desktop_home: Home = ""
    """A private desktop's home: fresh, a folder to copy, or own. By default it has your folders, not your settings."""
    devtools: Literal["off", "attach", "launch"] | None = None
    """Chromium's DevTools: off, attach (the default), or launch (the default on Pillion's own desktops)."""
    libreoffice: bool = True
    """Whether LibreOffice's documents are reached through its own API. On by default, on Linux only."""

    @property
    def remote(self) -> bool:
        return (self.desktop or "").startswith("vnc://")


SETTING_TYPES: dict[str, Any] = {
    name: get_args(hint)[0] if get_origin(hint) is Union else hint
    for name, hint in get_type_hints(Settings, include_extras=True).items()
}
"""The type of each setting, without its `| None`."""
