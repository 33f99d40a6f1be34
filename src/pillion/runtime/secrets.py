"""Keeps secrets, a script's secret arguments and the passwords in URLs out of what is shown and recorded. Pure."""

import re
from collections.abc import Callable, Collection
from functools import lru_cache
from typing import Any
from urllib import parse

from pillion.contract.results import Result, WindowInfo
from pillion.tree.render import quote

WITHHELD = "(withheld)"
_SHORTEST = 3
"""A shorter secret, such as one key, is withheld only where it stands alone. Most words would contain it."""
_OUR_WORDS = ("role", "kind", "state", "tool", "outcome")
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


def result_without(result: Result, secrets: Collection[str]) -> Result:
    if not secrets:
        return result

    def titled(window: WindowInfo) -> WindowInfo:
        return window.model_copy(update={"title": without_secrets(window.title, secrets)})

    elements = [
        element.model_copy(update=without_secrets(element.model_dump(include={"name", "value", "url"}), secrets))
        for element in result.elements
    ]
    apps = [app.model_copy(update={"windows": list(map(titled, app.windows))}) for app in result.apps]
    windows = {"window": result.window and titled(result.window), "windows": list(map(titled, result.windows))}
    texts = without_secrets({"text": result.text, "value": result.value}, secrets)
    return result.model_copy(update={"elements": elements, "apps": apps} | windows | texts)


def _text_without(value: str, secrets: Collection[str]) -> str:
    if value and value in secrets:
        return WITHHELD
    for form, is_short in _forms(frozenset(secrets)):
        value = value.replace(f'"{form}"' if is_short else form, WITHHELD)
    return value


@lru_cache(maxsize=8)
def _forms(secrets: frozenset[str]) -> list[tuple[str, bool]]:
    """Each line of each secret as it is, as results quote it, and as URLs have it. The longest come first."""
    forms = set()
    for line in {part.strip() for secret in secrets for part in (secret, *secret.splitlines())} - {""}:
        in_urls = (encode(line, safe="*", errors="replace") for encode in (parse.quote, parse.quote_plus))
        spellings = {line, quote(line, len(line))[1:-1], *in_urls}
        forms |= {(spelling, len(line) < _SHORTEST) for spelling in spellings}
    return sorted(forms, key=lambda form: len(form[0]), reverse=True)


def without_url_passwords(value: Any) -> Any:
    """Text, or JSON data, with the password of each URL replaced."""

    def without(text: str) -> str:
        for pattern in _URL_PASSWORDS:
            text = pattern.sub(rf"\1{WITHHELD}", text)
        return text

    return _with_each_text(value, without)


def _with_each_text(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: part if key in _OUR_WORDS else _with_each_text(part, change) for key, part in value.items()}
    if isinstance(value, list):
        return [_with_each_text(part, change) for part in value]
    return change(value) if isinstance(value, str) else value
