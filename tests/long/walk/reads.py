"""Checks a read against the words that the app shows."""

import re

from tests.long.walk.calls import read_all, send
from tests.long.walk.choosing import NOWHERE

CHECKED = ("get_app_state", "verify_state", "read_text")


def against_read(scene, tool, sent, outcome, result):
    """What is wrong with a read's answer."""
    if result is None:
        return []
    phrases = scene.phrases()
    if tool == "verify_state":
        return _against_claim(sent, outcome, phrases + scene.held())
    if tool == "read_text":
        missing = [text for text in scene.held() if text not in result.value]
        return [f"these rows are missing: {missing[:8]}"] if missing and result.next_offset is None else []
    if "query" in sent and sent["query"] in scene.held():
        return [] if f'"{sent["query"]}"' in result.text else [f"a row has {sent['query']!r}, which was not found"]
    if "query" in sent:
        is_missed = not result.elements and _is_shown(sent["query"], phrases)
        return [f"{sent['query']!r} is shown, and was not found"] if is_missed else []
    elements = result.elements if result.next_offset is None else read_all(scene.driver, scene.window)
    read = _letters(" ".join(f"{element.name} {element.value or ''}" for element in elements))
    missing = [word for phrase in phrases for word in phrase.split() if _letters(word) not in read]
    return [f"these visible words are missing: {missing[:8]}"] if missing else []


def against_read_again(scene, tool, sent):
    outcome, _, result = send(scene.driver, tool, sent)
    return against_read(scene, tool, sent, outcome, result)


def _against_claim(sent, outcome, phrases):
    is_shown = _is_shown(sent["text"], phrases)
    if not is_shown and sent["text"] != NOWHERE:
        return []
    holds = is_shown != sent["absent"]
    if outcome == ("unsatisfied" if holds else "satisfied"):
        return [f"{sent['text']!r} is {'shown' if is_shown else 'nowhere'}"]
    return []


def _is_shown(text, phrases):
    return any(text in phrase for phrase in phrases)


def _letters(text):
    return re.sub(r"[\W_]", "", text.casefold())
