from pathlib import Path

import pytest


@pytest.fixture
def apps(module_desktop):
    yield module_desktop
    module_desktop.stop_apps()


@pytest.fixture
def open_mail(apps, tmp_path):
    """Opens mail_app.py. Gives its window, and a function for the lines that it has printed."""

    def open_mail(name="mail", colour="#00ff00"):
        log, script = tmp_path / f"{name}.log", Path(__file__).with_name("mail_app.py")
        with log.open("wb") as output:
            _, window = apps.open("/usr/bin/python3", script, name, colour, title=f"Private to {name}", stdout=output)
        return window, lambda: log.read_text().splitlines()

    return open_mail
