"""Writes each call to the audit log, and to the trace if there is one."""

import time
from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass, field
from datetime import UTC, datetime

from pillion.backends.model import Window
from pillion.contract.results import Result, Screenshot
from pillion.contract.tools import Tool
from pillion.runtime.enforcement.checks import Checks
from pillion.runtime.records.audit import AuditLog
from pillion.runtime.records.redaction import redacted
from pillion.runtime.records.trace import Notes, Trace, TracedWindow
from pillion.runtime.secrets import without_secrets, without_url_passwords


@dataclass(slots=True)
class CallRecord:
    """Filled in as the call goes on. A malformed call has no `checks`, and a cancelled one no `result`."""

    session: str
    scripted: bool
    began: datetime = field(default_factory=lambda: datetime.now(UTC))
    clock: float = field(default_factory=time.monotonic)
    tool: Tool | None = None
    checks: Checks | None = None
    result: Result | None = None
    window: Window | None = None
    noted: Notes = field(default_factory=Notes)
    secrets: Collection[str] = ()
    read_back: Collection[str] = ()

    def descriptions(self) -> dict[str, object]:
        """What a replay needs: the window that was acted on, the targets in it, and the windows that opened."""
        window, described = self.window, dict[str, object]()
        if window and self.result:
            described["window"] = TracedWindow.of(window).model_dump()
            # A file chooser's result is about the dialog, and not about the window that the call named.
            is_own = self.result.window is not None and self.result.window.window_id == window.id
            described["closed"] = is_own and "the window has closed" in self.result.text.split("\n")
            # Menus and tooltips have no title, and come and go by themselves.
            described["opened"] = [
                {"id": own.window_id, "app": own.app, "title": own.title, "size": own.frame[2:], "dialog": own.modal}
                for own in self.result.windows
                if own.title
            ]
        return described | self.noted.model_dump(mode="json")

    def facts(self) -> dict[str, object]:
        """What the audit log may hold: no argument, title or label."""
        checks, result = self.checks, self.result
        target = checks and checks.target
        app = target.app if isinstance(target, Window) else target
        return {
            "session": self.session,
            "tool": self.tool and self.tool.name,
            "app": app and app.id,
            "app_pid": app and app.pid,
            "window_id": target.id if isinstance(target, Window) else None,
            "element_index": getattr(checks and checks.arguments, "element_index", None),
            "decision": checks and ("denied" if checks.denial else "approved" if checks.approved else "allowed"),
            "by": checks and checks.denial and checks.denial.layer,
            "route": result and result.route,
            "outcome": result.outcome if result else "cancelled",
            "code": result and result.code,
            "ms": round((time.monotonic() - self.clock) * 1000),
        }


class Recorder:
    def __init__(self, policy_hash: str, trace_folder: str) -> None:
        self._audit = AuditLog(policy_hash)
        self._trace = Trace(trace_folder) if trace_folder else None
        self.listeners: list[Callable[[CallRecord], None]] = []

    async def write(self, record: CallRecord, take_picture: Callable[[Result], Awaitable[Screenshot | None]]) -> None:
        """`take_picture` is used for the trace when the result has no screenshot of its own."""
        self._audit.record(facts := record.facts())
        for listener in self.listeners:
            listener(record)
        if self._trace is None:
            return
        result = record.result
        given = record.checks.arguments.model_dump(exclude_defaults=True) if record.checks else None
        arguments, text = redacted(str(facts["tool"]), given, result, record.read_back)
        picture = result.screenshot if result else None
        facts |= {"time": record.began, "scripted": record.scripted}
        content = {"arguments": arguments, "text": text} | record.descriptions()
        facts |= without_url_passwords(without_secrets(content, record.secrets))
        facts["shown"] = picture is not None
        try:
            if result and not picture:
                picture = await take_picture(result)
        finally:
            self._trace.record(facts, picture)
