"""The window server's lists, and ScreenCaptureKit."""

import threading

from PIL import Image

from tests.simulated.macos.sim.strict import NSObject, Opaque, demand, function
from tests.simulated.macos.sim.world import mac

_BGRA = 8192 | 2
_ROW_PADDING = 48


def render(window):
    if window.service:
        return Image.new("RGBA", [side * mac.scale for side in window.frame[2:]])
    image = Image.new("RGBA", [side * mac.scale for side in window.frame[2:]], (250, 240, 200))
    for element in window.walk():
        if "colour" in vars(element):
            x, y, width, height = (number * mac.scale for number in element.frame)
            image.paste(element.colour, (x, y, x + width, y + height))
    return image


@function
def CGSessionCopyCurrentDictionary():
    session = {"kCGSSessionOnConsoleKey": True} | ({"CGSSessionScreenIsLocked": True} if mac.locked else {})
    return session if mac.logged_in else None


@function
def CGPreflightScreenCaptureAccess():
    return mac.may_record


@function
def CGRequestScreenCaptureAccess():
    mac.prompts.append("screen recording")
    return mac.may_record


@function
def CGMainDisplayID():
    mac.connected = True
    return 1


@function
def CGGetOnlineDisplayList(limit):
    return 0, (1,), 1


@function
def CGDisplayMirrorsDisplay(display):
    return 0


@function
def CGDisplayIsAsleep(display):
    return mac.asleep


@function
def CGDisplayBounds(display):
    return (0.0, 0.0), mac.screen


@function
def CGDisplayCopyDisplayMode(display):
    return Opaque("CGDisplayMode")


@function
def CGDisplayModeGetWidth(mode):
    return mac.screen[0]


@function
def CGDisplayModeGetPixelWidth(mode):
    return mac.screen[0] * mac.scale


@function
def CGWindowListCopyWindowInfo(option, relative):
    def info(number, pid, frame, title, shown, layer=0):
        bounds = dict(zip(("X", "Y", "Width", "Height"), map(float, frame), strict=True))
        found = {"Number": number, "OwnerPID": pid, "Layer": layer, "Bounds": bounds, "Alpha": 1.0}
        found |= ({"Name": title} if mac.may_record else {}) | ({"IsOnscreen": True} if shown else {})
        return {f"kCGWindow{key}": value for key, value in found.items()}

    # Stage Manager gives the bounds of a window's thumbnail: github.com/trycua/cua/issues/3631.
    found = [
        info(w.number, w.app.pid, w.thumbnail or w.frame, w.get("AXTitle"), w.shown, w.layer) for w in mac.stack[:]
    ]
    # Apps keep surfaces that are no windows.
    found += [info(pid + 1_000_000, pid, (0, 0, 500, 500), "", False) for pid in list(mac.apps)]
    return [window for window in found if "kCGWindowIsOnscreen" in window or not option & 1]


@function
def CGImageGetWidth(image):
    return image.picture.width


@function
def CGImageGetHeight(image):
    return image.picture.height


@function
def CGImageGetBitmapInfo(image):
    return _BGRA


@function
def CGImageGetBitsPerPixel(image):
    return 32


@function
def CGImageGetBytesPerRow(image):
    return 4 * image.picture.width + _ROW_PADDING


@function
def CGImageGetDataProvider(image):
    return Opaque("CGDataProvider", image=image)


@function
def CGDataProviderCopyData(provider):
    return provider.image.picture.tobytes("raw", "BGRA", CGImageGetBytesPerRow(provider.image))


def answer(handler, result):
    """Completion handlers run on a thread of the system's."""
    threading.Thread(target=handler, args=(result, None)).start()


class SCWindow(NSObject):
    def windowID(self):
        return self.native.number

    def title(self):
        return self.named

    def owningApplication(self):
        return None


class SCDisplay(NSObject):
    def displayID(self):
        return 1


class SCShareableContent(NSObject):
    @classmethod
    def getShareableContentExcludingDesktopWindows_onScreenWindowsOnly_completionHandler_(cls, _, __, handler):
        demand(mac.may_record, "asking ScreenCaptureKit without the grant raises a prompt")
        if not mac.capture_hangs:
            answer(handler, cls())

    def windows(self):
        panes = [SCWindow(native=pane, named=pane.set.get("Title")) for pane in mac.panes if pane.shown]
        return panes + [SCWindow(native=window, named=window.get("AXTitle")) for window in mac.stack if window.shown]

    def displays(self):
        return [SCDisplay()]


class SCContentFilter(NSObject):
    def initWithDesktopIndependentWindow_(self, window):
        demand(mac.connected, "a window filter aborts a process that has not connected to the window server")
        self.size, self.picture = window.native.frame[2:], render(window.native)
        return self

    def initWithDisplay_excludingWindows_(self, display, excluded):
        left_out = [window.native for window in excluded]
        demand(all(pane in left_out for pane in mac.panes if pane.shown), "the overlay is in the screenshot")
        self.size, self.picture = mac.screen, Image.new("RGBA", [side * mac.scale for side in mac.screen], "navy")
        for window in reversed([window for window in mac.stack if window.shown]):
            self.picture.paste(render(window), [number * mac.scale for number in window.frame[:2]])
        return self

    def initWithDisplay_includingWindows_(self, display, included):
        self.size, self.picture = mac.screen, Image.new("RGBA", [side * mac.scale for side in mac.screen])
        for window in reversed([window for window in mac.stack if window in [own.native for own in included]]):
            self.picture.alpha_composite(render(window), tuple(number * mac.scale for number in window.frame[:2]))
        return self

    def contentRect(self):
        return (0, 0), self.size


class SCStreamConfiguration(NSObject):
    pass


class SCScreenshotManager(NSObject):
    @classmethod
    def captureImageWithFilter_configuration_completionHandler_(cls, chosen, settings, handler):
        demand(mac.version >= 14, "SCScreenshotManager came with macOS 14")
        demand(settings.set.get("ShowsCursor") is False, "the person's pointer is in the screenshot")
        if mac.capture_declines:
            # macOS 26.4 gives "the user declined" although the grant is held: github.com/trycua/cua/pull/1478.
            mac.capture_declines -= 1
            handler(None, Opaque(code=lambda: -3801, localizedDescription=lambda: "could not start streaming"))
            return
        # Content is never enlarged, and the default size is 1920x1080.
        picture = Image.new("RGBA", (settings.set.get("Width", 1920), settings.set.get("Height", 1080)))
        chosen.picture.thumbnail(picture.size)
        picture.paste(chosen.picture)
        answer(handler, Opaque("CGImage", picture=picture))
