"""The facts behind the built-in rules: which apps hold secrets, which are browsers, and which files are programs."""

import os
import re
import stat
from functools import lru_cache
from pathlib import Path, PureWindowsPath

from pillion.policy.rules import Program

_SENSITIVE_APPS = {
    "a password manager": (
        r"1password|onepassword\w*|bitwarden|keepass\w*|lastpass|dashlane|enpass|nordpass|roboform|keeweb|buttercup"
        r"|proton.?pass|keeper.?password.?manager|keepersecurity|strongbox|macpass|qtpass|pwsafe|password.?safe"
        r"|authy|authenticator|^passwords$|com\.apple\.passwords\S*|org\.gnome\.world\.secrets"
    ),
    "a keyring": r"seahorse|gnome.keyring\w*|kwallet\w*|ksecretd|keychain.?access|kleopatra|^credwiz$",
    "an authorisation prompt": (
        r"\w*polkit\w*|\w*policykit\w*|pkexec|gksu\w*|kdesu\w*|lxqt.sudo|gcr.prompter|pinentry\w*|\w*askpass"
        r"|securityagent\w*|coreautha|coreauthui|localauthentication|authorizationhost|usernotificationcenter"
        r"|universalaccessauthwarn|com\.apple\.coreservices\.uiagent|^consent$|credentialuibroker|sechealthui"
    ),
    "a login or lock screen": (
        r"loginwindow|logonui|lockapp|winlogon|\w*screensaver\w*|kscreenlocker\w*|\w*greeter|light.locker|xsecurelock"
        r"|^(?:gdm3?|sddm|lightdm|i3lock|swaylock|hyprlock|slock|xlock)$"
    ),
}
_BROWSERS = re.compile(
    r"\b(?:firefox|librewolf|waterfox|floorp|seamonkey|chromium|google.chrome|msedge|microsoft.edge|edgemac|brave"
    r"|vivaldi|opera|safari|epiphany|falkon|konqueror|qutebrowser|midori|thebrowser|(?:tor|zen|mullvad).?browser)\b"
    r"|^(?:chrome|zen|orion)$"
)
PASSWORD_PAGES = re.compile(
    r"(?i)about:logins|\w+://(?:password-manager|settings/(?:autofill/)?passwords|wallet/passwords)"
    r"|https://passwords\.google\.com"
)
DEBUGGING_PAGES = re.compile(r"(?i)(?:about:|(?!https?:|file:)\w+:/*)(?:inspect|debugging)\b|(?:chrome-)?devtools:")
"""The pages that turn remote debugging on, and the developer tools, whose console runs script."""
DEBUGGING_QUESTION = "allow remote debugging?"
_LAUNCHERS = """
    app appimage application appref-ms appx bat cmd com command cpl deb desktop dll dmg exe fileloc flatpakref hta
    inetloc jar jnlp jse lnk mobileconfig mpkg msc msi msix pif pkg prefpane ps1 reg rpm run scf scpt scptd scr
    settingcontent-ms sh snap terminal tool url vbe vbs webloc workflow wsf wsh
"""
_PROGRAM_STARTS = (b"\x7fELF", b"MZ\x90", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"[Desktop Entry]")


def names_of(app: Program) -> tuple[str, ...]:
    # PureWindowsPath splits at both kinds of slash, so it serves on every platform.
    program = PureWindowsPath(app.executable).name.casefold().removesuffix(".exe")
    return app.id.casefold(), app.name.casefold(), program


@lru_cache(maxsize=1024)
def sensitive_kind(app: Program) -> str | None:
    """Describes an app that agents are kept out of, such as "a keyring". Gives None for any other app."""
    for kind, pattern in _SENSITIVE_APPS.items():
        if any(re.search(rf"\b(?:{pattern})\b", name) for name in names_of(app)):
            return kind
    return None


@lru_cache(maxsize=1024)
def is_browser(app: Program) -> bool:
    return any(_BROWSERS.search(name) for name in names_of(app))


def why_not_a_document(path: Path) -> str | None:
    """Why opening this path might run it rather than display it. An ordinary folder counts as a document."""
    if (ending := path.name.rstrip(". ").rpartition(".")[2].lower()) in _LAUNCHERS.split() and "." in path.name:
        return f"this file ends in .{ending}"
    try:
        if not stat.S_ISREG(mode := path.stat().st_mode):
            return None if stat.S_ISDIR(mode) else "this is a device, a pipe or a socket"
        with path.open("rb") as file:
            if file.read(16).startswith(_PROGRAM_STARTS):
                return "this file starts like one"
    except OSError as error:
        return f"this file can't be read: {error.strerror}"
    # Plain text is no exception: a terminal or a file manager runs it as a shell script.
    if os.name == "posix" and mode & 0o111:
        remedy = "the user can clear that with `chmod a-x`, or copy the file off a drive that marks every file so"
        return f"this file's mode, {stat.S_IMODE(mode):04o}, marks it as executable; {remedy}"
    return None
