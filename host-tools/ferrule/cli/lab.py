"""The command for a live lab."""

from typing import Annotated

import typer

from ferrule.cli.app import Folder, linux_command


@linux_command
def lab(
    directory: Folder,
    command: Annotated[
        list[str] | None,
        typer.Argument(metavar="[-- COMMAND...]", help="For --enter; by default, a shell."),
    ] = None,
    stm32: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Make this gateway an emulated board. Repeatable."),
    ] = None,
    blank: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="The same, but blank, for `ferrule enroll`. Repeatable."),
    ] = None,
    power_cycle: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Switch a board of the running lab off and on."),
    ] = None,
    enter: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Run a command at a port of the lab that is running."),
    ] = None,
) -> None:
    """Run a folder's gateways live, with plant ports for your own tools."""
    from ferrule.errors import BadInput

    if power_cycle is not None:
        from ferrule.lab.enter import power_cycle as cycle_power

        if stm32 or blank or enter is not None or command:
            raise BadInput("--power-cycle is for a lab that is running, and goes with nothing else")
        cycle_power(directory, power_cycle)
        return
    if enter is not None:
        from ferrule.lab.enter import enter as enter_lab

        if stm32 or blank:
            raise BadInput("--stm32 starts a lab and --enter joins one; give only one of them")
        enter_lab(directory, enter, command or [])
    if command:
        raise BadInput(f"{command[0]!r} is unexpected: a command needs --enter NAME")
    from ferrule.lab import run

    run.run(directory, stm32 or [], blank or [])
