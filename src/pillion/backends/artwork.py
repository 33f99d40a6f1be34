"""The overlay's pictures, drawn once for every platform as RGBA images."""

from PIL import Image, ImageDraw, ImageFont

ACCENT = (124, 92, 255)
TINT = (*ACCENT, 30)
CURSOR_TIP = (3, 3)
"""The pixel of `cursor()` that points."""
CURSOR_SECONDS = 3.0
PULSE_FRAMES = 12
PULSE_SECONDS = 1.2

# Drawn larger and shrunk, as Pillow's shapes have no anti-aliasing.
_SUPERSAMPLING = 4


def cursor(scale: int = 1) -> Image.Image:
    unit = scale * _SUPERSAMPLING
    image = Image.new("RGBA", (28 * unit, 30 * unit), (255, 255, 255, 0))
    outline = [(x * unit, y * unit) for x, y in ((3, 3), (24, 14), (14, 17), (9, 27), (3, 3), (24, 14))]
    draw = ImageDraw.Draw(image)
    draw.polygon(outline, fill=ACCENT)
    draw.line(outline, fill="white", width=2 * unit, joint="curve")
    return image.reduce(_SUPERSAMPLING)


def pill(caption: str, frame: int = 0, scale: int = 1, *, key: str = "Esc", purpose: str = "to cancel") -> Image.Image:
    """Says what is being done, and which key ends it. Its dot pulses through `PULSE_FRAMES` frames."""
    unit, ink = scale * _SUPERSAMPLING, (24, 22, 37)
    font, small = ImageFont.load_default(15 * unit), ImageFont.load_default(13 * unit)
    # Pillow's own font has Latin letters only.
    caption = caption[:70].encode("ascii", "replace").decode()
    left = 46 + round(font.getlength(caption) / unit) + 20
    right = left + round(small.getlength(key) / unit) + 16
    width = right + 8 + round(small.getlength(purpose) / unit) + 22
    image = Image.new("RGBA", (width * unit, 44 * unit), (*ink, 0))
    draw = ImageDraw.Draw(image)
    draw.rounded_rectangle((0, 0, image.width - 1, image.height - 1), 22 * unit, ink, ACCENT, unit * 3 // 2)
    phase = frame % PULSE_FRAMES / PULSE_FRAMES
    halo = tuple(round(dark + (light - dark) * 0.6 * (1 - phase)) for dark, light in zip(ink, ACCENT, strict=True))
    draw.circle((24 * unit, 22 * unit), (5 + 8 * phase) * unit, halo)
    draw.circle((24 * unit, 22 * unit), 5 * unit, (167, 145, 255))
    draw.text((46 * unit, 22 * unit), caption, "white", font, "lm")
    draw.rounded_rectangle((left * unit, 11 * unit, right * unit, 33 * unit), 6 * unit, (62, 58, 88))
    draw.text(((left + right) * unit / 2, 22 * unit), key, "white", small, "mm")
    draw.text(((right + 8) * unit, 22 * unit), purpose, (186, 182, 210), small, "lm")
    return image.reduce(_SUPERSAMPLING)
