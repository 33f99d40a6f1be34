"""What the walk's Qt and GTK apps share: the controls that they declare, and the events that they have heard."""

import json
import sys


def text_of(state):
    return "true" if state else "false"


class Ledger:
    """Owns what an app will tell the walk. The app's arguments are the files that its dialogs may be given."""

    def __init__(self):
        self.files = sys.argv[1:]
        self.model = {}
        """What the app's own handlers have stored."""
        self._events = []
        self._reporters = []
        self._owners = {}

    def log(self, kind, control, detail=""):
        self._events.append([kind, control, detail])

    def store(self, control, value):
        self.model[control] = value

    def report(self, reporter):
        """`reporter` gives a list of controls."""
        self._reporters.append(reporter)

    def own(self, widget, owner):
        """`owner` takes a point on the screen, or None for a key, and says which control that input reaches."""
        self._owners[widget] = owner

    def owner(self, ancestors, point):
        for widget in ancestors:
            if widget in self._owners:
                return self._owners[widget](point)
        return None

    def answer(self, lists):
        controls = [control for reporter in self._reporters for control in reporter()]
        print(json.dumps({"controls": controls, "events": self._events, "lists": lists}), flush=True)
        self._events = []
