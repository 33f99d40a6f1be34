"""Makes seeded random calls on real apps, and judges each by what the app itself received and stored."""

import argparse
import math
import multiprocessing
from concurrent.futures import ProcessPoolExecutor, as_completed
from fnmatch import fnmatch
from pathlib import Path

import pillion
from tests.long.walk.report import summary
from tests.long.walk.scenes.catalogue import SCENES
from tests.long.walk.walking import Plan, walk


def parse():
    parser = argparse.ArgumentParser(
        prog="python -m tests.long.walk", description=__doc__, epilog="Scenes: " + " ".join(SCENES)
    )
    parser.add_argument("scenes", nargs="*", metavar="SCENE", help="names, or patterns such as 'firefox-*'")
    parser.add_argument("--seed", required=True)
    parser.add_argument("--calls", type=int, default=1000, help="in all, shared among the scenes")
    parser.add_argument("--jobs", type=int, default=1, help="how many scenes run at once, each on its own desktop")
    parser.add_argument("--episode", type=int, help="run only this episode, show its calls, and shrink its violation")
    options = parser.parse_args()
    for pattern in options.scenes:
        if not any(fnmatch(name, pattern) for name in SCENES):
            parser.error(f"no scene matches {pattern!r}")
    return options


def plans_for(options):
    patterns = options.scenes or ["*"]
    shares = {name: entry.share for name, entry in SCENES.items() if any(fnmatch(name, one) for one in patterns)}
    calls_per_share = options.calls / sum(shares.values())
    return [
        Plan(name, options.seed, math.ceil(share * calls_per_share), options.episode) for name, share in shares.items()
    ]


def main():
    options = parse()
    print(f"Pillion is {Path(pillion.__file__).parent}", flush=True)
    with ProcessPoolExecutor(options.jobs, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        tallies = []
        for scene in as_completed([pool.submit(walk, plan) for plan in plans_for(options)]):
            tallies.append(tally := scene.result())
            print(f"{tally.scene} is done: {dict(tally.outcomes)}", flush=True)
    tallies.sort(key=lambda tally: list(SCENES).index(tally.scene))
    print(summary(tallies))
    return any(tally.violations or tally.gave_up for tally in tallies)


if __name__ == "__main__":
    raise SystemExit(main())
