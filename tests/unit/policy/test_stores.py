"""The approvals and the audit log, as files."""

import json
import shlex

from hypothesis import given
from hypothesis import strategies as st

from pillion.policy import approvals
from pillion.runtime.records import audit


@given(st.text(), st.text())
def test_a_key_is_one_plain_word_to_a_shell(app, label):
    key = approvals.key_of("press", app, label)
    assert approvals.KEY.fullmatch(key)
    assert shlex.quote(key.replace("~", "")) == key.replace("~", "")


def test_a_grant_is_private_and_anything_unclear_grants_nothing():
    approvals.grant("app:once", "once")
    assert [approvals.use("app:once"), approvals.use("app:once")] == [True, False]
    approvals.grant("app:editor", "always")
    [file] = (audit.log_path().parent / "approvals").iterdir()
    assert (file.stat().st_mode & 0o777, file.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    assert [approvals.use("app:editor"), approvals.use("app:editor"), approvals.use("app:other")] == [True, True, False]
    good = file.read_text()
    for text in (good.replace('"version": 1', '"version": 2'), good[:-3], "[]", good.replace("always", "maybe")):
        file.write_text(text)
        assert (approvals.use("app:editor"), approvals.granted()) == (False, {})
    file.write_text(good)
    file.chmod(0o666)
    assert not approvals.use("app:editor")


def test_the_audit_log_is_private_and_bounded(monkeypatch):
    monkeypatch.setattr(audit, "MAX_BYTES", 1000)
    log = audit.AuditLog("hash")
    for number in range(100):
        log.record({"number": number})
    files = sorted(audit.log_path().parent.iterdir())
    assert [file.name for file in files] == ["audit.1.jsonl", "audit.jsonl"]
    assert all(file.stat().st_size <= 1000 and file.stat().st_mode & 0o777 == 0o600 for file in files)
    numbers = [json.loads(line)["number"] for file in files for line in file.read_text().splitlines()]
    assert numbers == list(range(numbers[0], 100))
