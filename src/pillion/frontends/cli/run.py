"""`pillion run`: a script, with no model."""

import os
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from pillion.backends import native
from pillion.contract.errors import Refused
from pillion.contract.results import Result
from pillion.folders import process_lock, read_settings
from pillion.frontends.cli.flags import NO_FLAGS, Flags, Switch, load, usage_error
from pillion.frontends.replaying import Replayer, connected
from pillion.frontends.rows.batch import Batch, Choice
from pillion.frontends.rows.journal import Journal, journal_file
from pillion.frontends.rows.table import rows_of
from pillion.runtime.repl import library

_VARIABLE = "PILLION_ARG_"
_LARGEST_TABLE = 20_000_000


def run(
    file: str | None = None,
    /,
    *,
    arg: Annotated[list[str] | None, Parameter(negative=(), allow_leading_hyphen=True)] = None,
    start: Annotated[int, Parameter(name="--from")] = 1,
    rows: Path | None = None,
    retry: Switch = False,
    skip: Switch = False,
    again: Switch = False,
    socket: str | None = None,
    flags: Flags = NO_FLAGS,
) -> int:
    """Run a script. Exits with 1 at the first step that doesn't hold, and with 2 for wrong use.

    Args:
        file: The script's path, or its name in the config folder's scripts. Leave it out to list those.
        arg: NAME=VALUE, for one of the script's arguments. Give a secret as the variable PILLION_ARG_NAME instead.
        start: The number of the step to begin with.
        rows: A CSV file whose headings are arguments. The script runs once for each row that it has not finished.
        retry: Run the row again that was left half done.
        skip: Leave that row out.
        again: Forget which rows are finished.
        socket: Run it in the daemon at this path.
    """
    if file is None:
        lines = [f"{own['name']}: {own.get('error') or own['about']}" for own in library.listing()]
        print("\n".join(lines) or "There are no scripts in the config folder.")
        return 0
    if retry + skip + again > (rows is not None):
        usage_error("--retry, --skip and --again go with --rows, one at a time")
    path, given = _path(file), _given(arg or [])
    # Taken out of the environment, so that no app that the script starts inherits them.
    names = [name for name in os.environ if name.startswith(_VARIABLE)]
    variables = {name.removeprefix(_VARIABLE).lower(): os.environ.pop(name) for name in names}
    config = load(flags, socket=socket)

    async def main() -> int:
        source = library.read_script(path)
        async with connected(config) as connection:
            replayer = Replayer(connection, source, variables)
            if rows is None:
                return _told(await replayer.run(given, start, print))
            table, choice = rows.expanduser().resolve(), _choice(retry=retry, skip=skip)
            return await _run_rows(replayer, journal_file(str(path), table), table, given, choice, start, again=again)

    try:
        return native.run(main())
    except ValueError as error:
        usage_error(str(error))


def _path(file: str) -> Path:
    path = Path(file).expanduser()
    try:
        return (path if path.exists() or path.name != file else library.path_of(file)).resolve()
    except Refused as refusal:
        usage_error(f"there is no file {file!a}, and {refusal.message}")


def _given(pairs: list[str]) -> dict[str, str]:
    given = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals or name in given:
            usage_error("each --arg is NAME=VALUE, with a name of its own")
        given[name] = value
    return given


def _choice(*, retry: bool, skip: bool) -> Choice:
    if retry:
        return "retry"
    return "skip" if skip else None


def _status(result: Result) -> int:
    return 2 if result.code == "invalid_argument" and "stopped at step" not in result.text else 1


def _told(result: Result) -> int:
    if result.code:
        print(result.text, file=sys.stderr)
        return _status(result)
    # A recorded script's value is that of its last step, which says nothing to a person.
    value = result.value or ""
    text = result.text.removesuffix(value) if value.startswith('{"step":') else result.text
    print("ok: all steps held" if text == "ok: " else text.rstrip())
    return 0


async def _run_rows(
    replayer: Replayer, journal: Path, table: Path, given: dict[str, str], choice: Choice, start: int, *, again: bool
) -> int:
    text, arguments = read_settings(table, _LARGEST_TABLE), await replayer.arguments()
    supplied = {*given, *(name for name in arguments if name.lower() in replayer.variables)}
    try:
        rows = rows_of(text, arguments, supplied)
    except ValueError as error:
        raise ValueError(f"{table}: {error}") from None
    if not rows:
        raise ValueError(f"{table}: it has headings, but no rows")
    if recorded := [name for name in arguments if name not in supplied and name not in rows[0].values]:
        print(f"with no column, these keep their recorded values: {', '.join(recorded)}")
    with ExitStack() as stack:
        try:
            stack.enter_context(process_lock(journal.with_suffix(".lock"), timeout=0))
        except TimeoutError:
            raise ValueError(f"another `pillion run` is at work on {table}") from None
        if again:
            journal.unlink(missing_ok=True)
        failure = await Batch(replayer, Journal(journal), rows, given).run(choice, start)
    return _status(failure) if failure else 0
