"""The tests that need newer desktops than this system has, in systems that are built for them."""

import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
FILES = [f"tests/apps/wayland/{name}.py" for name in ("newer_desktops", "newer_scaling", "test_sharing")]


@pytest.mark.slow
@pytest.mark.timeout(3600)
@pytest.mark.parametrize("release", ["trixie", "testing"])
def test_everyday_jobs_on_a_newer_debian(release):
    subprocess.run([ROOT / "scripts/desktops", release, *FILES], check=True)
