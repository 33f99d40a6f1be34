"""A script's arguments, and the places where what the app shows follows them. Pure."""

import re
from collections import deque
from dataclasses import asdict, replace

from pillion.runtime.records.literals import Code, Names, in_template, literal
from pillion.tree.descriptions import Description, Row
from pillion.tree.patterns import Pattern, pattern_of
from pillion.tree.query import folded

_RECENT = 40
"""How many of the latest arguments a text is searched for."""
_SHORTEST_SEARCH = 3
_SEARCH = re.compile(r"search|filter|find|query|look_?up")
_WORD = re.compile(r"[^\W\d_]\w\w")
_CONTENT_ROLES = ("option", "list_item", "tree_item", "row", "cell", "text", "link", "heading", "tab")
"""One of these that has an earlier typed value in its name is taken to show that value, as a suggestion does."""


class Parameters:
    """Owns the arguments of one script, with the recorded values as their defaults."""

    def __init__(self) -> None:
        self.defaults: dict[str, str | None] = {}
        self._names = Names()
        self._recent = deque[tuple[str, Code]](maxlen=_RECENT)
        self._searches: set[Code] = set()
        """The arguments that were typed to find something."""

    def add(self, base: str, default: str | None, *, is_path: bool = False) -> Code:
        name = self._names.new(base)
        self.defaults[name] = default
        code = Code(f"args.{name}")
        if default and is_path and (file := re.split(r"[/\\]", default)[-1]):
            self._recent.append((file, Code(rf"{code}.split(/[/\\]/).pop()")))
        if default:
            self._recent.append((default, code))
        if _SEARCH.search(base):
            self._searches.add(code)
        return code

    def note_new_rows(self) -> None:
        """A list has changed, in the step of the last argument or the one after it."""
        if self._recent and len(self._recent[-1][0]) >= _SHORTEST_SEARCH:
            self._searches.add(self._recent[-1][1])

    def _namers(self) -> dict[str, Code]:
        """Those that an element may be named after. A number in a row is mostly a coincidence."""
        return {value: code for value, code in self._recent if code in self._searches or _WORD.search(value)}

    def pattern(self, text: str) -> Pattern:
        return pattern_of(text, dict(self._recent))

    def exact(self, text: str, *, is_name: bool = False) -> str:
        """The text, or an expression that puts the arguments into it."""
        codes = self._namers() if is_name else dict(self._recent)
        pattern = pattern_of(text, codes)
        if not pattern.values or str(pattern) != text:
            return text
        pieces = [pattern.parts[0]]
        for value, part in zip(pattern.values, pattern.parts[1:], strict=True):
            pieces += [codes[value], part]
        return Code(" + ".join(literal(piece) for piece in pieces if piece))

    def loose(self, text: str) -> str:
        """The text, or a pattern in which its numbers may differ."""
        pattern, codes = self.pattern(text), dict(self._recent)
        if not pattern.values and not any(map(str.isdigit, text)):
            return text
        holes = [f"${{{codes[value]}}}" for value in pattern.values]
        body = "".join(in_template(part) + hole for part, hole in zip(pattern.parts, [*holes, ""], strict=True))
        return Code(f"like`{body}`")

    def target(self, description: Description, row: Row | None) -> dict[str, object]:
        following = self._following(description, row)
        if following is None:
            is_data = description.role in _CONTENT_ROLES or description.row is not None
            texts = {part: getattr(description, part) for part in ("name", "row", "within", "after")}
            following = asdict(description) | {
                part: self.exact(text, is_name=True)
                for part, text in texts.items()
                if text and (is_data or part == "within")
            }
        return {part: value for part, value in following.items() if value or (part, value) == ("name", None)}

    def _following(self, description: Description, row: Row | None) -> dict[str, object] | None:
        """The description of an element whose row an argument has found, if one has."""
        if row is None or (found := self._finder_of(row)) is None:
            return None
        part, code = found
        by_row = replace(description, row=None, within=None, after=None, nth=None, of=None, column=row.column)
        name = description.name
        is_data = name in row.texts and description.role in _CONTENT_ROLES
        if name and row.is_only_of_role and (is_data or any(text in name for text in row.texts if text != name)):
            name = None
        elif description.nth or description.after:
            return None
        return asdict(by_row) | {"name": name and self.exact(name, is_name=True), part: code}

    def _finder_of(self, row: Row) -> tuple[str, Code] | None:
        """The earliest argument that is a text of the row, or else a part of one, as what is searched for may be."""
        texts = [folded(text) for text in row.texts]
        values = [(folded(value), code) for value, code in self._namers().items()]
        for value, code in values:
            if value in texts:
                return "has", code
        for value, code in values:
            if code in self._searches and len(value) >= _SHORTEST_SEARCH and any(value in text for text in texts):
                return "mentions", code
        return None
