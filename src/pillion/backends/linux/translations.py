"""What an app calls things in its own language, from the gettext, Qt and Chromium catalogues that it has loaded."""

import gettext
import re
import struct
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

from pillion.backends.model import Window
from pillion.tree.query import bare

_CATALOGUE = re.compile(rb"/.+(?:\.mo|\.qm|/locales/[^/\n]+\.pak)$", re.MULTILINE)
_LONGEST_LABEL = 40

# A Qt catalogue has a signature, and then tagged sections. Each message is a row of tagged fields.
_QT_SIGNATURE_BYTES = 16
_QT_MESSAGES = 0x69
_QT_END, _QT_TRANSLATION, _QT_SOURCE = 1, 3, 6
_QT_NULL = 0xFFFFFFFF

# Chromium's has a header, the number and the offset of each text and of their end, and then the numbers that share one.
_PAK_HEADER = struct.Struct("<8xHH")
_PAK_ENTRY = struct.Struct("<HI")
_PAK_ALIAS = struct.Struct("<HH")


def translations(window: Window, english: str) -> frozenset[str]:
    paths = _loaded_catalogues(window.id, window.app.pid)
    return frozenset(translated for path in paths for translated in labels_in(path).get(english, ()))


@lru_cache(maxsize=256)
def _loaded_catalogues(window_id: int, pid: int | None) -> frozenset[Path]:
    """Cached by window, since an app may load another catalogue for a dialog."""
    try:
        maps = Path(f"/proc/{pid}/maps").read_bytes()
    except OSError:
        return frozenset()
    # A sandboxed app has a root folder of its own.
    root = Path(f"/proc/{pid}/root")
    return frozenset(root / path[1:].decode(errors="surrogateescape") for path in _CATALOGUE.findall(maps))


@lru_cache(maxsize=64)
def labels_in(catalogue: Path) -> dict[str, set[str]]:
    """Each short text of a catalogue, with its translations. A file that can't be read has none."""
    labels = defaultdict[str, set[str]](set)
    read = {".mo": _gettext_messages, ".qm": _qt_messages, ".pak": _chromium_messages}[catalogue.suffix]
    try:
        for source, translated in read(catalogue):
            if len(source) <= _LONGEST_LABEL and translated:
                labels[bare(source)].add(bare(translated))
                if source.startswith("_"):
                    labels[source].add(translated)
    except (OSError, ValueError, LookupError, struct.error):
        return {}
    return dict(labels)


def _gettext_messages(catalogue: Path) -> Iterator[tuple[str, str]]:
    with catalogue.open("rb") as file:
        # The public methods need a message's context and the place of its mnemonic, which differ from app to app.
        messages = vars(gettext.GNUTranslations(file))["_catalog"]
    for key, translated in messages.items():
        if isinstance(key, str):
            yield key.rpartition("\x04")[2], translated


def _chromium_messages(catalogue: Path) -> Iterator[tuple[str, str]]:
    """A text has the same number in each language's file."""
    translated = _numbered_texts(catalogue)
    for number, source in _numbered_texts(catalogue.with_name("en-US.pak")).items():
        yield source, translated.get(number, "")


def _numbered_texts(pak: Path) -> dict[int, str]:
    data = pak.read_bytes()
    count, alias_count = _PAK_HEADER.unpack_from(data)
    aliases_start = _PAK_HEADER.size + (count + 1) * _PAK_ENTRY.size
    entries = list(_PAK_ENTRY.iter_unpack(data[_PAK_HEADER.size : aliases_start]))
    texts = {number: data[start:end].decode(errors="replace") for (number, start), (_, end) in pairwise(entries)}
    aliases = _PAK_ALIAS.iter_unpack(data[aliases_start : aliases_start + alias_count * _PAK_ALIAS.size])
    return texts | {number: texts[entries[place][0]] for number, place in aliases}


def _qt_messages(catalogue: Path) -> Iterator[tuple[str, str]]:
    sections = dict(_tagged(catalogue.read_bytes()[_QT_SIGNATURE_BYTES:]))
    message: dict[int, bytes] = {}
    for tag, content in _tagged(sections.get(_QT_MESSAGES, b"")):
        message[tag] = content
        if tag == _QT_END:
            yield message.get(_QT_SOURCE, b"").decode(), message.get(_QT_TRANSLATION, b"").decode("utf-16-be")
            message = {}


def _tagged(data: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0
    while at < len(data):
        tag = data[at]
        at += 1
        length = 0
        if tag != _QT_END:
            (length,) = struct.unpack_from(">I", data, at)
            at += 4
        length = 0 if length == _QT_NULL else length
        yield tag, data[at : at + length]
        at += length
