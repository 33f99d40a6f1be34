import sysconfig

import pytest
from mcp import Client, StdioServerParameters

import pillion


def install(folder):
    folder.mkdir(parents=True)
    (folder / "pillion").touch(0o755)
    return folder / "pillion"


def test_path_comes_before_the_usual_places_and_the_working_folder_never(tmp_path, monkeypatch):
    monkeypatch.setattr(sysconfig, "get_path", lambda *_: str(tmp_path / "venv"))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PATH", f":.:{tmp_path / 'bin'}")
    monkeypatch.chdir(install(tmp_path / "downloads").parent)
    for folder in (".local/bin", "venv", "bin"):
        assert install(tmp_path / folder) == pillion.find_executable()


def test_an_explicit_path_never_falls_back(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    chosen = install(tmp_path / "chosen")
    assert pillion.find_executable("chosen/pillion") == chosen
    chosen.chmod(0o644)
    for path, cause in {
        chosen: "not a program",
        tmp_path: "not a program",
        "": "not a program",
        "pillion": "not exist",
    }.items():
        with pytest.raises(FileNotFoundError, match=cause):
            pillion.mcp_server_entry(executable=path)


async def test_the_entry_starts_a_server_from_a_worker_with_a_minimal_path(desktop, monkeypatch):
    desktop.open("mousepad")
    monkeypatch.setenv("PATH", "/nonexistent")
    entry = pillion.mcp_server_entry("--tools", "all", environ=desktop.environ | {"API_KEY": "secret"})
    assert "API_KEY" not in entry["env"]
    async with Client(StdioServerParameters(**entry)) as client:
        assert "Mousepad" in (await client.call_tool("list_windows", {})).content[0].text
