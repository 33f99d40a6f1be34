"""Stacks the sources that the settings allow on a platform's backend."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, closing
from dataclasses import dataclass, replace

from pillion.backends import native, ocr
from pillion.backends.model import Window
from pillion.backends.protocols import Backend
from pillion.runtime.sources.devtools.browsers import Browsers
from pillion.runtime.sources.devtools.input import DevToolsInput
from pillion.runtime.sources.devtools.pages import DevToolsLauncher, DevToolsPages
from pillion.runtime.sources.devtools.source import DevToolsSource
from pillion.runtime.sources.libreoffice.helper_process import Helpers
from pillion.runtime.sources.ocr import OcrSource
from pillion.runtime.sources.withholding import Withholding
from pillion.runtime.vault.vault import Vault
from pillion.settings import Settings
from pillion.tree.render import quote


@dataclass(frozen=True, slots=True)
class Sources:
    all: Backend
    """What tools use. They never learn which source answered."""
    exact: Backend
    """Without OCR, which can misread, and with nothing withheld. The policy judges only by these."""


@asynccontextmanager
async def with_sources(backend: Backend, settings: Settings, vault: Vault, *, may_ask: bool) -> AsyncIterator[Sources]:
    devtools = settings.devtools or ("launch" if backend.unattended else "attach")
    async with AsyncExitStack() as scope:
        if devtools != "off" and backend.accessibility:
            browsers = scope.enter_context(closing(Browsers(may_ask=may_ask)))
            backend = _with_devtools(backend, browsers, launches=devtools == "launch")
        if settings.libreoffice and backend.accessibility and native.PLATFORM == "linux":
            backend = _with_libreoffice(backend, scope)
        exact = backend
        # Below OCR, which so never sees a secret.
        if backend.accessibility:
            backend = Withholding(backend, vault).backend()
        yield Sources(OcrSource(backend).backend() if settings.ocr and ocr.installed() else backend, exact)


def _with_libreoffice(below: Backend, scope: AsyncExitStack) -> Backend:
    # It imports the Linux backend, whose packages are not installed elsewhere.
    from pillion.runtime.sources.libreoffice.source import LibreOfficeSource

    helpers = Helpers()
    scope.push_async_callback(helpers.close)
    return LibreOfficeSource(below, helpers).backend()


def _with_devtools(below: Backend, browsers: Browsers, *, launches: bool) -> Backend:
    def notices(window: Window) -> list[str]:
        paths = browser.downloads(window) if (browser := browsers.connected(window)) else []
        return [*(below.notices(window) if below.notices else ()), *(f"saved to {quote(path, 300)}" for path in paths)]

    source = DevToolsSource(below, browsers)
    launcher = DevToolsLauncher(below.launcher, browsers) if launches and below.launcher else below.launcher
    return replace(
        source.backend(), input=DevToolsInput(source), pages=DevToolsPages(source), launcher=launcher, notices=notices
    )
