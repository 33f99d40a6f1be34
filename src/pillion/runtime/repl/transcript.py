"""What one script wrote and did, made into its result."""

from dataclasses import dataclass, field

from pillion.contract.errors import Code, Failed, Refused
from pillion.contract.results import Result, Screenshot
from pillion.tree.render import MAX_BYTES, MAX_LINES, fitting_prefix, size

NO_ACTION = "no action was taken"
_ACTIONS_LISTED = 12


@dataclass(slots=True)
class Transcript:
    output: list[str] = field(default_factory=list)
    actions: list[str] = field(default_factory=list)
    """A line for each call that acted on the desktop, or may have."""
    notes: list[str] = field(default_factory=list)
    images: int = 0
    image: Screenshot | None = None

    def finished(self, value: str | None) -> Result:
        shown = [*self.output, *([] if value is None else [value])]
        head = (
            "ok: "
            if shown
            else f"ok: no output, after {len(self.actions)} actions"
            if self.actions
            else "ok: no output"
        )
        text = _fitted(head, "\n".join(shown), self._notes())
        return Result(outcome="ok", text=text, value=value, screenshot=self.image)

    def stopped(self, code: Code, message: str, *, ran: bool = True) -> Result:
        if not ran:
            return Result.of(Refused(code, message + self._notes()))
        message = "\n".join(fitting_prefix(message, 3000).split("\n")[:40])
        done = [fitting_prefix(action, 160) for action in self.actions[-_ACTIONS_LISTED:]]
        if len(self.actions) > len(done):
            done.insert(0, f"… {len(self.actions) - len(done):,} earlier actions")
        message += "".join(["\nalready done:", *(f"\n  {line}" for line in done)]) if done else f"\n{NO_ACTION}"
        failure = Result.of(Failed(code, message + self._notes()))
        text = _fitted(f"{failure.text}\noutput:\n", "\n".join(self.output), "") if self.output else failure.text
        return failure.model_copy(update={"text": text, "screenshot": self.image})

    def _notes(self) -> str:
        dropped = [f"a result carries one image: this is the last of {self.images}"] if self.images > 1 else []
        return "".join(f"\nnote: {note}" for note in (*self.notes, *dropped))


def _fitted(head: str, body: str, tail: str) -> str:
    """All three within a result's budget. A body that is too long loses its middle."""
    room, lines = MAX_BYTES - size(head + tail), MAX_LINES - (head + tail).count("\n")
    if size(body) > room or body.count("\n") >= lines:
        room, lines = room - 120, lines - 1
        start = "\n".join(body.encode()[: room * 3 // 4].decode(errors="ignore").split("\n")[: lines * 3 // 4])
        rest = body[len(start) :].encode()[-(room // 4) :].decode(errors="ignore")
        end = "\n".join(rest.split("\n")[-(lines // 4) :])
        left_out = len(body) - len(start) - len(end)
        body = f"{start}\n… the output is too long: {left_out:,} characters were left out here; write less\n{end}"
    return head + body + tail
