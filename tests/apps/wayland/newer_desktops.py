"""Everyday jobs in each desktop's own editor and file manager, while the person types in front. The disk is the judge.

These need GNOME 48 or Plasma 6, so they run in the systems that `scripts/desktops` builds.
"""

import contextlib
from pathlib import Path

import pytest

import pillion
from tests.apps.wayland.compositors import new_session
from tests.apps.wayland.person import Person
from tests.support.desktop import eventually

pytestmark = pytest.mark.slow
APPS = {"GNOME": ("org.gnome.TextEditor", "org.gnome.Nautilus"), "KWin": ("org.kde.kwrite", "org.kde.dolphin")}
_PORTALS = {
    "portal-gnome": "impl.portal.desktop.gnome",
    "portal-gtk": "impl.portal.desktop.gtk",
    "portal": "portal.Desktop",
}


class Agent:
    """Uses the foreground only after `background_unavailable`, for which the person takes their hands off."""

    def __init__(self, session, driver, person, folder):
        self.name, self.driver, self.person, self.folder = session.name, driver, person, folder
        self.editor, self.files = APPS[session.name]
        self.foreground = []

    def __call__(self, tool, **arguments):
        try:
            return self.driver.call(tool, **arguments)
        except pillion.PillionError as error:
            if error.code != "background_unavailable":
                raise
        return self.in_front(tool, **arguments)

    def in_front(self, tool, **arguments):
        self.person.hands_off()
        self.foreground.append(tool)
        result = self.driver.call(tool, **arguments, foreground=True)
        self.person.resting = not self.person.is_in_front()
        return result


@pytest.fixture(scope="module", params=list(APPS))
def stage(request):
    with new_session(request.param) as session, contextlib.ExitStack() as stack:
        (folder := session.home / "letters").mkdir()
        for name in ("draft.txt", "old.txt"):
            (folder / name).write_text("Dear all\n")
        # GTK would ignore the portal, as this session bus can't start one on demand.
        environ = session.environ | {"KDE_SESSION_VERSION": "6", "GDK_DEBUG": "portals"}
        del environ["GTK_USE_PORTAL"]
        driver = stack.enter_context(pillion.Driver(environ=environ))
        agent = Agent(session, driver, stack.enter_context(Person(session)), folder)
        driver.launch_app(app=agent.files, open=[str(folder)])
        # GNOME's file dialogs are Nautilus's, by way of the portal.
        for program, name in _PORTALS.items() if session.name == "GNOME" else ():
            session.start(f"/usr/libexec/xdg-desktop-{program}")
            session.await_name(f"org.freedesktop.{name}")
        driver.launch_app(app=agent.editor, open=[str(folder / "draft.txt")])
        yield agent


@pytest.fixture
def agent(stage):
    stage.foreground.clear()
    stage.person.settle()
    with stage.person.typing():
        yield stage
    stage.person.assert_undisturbed()


def holds(path: Path, text):
    eventually(lambda: path.exists() and path.read_text().strip() == text, what=f"{path.name} to hold {text!r}")


def write(agent, text):
    [area] = [own for own in agent("get_app_state", app=agent.editor).elements if own.role == "text_area"]
    agent("set_value", element_index=area.index, value=text)


def test_a_file_is_edited_and_saved_in_the_background(agent):
    write(agent, "Dear 東京")
    agent("press_key", app=agent.editor, key="ctrl+s")
    holds(agent.folder / "draft.txt", "Dear 東京")
    assert not agent.foreground


@pytest.mark.parametrize("place", ["letters", "archive"], ids=["in the same folder", "in another folder"])
def test_save_as_writes_the_new_file_and_no_other(agent, place):
    (folder := agent.folder.with_name(place)).mkdir(exist_ok=True)
    before = {path: path.read_text() for path in agent.folder.parent.glob("*/*.txt")}
    write(agent, place)
    agent("press_key", app=agent.editor, key="ctrl+shift+s")
    dialog = eventually(lambda: next((own for own in agent.driver.list_windows().windows if own.modal), None))
    assert dialog.app == ("Files" if agent.name == "GNOME" else "KWrite")
    assert agent("choose_file", app=agent.editor, paths=[str(folder / f"{place}.txt")]).outcome == "confirmed"
    holds(folder / f"{place}.txt", place)
    assert {path: path.read_text() for path in agent.folder.parent.glob("*/*.txt") if path.stem != place} == before
    assert agent.foreground == (["choose_file"] if (agent.name, place) == ("GNOME", "archive") else [])


def test_a_file_is_renamed_in_the_file_manager(agent):
    files = {"app": agent.files}
    role = "cell" if agent.name == "GNOME" else "list_item"
    # A file that was just saved is listed a moment later, and pushes the others along.
    for path in agent.folder.glob("*.txt"):
        assert agent("verify_state", **files, name=path.name, role=role, timeout_ms=10_000).outcome == "satisfied"
    agent("click", **files, name="old.txt", role=role)
    assert agent("verify_state", **files, name="old.txt", role=role, state="selected").outcome == "satisfied"
    if agent.name == "GNOME":
        # The field is in a popover, which only the window in front may have.
        [field] = [own for own in agent.in_front("press_key", **files, key="F2").elements if own.role == "text_field"]
        agent.in_front("set_value", element_index=field.index, value="new.txt")
        agent.in_front("click", **files, name="Rename", role="button")
    else:
        # As the app's hint says.
        agent.in_front("launch_app", **files)
        for key in ("F2", "ctrl+a"):
            agent.in_front("press_key", **files, key=key)
        agent.in_front("type_text", **files, text="new.txt\n")
        eventually((agent.folder / "new.txt").exists)
        agent.in_front("close_window", **files)
    holds(agent.folder / "new.txt", "Dear all")
    assert not (agent.folder / "old.txt").exists()


def test_a_menu_button_is_refused_in_the_background_and_its_items_have_names(agent):
    button = {"app": agent.editor, "name": "Main Menu" if agent.name == "GNOME" else "File"}
    button["role"] = "toggle_button" if agent.name == "GNOME" else "menu"
    names = [own.name for own in agent("click", **button).elements]
    assert agent.foreground == ["click"]
    agent.in_front("press_key", app=agent.editor, key="Escape")
    assert "Save As…" in names
