"""Whether a document is in its file."""

from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote, urlsplit

from .views import View


def saved_at(view: View) -> int | None:
    address = urlsplit(view.document.getURL())
    if address.scheme == "file" and not view.document.isModified():
        with suppress(OSError):
            return Path(unquote(address.path)).stat().st_mtime_ns
    return None
