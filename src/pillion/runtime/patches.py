"""A small likeness of the picture around a point, by which a step by x,y knows its place again. Pure."""

import base64
import binascii
import zlib

from PIL import Image

from pillion.backends.protocols import Picture
from pillion.input.geometry import ImageSpace, Point

_AREA = 64, 32
_SIZE = 32, 16
_GREY_STEP = 8
_TOLERANCE = 32
"""In levels of grey, of 256, once the overall brightness is made equal. A pointer that hovers changes that."""
_MOST_DIFFERENT = 6


def patch_at(picture: Picture, at: Point) -> str:
    space = ImageSpace(picture.area, *picture.image.size)
    start = space.to_pixel(Point(at.x - _AREA[0] // 2, at.y - _AREA[1] // 2))
    end = space.to_pixel(Point(at.x + _AREA[0] // 2, at.y + _AREA[1] // 2))
    small = picture.image.crop((*start, *end)).convert("L").resize(_SIZE, Image.Resampling.BOX)
    return base64.b64encode(zlib.compress(bytes(level // _GREY_STEP for level in small.tobytes()))).decode()


def are_alike(recorded: str, present: str) -> bool:
    try:
        differences = sorted(one - other for one, other in zip(_levels(recorded), _levels(present), strict=True))
    except (binascii.Error, zlib.error, ValueError):
        return False
    usual = differences[len(differences) // 2]
    different = sum(abs(difference - usual) > _TOLERANCE for difference in differences)
    return abs(usual) <= _TOLERANCE and different <= _MOST_DIFFERENT


def _levels(patch: str) -> list[int]:
    return [level * _GREY_STEP for level in zlib.decompressobj().decompress(base64.b64decode(patch), 4096)]
