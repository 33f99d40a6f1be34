"""A whole backend, for a desktop with a single lamp that a click turns on. It uses internal names."""

import asyncio
from contextlib import nullcontext

from PIL import Image

from pillion.backends.model import App, Window
from pillion.backends.protocols import Backend, Picture
from pillion.input.geometry import Rect
from pillion.input.gestures import Click
from pillion.runtime.runtime import Runtime
from pillion.settings import Settings

LAMP = Window(1, App("Lamp", "lamp"), "Lamp", Rect(0, 0, 100, 100))


class Lamp:
    colour = "black"

    async def all(self):
        return [LAMP]

    async def window(self, window):
        return Picture(Image.new("RGB", (100, 100), self.colour), window.bounds)

    async def routes(self, window, gesture):
        return ["targeted"] if isinstance(gesture, Click) else []

    async def send(self, window, gesture, route):
        self.colour = "yellow"

    def attend(self, window, *, foreground):
        return nullcontext()


async def main():
    lamp = Lamp()
    backend = Backend("lamp", windows=lamp, capture=lamp, input=lamp)
    async with Runtime(Settings(ocr=False), lambda: nullcontext(backend)) as runtime:
        client = runtime.connect()
        await client.call("get_app_state", {"app": "lamp"})
        print((await client.call("click", {"app": "lamp", "x": 50, "y": 50})).outcome)
        print((await client.call("press_key", {"app": "lamp", "key": "a"})).code)


asyncio.run(main())
