"""One request to the system's keyring, as JSON on standard input, and its answer on standard output.

It is a process of its own, since a keyring may never answer, and finds its bus only in the environment.
"""

import json
import sys
from contextlib import closing, suppress

import keyring
from keyring.errors import KeyringError, KeyringLocked, NoKeyringError, PasswordDeleteError

_SERVICE = "pillion"
_MISSING = (
    "there is no keyring; on Linux, install gnome-keyring, KWallet or KeePassXC, and have it running in your session"
)
_LOCKED = "the keyring is locked; the user unlocks it"


def _refuse_if_locked() -> None:
    """A Secret Service would ask for its password, in a window that takes the person's focus."""
    if type(keyring.get_keyring()).__module__.endswith((".SecretService", ".chainer")) and sys.platform == "linux":
        import secretstorage

        with suppress(secretstorage.SecretStorageException), closing(secretstorage.dbus_init()) as bus:
            if secretstorage.Collection(bus).is_locked():
                raise KeyringLocked


def _answer(verb: str, name: str, text: str) -> str | None:
    if verb == "get":
        _refuse_if_locked()
    elif verb == "set":
        keyring.set_password(_SERVICE, name, text)
    else:
        with suppress(PasswordDeleteError):
            keyring.delete_password(_SERVICE, name)
    return keyring.get_password(_SERVICE, name)


def main() -> None:
    try:
        reply = {"text": _answer(*json.load(sys.stdin))}
    except NoKeyringError:
        reply = {"error": _MISSING}
    except KeyringLocked:
        reply = {"error": _LOCKED}
    except KeyringError as error:
        reply = {"error": f"the keyring does not work: {error}"}
    json.dump(reply, sys.stdout)


if __name__ == "__main__":
    main()
