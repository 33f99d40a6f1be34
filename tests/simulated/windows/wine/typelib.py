"""UI Automation's type library, as comtypes reads it from Wine."""

import functools
import re
from ctypes import POINTER
from pathlib import Path
from unittest import mock

from pillion.backends.windows.win32 import com

INTERFACES = (
    "IUIAutomation2", "IUIAutomationElement", "IUIAutomationElementArray", "IUIAutomationCacheRequest",
    "IUIAutomationCondition", "IUIAutomationTreeWalker", "IUIAutomationTextRange", "IUIAutomationTextRangeArray",
    *(f"IUIAutomation{name}Pattern" for name in (
        "Invoke", "Toggle", "SelectionItem", "Selection", "ExpandCollapse", "Value", "RangeValue", "Scroll",
        "ScrollItem", "Text", "Grid",
    )),
)  # fmt: skip


@functools.cache
def load():
    """Wine keeps the library in its second resource, and declares arrays of interfaces that comtypes rejects."""
    from comtypes import IUnknown, safearray, typeinfo

    make = safearray._make_safearray_type

    def tolerant(item):
        return make(POINTER(item) if issubclass(item, IUnknown) and not hasattr(item, "_type_") else item)

    library = typeinfo.LoadTypeLibEx(r"C:\windows\system32\UIAutomationCore.dll\2")
    with mock.patch.object(safearray, "_make_safearray_type", tolerant):
        names = com.client.GetModule(library)
    # Wine's copy leaves out the identifiers, which the header has.
    header = Path("Z:/usr/share/mingw-w64/include/uiautomationclient.h").read_text()
    vars(names).update({name: int(value) for name, value in re.findall(r"define (UIA_\w+Id) \((\d+)\)", header)})
    return names


def members(interface):
    """`get Name`, `put Name` or `call Name`, with the types that a caller passes."""
    found = {}
    for base in interface.__mro__:
        for spec in vars(base).get("_methods_", ()) if base.__name__ != "IUnknown" else ():
            kind = "get" if "propget" in spec.idlflags else "put" if "propput" in spec.idlflags else "call"
            name = spec.name.removeprefix("_get_").removeprefix("_set_")
            given = [
                type_.__name__ for type_, flags in zip(spec.argtypes, spec.paramflags, strict=True) if flags[0] & 1
            ]
            found[f"{kind} {name}"] = " ".join(given)
    return found


def reference():
    names = load()
    constant = r"UIA_\w+(PropertyId|PatternId|ControlTypeId)|TreeScope_\w+|TextUnit_\w+|TextPatternRangeEndpoint_\w+"
    return {
        "classes": sorted(name for name in dir(names) if name.startswith("CUIAutomation")),
        "constants": {name: int(getattr(names, name)) for name in dir(names) if re.fullmatch(constant, name)},
        "interfaces": {name: members(getattr(names, name)) for name in INTERFACES},
    }
