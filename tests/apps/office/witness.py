"""Starts LibreOffice, and reads or prepares its documents through its own API."""

import json
import subprocess
from pathlib import Path

from tests.apps.linux.apps import PYTHON
from tests.apps.linux.calc import start_office
from tests.support.desktop import eventually


def major_version():
    return int(subprocess.check_output(["soffice", "--version"], text=True).split()[1].partition(".")[0])


class Office:
    """One LibreOffice process. `window` and `document` are those of the document that was opened last."""

    def __init__(self, desktop, kind, language="en-US"):
        self.desktop, pipe = desktop, desktop.home.name
        self.process, self.window = start_office(
            desktop, f"--{kind}", f"--accept=pipe,name={pipe};urp;", language=language
        )
        self.is_german = language == "de"
        server = Path(__file__).with_name("uno_server.py")
        self._server = desktop.start(PYTHON, "-B", server, pipe, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.title = " 1"
        eventually(lambda: self.ask("bool(document and document.CurrentController)"), 60, "the document")

    def ask(self, expression="None", *, after=""):
        self._server.stdin.write(json.dumps([self.title, after, expression]).encode() + b"\n")
        self._server.stdin.flush()
        answer = json.loads(self._server.stdout.readline())
        assert "error" not in answer, answer["error"]
        return answer["value"]

    def new(self, kind, setup=""):
        """Replaces the open document with an empty one for `calc`, `writer` or `impress`, and prepares it."""
        before = set(self.desktop.display.stacking())
        opening = f"old, document = document, desktop.loadComponentFromURL('private:factory/s{kind}', '_blank', 0, ())"
        self.title = self.ask("document.Title", after=f"{opening}\nold.close(True)\n{setup}")
        self.window = self.desktop.window(self.title, besides=before)

    def saved(self, extension):
        """The path of a copy of the document, saved as `fods`, `fodt` or `fodp`."""
        path = self.desktop.home / f"copy.{extension}"
        kind = {"fods": "Spreadsheet", "fodt": "Text", "fodp": "Presentation"}[extension]
        name = f"OpenDocument {kind} Flat XML"
        options = f"uno.createUnoStruct('com.sun.star.beans.PropertyValue', 'FilterName', 0, {name!r}, 0)"
        self.ask(f"document.storeToURL({path.as_uri()!r}, [{options}])")
        return path
