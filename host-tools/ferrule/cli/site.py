"""Commands that write and check the files of a site."""

from pathlib import Path
from typing import Annotated

import typer

from ferrule.cli.app import ConfigFile, FileOrFolder, Folder, GatewayName, app


@app.command()
def init(
    directory: Annotated[
        Path, typer.Argument(metavar="DIR", help="Where the files go.", readable=False)
    ],
    hub: Annotated[str, typer.Argument(metavar="HUB", help="The controller's gateway.")],
    spokes: Annotated[list[str], typer.Argument(metavar="SPOKE...", help="The other gateways.")],
    mesh: Annotated[bool, typer.Option("--mesh", help="Make the spokes peers too.")] = False,
) -> None:
    """Write keys and configurations for new gateways."""
    from ferrule.site import creation, display

    display.created(creation.create(directory, hub, spokes, mesh=mesh))


@app.command()
def add(
    directory: Folder,
    name: GatewayName,
    peer: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A peer for it, instead of the hub or mesh. Repeatable."),
    ] = None,
    read_only: Annotated[
        bool, typer.Option("--read-only", help="Its stations may only find and read devices.")
    ] = False,
) -> None:
    """Add a gateway to a site, or with --peer join two that it has."""
    from ferrule.site import display, membership

    display.changed(membership.add(directory, name, peer or [], read_only=read_only))


@app.command()
def remove(directory: Folder, name: GatewayName) -> None:
    """Remove a gateway from a site and from its peers."""
    from ferrule.site import display, membership

    display.changed(membership.remove(directory, name))


@app.command()
def replace(directory: Folder, name: GatewayName) -> None:
    """Give a gateway new keys, as for a swapped box."""
    from ferrule.site import display, membership

    display.changed(membership.replace(directory, name))


@app.command()
def psk(
    directory: Folder,
    name: GatewayName,
    peer: Annotated[str, typer.Argument(metavar="PEER", help="The link's other end.")],
) -> None:
    """Give a link a new preshared key."""
    from ferrule.site import display, membership

    display.changed(membership.share_key(directory, name, peer))


@app.command()
def admin(
    directory: Folder,
    name: Annotated[str, typer.Argument(metavar="NAME", help="Whose key it is.")],
    read_only: Annotated[
        bool, typer.Option("--read-only", help="It may only read status and log.")
    ] = False,
    remove: Annotated[bool, typer.Option("--remove", help="Take the key out instead.")] = False,
) -> None:
    """Let a key manage a site's gateways."""
    from ferrule.site import admins, display

    if remove:
        display.changed(admins.remove(directory, name))
    else:
        display.changed(admins.add(directory, name, read_only=read_only))


@app.command()
def check(
    path: FileOrFolder,
    target: Annotated[
        str | None, typer.Option(metavar="NAME", help="Where it is to run: stm32 or linux.")
    ] = None,
) -> None:
    """Check a configuration and show what it says, or that a site's agree."""
    from ferrule.site.check import run

    run(path, target)


@app.command()
def image(
    file: ConfigFile,
    output: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="FILE", help="The Intel HEX file.", readable=False),
    ],
) -> None:
    """Make one file to flash: firmware, key and configuration."""
    from ferrule import terminal
    from ferrule.board.hex_file import write
    from ferrule.config import toml_reader
    from ferrule.site import display, update_keys
    from ferrule.site.check import require_board

    gateway = toml_reader.load(file)
    firmware = require_board(file, gateway.config)
    write(gateway, firmware, update_keys.owner(file.parent), output)
    display.cautions_of(file, gateway.config)
    terminal.say(f"Wrote {output}. It holds the private key of {gateway.config.name}.")
