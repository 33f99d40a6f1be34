"""Takes out what Chromium adds to the names of images and tabs."""

import re

from pillion.backends.linux.atspi import methods as m
from pillion.backends.linux.atspi.accessible import Accessible
from pillion.backends.linux.atspi.frame import Frame

_ENGLISH_ADVICE = "To get missing image descriptions, open the context menu."
_MEMORY_USE = re.compile(r"(\s[-–—]\s[^-–—]+)?\s[-–—]\s?([^-–—\d]+\s)?[\d.,]+\s?([KMG][Bot]|[КМГ]Б)$")
"""Only the form tells it from the title. This is the form in most of Chromium's languages."""


async def drop_image_advice(frame: Frame, everything: list[Accessible]) -> None:
    """Chromium advises on how to get an image described. An image with no name of its own shows the local wording."""
    page = [seen for seen in everything if seen.document and seen.node.name]
    images = {seen.node.name: seen.path for seen in page if seen.node.role == "image"}
    wordings = {_ENGLISH_ADVICE}
    for name, (attributes,) in zip(images, await frame.call_for(list(images.values()), m.ATTRIBUTES), strict=True):
        if attributes and "roledescription" in attributes and "name-from" not in attributes:
            wordings.add(name)
    for wording in wordings:
        for seen in page:
            if wording in seen.node.name:
                seen.node.name = re.sub(rf"\.? ?{re.escape(wording)}", "", seen.node.name)


def without_memory_use(tab: str) -> str:
    """A tab's memory use keeps changing."""
    return _MEMORY_USE.sub("", tab)
