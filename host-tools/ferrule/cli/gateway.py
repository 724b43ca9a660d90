"""The command that makes this machine a gateway."""

from pathlib import Path
from typing import Annotated

import typer

from ferrule.cli.app import ConfigFile, linux_command


@linux_command
def run(
    file: ConfigFile,
    plant: Annotated[
        str | None, typer.Option(metavar="IF", help="The interface to the equipment.")
    ] = None,
    network: Annotated[
        str | None, typer.Option(metavar="IF", help="The interface to the untrusted network.")
    ] = None,
    keylog: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Append every traffic key to it.", readable=False),
    ] = None,
    poll: Annotated[
        int | None,
        typer.Option(metavar="CORE", help="Forward on this core without ever sleeping."),
    ] = None,
) -> None:
    """Be a gateway between two interfaces. SIGHUP reloads."""
    from ferrule.daemon import supervisor

    raise typer.Exit(supervisor.run(file, supervisor.Ports(plant, network), keylog, poll))
