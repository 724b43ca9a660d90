"""Results go to standard output; errors, warnings and progress to standard error."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Table

from ferrule.errors import Failure

if sys.platform == "win32":
    from mslex import quote
else:
    from shlex import quote

_PLAIN_PROGRESS_SECONDS = 5


def say(line: str, style: str = "") -> None:
    _console().print(one_line(line), style=style, soft_wrap=True)


def error(message: str) -> None:
    _console(stderr=True).print(f"error: {one_line(message)}", style="red", soft_wrap=True)


def warn(messages: Iterable[str]) -> None:
    for message in messages:
        line = f"warning: {one_line(message)}"
        _console(stderr=True).print(line, style="yellow", soft_wrap=True)


def require_consent(question: str) -> None:
    """Anything but yes is a Failure, the end of the input included."""
    sys.stdout.flush()
    print(f"{one_line(question)} [y/N] ", end="", file=sys.stderr, flush=True)
    answer = sys.stdin.readline() if sys.stdin else ""
    if not (answer.endswith("\n") and sys.stdin.isatty()):
        print(file=sys.stderr)
    if answer.strip().lower() not in ("y", "yes"):
        raise Failure("nothing was changed; answer y, or give --yes")


def new_page(title: str) -> None:
    """For what is shown again and again. Only a terminal is cleared."""
    _console().clear()
    say(title, "dim")


def table(heads: Sequence[str], rows: Iterable[Sequence[str]], *, numbers: bool = False) -> None:
    """With `numbers`, all columns but the first are flush right."""
    grid = Table(box=None, pad_edge=False)
    for index, head in enumerate(heads):
        grid.add_column(head, justify="right" if numbers and index else "left", overflow="fold")
    for row in rows:
        grid.add_row(*map(one_line, row))
    console = _console()
    if console.is_terminal:
        console.print(grid)
        return
    # A script wants each row on one line, with nothing after it.
    for line in console.render_lines(grid, console.options.update_width(1000), pad=False):
        print("".join(segment.text for segment in line).rstrip())


@contextlib.contextmanager
def progress(total: int, unit: str = "frames sent") -> Iterator[Callable[[str, int], None]]:
    """Gives a function to call with the stage and the count: a bar, or lines for a log."""
    console = _console(stderr=True)
    if not console.is_interactive:
        yield _plain_progress(total, unit)
        return
    columns = TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn()
    with Progress(*columns, TimeElapsedColumn(), console=console, transient=True) as bar:
        task = bar.add_task("", total=total)
        yield lambda stage, done: bar.update(task, description=stage, completed=done)


def _plain_progress(total: int, unit: str) -> Callable[[str, int], None]:
    last_stage, last_time = "", 0.0

    def show(stage: str, done: int) -> None:
        nonlocal last_stage, last_time
        if stage != last_stage or time.monotonic() - last_time >= _PLAIN_PROGRESS_SECONDS:
            last_stage, last_time = stage, time.monotonic()
            count = f": {done:,} of {total:,} {unit}" if done else ""
            print(stage + count, file=sys.stderr, flush=True)

    return show


def _console(*, stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def quoted(word: object) -> str:
    """As one argument of a command that the user may paste into this system's shell."""
    return quote(str(word))


def one_line(text: str) -> str:
    """Messages quote the user's files, which may hold line breaks and escape sequences."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
