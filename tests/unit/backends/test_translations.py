from pathlib import Path

import pytest

from pillion.backends.linux.translations import labels_in


@pytest.mark.parametrize(
    ("catalogue", "english", "translated"),
    [
        ("/usr/share/locale/ja/LC_MESSAGES/gtk30.mo", "paste", "貼り付け"),
        ("/usr/share/qt5/translations/qtbase_de.qm", "file name", "dateiname"),
        ("/usr/share/locale/de/LC_MESSAGES/gtk30.mo", "_Open", "Ö_ffnen"),
    ],
)
def test_a_label_is_found_whatever_its_mnemonic_and_context(catalogue, english, translated):
    assert translated in labels_in(Path(catalogue))[english]


@pytest.mark.parametrize("name", ["cut.mo", "cut.qm", "missing.mo"])
def test_a_broken_catalogue_has_no_labels(tmp_path, name):
    for broken in ("cut.mo", "cut.qm"):
        (tmp_path / broken).write_bytes(b"\xde\x12\x04\x95" + b"\x69" * 15)
    assert labels_in(tmp_path / name) == {}
