"""vncdotool's RFB state machine, fed by asyncio instead of Twisted's reactor, with a Unicode clipboard added."""

import asyncio
import hashlib
import secrets
import struct
import time
import zlib
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from cryptography.hazmat.decrepit.ciphers.algorithms import TripleDES
from cryptography.hazmat.primitives.ciphers import Cipher
from cryptography.hazmat.primitives.ciphers.algorithms import AES
from cryptography.hazmat.primitives.ciphers.modes import ECB
from PIL import Image
from vncdotool.rfb import AuthTypes, Encoding, PixelFormat, RFBClient, reverse_bits

from pillion.backends.vnc.address import PASSWORD, Address
from pillion.contract.errors import Code, Refused

MAX_CLIPBOARD = 1 << 20
_MAX_PIXELS = 1 << 26
_EXTENDED_CLIPBOARD = 0xC0A1E5CE - (1 << 32)
_TEXT, _CAPS, _REQUEST, _NOTIFY, _PROVIDE = 1, 1 << 24, 1 << 25, 1 << 27, 1 << 28
_ENCODINGS = (
    Encoding.COPY_RECTANGLE,
    Encoding.RAW,
    # Asking for the pointer's shape keeps the pointer out of the picture.
    Encoding.PSEUDO_CURSOR,
    Encoding.PSEUDO_DESKTOP_SIZE,
    _EXTENDED_CLIPBOARD,
)


class Client(RFBClient):  # type: ignore[misc]
    """`dataReceived` takes what the server sends, and raises `Refused` when the connection can't go on."""

    # Overriding these is the only way to get pixels. The version is pinned, so the warning would only be noise.
    _CHANGING_HOOKS = ()

    def __init__(self, address: Address, password: str, write: Callable[[bytes], None]) -> None:
        super().__init__()
        self._address, self._password = address, password
        self.transport = SimpleNamespace(write=write, loseConnection=lambda: self.vncAuthFailed("it gave no reason"))
        self.factory = SimpleNamespace(shared=True)
        self.screen: Image.Image | None = None
        self.answered = asyncio.Event()
        """Set by an update that repaints the top left pixel, which every request for the screen demands."""
        self.clipboard: str | None = None
        self.clipboard_known = False
        self.clipboard_due = False
        """Whether the server has announced text that it has yet to send."""
        self.clipboard_taken = asyncio.Event()
        self.unicode = False
        self.connected_at = time.monotonic()
        self._blank = True

    def ask_for_screen(self) -> None:
        self.answered.clear()
        self.framebufferUpdateRequest(incremental=not self._blank)
        if not self._blank:
            # A request for changes has no answer while nothing changes.
            self.framebufferUpdateRequest(0, 0, 1, 1)

    def offer(self, text: str) -> None:
        self.clipboard, self.clipboard_known = text, True
        self.clipboard_taken.clear()
        if self.unicode:
            self._extended(_NOTIFY | _TEXT)
        else:
            self.clientCutText(text)

    def _end(self, code: Code, why: str) -> None:
        raise Refused(code, f"{self._address} {why}")

    def _handleSecurityTypes(self, block: bytes) -> None:
        usable = self.SUPPORTED_AUTHS & set(block)
        if not usable:
            self._end("no_desktop", "offers no login that Pillion has; allow VNC passwords, behind an SSH tunnel")
        # Apple's login is used when there is an account's name, or nothing else is offered.
        plain = usable - {AuthTypes.DIFFIE_HELLMAN}
        super()._handleSecurityTypes(bytes(usable if self._address.user else plain or usable))

    def vncRequestPassword(self) -> None:
        if not self._password:
            self._end("permission_missing", f"wants a password; put it in {PASSWORD}")
        # The protocol uses only the first eight characters.
        if not self._password[:8].isascii():
            self._end("permission_missing", f"takes only ASCII in a password; check {PASSWORD}")
        key = reverse_bits(self._password[:8].encode().ljust(8, b"\0"))
        self.transport.write(Cipher(TripleDES(key * 3), ECB()).encryptor().update(self._challenge))

    def ardRequestCredentials(self) -> None:
        if not (self._address.user and self._password):
            self._end("permission_missing", f"wants an account: write vnc://USER@HOST, and set {PASSWORD}")

    def _encryptArd(self) -> None:
        # vncdotool's own pads by characters rather than bytes, and uses key exchange that `cryptography` is removing.
        fields = [text.encode() for text in (self._address.user, self._password)]
        if max(map(len, fields)) > 63:
            self._end("permission_missing", "takes at most 63 bytes for an account's name, and for its password")
        prime, secret = int.from_bytes(self.modulus), secrets.randbits(512)
        key = hashlib.md5(pow(int.from_bytes(self.serverKey), secret, prime).to_bytes(self.keyLen)).digest()
        encrypted = Cipher(AES(key), ECB()).encryptor().update(b"".join(field.ljust(64, b"\0") for field in fields))
        self.transport.write(encrypted + pow(self.generator, secret, prime).to_bytes(self.keyLen))

    def vncAuthFailed(self, reason: bytes | str) -> None:
        text = reason.decode(errors="replace") if isinstance(reason, bytes) else reason
        self._end("permission_missing", f"refused the login ({text!a:.120}); check {PASSWORD}")

    def vncProtocolError(self, reason: str) -> None:
        self._end("no_desktop", f"did not answer as a VNC server should: {reason!a:.200}")

    def vncConnectionMade(self) -> None:
        self.setPixelFormat(PixelFormat())
        self.setEncodings(_ENCODINGS)
        self.updateDesktopSize(self.width, self.height)
        self.ask_for_screen()

    def updateDesktopSize(self, width: int, height: int) -> None:
        if not 0 < width * height <= _MAX_PIXELS:
            self.vncProtocolError(f"its screen is {width}x{height}")
        self.width, self.height = width, height
        self.screen, self._blank = Image.new("RGB", (width, height)), True
        self._resized = True

    def beginUpdate(self) -> None:
        self._resized = self._has_corner = False

    def updateRectangle(self, x: int, y: int, width: int, height: int, data: bytes) -> None:
        assert self.screen
        self.screen.paste(Image.frombytes("RGB", (width, height), data, "raw", "RGBX"), (x, y))
        self._has_corner |= (x, y) == (0, 0)

    def copyRectangle(self, srcx: int, srcy: int, x: int, y: int, width: int, height: int) -> None:
        assert self.screen
        self.screen.paste(self.screen.crop((srcx, srcy, srcx + width, srcy + height)), (x, y))

    def commitUpdate(self, rectangles: Any = None) -> None:
        if self._has_corner and not self._resized:
            self._blank = False
            self.answered.set()
        elif not self.answered.is_set():
            # One update answers all the requests before it, whatever it holds.
            self.ask_for_screen()

    def _handleServerCutText(self, block: bytes) -> None:
        (length,) = struct.unpack("!xxxi", block)
        self.expect(self._handleServerCutTextValue if length >= 0 else self._handle_extended, abs(length))

    def copy_text(self, text: str | None) -> None:
        self.clipboard, self.clipboard_known, self.clipboard_due = text, True, False

    def _handle_extended(self, block: bytes) -> None:
        flags = int.from_bytes(block[:4])
        if flags & _CAPS:
            self.unicode = bool(flags & _TEXT and flags & _NOTIFY)
            self._extended(_CAPS | _REQUEST | _NOTIFY | _PROVIDE | _TEXT, bytes(4))
        elif flags & _NOTIFY:
            self.copy_text(None)
            if flags & _TEXT:
                self.clipboard_due = True
                self._extended(_REQUEST | _TEXT)
        elif flags & _REQUEST:
            text = (self.clipboard or "").replace("\r\n", "\n").replace("\n", "\r\n").encode() + b"\0"
            self._extended(_PROVIDE | _TEXT, zlib.compress(len(text).to_bytes(4) + text))
            self.clipboard_taken.set()
        elif flags & _PROVIDE and flags & _TEXT:
            text = zlib.decompressobj().decompress(block[4:], 4 * MAX_CLIPBOARD)[4:].partition(b"\0")[0]
            self.copy_text(text.decode(errors="replace").replace("\r\n", "\n"))
        self.expect(self._handleConnection, 1)

    def _extended(self, flags: int, body: bytes = b"") -> None:
        self.transport.write(struct.pack("!BxxxiI", 6, -4 - len(body), flags) + body)
