"""Core Foundation's run loops."""

import queue
import threading
import time
from concurrent.futures import Future

from tests.simulated.macos.sim.strict import Opaque, demand, function

_loops = {}


class Loop(Opaque):
    kind = "CFRunLoop"

    def __init__(self):
        self.blocks, self.signals, self.waits_for = queue.SimpleQueue(), queue.SimpleQueue(), set()
        self.stopped = False

    def signal(self, callback):
        """Has a source fire on the loop's thread."""
        outcome = Future()

        def fire():
            try:
                outcome.set_result(callback())
            except Exception as error:
                outcome.set_exception(error)
                raise

        self.signals.put(fire)
        return outcome


def loop_of(thread):
    return _loops.setdefault(thread, Loop())


@function
def CFRunLoopGetCurrent():
    return loop_of(threading.current_thread())


@function
def CFRunLoopGetMain():
    return loop_of(threading.main_thread())


@function
def CFRunLoopRunInMode(mode, seconds, return_after_source):
    loop = CFRunLoopGetCurrent()
    demand(loop.waits_for or not seconds, "a run loop without sources returns at once, and would spin")
    loop.stopped = False
    deadline = time.monotonic() + min(seconds, 1000)
    while True:
        while not loop.blocks.empty():
            loop.blocks.get()()
        if loop.stopped:
            return
        try:
            fire = loop.signals.get(timeout=max(0, deadline - time.monotonic()))
        except queue.Empty:
            return
        if fire:
            fire()
            if return_after_source:
                return


@function
def CFRunLoopPerformBlock(loop, mode, block):
    """Does not wake the loop."""
    loop.blocks.put(block)


@function
def CFRunLoopWakeUp(loop):
    loop.signals.put(None)


@function
def CFRunLoopStop(loop):
    loop.stopped = True
    loop.signals.put(None)


@function
def CFRunLoopAddSource(loop, source, mode):
    source.loop = loop
    loop.waits_for.add(source)


@function
def CFRunLoopRemoveSource(loop, source, mode):
    source.loop = None
    loop.waits_for.discard(source)


@function
def CFAbsoluteTimeGetCurrent():
    return time.time() - 978307200


@function
def CFRunLoopTimerCreateWithHandler(allocator, date, interval, flags, order, handler):
    return Opaque("CFRunLoopTimer")


@function
def CFRunLoopAddTimer(loop, timer, mode):
    CFRunLoopAddSource(loop, timer, mode)


@function
def CFRunLoopTimerInvalidate(timer):
    timer.loop.waits_for.discard(timer)
