"""The backend's names and numbers, against the type library, the libraries' exports and MinGW-w64's headers."""

import functools
import json
import re
from pathlib import Path

from pillion.backends.windows.accessibility import uia, vocabulary
from pillion.backends.windows.win32 import api, com, constants, threads
from pillion.selftest import fixture_windows
from tests.simulated.windows.wine import typelib

HEADERS = """
    winuser wingdi winbase winnt winerror winnls winver commctrl dwmapi shellapi sddl objbase combaseapi oleacc appmodel
    handleapi synchapi namedpipeapi processthreadsapi libloaderapi sysinfoapi fileapi securitybaseapi windef
    uiautomationcoreapi corerror wtsapi32 jobapi shobjidl
"""
PROTOTYPES = [
    (library, *entry.split(":"))
    for table in (api.PROTOTYPES, fixture_windows.PROTOTYPES)
    for library, entries in table.items()
    for entry in entries.split()
]


@functools.cache
def headers():
    paths = (Path(f"Z:/usr/share/mingw-w64/include/{name}.h") for name in HEADERS.split())
    return "\n".join(path.read_text("latin-1") for path in paths)


def defined(name):
    """The value of a macro; None for anything else, such as a member of an enumeration."""
    if not (found := re.search(rf"#\s*define {name}\s+(.+)", headers())):
        return None
    text = re.sub(r"/\*.*|__MSABI_LONG|_HRESULT_TYPEDEF_|\((HWND|LONG|DWORD|DPI_AWARENESS_CONTEXT)\)", "", found[1])
    return eval(re.sub(r"\b[A-Z]\w+", lambda inner: str(defined(inner[0])), re.sub(r"(?<=\d)[UL]+\b", "", text)))


def test_the_simulations_reference_is_the_type_library():
    actual = typelib.reference()
    Path("Z:/windows/uia.json").write_text(json.dumps(actual, indent=1, sort_keys=True) + "\n", newline="\n")
    stored = json.loads((Path(__file__).parents[1] / "uia.json").read_text())
    assert stored == actual, "to accept the change, copy ~/.cache/pillion-wine/windows/uia.json over the stored one"


def test_the_generated_wrappers_have_what_the_client_asks_for():
    names = typelib.load()
    wanted = [f"UIA_{name}PropertyId" for name in uia.PROPERTIES]
    wanted += [f"UIA_{name}ControlTypeId" for name in vocabulary.CONTROL_TYPES]
    assert [name for name in wanted if not hasattr(names, name)] == []
    automation = threads.start(lambda: com.client.CreateObject(names.CUIAutomation8, interface=names.IUIAutomation2))
    assert automation.result()


def test_every_function_is_exported():
    missing = [name for library, name, *_ in PROTOTYPES if not hasattr(api.native.WinDLL(library), name)]
    assert missing == ["GetApplicationUserModelId"], "Wine lacks only this one"


def test_every_prototype_fits_its_declaration():
    def code(parameter):
        kind = re.sub(r"\b(CONST|const|enum)\b", "", parameter).split()[0]
        narrow = {
            "BOOL WINBOOL int LONG UINT DWORD UINT32 TOKEN_INFORMATION_CLASS WTS_INFO_CLASS ACCESS_MASK COLORREF": "i",
            "WCHAR": "s",
        }
        codes = {name: code for names, code in (narrow | {"POINT": "P"}).items() for name in names.split()}
        return "p" if "*" in parameter else codes.get(kind, "p")

    wrong = {}
    for _, name, _, arguments in PROTOTYPES:
        found = re.search(rf"(?m)^[^#\n]*\b{name}\s*\(([^()]*)\)\s*;", headers())
        parameters = found and [part for part in found[1].split(",") if part.strip().lower() not in ("void", "")]
        if not found or "".join(map(code, parameters)) != arguments.replace("u", "i"):
            wrong[name] = found and found[1]
    assert wrong == {}


def test_every_constant_has_its_value():
    ours = {name: value for module in (constants, fixture_windows) for name, value in vars(module).items()}
    ours = {name: value for name, value in ours.items() if type(value) is int and name[0] != "_"}
    macros = {name: defined(name) for name in ours if not name.startswith(("COINIT", "DWMWA", "Token"))}
    assert {name: value for name, value in macros.items() if value is None or (value - ours[name]) % (1 << 32)} == {}
