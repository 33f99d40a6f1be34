import contextlib

import pytest

import pillion
from tests.apps.office.witness import Office
from tests.support.desktop import new_desktop
from tests.support.person import Person


@pytest.fixture(scope="module")
def language():
    return "en-US"


@pytest.fixture(scope="module")
def office(language):
    with new_desktop() as desktop:
        yield Office(desktop, "calc", language)


@pytest.fixture
def document(office):
    """Opens a new document, and gives a function that calls a tool on its window while the person types elsewhere."""
    with contextlib.ExitStack() as stack:

        def opened(kind, setup="", **settings):
            office.new(kind, setup)
            driver = stack.enter_context(pillion.Driver(environ=office.desktop.environ, **settings))
            # A new window asks for the focus once more as it finishes opening.
            driver.get_app_state(window_id=office.window, screenshot=False)
            person = stack.enter_context(Person(office.desktop))
            stack.callback(person.assert_undisturbed, blurs=True)
            stack.enter_context(person.typing())
            return lambda tool, **arguments: driver.call(tool, **{"window_id": office.window} | arguments)

        yield opened
