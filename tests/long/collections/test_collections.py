"""The one obvious call sets the widgets of collections that others wrote, as each page's own model shows."""

import subprocess
from pathlib import Path

import pytest
from filelock import FileLock

from tests.apps.web import site
from tests.apps.web.conftest import browser, browsers  # noqa: F401
from tests.support.desktop import eventually

pytestmark = [pytest.mark.slow, pytest.mark.timeout(600)]

HERE = Path(__file__).parent
TASKS = {
    "Part": ("set_value", {"name": "Part", "value": "Item 33"}, "Item 33"),
    "Find": ("set_value", {"name": "Find", "value": "Item 21"}, "Item 21"),
    "Tags": ("set_value", {"name": "Tags", "value": "Item 5"}, ["Item 5"]),
    "Count": ("set_value", {"name": "Count", "value": "7"}, 7),
    "Day": ("set_value", {"name": "Day", "value": "2031-12-24"}, "2031-12-24"),
    "Night": ("set_value", {"name": "Night", "value": "true"}, True),
    "Volume": ("set_value", {"name": "Volume", "value": "20"}, 20),
    "Rush": ("click", {"name": "Rush"}, True),
    "Size": ("click", {"name": "Large"}, "Large"),
    "Command": ("invoke_menu", {"path": ["Actions", "Rename"]}, "Rename"),
}
"""For each key of a page's model: the tool, its arguments, and what the model must hold afterwards."""
PAGES = {
    "select2": "Part Find Tags",
    "chosen": "Part Find",
    "choices": "Find Tags",
    "flatpickr": "Day",
    "element": "Part Tags Day Night Rush Command",
    "vuetify": "Part Find Tags Night",
    "quasar": "Part Find Command",
    "naive": "Part Count Night Volume Command",
    "prime": "Tags Day",
    "arco": "Find Count Day Rush",
    "tdesign": "Part Count Day Rush Size",
    "mantine": "Find Day Volume",
    "blueprint": "Part Volume",
    "rsuite": "Day",
    "reactselect": "Part Find",
    "vaadin": "Day",
    "semantic": "Part Find Tags",
    "fomantic": "Part Find Tags Night Rush Command",
    "buefy": "Find Tags Volume",
    "tomselect": "Part Find Tags",
}


@pytest.fixture(scope="module", autouse=True)
def served():
    (HERE / "node_modules").mkdir(exist_ok=True)
    with FileLock(HERE / "node_modules/.installing"):
        options = ["--no-audit", "--no-fund", "--no-package-lock", "--ignore-scripts", "--legacy-peer-deps"]
        subprocess.run(["npm", "install", *options], cwd=HERE, check=True)
        subprocess.run(["npm", "run", "--silent", "build"], cwd=HERE, check=True)
    with pytest.MonkeyPatch.context() as patch:
        folders = {"/collections/": HERE / "node_modules", "/forms/": HERE / "pages"}
        patch.setattr(site, "FOLDERS", folders | site.FOLDERS)
        yield


@pytest.mark.parametrize(("page", "key"), [(page, key) for page, keys in PAGES.items() for key in keys.split()])
@pytest.mark.parametrize("column", ["Chromium"])
def test_the_obvious_call_gets_its_task_done(browser, page, key):  # noqa: F811
    tool, arguments, wanted = TASKS[key]
    browser.go(f"/forms/{page}.html?{key}")
    browser.page.evaluate(f"document.title = '{page} {key}'")
    browser.read()
    result = getattr(browser, tool)(**arguments)
    eventually(lambda: browser.page.evaluate(f"model.{key}") == wanted, 3, f"{key} to be {wanted}")
    assert result.outcome == "confirmed" or tool == "invoke_menu"
