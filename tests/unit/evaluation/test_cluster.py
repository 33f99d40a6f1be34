import io
import zipfile

from pillion.evaluation.cluster import packed

TASK = """version = 1
instruction = "Do it"
check = "checks.py:check"
files."a.txt" = {from = "data/a.txt"}
"""


def test_only_what_belongs_to_a_suite_is_sent_to_the_nodes(tmp_path):
    needed = {"task.toml", "checks.py", "data/a.txt", "home/.config/app.ini"}
    for name in (*needed, "data/diary.txt", ".ssh/id_ed25519", "run/run.json", "run/results.jsonl"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(TASK)

    def sent(suite):
        return {name for name in zipfile.ZipFile(io.BytesIO(packed(suite))).namelist() if not name.endswith("/")}

    assert sent(tmp_path / "task.toml") == needed
    assert sent(tmp_path) == needed | {"data/diary.txt"}
