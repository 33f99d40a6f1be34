from types import SimpleNamespace

import pytest

from pillion.backends.linux.wayland import kwin
from pillion.backends.model import Unavailable
from pillion.contract.errors import Refused


@pytest.mark.parametrize(
    ("error", "helpers"), [(Unavailable("no pictures"), 1), (Refused("permission_missing", "no input"), 2)]
)
async def test_the_helper_outlasts_a_picture_that_kwin_does_not_give(monkeypatch, error, helpers):
    """Most clicks follow a picture, and would otherwise wait for a new helper after they were aimed."""
    started = []
    answers = iter([(error, None), (None, None)])

    async def spawn(*arguments, **options):
        started.append(arguments)
        return None, SimpleNamespace(write=lambda data: None, close=lambda: None)

    async def receive(reader):
        return next(answers)

    monkeypatch.setattr(kwin, "spawn", spawn)
    monkeypatch.setattr(kwin, "receive", receive)
    monkeypatch.setattr(kwin, "kwin_program", lambda environ: None)
    compositor = kwin.KWin({}, None, None)
    with pytest.raises(type(error)):
        await compositor._granted("shot")
    await compositor._granted("plug_in")
    assert len(started) == helpers
