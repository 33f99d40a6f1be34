"""`pillion setup` and the clients' files. tests/long/clients asks the real clients."""

import dataclasses
import json
import os
import re
import sys
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pillion.frontends.clients import jsonc
from pillion.frontends.clients.known import clients
from pillion.frontends.clients.registration import ClientFileError, register, registered, unregister
from tests.support.desktop import scratch_environ
from tests.support.mcp import mcp_agent, run

COMMAND = Path('/Zoë\'s "tools" 🙂/pillion')
JSON = """\
// mine
{
\t"theme": "a // b", /* 1 */
\t"SECTION": {
\t\t// the first
\t\t"other": {"command": "x", "args": ["}", ","]} // beside it
\t},
\t"big": 1e400
}
"""
TOML = """\
model = "m"  # mine

[mcp_servers.other]
command = "x"

# about the profile
[profiles.fast]
model = 'n'
"""
YAML = """\
# mine
- insert:
  - id: other   # beside it
    config: {token: !!js process.env.TOKEN}

# about the next
- id: theme
  config:
    text: |
      two
      lines
"""
FILES = [
    *((name, JSON.replace("SECTION", "mcpServers")) for name in ("claude-code", "claude-desktop", "cursor", "gemini")),
    ("vscode", JSON.replace("SECTION", "servers")),
    ("vscode", '{\n  "servers": {\n    "other": {},\n  },\n}'),
    ("codex", TOML),
    ("dsh", YAML),
    ("dsh", "# patches\n[]\n"),
    ("dsh", '[{"id": "theme"}]\n'),
]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("CODEX_HOME", "CLAUDE_CONFIG_DIR", "DSH_HOME", "GEMINI_CLI_HOME", "APPDATA", "LOCALAPPDATA"):
        monkeypatch.delenv(name, raising=False)


def holding(name, data):
    client = clients()[name]
    client.file.parent.mkdir(parents=True, exist_ok=True)
    client.file.write_bytes(data.encode() if isinstance(data, str) else data)
    return client


@pytest.mark.parametrize("windows", [False, True])
@pytest.mark.parametrize(("name", "text"), FILES, ids=range(len(FILES)))
def test_writing_is_idempotent_and_removing_gives_the_file_back(name, text, windows):
    before = ("\ufeff" + text.replace("\n", "\r\n") if windows else text).encode()
    client = holding(name, before)
    client.file.chmod(0o640)
    assert register(client, Path("/old/pillion"), ["--tools", "all"])
    assert register(client, COMMAND, [])
    written = client.file.read_bytes()
    assert not register(client, COMMAND, [])
    assert client.file.read_bytes() == written
    assert (registered(client)["command"], registered(client)["args"]) == (str(COMMAND), ["mcp", "--tools", "all"])
    assert written.count(b"\r\n") == (written.count(b"\n") if windows else 0)
    assert unregister(client)
    assert not unregister(client)
    assert (client.file.read_bytes(), client.file.stat().st_mode & 0o777) == (before, 0o640)
    assert not list(client.file.parent.glob(f".{client.file.name}.*"))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("cursor", '{"mcpServers": {"pillion": {/* why */ "command": "uvx", "args": ["pillion", "mcp", "--no-borrow"],'
         ' "env": {"DISPLAY": ":5"}}, /* next */ "z": {}}}'),
        ("codex", '[mcp_servers.pillion]\n# why\ncommand = "p"\nargs = ["mcp", "--no-borrow"]\n'
         '[mcp_servers.pillion.env]\nDISPLAY = ":5"\n\n# next\n[z]\n'),
        ("codex", '# why\nmcp_servers = {pillion = {args = ["mcp", "--no-borrow"], env = {DISPLAY = ":5"}}} # next\n'),
        ("dsh", "- insert:\n  - id: mcp-pillion\n    config:\n      # why\n      args:\n      - mcp\n"
         "      - --no-borrow\n      env: {DISPLAY: ':5', A: !!js process.env.A}\n  # next\n  - id: z\n"),
    ],
    ids=range(4),
)  # fmt: skip
def test_what_the_person_added_to_the_entry_stays(name, text):
    client = holding(name, text)
    register(client, COMMAND, [])
    entry = registered(client)
    assert (entry["command"], entry["args"], entry["env"]["DISPLAY"]) == (str(COMMAND), ["mcp", "--no-borrow"], ":5")
    assert all(kept in client.file.read_text() for kept in re.findall("why|next|!!js", text))
    register(client, COMMAND, ["--no-cursor"])
    assert registered(client)["args"] == ["mcp", "--no-cursor"]
    unregister(client)
    assert "next" in client.file.read_text()
    assert "illion" not in client.file.read_text()


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("cursor", '{\n"a": 1\n"b": 2}', "line 3"),
        ("cursor", "[]", "should hold keys"),
        ("cursor", '{"mcpServers": null}', "table of servers"),
        ("cursor", '{"mcpServers": {"pillion": {"args": "mcp"}}}', "args is not a list"),
        ("cursor", "{}".encode("utf-16"), "not UTF-8"),
        ("cursor", "[" * 100_000, "nested too deeply"),
        ("codex", "\n[mcp_servers\n", "line 2"),
        ("dsh", "- a\n\t- b: [", "line 2"),
        ("dsh", "insert: []", "list of patches"),
        ("dsh", "- a\n...\n", "can't be edited safely"),
        ("dsh", "&a [*a]", "nested too deeply"),
    ],
    ids=range(11),
)
def test_a_file_that_cannot_be_understood_is_left_untouched(name, data, cause):
    client = holding(name, data)
    before = client.file.read_bytes()
    with pytest.raises(ClientFileError, match=f"^{client.file}: .*{cause}"):
        register(client, COMMAND, [])
    assert client.file.read_bytes() == before


def test_a_link_stays_a_link_and_a_write_is_whole_or_not_at_all(tmp_path, monkeypatch):
    client, real = holding("cursor", "{}"), tmp_path / "dotfiles.json"
    client.file.rename(real)
    client.file.symlink_to(real)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", lambda _: real.write_text('{"theirs": 1}'))
        with pytest.raises(ClientFileError, match="changed it meanwhile"):
            register(client, COMMAND, [])
    assert (real.read_text(), list(tmp_path.glob(".dotfiles*"))) == ('{"theirs": 1}', [])
    register(client, COMMAND, [])
    assert client.file.is_symlink()
    assert json.loads(real.read_text()).keys() == {"theirs", "mcpServers"}
    real.chmod(0o444)
    with pytest.raises(ClientFileError, match="read-only"):
        unregister(client)


def test_a_hard_link_stays_linked_and_a_failed_write_puts_the_text_back(tmp_path, monkeypatch):
    client = holding("cursor", '{"mine": 1}')
    (other := tmp_path / "dotfiles.json").hardlink_to(client.file)
    register(client, COMMAND, [])
    assert other.samefile(client.file)
    assert json.loads(written := other.read_text()).keys() == {"mine", "mcpServers"}
    syncs = iter([None, OSError(28, "No space left on device"), None])

    def fsync(_):
        if error := next(syncs):
            raise error

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(ClientFileError, match="No space"):
        unregister(client)
    assert other.read_text() == written


def test_the_owner_stays_and_new_files_get_their_folders_owner(tmp_path):
    # Only root can give a file away. Anyone else tests with another of their groups, if they have one.
    owner = (1234, 4321) if os.geteuid() == 0 else (os.geteuid(), max([os.getegid(), *os.getgroups()]))
    client = holding("cursor", "{}")
    os.chown(client.file, *owner)
    (home := tmp_path / "theirs").mkdir()
    os.chown(home, *owner)
    new = dataclasses.replace(client, file=home / "a/b/mcp.json")
    assert register(client, COMMAND, []) and register(new, COMMAND, [])
    made = [client.file, *home.rglob("*")]
    assert [(path.stat().st_uid, path.stat().st_gid) for path in made] == [owner] * 4


def test_the_files_of_other_platforms(tmp_path):
    def file(platform, name):
        return clients(platform)[name].file.relative_to(tmp_path).as_posix()

    assert file("darwin", "vscode") == "Library/Application Support/Code/User/mcp.json"
    assert file("win32", "claude-desktop") == "AppData/Roaming/Claude/claude_desktop_config.json"
    (tmp_path / (store := "AppData/Local/Packages/Claude_abc/LocalCache/Roaming/Claude")).mkdir(parents=True)
    assert file("win32", "claude-desktop") == f"{store}/claude_desktop_config.json"


WORDS = st.text('a/*"\\,}{ é', max_size=4)
VALUES = st.recursive(
    WORDS | st.integers(), lambda inner: st.lists(inner) | st.dictionaries(WORDS, inner), max_leaves=6
)


@given(st.dictionaries(WORDS, VALUES, max_size=3), st.dictionaries(WORDS, VALUES, max_size=3), VALUES, st.data())
def test_json_edits_change_one_value_and_keep_every_comment(top, servers, value, data):
    text = json.dumps(top | {"servers": servers}, indent=data.draw(st.sampled_from([None, 2, "\t"])))
    gaps = st.sampled_from(["", " ", "/* ¶, } */", ' // ¶ "\n'])
    text = re.sub(r'"(?:[^"\\]|\\.)*"|[{}\[\],:]', lambda token: token[0] + data.draw(gaps), text)
    added = jsonc.put(text, ("servers", "new"), value)
    assert jsonc.load(added) == top | {"servers": servers | {"new": value}}
    assert jsonc.load(removed := jsonc.delete(added, ("servers", "new"))) == top | {"servers": servers}
    assert added.count("¶") == removed.count("¶") == text.count("¶")
    for name in servers:
        text = jsonc.delete(text, ("servers", name))
        assert name not in jsonc.load(text)["servers"]


def test_the_command_reports_writes_for_what_is_installed_and_removes(tmp_path):
    environ = scratch_environ(tmp_path) | {"DISPLAY": ":7", "XAUTHORITY": "/run/fleeting"}
    own = str(Path(sys.executable).with_name("pillion"))
    assert "no client was found" in run(environ, "setup", "--write").stderr
    for folder in (".codex", ".config/Claude", ".gemini"):
        (tmp_path / folder).mkdir()
    (tmp_path / ".gemini/settings.json").write_text("{oops")
    assert re.search(r"codex +not registered.*\ncursor +not installed", run(environ, "setup").stdout)
    printed = run(environ, "setup", "Codex", "--print", "--", "--tools", "all").stdout
    assert not (tmp_path / ".codex/config.toml").exists()

    done = run(environ, "setup", "--write", "--", "--tools", "all")
    assert (done.returncode, done.stdout.count("registered in")) == (1, 2)
    assert "settings.json: Expecting property name" in done.stderr
    assert (tmp_path / ".codex/config.toml").read_text() == printed
    entry = tomllib.loads(printed)["mcp_servers"]["pillion"]
    assert (entry["command"], entry["args"]) == (own, ["mcp", "--tools", "all"])
    assert {"DISPLAY", "XAUTHORITY", "XDG_STATE_HOME"} <= set(entry["env_vars"])
    literal = json.loads((tmp_path / ".config/Claude/claude_desktop_config.json").read_text())["mcpServers"]["pillion"]
    assert (literal["env"]["DISPLAY"], "XAUTHORITY" in literal["env"]) == (":7", False)
    assert run(environ, "setup", "--remove").stdout.count("removed from") == 2
    assert (tmp_path / ".gemini/settings.json").read_text() == "{oops"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["cusror"], "did you mean cursor?"),
        (["codex", "--write", "--remove"], "give one of"),
        (["codex", "cursor", "--write"], "name one client"),
        (["codex", "--write", "--", "--tools", "some"], "it takes core, all, repl"),
        (["codex", "--write", "--", "--trace", "here"], "absolute path"),
        (["codex", "--write", "--", "--socket", "here"], "absolute path"),
        (["codex", "--write", "--", "--help"], "--help"),
    ],
)
def test_wrong_use_writes_nothing(tmp_path, arguments, cause):
    done = run(scratch_environ(tmp_path), "setup", *arguments)
    assert (done.returncode, cause in done.stderr, (tmp_path / ".codex").exists()) == (2, True, False)


def test_on_wayland_the_compositors_companion_comes_and_goes(tmp_path):
    environ = scratch_environ(tmp_path) | {"XDG_CURRENT_DESKTOP": "KDE", "XDG_SESSION_TYPE": "wayland"}
    folder = tmp_path / ".local/share/applications"
    assert "KWin" in run(environ, "setup").stdout
    assert not folder.exists()
    assert run(environ, "setup", "cursor", "--write").returncode == 0
    run(environ, "setup", "cursor", "--remove")
    assert "ScreenShot2" in next(folder.iterdir()).read_text()
    run(environ, "setup", "--remove")
    assert not list(folder.iterdir())


async def test_a_reference_that_the_client_left_unfilled_is_found_from_the_display(desktop):
    desktop.open("mousepad")
    unfilled = {
        "XAUTHORITY": "${XAUTHORITY}",
        "DBUS_SESSION_BUS_ADDRESS": "",
        "WAYLAND_DISPLAY": "${env:WAYLAND_DISPLAY}",
    }
    async with mcp_agent(desktop.environ | unfilled) as agent:
        assert "text_area" in (await agent("get_app_state", app="mousepad")).text
