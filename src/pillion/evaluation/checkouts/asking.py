"""The caller's side of `their_code.py`."""

import json
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pillion.evaluation.task import BrokenTask

_SECONDS = 120


def ask(environ: Mapping[str, str], verb: str, *arguments: object) -> Any:
    command = [sys.executable, "-P", "-B", str(Path(__file__).with_name("their_code.py")), verb]
    try:
        done = subprocess.run(
            command,
            input=json.dumps(arguments),
            env=environ,
            capture_output=True,
            text=True,
            timeout=_SECONDS,
            check=True,
        )
    except subprocess.TimeoutExpired:
        raise BrokenTask(f"the benchmark's code did not {verb} in {_SECONDS} s") from None
    except subprocess.CalledProcessError as error:
        raise BrokenTask(f"the benchmark's code failed: {error.stderr.strip().splitlines()[-1:]}") from None
    return json.loads(done.stdout)
