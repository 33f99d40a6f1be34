"""Office and web tasks, each recorded once, replay in new processes with another window size and other arguments.

PILLION_TEST_REPLAYS is the number of replays of each task, 20 by default. Each has a new desktop, and is judged by the
file that the app saved, or by the page's own reward.
"""

import os
import re

import pytest

import pillion
from tests.support.desktop import eventually
from tests.support.mcp import run

REPLAYS = int(os.environ.get("PILLION_TEST_REPLAYS", "20"))
pytestmark = [pytest.mark.slow, pytest.mark.timeout(120 * (REPLAYS + 1))]

# For each task: the arguments of replay N, a file in the home, and what that file must then contain.
OFFICE = {
    "editor-append": lambda n, home: ({"text": f"Thé {n}\n"}, "shopping.txt", f"Bread\nLeeks\nThé {n}\n"),
    "editor-save-as": lambda n, home: ({"file": f"{home}/copy{n}.txt"}, f"copy{n}.txt", "The meeting is on Tuesday."),
    "calc-rename-sheet": lambda n, home: ({"*": f"Week{n}"}, "sales.fods", f'table:name="Week{n}"'),
    "calc-total": lambda n, home: ({"*": f"Sum{n}\t=SUM(B2:B4)+{n}"}, "expenses.fods", f"SUM([.B2:.B4])+{n}"),
    "writer-replace": lambda n, home: ({"replace": f"depot{n}"}, "report.fodt", f"depot{n}"),
}


def quoted(instruction):
    return re.findall(r'"(.*?)"', instruction)


# For each task: the script's arguments in order, from the instruction of a page with another seed.
WEB = {
    "enter-text": quoted,
    "login-user": quoted,
    "enter-password": lambda told: quoted(told) * 2,
    "choose-list": lambda told: re.findall(r"Select (.*) from", told),
    "enter-date": lambda told: ["{2}-{0}-{1}".format(*re.search(r"(\d+)/(\d+)/(\d+)", told).groups())],
}


def record(task, folder):
    with pillion.Environment(task, trace=folder / "trace") as environment:
        environment.reset()
        result = environment.run_reference()
        assert environment.score().passed, result.text
        done = run(environment.environ, "trace", folder / "trace", "--script", folder / "task.js")
    assert done.returncode == 0, done.stderr
    print(source := (folder / "task.js").read_text())
    return re.findall(r"(?m)^    (\w+): ", source)


def replay(environment, folder, number, arguments):
    window = environment.call("list_windows").windows[0]
    size = {"width": 860 + 17 * (number % 20), "height": 560 + 9 * (number % 20)}
    resized = environment.call("set_window_frame", window_id=window.window_id, **size)
    assert environment.call("list_windows").windows[0].frame[2:] != window.frame[2:], resized.text
    flags = [f"--arg={name}={value}" for name, value in arguments.items()]
    done = run(environment.environ, "run", folder / "task.js", *flags)
    assert done.returncode == 0, f"replay {number}\n{done.stdout}{done.stderr}"


@pytest.mark.parametrize("name", OFFICE)
def test_an_office_task(name, tmp_path):
    task = pillion.load_suite("office")[name]
    names = record(task, tmp_path)
    for number in range(1, REPLAYS + 1):
        with pillion.Environment(task) as environment:
            environment.reset()
            given, file, wanted = OFFICE[name](number, environment.home)
            if "document" in names:
                given["document"] = next(environment.home.glob("*.txt"))
            replay(environment, tmp_path, number, {key.replace("*", names[0]): value for key, value in given.items()})
            path = environment.home / file
            eventually(lambda: path.exists() and wanted in path.read_text())  # noqa: B023 (it is called at once)


@pytest.mark.parametrize("name", WEB)
def test_a_web_task(name, tmp_path):
    names = record(pillion.load_suite("miniwob")[name], tmp_path)
    for number in range(1, REPLAYS + 1):
        with pillion.Environment(pillion.load_suite("miniwob", seed=number)[name]) as environment:
            values = WEB[name](environment.reset())
            replay(environment, tmp_path, number, dict(zip(names, values, strict=True)))
            assert environment.score().passed
