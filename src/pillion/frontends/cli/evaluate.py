"""`pillion eval`."""

import shlex
import shutil
import signal
import sys
import time
from collections.abc import Mapping
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from pillion.contract.tools import ToolSet
from pillion.evaluation import suite as suites
from pillion.evaluation.browsers import Browser
from pillion.evaluation.cluster import run_on_ray
from pillion.evaluation.jobs import run_attached, run_here
from pillion.evaluation.records import Plan, Record, RunFolder, summary
from pillion.evaluation.suite import SHIPPED, load_suite, select
from pillion.evaluation.task import Machine, Task
from pillion.folders import process_lock
from pillion.frontends.cli.flags import Switch, usage_error
from pillion.frontends.eval_page import page


def evaluate(
    suite: str,
    /,
    *,
    agent: str | None = None,
    task: Annotated[list[str] | None, Parameter(negative=())] = None,
    sample: int | None = None,
    attach: Switch = False,
    jobs: int = 1,
    ray: str | None = None,
    out: Path | None = None,
    person: Switch = False,
    seed: int = 0,
    browser: Browser = "chromium",
    tools: ToolSet | None = None,
) -> None:
    """Score an agent on a suite of tasks, each on a fresh private desktop.

    Args:
        suite: office, miniwob, a task's .toml file, a folder of them, or a checkout of OpenComputer or
            WebArena-Infinity.
        agent: The agent's command, in which {instruction}, {mcp_config} and {mcp_command} are filled in. Its stdin
            has the instruction too. Without it, the reference scripts run.
        task: Run only these tasks: names or wildcard patterns, with commas between.
        sample: Run only so many, drawn by the seed and spread over the apps.
        attach: Start each task, print its instruction and how to connect, and score it when told to.
        jobs: How many tasks run at once on this machine.
        ray: Run the tasks on the Ray cluster at this address instead.
        out: The folder for the results. One that holds an interrupted run resumes it. The default is a new one.
        person: Cover the apps with a window in which a simulated person types, and allow only background routes.
        seed: The seed of a sample, and of MiniWoB++ pages.
        browser: The browser for tasks in pages.
        tools: The tools that the agent is offered: core (the default), all or repl.
    """
    if sys.platform != "linux":
        usage_error("eval runs its tasks on private desktops, which need Linux")
    if jobs < 1 or (ray and jobs > 1):
        usage_error("--jobs is 1 or more, and doesn't go with --ray, where the cluster's CPUs decide")
    if attach and (agent or ray or jobs > 1):
        usage_error("--attach runs one task at a time, here, and doesn't go with --agent")
    suite = suite.lower() if suite.lower() in SHIPPED else str(Path(suite).expanduser().absolute())
    plan = Plan(suite=suite, agent=agent, attach=attach, seed=seed, browser=browser, person=person, tools=tools)
    folder = (out or Path(f"eval-{Path(suite).stem}-{time.strftime('%Y%m%d-%H%M%S')}")).expanduser().absolute()
    with ExitStack() as stack:
        try:
            _check_agent(agent, here=not ray)
            chosen = _chosen(plan, task or [], sample, here=not ray)
            stack.enter_context(process_lock(folder / "lock", timeout=0))
            run = RunFolder(folder, plan)
        except TimeoutError:
            usage_error(f"another `pillion eval` is writing to {folder}")
        except ValueError as error:
            usage_error(str(error))
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            _run(run, chosen, jobs, ray)
        except KeyboardInterrupt:
            print(f"pillion: interrupted; to resume, give the same command with --out {folder}", file=sys.stderr)
            sys.exit(130)
        finally:
            with (report := folder / "report.html").open("w", encoding="utf-8", errors="backslashreplace") as output:
                output.writelines(page(run))
            print(f"{summary(plan, run.records.values())}\n{report}")
    if any(run.records[name].status in (("error",) if plan.has_agent else ("error", "failed")) for name in chosen):
        sys.exit(1)


def _chosen(plan: Plan, patterns: list[str], count: int | None, *, here: bool) -> dict[str, Task]:
    tasks = load_suite(plan.suite, seed=plan.seed, browser=plan.browser)
    chosen = {name: tasks[name] for name in select(tasks, patterns)}
    if count is not None:
        chosen = {name: tasks[name] for name in suites.sample(chosen, count, plan.seed)}
    if not plan.has_agent and all(task.machine.is_sandboxed for task in chosen.values()):
        raise ValueError("these tasks have no reference scripts; give --agent or --attach")
    programs = {program: package for task in chosen.values() for program, package in task.machine.programs.items()}
    if here and (lack := Machine(programs=programs).lack()):
        print(f"pillion: some tasks can't be scored: {lack}", file=sys.stderr)
    return chosen


def _check_agent(agent: str | None, *, here: bool) -> None:
    if agent is None:
        return
    try:
        program, *_ = shlex.split(agent)
    except ValueError:
        raise ValueError("--agent takes a command, with its quotes closed") from None
    if here and not shutil.which(program):
        raise ValueError(f"--agent: there is no program {program!r}; the command is not given to a shell")


def _run(run: RunFolder, tasks: Mapping[str, Task], jobs: int, ray: str | None) -> None:
    plan, limits, waiting = run.plan, {}, run.resume(tasks)
    if done := len(tasks) - len(waiting):
        print(f"Resuming: {done} of {len(tasks)} tasks have a score already", file=sys.stderr)
    for name in waiting:
        if tasks[name].flaw:
            run.add(Record.unscored(plan, name, "wrong_check", tasks[name].flaw), {})
        elif plan.has_agent or tasks[name].reference:
            limits[name] = tasks[name].limits.seconds
        else:
            run.add(Record.unscored(plan, name, "no_reference", ""), {})
    print(f"Running {len(limits)} of {len(tasks)} tasks into {run.path}", file=sys.stderr)
    local = run_attached(plan, limits) if plan.attach else run_here(plan, limits, jobs)
    with closing(run_on_ray(plan, limits, ray) if ray else local) as results:
        for number, (record, trace) in enumerate(results, 1):
            run.add(record, trace)
            cost = f"{record.calls} calls, {record.text_bytes:,} bytes, {record.seconds:.1f} s"
            reason = f": {record.reason}" if record.reason else ""
            print(f"[{number}/{len(limits)}] {record.status} {record.task} ({cost}){reason}", file=sys.stderr)
