"""The command `ferrule doctor`."""

from typing import Annotated

import typer

from ferrule.cli.app import linux_command


@linux_command
def doctor(
    jobs: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[JOB...]",
            help="replay-stm32, replay-linux, run, lab, lab-stm32, decrypt, image or bench; "
            "all if none.",
        ),
    ] = None,
) -> None:
    """Say what is missing on this machine, and how to get it."""
    from ferrule.doctor import report

    if not report.examine(jobs or []):
        raise typer.Exit(1)
