"""Stores secrets. The keyring has each value with its binding; `secrets.json` only lists the names and bindings.

So a window's secrets can be named without opening the keyring, and an edit of that file sends none elsewhere.
"""

import asyncio
import json
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from pillion.contract.errors import Refused
from pillion.folders import config_folder, process_lock, replace_file
from pillion.runtime.vault.bindings import Binding

_KEYRING_SECONDS = 30.0


class Secret(BaseModel, defer_build=True):
    version: Literal[1] = 1
    binding: Binding
    value: str = Field(repr=False)


class _Listing(BaseModel, defer_build=True):
    version: Literal[1] = 1
    secrets: dict[str, Binding] = {}


def _listing_file() -> Path:
    return config_folder() / "secrets.json"


def listed() -> dict[str, Binding]:
    try:
        return _Listing.model_validate_json(_listing_file().read_bytes()).secrets
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValidationError):
        raise Refused("unsupported", f"{_listing_file()} is damaged, or of a later version") from None


def _list(name: str, binding: Binding | None) -> None:
    with process_lock(_listing_file().with_suffix(".lock")):
        secrets = {other: bound for other, bound in listed().items() if other != name}
        if binding:
            secrets[name] = binding
        replace_file(_listing_file(), _Listing(secrets=secrets).model_dump_json(indent=2))


class Store:
    """Owns the way to the keyring of the user whose environment this is."""

    def __init__(self, environ: Mapping[str, str]) -> None:
        self._environ = environ

    async def get(self, name: str) -> Secret | None:
        text = await self._ask("get", name)
        try:
            return None if text is None else Secret.model_validate_json(text)
        except ValidationError:
            raise Refused("unsupported", f"the keyring's entry for {name} can't be read; set it again") from None

    async def set(self, name: str, secret: Secret) -> None:
        text = secret.model_dump_json()
        if await self._ask("set", name, text) != text:
            raise Refused("unsupported", "the keyring did not keep it; see which one is in use with: keyring diagnose")
        _list(name, secret.binding)

    async def remove(self, name: str) -> None:
        if await self._ask("remove", name) is not None:
            raise Refused("unsupported", f"the keyring did not remove {name}")
        _list(name, None)

    async def _ask(self, verb: str, name: str, text: str = "") -> str | None:
        command = [sys.executable, "-P", "-m", "pillion.runtime.vault.keyring_process"]
        pipe, environ = asyncio.subprocess.PIPE, await asyncio.to_thread(self._session_environ)
        process = await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe, env=environ)
        try:
            async with asyncio.timeout(_KEYRING_SECONDS):
                output, _ = await process.communicate(json.dumps([verb, name, text]).encode())
        except TimeoutError:
            raise Refused("timeout", "the keyring did not answer; the user may have to unlock it") from None
        finally:
            with suppress(ProcessLookupError):
                process.kill()
            await process.wait()
        reply = json.loads(output or '{"error": "the keyring does not work"}')
        if "error" in reply:
            raise Refused("permission_missing", reply["error"])
        answer: str | None = reply["text"]
        return answer

    def _session_environ(self) -> Mapping[str, str]:
        """An MCP client may not have passed the session's bus on."""
        if sys.platform == "linux" and not self._environ.get("DBUS_SESSION_BUS_ADDRESS"):
            from pillion.backends.linux import login

            with suppress(Refused):
                return login.completed(self._environ)
        return self._environ
