import pytest

from pillion.runtime.apps.chromium import Chromium
from pillion.runtime.apps.firefox import Firefox
from pillion.tree.node import Node


@pytest.mark.parametrize(
    ("profile", "text", "file"),
    [
        (Firefox, "my list.txt Completed — 12 bytes", "my list.txt"),
        (Firefox, "got.txt 100% Unknown time left — 12 bytes (0 bytes/sec)", ""),
        (Chromium, "Liste.txt 1,2 MB • Fertig", "Liste.txt"),
        (Chromium, "big.iso 1.2/700 MB • 3 mins left", ""),
    ],
)
def test_only_a_finished_download_is_named(profile, text, file):
    assert profile(lambda english: frozenset()).downloaded_file(Node(None, "button", text)) == file
