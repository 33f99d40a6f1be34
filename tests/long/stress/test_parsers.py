"""The parsers of durations, URLs, manifests and settings, fuzzed. tests/unit/input does the same for keys."""

import json

from hypothesis import example, given
from hypothesis import strategies as st

from pillion.policy import addresses
from pillion.policy.files import parse_rules
from pillion.policy.rules import PolicyError
from pillion.runtime.enforcement.urls import file_of
from pillion.settings import SETTING_TYPES
from pillion.settings_parser import parse_setting

MANIFEST = "allow: {tools: [click]}\n"


def made_of(*pieces):
    return st.lists(st.sampled_from(pieces) | st.text(max_size=2), max_size=10).map("".join)


URLS = made_of(
    "http:", "file:", "vnc://", "view-source:", "//", "\\", "[", "]", "::", ":", "@", ".", "。", "%", "%00",
    "%2e", "/", "#", "0x", "7", "9" * 5000, "１", "localhost", "xn--", "a" * 70, "\t", "\0", "\ud800",
    "~", "/24",
)  # fmt: skip
YAML = made_of(
    "\n", "  ", "- ", ": ", "[", "]", "{", "}", "&a ", "*a", "!!js ", "<<", "? ", "|", "---", "%YAML 1.",
    "'", '"\\U', "~", "resources", "apps", "executable", "deny", "urls", "files", "read", "/a", "\0", "\t", "ffffffff",
)  # fmt: skip
VALUES = st.recursive(URLS | st.booleans() | st.integers() | st.floats(), lambda inner: st.lists(inner), max_leaves=3)


@given(*[st.integers(0, 999)] * 3, st.sampled_from(["{}h{}m{}s", "{} H {} M {} S"]))
def test_a_duration_is_the_sum_of_its_parts(hours, minutes, seconds, form):
    text = f"{MANIFEST}expires_after: {form.format(hours, minutes, seconds + 1)}"
    assert parse_rules(text, "m", manifest=True).expires_after == hours * 3600 + minutes * 60 + seconds + 1


@given(made_of("1", "0", "9" * 400, ".", "-", "e", "s", "m", "h", "ms", " ", "٣", "inf"))
def test_any_duration_is_a_positive_time_or_an_error_with_its_line(text):
    try:
        seconds = parse_rules(f"{MANIFEST}idle_timeout: {json.dumps(text)}", "m", manifest=True).idle_timeout
    except PolicyError as error:
        assert str(error).startswith("m:2: ")
    else:
        assert 0 < seconds < 1e15


@example("//\ud800")
@example("file://[localhost/a")
@given(URLS)
def test_any_url_has_an_answer_that_does_not_depend_on_its_spelling(text):
    for url in (text, f"http://{text}", f"file://{text}", addresses.as_typed(text) or ""):
        assert addresses.origin_of(url) == addresses.origin_of(f" \t{url}\n")
        assert file_of(url) is None or file_of(url).is_absolute()
        if (host := addresses.host_of(url)) is not None:
            assert addresses.is_among(host, [addresses.zone_of(host)])


@example('"\\Uffffffff', False)
@example("%YAML 1.9\n---\na", False)
@given(YAML, st.booleans())
def test_any_file_is_rules_or_an_error_with_its_line(text, manifest):
    try:
        parse_rules(text, "file", manifest=manifest)
    except PolicyError as error:
        assert str(error).split(":")[1].isdigit()


@example("deny_urls", 91632)
@given(st.sampled_from(sorted(SETTING_TYPES)), VALUES)
def test_any_setting_is_an_error_or_a_value_that_reads_back(name, value):
    try:
        parsed = parse_setting(name, value)
    except ValueError as error:
        assert type(error) is ValueError
    else:
        # This is how a worker gets it.
        assert parse_setting(name, json.loads(json.dumps(parsed))) == parsed
