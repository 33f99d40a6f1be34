"""Writes values as JavaScript. Pure. Text from apps appears only within quotes."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping


class Code(str):
    """JavaScript, as opposed to text that has to be quoted."""


class Names:
    """Owns the names that one script has given out."""

    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._counts = Counter[str]()

    def new(self, base: str) -> str:
        name = base
        while name in self._taken:
            self._counts[base] += 1
            name = f"{base}_{self._counts[base] + 1}"
        self._taken.add(name)
        return name


def identifier(label: str) -> str:
    plain = unicodedata.normalize("NFKD", label).encode("ascii", "ignore").decode().lower()
    return re.sub(r"^[\d_]+", "", "_".join(re.findall(r"[a-z0-9]+", plain)[:3]))[:30]


def literal(value: object) -> str:
    if isinstance(value, Code):
        return value
    if isinstance(value, Mapping):
        pairs = (
            f"{key if re.fullmatch('[a-z_]+', key) else literal(key)}: {literal(part)}" for key, part in value.items()
        )
        return f"{{ {', '.join(pairs)} }}" if value else "{}"
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    # Line separators and direction marks are escaped, so that the script reads as it runs.
    characters = json.dumps(value, ensure_ascii=False)
    return "".join(character if character.isprintable() else json.dumps(character)[1:-1] for character in characters)


def in_template(text: str) -> str:
    """The text as it is written between backticks."""
    return re.sub(r"[`$]", r"\\\g<0>", literal(text)[1:-1].replace('\\"', '"'))
