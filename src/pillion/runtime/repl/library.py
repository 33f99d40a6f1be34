"""The user's scripts: the `.js` files of `scripts` in the config folder."""

import json
import re
from contextlib import suppress
from pathlib import Path

from pillion.contract.arguments import MAX_SCRIPT
from pillion.contract.errors import Refused
from pillion.contract.validate import suggestion
from pillion.folders import config_folder, read_settings

_ARGUMENT = re.compile(r'(?m)^ {4}(\w+): (null|".*"),$')


def read_script(path: Path) -> str:
    return read_settings(path, MAX_SCRIPT)


def listing() -> list[dict[str, object]]:
    """Each script's name, opening comment, and arguments with their defaults. No script is run for this."""
    scripts: list[dict[str, object]] = []
    for name, path in _files().items():
        try:
            source = read_script(path)
        except ValueError as error:
            scripts.append({"name": name, "error": str(error)})
            continue
        about = re.match(r"\s*(?://(.*))?", source)
        defaults = {}
        for argument, default in _ARGUMENT.findall(source.partition("\n});")[0]):
            with suppress(ValueError):
                defaults[argument] = json.loads(default)
        scripts.append({"name": name, "about": ((about and about[1]) or "").strip(), "args": defaults})
    return scripts


def path_of(name: str) -> Path:
    """The name is looked up among the files, and never joined to a path, so no other file can be read."""
    files = _files()
    if (path := files.get(name.removesuffix(".js"))) is None:
        raise Refused("not_found", f"{config_folder() / 'scripts'} has no {name!a:.80}; {suggestion(name[:80], files)}")
    return path


def source_of(name: str) -> str:
    try:
        return read_script(path_of(name))
    except ValueError as error:
        raise Refused("script_error", str(error)) from None


def _files() -> dict[str, Path]:
    return {path.stem: path for path in sorted((config_folder() / "scripts").glob("[!.]*.js"))}
