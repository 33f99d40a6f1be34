"""One step, as a script gives it."""

from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from pillion.contract.arguments import MAX_WAIT_MS
from pillion.contract.errors import Refused
from pillion.tree.changes import Sign
from pillion.tree.descriptions import Description
from pillion.tree.render import quote

Aim = Literal["target", "from", "to"]


class _Strict(BaseModel, extra="forbid", defer_build=True):
    pass


class ScriptWindow(_Strict):
    app: str
    title: str | None = None
    id: int | None = None
    """Set once an earlier step has found it. From then on its title may change."""

    def __str__(self) -> str:
        return f"window {'' if self.title is None else quote(self.title, 120) + ' '}of {quote(self.app, 60)}"


class Expected(_Strict):
    outcome: Literal["confirmed", "changed"] | None = None
    opens: list[ScriptWindow] = []
    closes: bool = False
    optional: bool = False
    """Whether the step is left out if its target doesn't come."""
    size: tuple[int, int] | None = None
    """The window's size, without which the step's x,y would mean another place."""
    around: dict[Aim, str] = {}
    shows: list[Sign] = []
    gone: list[Sign] = []
    alerts: list[Sign] = []


class Step(_Strict):
    version: Literal[1, 2]
    number: int
    tool: str
    window: ScriptWindow | None
    targets: dict[Aim, Description]
    arguments: dict[str, Any]
    expected: Expected
    wait_ms: int = Field(ge=0, le=MAX_WAIT_MS)
    is_timed: bool
    """False under `pillion run`, where a script's time limit starts anew after each step."""

    @classmethod
    def read(cls, given: object) -> "Step":
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            problem = error.errors()[0]
            where = ".".join(map(str, problem["loc"]))
            raise Refused("invalid_argument", f"a step's {where} is wrong: {problem['msg']}") from None

    def __str__(self) -> str:
        """It holds no typed value."""
        path = self.arguments.get("path") if self.tool == "invoke_menu" else None
        named = " > ".join(map(str, path)) if isinstance(path, list) else self.arguments.get("name")
        subject = " to ".join(map(str, self.targets.values())) or (quote(str(named), 120) if named else "")
        return f"step {self.number}: {self.tool} {subject}".rstrip()
