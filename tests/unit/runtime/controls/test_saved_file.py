import pytest

from pillion.runtime.controls.saved_file import SavedFile


@pytest.mark.parametrize(
    ("asked", "written", "state"),
    [("as.pdf", "as.pdf", "met"), ("report", "report.odt", "met"), ("as.pdf", "as.pdf.docx", "flawed")],
)
def test_the_file_that_the_app_really_wrote_is_named(tmp_path, asked, written, state):
    saved = SavedFile(tmp_path / asked)
    (tmp_path / written).write_text("content")
    finding = saved.finding()
    assert (finding.state, str(tmp_path / written) in finding.clause) == (state, True)


def test_an_old_file_a_draft_and_another_programs_file_are_no_save(tmp_path):
    (tmp_path / "notes.txt").write_text("old")
    saved = SavedFile(tmp_path / "notes.txt")
    for name in ("notes.txt.part", "other.txt"):
        (tmp_path / name).write_text("new")
    assert saved.finding() is None
