"""`pillion secret`: passwords that an agent can use, and never sees."""

import getpass
import os
import re
import shutil
import sys
from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from pillion.backends import model, native
from pillion.contract.arguments import SECRET_NAME
from pillion.contract.errors import Refused
from pillion.frontends.cli.flags import usage_error
from pillion.policy.addresses import as_typed
from pillion.policy.builtin import is_browser
from pillion.policy.rules import Program
from pillion.runtime.targets.windows import apps_named
from pillion.runtime.vault.bindings import Binding, web_origin
from pillion.runtime.vault.store import Secret, Store, listed

_SHORTEST, _LONGEST = 4, 1000
"""A shorter one would be withheld from ordinary words, which gives it away."""

app = App(name="secret", help="Keep passwords in the system's keyring, for an agent that never sees them.")


@app.default
@app.command(name="list")
def show() -> None:
    """List the secrets, each with where it may be written."""
    print("\n".join(f"{name}  {binding}" for name, binding in listed().items()) or "There are no secrets.")


@app.command(name="set")
def store(name: str, /, *, place: Annotated[str, Parameter(name="--for")]) -> None:
    """Store a secret. Its value is asked for, or read from standard input.

    Args:
        name: What the agent calls it.
        place: The one origin, such as https://example.com, or the one app, by its path or name, that may get it.
    """
    if not re.fullmatch(SECRET_NAME, name := name.strip().lower()):
        usage_error("a secret's name has up to 64 letters, digits, dots and dashes")
    binding = _binding(place.strip())
    native.run(Store(os.environ).set(name, Secret(binding=binding, value=_value())))
    print(f"Stored {name}, for {binding}.")


@app.command
def remove(name: str, /) -> None:
    """Take a secret out of the keyring.

    Args:
        name: As `pillion secret` lists it.
    """
    if (name := name.strip().lower()) not in listed():
        sys.exit(f"pillion: there is no secret {name!a}; `pillion secret` lists them")
    native.run(Store(os.environ).remove(name))
    print("Removed.")


def _value() -> str:
    if sys.stdin.isatty():
        value = getpass.getpass("The secret: ")
    else:
        value = sys.stdin.read(_LONGEST + 3).removeprefix("\ufeff").removesuffix("\n").removesuffix("\r")
    if not (_SHORTEST <= len(value) <= _LONGEST and value.isprintable()):
        usage_error(f"a secret is one line of {_SHORTEST} to {_LONGEST:,} characters, with no tab")
    return value


def _binding(place: str) -> Binding:
    if "://" in place:
        return Binding(origin=web_origin(place) or usage_error(f"{place!a} is no http or https address"))
    found = _running(place) or _program(place)
    if found is None and (url := as_typed(place)) and (origin := web_origin(url)):
        # Without a scheme, the safer one is meant.
        return Binding(origin=web_origin(f"https://{place}") or origin)
    if found is None:
        usage_error(f"{place!a} is no origin and no program; give https://HOST, or start the app and give its name")
    if is_browser(Program(found.name, found.id, found.executable)):
        usage_error(f"{found.name} is a browser; give the origin of the page, such as https://example.com")
    return Binding(executable=found.executable, app_id=found.id if found.pid else "")


def _running(name: str) -> model.App | None:
    async def apps() -> list[model.App]:
        async with native.open_backend(os.environ) as backend:
            return [window.app for window in await backend.windows.all() if window.app.executable]

    try:
        named = apps_named(native.run(apps()), name)
    except Refused:
        return None
    if len({(found.executable, found.id) for found in named}) > 1:
        usage_error(f"{name!a} fits several apps; give one of: {', '.join(sorted({found.id for found in named}))}")
    return next(iter(named), None)


def _program(name: str) -> model.App | None:
    if (found := shutil.which(Path(name).expanduser())) is None:
        return None
    path = Path(found).resolve()
    with path.open("rb") as file:
        if file.read(2) == b"#!":
            usage_error(f"{found} is a script, whose windows belong to another program; start it, and give its name")
    return model.App(path.stem, path.stem, str(path))
