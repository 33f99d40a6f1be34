"""A long walk: `python -m tests.long.walk --seed NAME --minutes N APP...`. It prints each violation, and a summary."""

import argparse
import itertools
import queue
import time

from tests.long.walk.apps import APPS, scenes_of
from tests.long.walk.steps import Walk

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("apps", nargs="+", choices=APPS)
parser.add_argument("--seed", required=True)
parser.add_argument("--minutes", type=float, default=5, help="for each app")
parser.add_argument("--length", type=int, default=12, help="the calls of one episode")
parser.add_argument("--only", default="", help="a part of the names of the scenes to walk")
parser.add_argument("--no-shrink", action="store_true")
options = parser.parse_args()
failed = False
for app in options.apps:
    walk, number = Walk(shrinks=not options.no_shrink), 0
    deadline = time.monotonic() + 60 * options.minutes
    while time.monotonic() < deadline:
        with scenes_of(app, options.seed) as scenes:
            chosen = itertools.cycle([own for own in scenes if options.only in str(own)])
            for scene in itertools.islice(chosen, number, None):
                if time.monotonic() > deadline:
                    break
                told, number = len(walk.violations), number + 1
                try:
                    walk.episode(scene, f"{options.seed}-{number - 1}", options.length)
                except queue.Empty:
                    print(f"{scene}, episode {number - 1}: the witness stopped answering, so the app starts again")
                    break
                print(*walk.violations[told:], sep="\n", end="\n" if walk.violations[told:] else "", flush=True)
    print(f"{app}, {number} episodes, {walk.summary()}", flush=True)
    failed |= bool(walk.violations)
raise SystemExit(failed)
