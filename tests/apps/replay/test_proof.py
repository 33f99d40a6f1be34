"""An agent's trace becomes a script that passes only if the chore was done. The page's own record is the judge."""

import pytest

import pillion
from pillion.frontends.trace_page import read_steps
from pillion.runtime.records.script import script_of
from tests.apps.web.site import browsing
from tests.support.mcp import run

SHOP = """<!doctype html><title>Shop</title>
<label>Search <input id=search></label>
<table><thead><tr><th>No.<th>Product<th>Actions<tbody id=rows></table>
<form id=editor hidden><label>Price <input id=price></label><button>Save</button></form><p id=told></p>
<canvas id=pad width=200 height=60></canvas>
<script>
const names = ["Anvil, large", "Bolt", "Bolt cutter", "Chisel", "Drill, cordless"], mode = localStorage.mode;
const log = (line) => localStorage.log = (localStorage.log ?? "") + line + ";";
let edited;
const row = (name, id) => `<tr><td>${id + 1}<td>${name}<td><button onclick="edit('${name}')">Edit</button>`;
const isFound = (name) => name.toLowerCase().includes(search.value.toLowerCase());
const edit = (name) => (edited = name, editor.hidden = false);
(search.oninput = () => rows.innerHTML = names.map((name, id) => isFound(name) ? row(name, id) : "").join(""))();
editor.onsubmit = (event) => {
  event.preventDefault();
  told.textContent = price.value > 0 ? "Saved" : "Nope";
  if (price.value > 0) log(`${edited}=${price.value}`);
  if (price.value == 13) told.insertAdjacentHTML("afterend", "<div role=alert>The supplier was not told</div>");
};
const pen = pad.getContext("2d");
pen.font = "24px sans-serif", pen.fillText(mode ?? "Print", 70, 38), pad.onclick = () => log(mode ?? "Print");
</script>"""


@pytest.fixture(scope="module")
def shop(module_desktop):
    with browsing(module_desktop, "Chromium") as page:
        page.written["/shop.html"] = SHOP
        yield page


class Script:
    def __init__(self, desktop, page, folder, steps):
        self.desktop, self.page, self.file = desktop, page, folder / "script.js"
        page.go("/start.html")
        with pillion.Driver(environ=desktop.environ, ocr=False, trace=folder / "trace") as driver, page.loading():
            steps(lambda tool, **given: driver.call(tool, window_id=page.window, **given))
        self.source = script_of(read_steps(folder / "trace")[0])
        self.file.write_text(self.source.replace("version: 2,", "version: 2, wait_ms: 1500,"))
        print(self.source)

    def run(self, *flags):
        """Gives the command's end, and what the page did."""
        self.page.evaluate("localStorage.log = ''")
        done = run(self.desktop.environ, "run", self.file, "--no-ocr", *flags)
        return done, self.page.evaluate("localStorage.log")


@pytest.fixture(scope="module")
def pricing(module_desktop, shop, tmp_path_factory):
    def steps(call):
        call("navigate", url=f"{shop.address}/shop.html")
        call("set_value", name="Search", value="chisel")
        call("click", name="Edit")
        call("fill_form", fields=["Price=9.50"], press="Save")
        call("verify_state", text="Saved")

    return Script(module_desktop, shop, tmp_path_factory.mktemp("pricing"), steps)


def test_the_row_follows_the_search_from_whatever_page_shows(pricing):
    assert 'step("verify_state"' in pricing.source
    done, log = pricing.run("--arg=search=Bolt", "--arg=price=4")
    assert (done.returncode, log) == (0, "Bolt=4;"), done.stderr


@pytest.mark.parametrize(
    ("flag", "message", "logged"),
    [
        ("price=-1", 'does not show text "Saved"', ""),
        ("price=13", 'says "The supplier was not told"', "Chisel=13;"),
        ("search=Drill", "has no button", ""),
    ],
)
def test_what_the_recording_lacked_stops_it(pricing, flag, message, logged):
    done, log = pricing.run(f"--arg={flag}")
    assert (done.returncode, log) == (1, logged)
    assert message in done.stderr.partition("\n")[0]


def test_rows_stop_at_a_rejected_one_and_resume_without_repeating(pricing, tmp_path):
    (table := tmp_path / "prices.csv").write_text("\ufeffSearch;Price\r\nBolt;1\r\n\r\nChisel;0\r\nBolt cutter;3\r\n")
    done, log = pricing.run("--rows", table)
    assert (done.returncode, log) == (1, "Bolt=1;"), done.stderr
    assert done.stdout.splitlines()[1:] == ["row 2 (1 of 3): ok", "row 4 (2 of 3): stopped"]
    done, log = pricing.run("--rows", table)
    assert (done.returncode, log) == (2, "") and "row 4 was left half done" in done.stderr
    table.write_text("search,price\nBolt,1\nChisel,2\nBolt cutter,3\n")
    done, log = pricing.run("--rows", table, "--retry")
    assert (done.returncode, log) == (0, "Chisel=2;Bolt cutter=3;"), done.stderr
    done, log = pricing.run("--rows", table)
    assert (done.returncode, log) == (0, "") and "3 rows finished earlier" in done.stdout


@pytest.mark.slow
def test_a_step_by_pixels_checks_the_picture_around_its_point(module_desktop, shop, tmp_path):
    def steps(call):
        call("navigate", url=f"{shop.address}/shop.html")
        assert call("verify_state", name="Search").outcome == "satisfied"
        place = "[outerWidth - innerWidth >> 1, outerHeight - innerHeight, pad.offsetLeft + 95, pad.offsetTop + 30]"
        left, top, x, y = shop.evaluate(place)
        call("click", x=left + x, y=top + y)

    script = Script(module_desktop, shop, tmp_path, steps)
    assert script.run()[1] == "Print;"
    shop.evaluate("localStorage.mode = 'Erase'")
    try:
        done, log = script.run()
    finally:
        shop.evaluate("delete localStorage.mode")
    assert (done.returncode, log) == (1, "") and "the picture around" in done.stderr
