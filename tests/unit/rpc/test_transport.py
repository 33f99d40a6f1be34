import asyncio
import fcntl
import os
from pathlib import Path

import pytest

from pillion.contract.errors import Refused
from pillion.rpc.transport import connect, listen


async def hang_up(peer):
    pass


async def test_each_end_turns_another_user_away(tmp_path, monkeypatch):
    socket, served = str(tmp_path / "d.sock"), []

    async def serve(peer):
        served.append(peer.pid)

    async with listen(socket, serve):
        peer = await connect(socket)
        await peer.reader.read()
        peer.writer.close()
        monkeypatch.setattr(os, "geteuid", lambda: os.getuid() + 1)
        reader, writer = await asyncio.open_unix_connection(socket)
        assert await reader.read() == b""
        writer.close()
        with pytest.raises(Refused, match="another user's"):
            await connect(socket)
    assert served == [os.getpid()]


@pytest.mark.parametrize(("link", "cause"), [("d.sock", "is no socket"), ("d.sock.lock", "can't listen at")])
async def test_no_file_is_overwritten(tmp_path, link, cause):
    (file := tmp_path / "precious").write_text("precious")
    (tmp_path / link).symlink_to(file)
    with pytest.raises(Refused, match=cause):
        await listen(str(tmp_path / "d.sock"), hang_up).__aenter__()
    assert (tmp_path / link).read_text() == "precious"


async def test_the_lock_is_private_and_is_the_flock_that_earlier_releases_take(tmp_path):
    socket, lock = tmp_path / "new/d.sock", tmp_path / "new/d.sock.lock"
    async with listen(str(socket), hang_up):
        assert [path.stat().st_mode & 0o777 for path in (socket.parent, socket, lock)] == [0o700, 0o600, 0o600]
        with lock.open() as other, pytest.raises(BlockingIOError):
            fcntl.flock(other, fcntl.LOCK_EX | fcntl.LOCK_NB)
    with lock.open() as other:
        fcntl.flock(other, fcntl.LOCK_EX | fcntl.LOCK_NB)
        with pytest.raises(Refused, match=r"a daemon is running at .* already"):
            await listen(str(socket), hang_up).__aenter__()


@pytest.mark.parametrize(
    ("module", "definition"),
    [
        ("proactor_events", "def _make_duplex_pipe_transport(self, sock, protocol"),
        ("proactor_events", "self._proactor = proactor"),
        ("windows_events", "def accept_pipe(self, pipe)"),
        ("windows_utils", "class PipeHandle:"),
    ],
)
def test_this_python_has_the_private_parts_of_asyncio_that_the_named_pipe_uses(module, definition):
    """The standard library can't be pinned, and these modules import only on Windows, so their source is read."""
    assert definition in Path(asyncio.__file__).with_name(f"{module}.py").read_text()
