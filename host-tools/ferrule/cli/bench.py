"""The command `ferrule bench`."""

import contextlib
import math
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Annotated

import typer

from ferrule.cli.app import linux_command
from ferrule.errors import BadInput, Failure


def _chosen(option: str, given: Sequence[str] | None, choices: Collection[str]) -> list[str]:
    """In the order of the choices, or all of them. Case and a leading dash do not matter."""
    by_key = {choice.lower(): choice for choice in choices}
    keys = [word.lower().lstrip("-") for word in given or choices]
    for word, key in zip(given or choices, keys, strict=True):
        if key not in by_key:
            raise BadInput(f"{option}: {word!r} is not one of {', '.join(choices)}")
    return [choice for key, choice in by_key.items() if key in keys]


@linux_command
def bench(
    cpu: Annotated[
        list[str] | None,
        typer.Option(
            metavar="m3|m4|m7",
            help="STM32F103ZE, STM32F407 or the reference board. Repeatable; all if none.",
        ),
    ] = None,
    opt: Annotated[
        list[str] | None,
        typer.Option(metavar="Os|O2", help="The level of optimisation; both if none."),
    ] = None,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="An algorithm or a suite. Repeatable; all if none."),
    ] = None,
    peers: Annotated[
        bool,
        typer.Option(
            "--peers", help="Also run wolfSSL, Mbed TLS and CRYPTOGAMS, which it fetches once."
        ),
    ] = False,
    wait_states: Annotated[
        int | None,
        typer.Option(metavar="N", help="Of the modelled flash; 2 for m3 and 0 for m4 if none."),
    ] = None,
    energy: Annotated[
        float | None,
        typer.Option(metavar="NJ", help="Nanojoules per cycle; a figure for each chip if none."),
    ] = None,
    uart: Annotated[
        Path | None,
        typer.Option(
            metavar="PORT|FILE",
            help="Take the cycles from a board that runs one of the images in DIR.",
            readable=False,
        ),
    ] = None,
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="Where the results and images go.", readable=False)
    ] = Path("ferrule-bench"),
) -> None:
    """Time and weigh the algorithms on a Cortex-M."""
    from ferrule import files, paths, terminal
    from ferrule.bench import chips, results, summary

    cpus, opts = _chosen("--cpu", cpu, chips.CHIPS), _chosen("--opt", opt, chips.OPTS)
    if wait_states is not None and not 0 <= wait_states <= 15:
        raise BadInput("--wait-states: must be from 0 to 15")
    if wait_states is not None and not any(chips.CHIPS[each].timing for each in cpus):
        raise BadInput("--wait-states: there is no timing model for m7")
    if energy is not None and not (math.isfinite(energy) and energy > 0):
        raise BadInput("--energy: must be above 0")
    if uart and (cpu or opt or only or peers or wait_states is not None):
        raise BadInput(
            "--uart takes no --cpu, --opt, --only, --peers or --wait-states: the board has those"
        )
    if not paths.checkout():
        raise Failure(
            "the benchmark compiles Ferrule's source: run `make` in a clone, "
            "then its .venv/bin/ferrule"
        )

    from ferrule.bench import report, run

    options = run.Options(
        cpus=cpus,
        opts=opts,
        only=only or (),
        peers=peers,
        wait_states=wait_states,
        nanojoules_per_cycle=energy,
        images=out,
    )
    with contextlib.ExitStack() as undo:
        files.make_folder(out, undo)
        figures = run.from_board(uart, options) if uart else run.emulate(options)
    results.write(figures, out)
    report.write(figures, out / results.HTML)
    summary.show(figures)
    terminal.say(f"The figures are in {out / results.CSV}, and the report is {out / results.HTML}")
