"""Puts one call, and the apps that it reaches, to the policy."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Literal, NoReturn

from pillion.backends.model import App, Window
from pillion.contract.approvals import Answer, ApprovalRequest
from pillion.contract.arguments import Arguments, FillForm
from pillion.contract.errors import Refused
from pillion.contract.tools import TOOLS, Effect, Tool
from pillion.policy import approvals
from pillion.policy.engine import Denial, Policy
from pillion.policy.rules import Program, Request
from pillion.runtime.enforcement.approvals import ApprovalNeeded
from pillion.tree.render import quote

_OWN = Denial("Pillion", "keeps its own windows, and those of the program that runs it, out of reach")


def program(app: App) -> Program:
    return Program(app.name, app.id, app.executable)


def _requests(tool: Tool, arguments: Arguments) -> list[Request]:
    """A form is judged as the calls that it stands for."""

    def given(own: Arguments) -> Mapping[str, object]:
        return own.model_dump(mode="json", exclude_none=True)

    if not isinstance(arguments, FillForm):
        return [Request.of(tool, given(arguments))]
    settings, click = arguments.steps()
    requests = [Request.of(tool, given(setting)) for setting in settings]
    return [*requests, replace(requests[0], tool="click", arguments=given(click))] if click else requests


class Checks:
    """Owns the policy's decisions on one call, which the audit log records.

    An `admit` method returns if the policy allows the step, and otherwise raises `Refused` or `ApprovalNeeded`.
    """

    def __init__(
        self,
        policy: Policy,
        tool: Tool,
        arguments: Arguments,
        is_own_process: Callable[[int | None], bool],
        session_approvals: Collection[str],
    ) -> None:
        self.policy, self.arguments = policy, arguments
        self._requests = _requests(tool, arguments) if policy.layers else [Request.of(tool, {})]
        self.request = self._requests[0]
        self._is_own_process, self._session_approvals = is_own_process, session_approvals
        self._app_denials: dict[tuple[App, Effect], Denial | None] = {}
        self.withheld: dict[Window, Denial] = {}
        """The windows that the policy removed from the last listing."""
        self.approved: set[str] = set()
        """The keys of the approvals that this call has used."""
        self.denial: Denial | None = None
        self.target: Window | App | None = None
        """The first window or app that the call reached."""

    def refuse(self, denial: Denial, advice: str = "") -> NoReturn:
        self.denial = denial
        raise Refused("policy_denied", f"{denial}. {advice}" if advice else str(denial))

    def require(self, request: Request) -> None:
        if denial := self.policy.denial(request):
            self.refuse(denial)

    def admit_call(self) -> None:
        for request in self._requests:
            self.require(request)
        if getattr(self.arguments, "foreground", False):
            self._refuse_if_never_foreground()
        if self.request.tool == "run_applescript" and self.policy.approve:
            self.approve("script", App("AppleScript", "osascript"), "run a script, which can do all that you can")

    def app_denial(self, app: App, effect: Effect = "observe") -> Denial | None:
        if (app, effect) not in self._app_denials:
            requests = (replace(request, effects=frozenset({effect}), app=program(app)) for request in self._requests)
            denial = next(filter(None, map(self.policy.denial, requests)), None)
            self._app_denials[app, effect] = _OWN if self._is_own_process(app.pid) else denial
        return self._app_denials[app, effect]

    def allowed_windows(self, windows: list[Window]) -> list[Window]:
        self.withheld = {window: denial for window in windows if (denial := self.app_denial(window.app))}
        return [window for window in windows if window not in self.withheld] if self.withheld else windows

    def admit(self, target: Window | App, effect: Effect) -> None:
        app = target.app if isinstance(target, Window) else target
        self.target = self.target or target
        if denial := self.app_denial(app, effect):
            self.refuse(denial)
        if "apps" in self.policy.approve:
            self.approve("app", app, f"read and operate {quote(app.name, 60)}")

    def admit_display(self) -> None:
        self.require(replace(self.request, display=True))

    def admit_file(self, path: Path, *, writes: bool) -> None:
        self.require(replace(self.request, file=path, writes=writes))

    def admit_clipboard(self) -> None:
        self.require(replace(self.request, effects=frozenset({"clipboard"})))

    def allows_clipboard(self) -> bool:
        return not self.policy.denial(replace(self.request, effects=frozenset({"clipboard"})))

    def allows_scrolling(self, app: App) -> bool:
        """Whether a read may scroll, which is input."""
        scrolling = Request("scroll", TOOLS["scroll"].effects, {"direction": "down"}, program(app))
        return not (self.policy.denial(scrolling) or self.app_denial(app, "input"))

    def admit_launch(self, app: App, documents: Collection[str]) -> None:
        self.target = app
        request = replace(self.request, effects=frozenset({"launch"}), app=program(app))
        for document in documents:
            is_file = Path(document).is_absolute()
            self.require(replace(request, file=Path(document)) if is_file else replace(request, url=document))
        self.admit(app, "launch")
        if getattr(self.arguments, "foreground", False):
            self.admit_foreground(app)

    def admit_foreground(self, app: App) -> None:
        self._refuse_if_never_foreground()
        if self.policy.foreground == "ask":
            what = f"bring {quote(app.name, 60)} forward, and use your keyboard and mouse for one action"
            self.approve("foreground", app, what)

    def needs_no_question(self, app: App) -> bool:
        """Whether the app may be looked at without asking the person, and without spending a single approval."""
        key = approvals.key_of("app", app.id)
        known = key in self.approved or key in self._session_approvals
        return "apps" not in self.policy.approve or known or approvals.scope_of(key) == "always"

    def approve(
        self, kind: Literal["app", "press", "foreground", "script"], app: App, what: str, control: str = ""
    ) -> None:
        """Returns if the person has approved this already. `what` completes "May the agent"."""
        key = approvals.key_of(kind, app.id, control) if kind == "press" else approvals.key_of(kind, app.id)
        if key not in self.approved and key not in self._session_approvals and not approvals.use(key):
            policy = self.policy.hash
            message = f"May the agent {what}? (Pillion policy {policy})"
            raise ApprovalNeeded(
                ApprovalRequest(kind=kind, app=app.name, control=control, message=message, key=key, policy=policy)
            )
        self.approved.add(key)

    def take_answer(self, need: ApprovalNeeded, answer: Answer | None) -> None:
        """Returns only if the person agreed."""
        if answer == "deny":
            self.refuse(Denial("the user", "declined it"), "Don't try another way; ask them what they want")
        if answer not in ("once", "session", "always"):
            self.denial = Denial("an approval", "is missing")
            raise need
        self.approved.add(need.request.key)

    def _refuse_if_never_foreground(self) -> None:
        if self.policy.foreground == "never":
            self.refuse(Denial("the policy", "allows no real input (foreground is never)"), "Try another tool")
