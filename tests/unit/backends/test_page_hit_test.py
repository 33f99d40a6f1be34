"""Chromium's delayed hit test, simulated: each question is answered with the last result that has come."""

import asyncio
import time
from types import SimpleNamespace

import pytest

from pillion.backends.linux.atspi.aim import Aim
from pillion.backends.linux.atspi.page_hit_test import PageHitTest
from pillion.backends.protocols import Cover
from pillion.input.geometry import Rect
from pillion.tree.node import Node

BOX = Rect(100, 100, 120, 30)


class Delayed(PageHitTest):
    """A sheet lies over the label from `covered_from` on. The results come in order, each a little after the last."""

    def __init__(self, covered_from):
        super().__init__(SimpleNamespace(toolkit=SimpleNamespace(hit_test="delayed")), BOX.center, exact=True)
        self.covered_from = covered_from
        self.results = [(0, "page")]

    async def _hit(self, at):
        now = time.monotonic()
        under = "label" if BOX.contains(at) else "page"
        self.results.append((max(now, self.results[-1][0]) + 0.015, "sheet" if at.x >= self.covered_from else under))
        return [hit for due, hit in self.results if due <= now][-1]

    async def _judge(self, aim, hit):
        return Cover(Node("sheet", "group")) if hit == "sheet" else None


@pytest.mark.parametrize(("covered_from", "is_covered"), [(BOX.x + 40, True), (BOX.right + 10, False)])
def test_the_result_for_another_point_is_not_taken_for_this_one(covered_from, is_covered):
    async def main():
        test = Delayed(covered_from)
        await test.start()
        box = Node("box", "checkbox", bounds=BOX)
        return await test.cover(Aim(box, ["box", "label", "page"], ["checkbox", "text", "document"]))

    assert bool(asyncio.run(main())) == is_covered
