import pytest

from pillion.backends.linux.x11.input_server import lineage
from pillion.backends.linux.x11.input_server.lineage import Cause, Process

APP, TERMINAL = Process(10, "/usr/bin/editor", 0), Process(20, "/usr/bin/terminal", 0)


@pytest.mark.parametrize(
    ("line", "commands", "is_caused"),
    [
        ([Process(30, "/usr/bin/helper", 150), APP, TERMINAL], [], True),
        ([Process(30, "/usr/bin/viewer", 103)], [], True),
        ([Process(30, "/usr/bin/viewer", 120)], [], False),
        ([Process(30, "/usr/bin/editor", 120)], [], True),
        ([Process(30, "/usr/bin/editor", 120)], [119], False),
        ([Process(30, "/usr/bin/viewer", 103), TERMINAL], [], False),
    ],
    ids=["a child", "started by the action", "unrelated", "a restart", "after their click", "from their terminal"],
)
def test_what_comes_of_an_action(monkeypatch, line, commands, is_caused):
    monkeypatch.setattr(lineage, "now", lambda: 160)
    assert Cause({APP.pid}, {APP.program}, 100, 101).led_to(line, commands, TERMINAL.pid) == is_caused
