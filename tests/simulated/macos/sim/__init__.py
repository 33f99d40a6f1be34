"""A simulated Mac behind the PyObjC and ctypes boundary, on which the backend's own code runs.

`strict` is the boundary, `world` and `apps` are the desktop, and the other modules are the frameworks. It encodes
what is believed of macOS, traps included, so it finds the backend's slips but not a wrong belief.
"""
