"""Rectangles of cells, counted from 0. Pure."""

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

Cell = tuple[int, int]
"""A row and a column."""


class Block(NamedTuple):
    top: int
    left: int
    bottom: int
    right: int
    """The last row and column are part of it."""

    def __str__(self) -> str:
        first = address((self.top, self.left))
        return first if self.size == 1 else f"{first}:{address((self.bottom, self.right))}"

    @property
    def height(self) -> int:
        return self.bottom - self.top + 1

    @property
    def width(self) -> int:
        return self.right - self.left + 1

    @property
    def size(self) -> int:
        return self.height * self.width

    def cells(self) -> Iterator[Cell]:
        for row in range(self.top, self.bottom + 1):
            for column in range(self.left, self.right + 1):
                yield row, column

    def holds(self, cell: Cell) -> bool:
        return self.top <= cell[0] <= self.bottom and self.left <= cell[1] <= self.right

    def overlap(self, other: "Block") -> "Block | None":
        top, left = max(self.top, other.top), max(self.left, other.left)
        bottom, right = min(self.bottom, other.bottom), min(self.right, other.right)
        return Block(top, left, bottom, right) if top <= bottom and left <= right else None


def address(cell: Cell) -> str:
    row, column = cell
    letters = ""
    while column >= 0:
        letters = chr(ord("A") + column % 26) + letters
        column = column // 26 - 1
    return f"{letters}{row + 1}"


def block_in(reference: str) -> Block:
    """Reads a reference as OpenDocument writes it: `'My sheet'.B2:'My sheet'.C9`."""
    unquoted = re.sub(r"'[^']*'", "", reference)
    corners = re.findall(r"\.\$?([A-Z]+)\$?(\d+)(?=:|$)", unquoted)
    rows = [int(digits) - 1 for _, digits in corners]
    columns = [_column(letters) for letters, _ in corners]
    return Block(rows[0], columns[0], rows[-1], columns[-1])


def _column(letters: str) -> int:
    number = 0
    for letter in letters:
        number = number * 26 + ord(letter) - ord("A") + 1
    return number - 1


def around(block: Block, holes: Collection[Cell]) -> Iterator[Block]:
    """Blocks that cover all of this one but the holes."""
    top = block.top
    for row in sorted({row for row, _ in holes}):
        if row > top:
            yield block._replace(top=top, bottom=row - 1)
        kept = [column for column in range(block.left, block.right + 1) if (row, column) not in holes]
        for first, last in _runs(kept):
            yield Block(row, first, row, last)
        top = row + 1
    if top <= block.bottom:
        yield block._replace(top=top)


def covering(cells: Iterable[Cell]) -> Iterator[Block]:
    """Runs down the columns that cover exactly these cells."""
    for column, group in groupby(sorted(cells, key=lambda cell: cell[::-1]), lambda cell: cell[1]):
        for first, last in _runs([row for row, _ in group]):
            yield Block(first, column, last, column)


def _runs(numbers: list[int]) -> Iterator[tuple[int, int]]:
    for _, group in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        run = [number for _, number in group]
        yield run[0], run[-1]
