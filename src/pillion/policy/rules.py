"""A request, and the rules of one manifest or policy file."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import Literal

from pillion.contract.tools import Effect, Tool
from pillion.policy.addresses import host_of, is_among, origin_of
from pillion.settings import Approve, Foreground


class PolicyError(ValueError):
    """A policy file, the manifest or the permission settings can't be enforced as written. The message says where."""


@dataclass(frozen=True, slots=True)
class Program:
    name: str
    id: str
    executable: str = ""


@dataclass(frozen=True, slots=True)
class Request:
    """What the policy is asked about. A call makes one for its tool, then one for each app, URL or file it reaches."""

    tool: str
    effects: frozenset[Effect]
    arguments: Mapping[str, object] | None = None
    """None when the question is whether to offer the tool at all."""
    app: Program | None = None
    url: str | None = None
    file: Path | None = None
    """Absolute, with its links resolved."""
    writes: bool = False
    """Whether the file is to be saved to, rather than read."""
    display: bool = False
    part_of: str | None = None
    """The tool that was called, if this is one of its steps."""

    @classmethod
    def of(cls, tool: Tool, arguments: Mapping[str, object] | None = None) -> "Request":
        return cls(tool.made_of or tool.name, tool.effects, arguments, part_of=tool.made_of and tool.name)


@dataclass(frozen=True, slots=True)
class AppGrant:
    id: str = ""
    executable: str = ""
    windows: bool = False
    launch: bool = False

    def covers(self, app: Program) -> bool:
        if self.id:
            return self.id.casefold() == app.id.casefold()
        return os.path.normcase(self.executable) == os.path.normcase(app.executable)


@dataclass(frozen=True, slots=True)
class FileGrant:
    path: Path
    depth: Literal["itself", "children", "all"]

    def covers(self, file: Path) -> bool:
        if self.depth == "all":
            return file.is_relative_to(self.path)
        return file == self.path or (self.depth == "children" and file.parent == self.path)


@dataclass(frozen=True, slots=True)
class Rules:
    """The content of one file. An allow list of None sets no limit; a list that a manifest omits is empty instead."""

    tools: frozenset[str] | None = None
    effects: frozenset[str] | None = None
    apps: tuple[AppGrant, ...] | None = None
    files: tuple[FileGrant, ...] | None = None
    writable_files: tuple[FileGrant, ...] | None = None
    origins: tuple[str, ...] | None = None
    display: bool = True
    denied_tools: frozenset[str] = frozenset()
    denied_effects: frozenset[str] = frozenset()
    denied_apps: frozenset[str] = frozenset()
    denied_places: tuple[str, ...] = ()
    foreground: Foreground = "allow"
    approve: frozenset[Approve] = frozenset()
    expires_after: float | None = None
    idle_timeout: float | None = None
    notes: tuple[str, ...] = field(default=(), compare=False)
    """What the file says that has no effect here."""

    def objection(self, request: Request) -> str | None:
        """The reason for a denial, to follow the layer's name, or None. It reveals nothing about the target."""
        if tool := self._unallowed_tool(request):
            return f"does not allow {tool}"
        for effect in sorted(request.effects):
            if effect in self.denied_effects or (self.effects is not None and effect not in self.effects):
                return f"does not allow the effect {effect}"
        if request.tool == "run_applescript" and self._limits_reach():
            return "limits what may be reached, which a script would ignore"
        if request.display and not self.display:
            return "does not allow pictures of the display; name a window"
        if request.app and (objection := self._about_app(request.app, launch="launch" in request.effects)):
            return objection
        grants = self.writable_files if request.writes else self.files
        if request.file and grants is not None and not any(grant.covers(request.file) for grant in grants):
            return "does not allow saving that file" if request.writes else "does not allow reading that file"
        if request.url and (host := host_of(request.url)) is not None:
            listed = self.origins is None or origin_of(request.url) in map(origin_of, self.origins)
            if not listed or is_among(host, self.denied_places):
                return "does not allow that address"
        return None

    def _unallowed_tool(self, request: Request) -> str | None:
        if request.part_of in self.denied_tools:
            return request.part_of
        is_listed = self.tools is None or request.tool in self.tools or request.part_of in self.tools
        return request.tool if request.tool in self.denied_tools or not is_listed else None

    def _about_app(self, app: Program, *, launch: bool) -> str | None:
        # PureWindowsPath splits at either slash. Denying a folder, such as an app bundle, denies each program in it.
        program = PureWindowsPath(app.executable).name.casefold()
        names = {app.id, app.id.rpartition(".")[2], app.name, app.executable, program, program.removesuffix(".exe")}
        names.update(map(str, Path(app.executable).parents))
        if self.denied_apps & {name.casefold() for name in names}:
            return "does not allow that app"
        if self.apps is None or any(
            (grant.launch if launch else grant.windows) and grant.covers(app) for grant in self.apps
        ):
            return None
        return "does not allow starting that app" if launch else "does not allow that app's windows"

    def _limits_reach(self) -> bool:
        """Whether these rules limit apps, files, addresses, the display or real input."""
        granted = any(grants is not None for grants in (self.apps, self.files, self.writable_files, self.origins))
        return granted or bool(self.denied_apps or self.denied_places) or not self.display or self.foreground != "allow"
