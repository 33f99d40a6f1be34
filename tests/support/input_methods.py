"""IBus and fcitx5 on a test desktop, each with a Korean, a Chinese and a Japanese engine; and uim, with Japanese."""

import subprocess
from typing import NamedTuple

from tests.support.desktop import eventually

KEYCODES = dict(zip("qwertyuiop", range(24, 34), strict=True)) | dict(zip("asdfghjkl", range(38, 47), strict=True))
KEYCODES |= dict(zip("zxcvbnm", range(52, 59), strict=True)) | {" ": 65, "\n": 36}


class Word(NamedTuple):
    """The keys of a word, in two halves, and the text that they give only if nothing comes between them."""

    start: str
    end: str
    text: str


WORDS = {
    "hangul": Word("gk", "srmf ", "한글 "),
    "pinyin": Word("nih", "ao ", "你好"),
    "anthy": Word("nih", "onn\n", "にほん"),
}
_SETTINGS = """
[org/freedesktop/ibus/engine/hangul]
initial-input-mode='hangul'
[org/freedesktop/ibus/engine/anthy/common]
input-mode=0
"""
_PROFILE = """
[Groups/0]
Name=Default
Default Layout=us
DefaultIM={0}
[Groups/0/Items/0]
Name=keyboard-us
[Groups/0/Items/1]
Name={0}
[GroupOrder]
0=Default
"""
_UIM_SETTINGS = """
(define default-im-name 'anthy-utf8)
(define default-widget_anthy_utf8_input_mode 'action_anthy_utf8_hiragana)
"""


def start_input_method(desktop, framework, engine):
    """Apps that start from now on use it."""
    module = {"IBus": "ibus", "fcitx5": "fcitx", "uim": "uim"}[framework]
    desktop.environ |= {"GTK_IM_MODULE": module, "QT_IM_MODULE": module, "XMODIFIERS": f"@im={module}"}
    config = desktop.home / ".config"

    def ask(*command):
        return desktop.run(*command, check=False, stderr=subprocess.DEVNULL).strip()

    if framework == "IBus":
        name = {"pinyin": "libpinyin"}.get(engine, engine)
        (config / "glib-2.0/settings").mkdir(parents=True, exist_ok=True)
        (config / "glib-2.0/settings/keyfile").write_text(_SETTINGS)
        options = ["--xim", "--panel", "disable", "--emoji-extension", "disable"]
        desktop.start("ibus-daemon", *options, env={"GSETTINGS_BACKEND": "keyfile", "PATH": "/usr/bin:/bin"})

        def is_chosen():
            ask("ibus", "engine", name)
            return ask("ibus", "engine") == name

        eventually(is_chosen, 40, "IBus")
    elif framework == "uim":
        # It takes the home folder from the user's account, not from HOME.
        (settings := desktop.home / ".uim").write_text(_UIM_SETTINGS)
        desktop.environ["LIBUIM_USER_SCM_FILE"] = str(settings)
    else:
        (config / "fcitx5").mkdir(exist_ok=True)
        (config / "fcitx5/profile").write_text(_PROFILE.format(engine))
        (config / "fcitx5/config").write_text("[Behavior]\nActiveByDefault=True\n")
        desktop.start("fcitx5", "--disable", "wayland,notificationitem,notifications,cloudpinyin")
        has_owner = ["--dest=org.freedesktop.DBus", "/", "org.freedesktop.DBus.NameHasOwner", "string:org.fcitx.Fcitx5"]
        eventually(lambda: "true" in ask("dbus-send", "--print-reply", *has_owner), 40, "fcitx5")
