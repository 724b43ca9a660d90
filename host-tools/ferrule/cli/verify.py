"""The command that disturbs the cable between two gateways."""

from pathlib import Path
from typing import Annotated

import typer

from ferrule.cli.app import BoardName, Results, SuiteName, linux_command


@linux_command
def verify(
    target: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="stm32 (emulated boards, the default), linux, or cable (no gateways: it fails).",
        ),
    ] = None,
    board: BoardName = None,
    suite: SuiteName = None,
    only: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="A scenario, or a group such as replay. May be repeated."
        ),
    ] = None,
    between: Annotated[
        tuple[str, str] | None,
        typer.Option(
            metavar="IF_A IF_B",
            help="Use gateways on a test bench, whose plant ports are cabled to these interfaces.",
        ),
    ] = None,
    cable: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="IF_A IF_B", help="With --between: those at their network ports."),
    ] = None,
    max_delay: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", help="With --between: their max_delay, if it is not 2."),
    ] = None,
    out: Results = Path("ferrule-verify"),
) -> None:
    """Disturb the cable between two gateways, and check that they hold."""
    from ferrule.verify import outputs, run

    report = run.verify(
        run.Request(target, suite, only or (), between, cable, max_delay, board), out
    )
    outputs.show(report, out)
    if report.failed:
        raise typer.Exit(1)
