"""`pillion demo`: an MCP client edits and saves a file in a covered editor, while a simulated person types."""

import base64
import io
import json
import os
import shutil
import subprocess
import sys
import tempfile
import textwrap
from collections.abc import Mapping
from pathlib import Path

import mcp_types as types
from mcp import Client, StdioServerParameters
from PIL import Image, ImageDraw, ImageFont

from pillion.contract.errors import Refused
from pillion.desktop.display import Display
from pillion.desktop.person import TypingPerson, wait_for
from pillion.desktop.private import private_desktop

EDITOR = "mousepad"
SCREEN = (900, 560)
TEXT = (
    "Typed by an agent, in a window that nobody could see.\n"
    "Français : thé glacé, s’il vous plaît\n"
    "Ελληνικά: καλημέρα  Русский: привет\n"
    "日本語: 東京へようこそ 🙂\n"
)
CALLS: list[tuple[str, dict[str, object]]] = [
    ("get_app_state", {"app": EDITOR}),
    ("press_key", {"app": EDITOR, "key": "ctrl+a"}),
    ("type_text", {"app": EDITOR, "text": TEXT}),
    ("press_key", {"app": EDITOR, "key": "ctrl+s", "screenshot": True}),
]


async def run_demo(picture: Path) -> bool:
    """Runs the demo, and says whether every check passed."""
    if not shutil.which(EDITOR):
        raise Refused("not_found", f"the demo needs {EDITOR}; on Debian or Ubuntu: sudo apt install {EDITOR}")
    with tempfile.TemporaryDirectory(prefix="pillion-demo-", ignore_cleanup_errors=True) as home:
        notes = Path(home, "notes.txt")
        notes.write_text("This line will be replaced.\n", encoding="utf-8")
        # A scratch home, so that the demo neither reads nor changes the user's settings for the editor or Pillion.
        scratch = {"PATH": os.environ["PATH"], "HOME": home, "LANG": "C.UTF-8", "GSETTINGS_BACKEND": "memory"}
        async with private_desktop(size=SCREEN, environ=scratch, home="own") as environ:
            _open_editor(environ, notes)
            with TypingPerson(environ) as person:
                print(f"A person's window covers {EDITOR}, and they are typing in it.\n")
                with person.typing(0.01):
                    succeeded, agent_saw = await _act(environ)
                    saved = wait_for(lambda: notes.read_text(encoding="utf-8", errors="replace") == TEXT, 3)
                mismatch, display = person.key_mismatch(), person.display
                in_front = display.focus() == person.window == display.stacking()[-1]
                checks = {
                    "every call succeeded": succeeded,
                    "the file on disk holds exactly the text": saved,
                    mismatch or f"all {len(person.sent)} of the person's keys reached their window": not mismatch,
                    "their window has the focus and is in front": in_front,
                    "the agent got a picture of the covered editor": agent_saw is not None,
                }
                person_saw = display.picture()
    for claim, holds in checks.items():
        print("pass" if holds else "FAIL", claim)
    if agent_saw:
        _side_by_side({"What the person saw": person_saw, "What the agent saw": agent_saw}).save(picture, "PNG")
        print(f"\nThe picture is in {picture}")
    return all(checks.values())


def _open_editor(environ: Mapping[str, str], notes: Path) -> None:
    subprocess.Popen([EDITOR, notes], env=environ, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    with Display(environ) as display:
        if not wait_for(lambda: any(notes.name in display.title(window) for window in display.stacking()), 60):
            raise Refused("not_found", f"{EDITOR} opened no window")


async def _act(environ: Mapping[str, str]) -> tuple[bool, Image.Image | None]:
    server = StdioServerParameters(command=sys.executable, args=["-P", "-m", "pillion", "mcp"], env=dict(environ))
    succeeded, image = True, None
    async with Client(server) as client:
        for tool, arguments in CALLS:
            print(f"> {tool} {json.dumps(arguments, ensure_ascii=False)}")
            reply = await client.call_tool(tool, arguments)
            succeeded &= not reply.is_error
            for block in reply.content:
                if isinstance(block, types.TextContent):
                    print(textwrap.indent(block.text, "  "))
                elif isinstance(block, types.ImageContent):
                    image = Image.open(io.BytesIO(base64.b64decode(block.data)))
                    print(f"  (a picture of {image.width}x{image.height})")
            print(flush=True)
    return succeeded, image


def _side_by_side(pictures: Mapping[str, Image.Image]) -> Image.Image:
    gap, heading = 24, 44
    width = sum(picture.width + gap for picture in pictures.values()) + gap
    height = max(picture.height for picture in pictures.values()) + heading + 2 * gap
    sheet, x = Image.new("RGB", (width, height), (24, 22, 37)), gap
    for caption, picture in pictures.items():
        ImageDraw.Draw(sheet).text((x, gap), caption, "white", ImageFont.load_default(26))
        sheet.paste(picture, (x, gap + heading))
        x += picture.width + gap
    return sheet
