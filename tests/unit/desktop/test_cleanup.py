import shutil
import subprocess

from pillion.desktop.cleanup import clean_up


def test_an_app_that_lost_its_environment_is_ended_and_a_visiting_shell_is_not(tmp_path):
    (home := tmp_path / "desktop/home").mkdir(parents=True)
    command = [shutil.which("sleep"), "60"]
    with subprocess.Popen(command, cwd=home, env={}) as browser, subprocess.Popen(command, cwd=home) as shell:
        clean_up(home.parent)
        ended = browser.poll() is not None, shell.poll() is not None
        browser.kill(), shell.kill()
    assert ended == (True, False)


def test_such_an_app_is_known_by_its_open_profile_too(tmp_path):
    (home := tmp_path / "desktop/home").mkdir(parents=True)
    command = [shutil.which("sleep"), "60"]
    with (home / "profile").open("w") as profile:
        browser = subprocess.Popen(command, stdout=profile, cwd=tmp_path, env={})
    with browser:
        clean_up(home.parent)
        has_ended = browser.poll() is not None
        browser.kill()
    assert has_ended
