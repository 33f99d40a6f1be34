import pytest

from pillion.frontends.cli.app import command_line
from pillion.frontends.config import config_path, load_config
from pillion.sdk.calls import SettingKeywords
from pillion.settings import SETTING_TYPES, Settings


def write(data):
    config_path().parent.mkdir()
    config_path().write_bytes(data)


def test_every_setting_is_a_keyword_and_a_flag_with_help():
    assert list(SettingKeywords.__annotations__) == list(SETTING_TYPES)
    arguments = command_line()["worker"].assemble_argument_collection()
    assert [argument.keys[0] for argument in arguments if argument.keys and argument.parameter.help] == [*SETTING_TYPES]


def test_only_the_flags_that_are_given_are_passed_on():
    words = ["worker", "--no-borrow", "--approve", "apps", "--approve=risky", "--max-steps", "8", "--allow-applescript"]
    flags = command_line().parse_args(words, exit_on_error=False)[1].arguments["flags"]
    assert flags == {"borrow": False, "approve": ["apps", "risky"], "max_steps": "8", "allow_applescript": True}


def test_a_flag_beats_a_variable_which_beats_the_file():
    write(
        b'\xef\xbb\xbftools="All"\r\nguard = "never"\r\ndesktop = "private"\r\nStop-Key = "None"\r\ncursor = false\r\n'
    )
    environ = {"PILLION_GUARD": " ALWAYS", "PILLION_DESKTOP": "private", "PILLION_BORROW": "0", "PILLION_CURSOR": ""}
    config = load_config({"desktop": "own", "guard": None}, environ)
    assert config.tools == "all"
    assert config.settings == Settings(desktop=None, guard="always", borrow=False, stop_key="", cursor=False)


@pytest.mark.parametrize(
    ("data", "environ", "cause"),
    [
        (b"screenshot = 'never'", {}, r"config.toml: there is no setting 'screenshot'; did you mean screenshots\?"),
        (b"\nborrow = nope", {}, "config.toml: .*line 2"),
        (b"desktop = [1]", {}, "it takes own, private"),
        ("borrow = true".encode("utf-16"), {}, "not UTF-8"),
        (b"#" * 300_000, {}, "larger than"),
        (b"", {"PILLION_BORROW": "maybe"}, "PILLION_BORROW: .* true or false"),
        (b"", {"PILLION_STOP_KEY": "ctrl+escap"}, "PILLION_STOP_KEY: 'escap' is not a key"),
        (b"dangerously-bypass-approvals = true", {}, "never read from a file"),
        (b"allow_applescript = true", {}, "never read from a file"),
        (b"approve_capability_manifest = true", {}, "never read from a file"),
        (b"approve = ['apps', 'all']", {}, "approve can't be 'all'; it takes apps, risky"),
        (b"", {"PILLION_DENY_URLS": "loopbak"}, "PILLION_DENY_URLS: 'loopbak' is not a host name"),
        (b"", {"PILLION_MAX_STEPS": "-1"}, "can't be negative"),
        (b"", {"PILLION_PERMISION_MODE": "bounded"}, "did you mean PILLION_PERMISSION_MODE"),
        (b"version = 2", {}, "it is of version 2, and this Pillion reads version 1"),
        (b"capability-manifest = 'agent.yaml'", {}, "capability_manifest must be an absolute path"),
        (b"tools = " + b"[" * 5000, {}, "config.toml: "),
        (b"", {"PILLION_ALLOW_URLS": "http://nas:5000"}, "leave out any scheme, port and path"),
    ],
    ids=range(18),
)
def test_a_mistake_is_named_with_its_source(data, environ, cause):
    write(data)
    with pytest.raises(ValueError, match=cause):
        load_config({}, environ)


def test_the_file_may_name_its_version_and_other_variables_are_left_alone():
    write(b"version = 1\ntrace = 'None'\nsocket = '~/d.sock'\nallow_urls = 'NAS'")
    config = load_config({}, {"PILLION_HTTP_TOKEN": "t", "PILLION_VNC_PASSWORD": "p", "PILLION_HOME": "/a"})
    assert (config.settings, config.socket) == (Settings(allow_urls=("nas",)), "~/d.sock")


def test_a_broken_link_to_the_file_stops_the_start():
    config_path().parent.mkdir()
    config_path().symlink_to("gone")
    with pytest.raises(ValueError, match="No such file"):
        load_config({}, {})
