"""Makes a running Calc say what happens to its sheet, through its own API."""

import sys
import time

import uno
from com.sun.star.connection import NoConnectException
from common import say

own = uno.getComponentContext()
resolver = own.ServiceManager.createInstanceWithContext("com.sun.star.bridge.UnoUrlResolver", own)
document = None
while not (document and document.CurrentController):
    try:
        office = resolver.resolve(f"uno:pipe,name={sys.argv[1]};urp;StarOffice.ComponentContext")
        components = office.ServiceManager.createInstance("com.sun.star.frame.Desktop").Components
        document = next(iter(components), None)
    except NoConnectException:
        time.sleep(0.1)
sheet, view, said = document.Sheets.getByIndex(0), document.CurrentController, {}
# 93 by 24 pixels.
sheet.getCellRangeByName("A1:H400").Columns.Width, sheet.getCellRangeByName("A1:H400").Rows.Height = 2540, 635
sheet.getCellRangeByName("A1").CellBackColor = 0xFF00FF
say("ready")
while True:
    rows = sheet.getCellRangeByName("A1:F9").FormulaArray
    state = {f"{'ABCDEF'[x]}{y + 1}": text for y, row in enumerate(rows) for x, text in enumerate(row)}
    state["selection"] = document.CurrentSelection.AbsoluteName.replace("$Sheet1.", "").replace("$", "")
    state["scrolled"] = view.FirstVisibleRow
    state["bold"] = sheet.getCellRangeByName("B1").CharWeight > 100
    state["headers"] = view.HasColumnRowHeaders
    for what, value in state.items():
        if said.get(what) != value:
            say(what, value)
    said = state
    time.sleep(0.05)
