"""AppKit and Foundation: running apps, launching, the pasteboard, and windows of this process's own."""

import io
import weakref

from PIL import Image

from tests.simulated.macos.sim.screen import answer
from tests.simulated.macos.sim.strict import NSObject, demand, function, main_thread
from tests.simulated.macos.sim.world import mac

_activities = weakref.WeakSet()


@function
def NSSearchPathForDirectoriesInDomains(directory, domains, expand):
    return mac.applications


class NSProcessInfo(NSObject):
    @classmethod
    def processInfo(cls):
        return cls()

    def operatingSystemVersion(self):
        return mac.version, 0, 0

    def beginActivityWithOptions_reason_(self, options, reason):
        """The activity ends when its token is released."""
        demand(not options & 1 << 20, "the Mac is kept from sleeping")
        _activities.add(token := NSObject())
        return token


class NSURL(NSObject):
    @classmethod
    def fileURLWithPath_(cls, path):
        return cls(address=path)

    @classmethod
    def URLWithString_(cls, address):
        return None if " " in address else cls(address=address)

    def path(self):
        return self.address


class NSRunningApplication(NSObject):
    @classmethod
    def runningApplicationWithProcessIdentifier_(cls, pid):
        return cls(app=mac.apps[pid]) if pid in mac.apps else None

    @classmethod
    def runningApplicationsWithBundleIdentifier_(cls, identifier):
        return [cls(app=app) for app in mac.apps.values() if app.identifier == identifier]

    def processIdentifier(self):
        return self.app.pid

    def localizedName(self):
        return self.app.name

    def bundleIdentifier(self):
        return self.app.identifier

    def executableURL(self):
        return NSURL(address=self.app.executable)

    def activationPolicy(self):
        return 0

    def isHidden(self):
        return False

    def activateWithOptions_(self, options):
        """From macOS 14 on, a background process is turned down."""
        if mac.version < 14:
            mac.activate(self.app)
        return mac.version < 14


class NSWorkspaceOpenConfiguration(NSObject):
    @classmethod
    def configuration(cls):
        return cls()


class NSAppleEventDescriptor(NSObject):
    @classmethod
    def appleEventWithEventClass_eventID_targetDescriptor_returnID_transactionID_(cls, kind, event, to, reply, batch):
        return cls()


class NSWorkspace(NSObject):
    @classmethod
    def sharedWorkspace(cls):
        return cls()

    def frontmostApplication(self):
        main_thread("frontmostApplication, which goes stale elsewhere,")
        return mac.front and NSRunningApplication(app=mac.front)

    def openURL_(self, url):
        mac.opened.append(url.address)

    def URLForApplicationWithBundleIdentifier_(self, identifier):
        return None

    def openApplicationAtURL_configuration_completionHandler_(self, url, settings, handler):
        self.openURLs_withApplicationAtURL_configuration_completionHandler_([], url, settings, handler)

    def openURLs_withApplicationAtURL_configuration_completionHandler_(self, documents, url, settings, handler):
        demand(settings.set.get("Activates") is False, "a launch takes the focus unless it is told not to")
        mac.opened += [document.address for document in documents]
        answer(handler, NSRunningApplication(app=mac.installed[url.address]()))


class NSPasteboardItem(NSObject):
    def init(self):
        self.formats, self.count = {}, None
        return self

    def types(self):
        return list(self.formats)

    def dataForType_(self, kind):
        demand(self.count == mac.board_count, "an item is emptied when the pasteboard changes")
        return self.formats[kind]

    def setData_forType_(self, data, kind):
        self.formats[kind] = data


class NSPasteboard(NSObject):
    main_only = True

    @classmethod
    def generalPasteboard(cls):
        return cls()

    def changeCount(self):
        return mac.board_count

    def clearContents(self):
        mac.board, mac.board_count = [], mac.board_count + 1

    def types(self):
        return [kind for formats in mac.board for kind in formats]

    def pasteboardItems(self):
        return [NSPasteboardItem(formats=formats, count=mac.board_count) for formats in mac.board]

    def stringForType_(self, kind):
        data = mac.board[0].get(kind) if mac.board else None
        return None if data is None else data.decode()

    def setString_forType_(self, text, kind):
        mac.board = mac.board or [{}]
        mac.board[0][kind] = text.encode()

    def declareTypes_owner_(self, kinds, owner):
        """The pasteboard doesn't keep its owner alive."""
        self.clearContents()
        mac.board, mac.board_owner = [dict.fromkeys(kinds)], (weakref.ref(owner), self)

    def writeObjects_(self, items):
        demand(all(item.count is None for item in items), "an item that was on a pasteboard can't be written again")
        mac.board = [*mac.board, *(item.formats for item in items)]


class NSApplication(NSObject):
    main_only = True

    @classmethod
    def sharedApplication(cls):
        main_thread("NSApplication")
        return cls()

    def isRunning(self):
        return False

    def setActivationPolicy_(self, policy):
        demand(policy == 1, "only an accessory shows windows without a Dock icon")
        demand(_activities, "an app that shows no window is put into App Nap")

    def nextEventMatchingMask_untilDate_inMode_dequeue_(self, mask, date, mode, dequeue):
        return None


class NSWindow(NSObject):
    """`origin` is its bottom left corner, measured upwards from the bottom of the display."""

    main_only = True

    @classmethod
    def windowNumbersWithOptions_(cls, options):
        main_thread("NSWindow")
        return [window.number for window in mac.stack if not window.minimized]

    def initWithContentRect_styleMask_backing_defer_(self, frame, style, backing, defer):
        (self.origin, self.size), self.shown, self.above, self.number = frame, False, None, next(mac.numbers)
        mac.panes.append(self)
        return self

    def setFrameTopLeftPoint_(self, at):
        self.origin = at[0], at[1] - self.size[1]

    def orderFrontRegardless(self):
        demand(self.set.get("IgnoresMouseEvents"), "the overlay takes the person's clicks")
        demand(self.set.get("Opaque") is False, "the overlay hides what is below it")
        self.shown = True

    def orderWindow_relativeTo_(self, place, number):
        demand(place == 1 and self.set.get("Level", 0) == 0, "only a window of the same level can lie just above")
        self.orderFrontRegardless()
        self.above = number

    def orderOut_(self, sender):
        self.shown = False

    def close(self):
        main_thread("NSWindow.close")
        demand(self.set.get("ReleasedWhenClosed") is False, "the window is released twice")
        self.shown = False


class NSColor(NSObject):
    @classmethod
    def clearColor(cls):
        return cls(rgba=(0, 0, 0, 0))

    @classmethod
    def colorWithSRGBRed_green_blue_alpha_(cls, *rgba):
        demand(len(rgba) == 4 and all(0 <= part <= 1 for part in rgba), "a colour's parts run from 0 to 1")
        return cls(rgba=rgba)


class NSData(NSObject):
    kind = "CFData"

    @classmethod
    def dataWithBytes_length_(cls, content, length):
        return cls(content=content[:length])


class NSImage(NSObject):
    def initWithData_(self, data):
        self.picture = Image.open(io.BytesIO(data.content))
        return self


class NSImageView(NSObject):
    @classmethod
    def imageViewWithImage_(cls, image):
        main_thread("NSImageView")
        return cls(shows=image)
