"""All that is imported from LibreOffice. Importing `uno` is what makes the `com` modules exist."""

from collections.abc import Callable
from typing import Any

import uno
import unohelper
from com.sun.star.awt import XCallback
from com.sun.star.connection import NoConnectException
from com.sun.star.frame import XStatusListener
from com.sun.star.uno import Exception as UnoException

Uno = Any
"""An object in LibreOffice. Each call is a round trip, and the first use of an object costs about ten."""
UnoError: type[Exception] = UnoException
NotListening: type[Exception] = NoConnectException


def struct(name: str, **fields: object) -> Uno:
    made = uno.createUnoStruct(f"com.sun.star.{name}")
    for field, value in fields.items():
        setattr(made, field, value)
    return made


def connect(pipe: str) -> Uno:
    """Gives LibreOffice's component context."""
    own = uno.getComponentContext()
    resolver = own.ServiceManager.createInstanceWithContext("com.sun.star.bridge.UnoUrlResolver", own)
    return resolver.resolve(f"uno:pipe,name={pipe};urp;StarOffice.ComponentContext")


def disconnect() -> None:
    own = uno.getComponentContext()
    factory = own.ServiceManager.createInstanceWithContext("com.sun.star.bridge.BridgeFactory", own)
    for bridge in factory.getExistingBridges():
        bridge.dispose()


def no_bytes() -> Uno:
    return uno.ByteSequence(b"")


class Callback(unohelper.Base, XCallback):
    def __init__(self, run: Callable[[], None]) -> None:
        self._run = run

    def notify(self, data: object) -> None:
        self._run()


class StatusListener(unohelper.Base, XStatusListener):
    event: Uno = None

    def statusChanged(self, event: Uno) -> None:
        self.event = event

    def disposing(self, event: Uno) -> None:
        pass
