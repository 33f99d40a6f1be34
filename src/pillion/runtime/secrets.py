"""Keeps a script's secret arguments, and the passwords in URLs, out of what is printed and recorded. Pure."""

import re
from collections.abc import Callable, Collection
from typing import Any

from pillion.tree.render import quote

WITHHELD = "(withheld)"
_SHORTEST = 3
"""A shorter secret, such as one key, is withheld only where it stands alone. Most words would contain it."""
_URL_PASSWORDS = (
    re.compile(r"(://[^\s:/?#]{0,200}:)[^\s/?#]{1,2000}(?=@)"),
    # A browser takes `me:password@host` without a scheme too.
    re.compile(r'((?:^|")(?!mailto:)[\w.%+-]{1,200}:)[^\s/?#]{1,2000}(?=@)'),
    # A result may have cut the URL short before its `@`.
    re.compile(r'(://[^\s:/?#]{0,200}:)[^\s/?#]{1,2000}(?="…)'),
)


def without_secrets(value: Any, secrets: Collection[str]) -> Any:
    """Text, or JSON data, with each secret replaced, also in the escaped form in which results quote it."""
    return _with_each_text(value, lambda text: _text_without(text, secrets))


def _text_without(value: str, secrets: Collection[str]) -> str:
    if value and value in secrets:
        return WITHHELD
    for secret in sorted({part.strip() for own in secrets for part in (own, *own.splitlines())}, key=len, reverse=True):
        quoted = quote(secret, len(secret))
        if len(secret) >= _SHORTEST:
            value = value.replace(quoted[1:-1], WITHHELD).replace(secret, WITHHELD)
        elif secret:
            value = value.replace(quoted, WITHHELD)
    return value


def without_url_passwords(value: Any) -> Any:
    """Text, or JSON data, with the password of each URL replaced."""

    def without(text: str) -> str:
        for pattern in _URL_PASSWORDS:
            text = pattern.sub(rf"\1{WITHHELD}", text)
        return text

    return _with_each_text(value, without)


def _with_each_text(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: _with_each_text(part, change) for key, part in value.items()}
    if isinstance(value, list):
        return [_with_each_text(part, change) for part in value]
    return change(value) if isinstance(value, str) else value
