"""The command `ferrule decrypt`."""

from pathlib import Path
from typing import Annotated

import typer

from ferrule.cli.app import linux_command


@linux_command
def decrypt(
    wire: Annotated[
        Path,
        typer.Argument(metavar="WIRE", help="A capture from between gateways.", readable=False),
    ],
    keylog: Annotated[
        Path,
        typer.Option(metavar="FILE", help="From `run --keylog` or `replay`.", readable=False),
    ],
    output: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="OUT", help="The pcap to write.", readable=False),
    ],
) -> None:
    """Turn a capture of secured frames into one that Wireshark reads as PROFINET."""
    from ferrule.decrypt import run

    run.decrypt(wire, keylog, output)
