"""Runs under the system's Python. Evaluates each line of its input against a running LibreOffice, through UNO."""

import json
import queue
import sys
import time
import traceback

import uno
import unohelper
from com.sun.star.awt import XCallback
from com.sun.star.connection import NoConnectException

own = uno.getComponentContext()
resolver = own.ServiceManager.createInstanceWithContext("com.sun.star.bridge.UnoUrlResolver", own)
while True:
    try:
        office = resolver.resolve(f"uno:pipe,name={sys.argv[1]};urp;StarOffice.ComponentContext")
        break
    except NoConnectException:
        time.sleep(0.1)
names = {"desktop": office.ServiceManager.createInstance("com.sun.star.frame.Desktop"), "uno": uno}
answers = queue.Queue()


class Evaluation(unohelper.Base, XCallback):
    """Runs on LibreOffice's main thread. Opening or closing a document from another thread can deadlock it."""

    def notify(self, line):
        title, statements, expression = json.loads(line)
        try:
            documents = [own for own in names["desktop"].Components if title in getattr(own, "Title", "")]
            names["document"] = documents[0] if documents else None
            exec(statements, names)
            answers.put(json.dumps({"value": eval(expression, names)}, default=str))
        except Exception:  # noqa: BLE001
            answers.put(json.dumps({"error": traceback.format_exc()}))


main_thread = office.ServiceManager.createInstance("com.sun.star.awt.AsyncCallback")
for line in sys.stdin:
    main_thread.addCallback(Evaluation(), line)
    print(answers.get(), flush=True)
