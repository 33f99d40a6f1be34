"""Combines the launch settings, the policy files, the manifest and the built-in rules into one decision."""

import hashlib
import json
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from pillion.contract.tools import TOOL_SETS, TOOLS
from pillion.folders import config_folder, is_there, read_settings, state_folder
from pillion.policy import builtin
from pillion.policy.addresses import UNREADABLE, host_of, is_among, plain, scheme_of, zone_of
from pillion.policy.rego import Rego
from pillion.policy.rules import PolicyError, Request, Rules
from pillion.settings import Foreground, Mode, Settings

PLATFORM: str = sys.platform
# The administrator's folder is fixed, since whoever starts Pillion could set any variable that named it.
SYSTEM_FOLDER = Path(
    {"darwin": "/Library/Application Support/pillion", "win32": "C:/ProgramData/pillion"}.get(PLATFORM, "/etc/pillion")
)


@dataclass(frozen=True, slots=True)
class Layer:
    """One policy file or manifest. `name` is what a denial calls it."""

    name: str
    path: Path
    text: str
    rules: Rules | Rego


@dataclass(frozen=True, slots=True)
class Denial:
    layer: str
    reason: str

    def __str__(self) -> str:
        return f"{self.layer} {self.reason}"


class Policy:
    """Owns the rules of one running Pillion, which are fixed at its start.

    A request must pass the launch settings, every layer and the built-in rules, so no layer can undo another's denial.
    """

    def __init__(self, settings: Settings, policy_files: list[Layer], manifest: Layer | None = None) -> None:
        self.mode = _mode_of(settings)
        self.layers = [*policy_files, *filter(None, [manifest])]
        self.manifest = manifest.rules if manifest and isinstance(manifest.rules, Rules) else None
        self._settings = settings
        rule_sets = [layer.rules for layer in self.layers if isinstance(layer.rules, Rules)]
        own = settings.foreground or ("never" if self.mode == "bounded" else "allow")
        self.foreground = max([own, *(rules.foreground for rules in rule_sets)], key=get_args(Foreground).index)
        self.approve = frozenset(settings.approve).union(*(rules.approve for rules in rule_sets))
        self.notes = [note for rules in rule_sets for note in rules.notes]
        self.limits_apps = len(rule_sets) < len(self.layers) or any(
            r.apps is not None or r.denied_apps for r in rule_sets
        )
        self.needs_addresses = self.mode == "bounded" or any(
            [settings.deny_urls, *(rules.denied_places or rules.origins is not None for rules in rule_sets)]
        )
        """Whether to deny a browser whose current URL can't be read."""
        facts: list[object] = [self.mode, self.foreground, sorted(self.approve), settings.allow_applescript]
        facts += [settings.allow_urls, settings.deny_urls, [(layer.name, layer.text) for layer in self.layers]]
        self.hash = hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:16]

    def denial(self, request: Request) -> Denial | None:
        if objection := self._launch_objection(request):
            return Denial("the launch settings", objection)
        for layer in self.layers:
            if objection := layer.rules.objection(request):
                return Denial(layer.name, objection)
        if self.mode != "unrestricted" and (objection := self._built_in_objection(request)):
            return Denial("the built-in rule", objection)
        return None

    def lapse(self, age: float, idle: float) -> Denial | None:
        """Gives a denial if the manifest has expired, given the seconds since the start and the last allowed call."""
        if self.manifest and age > (self.manifest.expires_after or age):
            return Denial("the manifest", "has expired; only starting Pillion again renews it")
        if self.manifest and idle > (self.manifest.idle_timeout or idle):
            return Denial("the manifest", "lapsed while it was idle; only starting Pillion again renews it")
        return None

    def offers(self) -> dict[str, list[str]]:
        """The allowed tools, by tool set. The set `default` is for a client that names none."""
        allowed = {name for name, tool in TOOLS.items() if not self.denial(Request.of(tool))}
        offers: dict[str, list[str]] = {
            name: [tool.name for tool in tools if tool.name in allowed] for name, tools in TOOL_SETS.items()
        }
        if "run_applescript" in allowed:
            offers["core"].append("run_applescript")
            offers["all"].append("run_applescript")
        return offers | {"default": offers["all" if self.manifest else "core"]}

    def _launch_objection(self, request: Request) -> str | None:
        if request.tool == "run_applescript" and not self._settings.allow_applescript:
            return "do not allow run_applescript, which needs macOS and --allow-applescript"
        if request.file and any(map(request.file.is_relative_to, _own_folders())):
            return "can't allow opening Pillion's own files"
        host = host_of(request.url) if request.url else None
        if host == UNREADABLE and (self.mode != "unrestricted" or self._settings.deny_urls or self.layers):
            return "can't allow an address that is not a valid URL, since its host can't be checked"
        if host is not None and is_among(host, self._settings.deny_urls):
            return "do not allow that address (--deny-urls)"
        return None

    def _built_in_objection(self, request: Request) -> str | None:
        if request.app and (kind := builtin.sensitive_kind(request.app)):
            return f"keeps agents out of {kind}; ask the user to do this step"
        opening = "launch" in request.effects
        if request.file and opening and (reason := builtin.why_not_a_document(request.file)):
            return f"opens only documents, never an executable or a launcher, and {reason}"
        if request.url is None:
            return None
        scheme, host = scheme_of(request.url), host_of(request.url)
        if opening and scheme not in ("http", "https"):
            return "opens only http and https URLs, and document files"
        if scheme in ("javascript", "data") and "input" in request.effects:
            return f"keeps {scheme}: URLs out of the address bar"
        if builtin.PASSWORD_PAGES.match(plain(request.url)):
            return "keeps agents out of a password manager; ask the user to do this step"
        if builtin.DEBUGGING_PAGES.match(plain(request.url)):
            return "keeps agents out of a browser's debugging pages; ask the user to do this step"
        zone = None if host is None or is_among(host, self._settings.allow_urls) else zone_of(host)
        if zone in ("private", "link_local"):
            return f"denies {zone.replace('_', '-')} addresses; the user can allow one with --allow-urls"
        return None


def load_policy(settings: Settings) -> Policy:
    """Reads every file once. Raises `PolicyError`."""
    _mode_of(settings)
    policy_files = [
        load_layer(name, path)
        for name, folder in (("the administrator's policy", SYSTEM_FOLDER), ("the user's policy", _own_folders()[0]))
        for path in (folder / "policy.yaml", folder / "policy.yml", folder / "policy.rego")
        if is_there(path)
    ]
    if not settings.capability_manifest:
        return Policy(settings, policy_files)
    path = Path(settings.capability_manifest).expanduser()
    return Policy(settings, policy_files, load_layer("the manifest", path, manifest=True))


def load_layer(name: str, path: Path, *, manifest: bool = False) -> Layer:
    try:
        text = read_settings(path)
    except ValueError as error:
        raise PolicyError(str(error)) from None
    if path.suffix.lower() == ".rego" and not manifest:
        return Layer(name, path, text, Rego(text, str(path)))
    from pillion.policy.files import parse_rules

    return Layer(name, path, text, parse_rules(text, str(path), manifest=manifest))


def _own_folders() -> list[Path]:
    return [folder.resolve() for folder in (config_folder(), state_folder(), SYSTEM_FOLDER)]


def _mode_of(settings: Settings) -> Mode:
    bypass, manifest = settings.dangerously_bypass_approvals, settings.capability_manifest
    mode: Mode = settings.permission_mode or ("unrestricted" if bypass else "standard")
    approved = settings.approve_capability_manifest
    mistakes = {
        "unrestricted mode needs --dangerously-bypass-approvals": mode == "unrestricted" and not bypass,
        f"--dangerously-bypass-approvals contradicts {mode} mode": mode != "unrestricted" and bypass,
        "bounded mode needs --capability-manifest FILE": mode == "bounded" and not manifest,
        "read the manifest, then confirm it with --approve-capability-manifest": manifest and not approved,
        "--approve-capability-manifest needs --capability-manifest FILE": approved and not manifest,
        "--allow-applescript is never possible in bounded mode": settings.allow_applescript and mode == "bounded",
        "--allow-applescript needs macOS": settings.allow_applescript and PLATFORM != "darwin",
    }
    if mistake := next((mistake for mistake, made in mistakes.items() if made), None):
        raise PolicyError(mistake)
    return mode
