"""A run of `pillion eval` as one HTML page, with each task's trace inside. It runs no script and fetches nothing."""

from collections.abc import Iterator
from html import escape

from pillion.evaluation.records import Record, RunFolder, summary
from pillion.frontends.trace_page import HEAD, articles, read_steps
from pillion.runtime.records.trace import CALLS

_BADGE = {"passed": "good", "failed": "bad", "error": "", "no_reference": "plain", "wrong_check": "plain"}
_OUTPUT_CHARACTERS = 20_000
_STYLE = """<style>
table { border-collapse: collapse; width: 100%; margin: 1rem 0 2rem }
th, td { text-align: left; vertical-align: top; padding: .3rem .6rem; border-bottom: 1px solid #8884 }
th, td { white-space: nowrap } td:last-child { white-space: normal; overflow-wrap: anywhere; width: 50% }
:is(th, td):nth-child(n+3):not(:last-child) { text-align: right; font-variant-numeric: tabular-nums }
details { border-top: 1px solid #8884; padding: .5rem 0 } summary { cursor: pointer }
</style>"""


def page(run: RunFolder) -> Iterator[str]:
    plan, records = run.plan, [record for _, record in sorted(run.records.items())]
    agent = f"Agent: {plan.agent or 'one that attached to each task'}"
    facts = [agent if plan.has_agent else "Scripts written for these tasks solved them, not a model"]
    facts += [f"seed {plan.seed}, in {plan.browser}"] if plan.suite == "miniwob" else []
    facts += ["in the background, while a simulated person typed"] if plan.person else []
    title = escape(f"Pillion eval: {plan.suite}")
    yield f"{HEAD}{_STYLE}<title>{title}</title><header><h1>{title}</h1><p>{escape('; '.join(facts))}</p></header>"
    yield f"<p>{escape(summary(plan, records))}</p><table><tr>"
    yield from (f"<th>{name}" for name in ("Task", "Result", "Score", "Calls", "Text", "Time", "Setup", "Reason"))
    yield from (_row(number, record) for number, record in enumerate(records))
    yield "</table><h2>Traces</h2>"
    for number, record in enumerate(records):
        if record.status != "no_reference":
            yield from _trace(run, number, record)


def _badge(record: Record) -> str:
    return f'<b class="{_BADGE[record.status]}">{record.status.replace("_", " ")}</b>'


def _row(number: int, record: Record) -> str:
    name, figures = escape(record.task), [""] * 5
    if record.score is not None:
        figures = [f"{record.score:.2g}", f"{record.calls:,}", f"{record.text_bytes:,} B"]
        figures += [f"{record.seconds:.1f} s", f"{record.setup_seconds:.1f} s"]
    link = name if record.status == "no_reference" else f'<a href="#task{number}">{name}</a>'
    return "<tr>" + "".join(f"<td>{cell}" for cell in (link, _badge(record), *figures, escape(record.reason[:300])))


def _trace(run: RunFolder, number: int, record: Record) -> Iterator[str]:
    # The link's target is inside `details`, so that following the link opens it.
    yield f"<details><summary>{escape(record.task)} {_badge(record)}</summary>"
    yield f'<p id="task{number}">{escape(record.instruction)}</p>'
    if record.reason:
        yield f"<pre>{escape(record.reason)}</pre>"
    if ((folder := run.trace_of(record.task)) / CALLS).exists():
        yield from articles(folder, read_steps(folder)[0], f"task{number}-")
    if (file := folder / "output.txt").exists() and (output := file.read_text("utf-8", "replace")):
        yield f"<h2>Output</h2><pre>{escape(output[-_OUTPUT_CHARACTERS:])}</pre>"
    yield "</details>\n"
