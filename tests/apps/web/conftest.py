import contextlib

import pytest

import pillion
from tests.apps.linux.apps import BROWSERS
from tests.apps.web.site import browsing
from tests.support.desktop import new_desktop
from tests.support.person import Person


class Browser:
    """Calls tools on the browser's window."""

    def __init__(self, desktop, driver, page):
        self.desktop, self.driver, self.page = desktop, driver, page

    def __getattr__(self, tool):
        return lambda **arguments: self.driver.call(tool, **{"window_id": self.page.window} | arguments)

    def show(self, html):
        self.page.show(f"<title>Page {len(self.page.written)}</title>{html}")
        return self.read()

    def go(self, path):
        self.page.go(path)
        return self.read()

    def read(self):
        """The first read that has the present page. A browser's tree follows its page a moment later."""
        title = self.page.evaluate("witness.still().then(() => document.title)")
        assert self.verify_state(name=title, role="document", timeout_ms=20_000).outcome == "satisfied"
        return self.get_app_state(screenshot=False)

    def value(self, selector):
        return self.page.evaluate(f"document.querySelector({selector!r}).value")


@pytest.fixture(scope="module")
def browsers():
    """Keeps one browser open for as long as the tests ask for the same."""
    current = {}
    with contextlib.ExitStack() as stack:

        def opened(name):
            if name not in current:
                stack.close()
                current.clear()
                desktop = stack.enter_context(new_desktop())
                driver = stack.enter_context(pillion.Driver(environ=desktop.environ, ocr=False))
                current[name] = Browser(desktop, driver, stack.enter_context(browsing(desktop, name)))
            return current[name]

        yield opened


@pytest.fixture(params=BROWSERS)
def column(request):
    return request.param


@pytest.fixture
def browser(browsers, column):
    """A covered browser, while the person types in another window."""
    browser = browsers(column)
    with Person(browser.desktop) as person:
        with person.typing():
            yield browser
        person.assert_undisturbed(blurs=True)
