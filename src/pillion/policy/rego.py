"""A policy in Rego: the package `pillion`, whose `allow` must be true and whose `deny` must be empty."""

import json
import re
from dataclasses import asdict
from typing import Any

from pillion.policy.addresses import host_of, zone_of
from pillion.policy.rules import PolicyError, Request


class Rego:
    def __init__(self, text: str, source: str) -> None:
        try:
            import regopy
        except ImportError:
            raise PolicyError(f"{source}: a Rego policy needs Pillion's `rego` extra, which is not installed") from None
        self._errors = regopy.RegoError, ValueError, LookupError
        self._interpreter = regopy.Interpreter()
        # At any other level it prints errors to stdout, which belongs to the protocol.
        self._interpreter.log_level = regopy.LogLevel.NONE
        self._interpreter.strict_built_in_errors = True
        try:
            self._interpreter.add_module("policy", text)
            self._bundle = self._interpreter.build(None, ["pillion"])
        except regopy.RegoError as error:
            found = re.search(r"\|(\d+)\|\d+\s+\(errormsg \d+:(.*)\)", str(error))
            line = text.encode()[: int(found[1])].count(b"\n") + 1 if found else 1
            raise PolicyError(f"{source}:{line}: {found[2] if found else 'it does not compile'}") from None
        if not re.search(r"(?m)^\s*package\s+pillion\s*(#|$)", text):
            raise PolicyError(f"{source}:1: it must be `package pillion`")
        if not re.search(r"(?m)^\s*(default\s+)?allow\b", text):
            raise PolicyError(f"{source}:1: it has no rule `allow`; to list only denials, add `default allow := true`")
        if not self._bundle.ok() or self._evaluate(Request("list_apps", frozenset({"observe"}))) is None:
            raise PolicyError(f"{source}:1: it can't be evaluated; look for an unknown function or conflicting rules")

    def objection(self, request: Request) -> str | None:
        if (verdict := self._evaluate(request)) is None:
            return "could not be evaluated for this call"
        if reasons := verdict.get("deny"):
            return f"denies it: {json.dumps(reasons, ensure_ascii=False):.300}"
        return None if verdict.get("allow") is True else "does not allow it"

    def _evaluate(self, request: Request) -> dict[str, Any] | None:
        host = host_of(request.url or "")
        facts = {
            "tool": request.tool,
            "effects": sorted(request.effects),
            "arguments": request.arguments,
            "app": request.app and asdict(request.app),
            "url": request.url and {"text": request.url, "host": host, "zone": host and zone_of(host)},
            "file": request.file and str(request.file),
            "writes": request.writes or None,
            "display": request.display or None,
        }
        known = {name: fact for name, fact in facts.items() if fact is not None}
        try:
            # `set_input` would mangle quotes. regopy compares strings with their escapes, so use as few as possible.
            self._interpreter.set_input_term(json.dumps(known, ensure_ascii=False))
            output = self._interpreter.query_bundle_entrypoint(self._bundle, "pillion")
            if output.ok() and str(output) == "undefined":
                return {}
            return dict(json.loads(str(output))["expressions"][0])
        except self._errors:
            return None
