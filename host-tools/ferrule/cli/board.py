"""Commands for boards and their firmware."""

from pathlib import Path
from typing import Annotated

import typer

from ferrule.cli.app import ConfigFile, FileOrFolder, Folder, app, site_path
from ferrule.cli.manage import TIMEOUT, Host, Key, Timeout, Yes, access


@app.command()
def flash(
    file: Annotated[
        Path | None, site_path("[DIR/NAME.toml]", "The gateway that it is to be.")
    ] = None,
    tool: Annotated[
        str | None, typer.Option(metavar="NAME", help="openocd or pyocd; by default either.")
    ] = None,
    probe: Annotated[
        str | None, typer.Option(metavar="SERIAL", help="Which ST-LINK, if there are several.")
    ] = None,
    protect: Annotated[
        bool, typer.Option("--protect/--no-protect", help="Then keep probes from reading the key.")
    ] = True,
    unprotect: Annotated[
        bool, typer.Option("--unprotect", help="First undo that, which erases the key.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask before erasing.")] = False,
) -> None:
    """Write loader and firmware to a board by cable. Its key and configuration stay."""
    from ferrule import terminal
    from ferrule.board import builds
    from ferrule.board import flash as flashing
    from ferrule.config import toml_reader
    from ferrule.site import update_keys
    from ferrule.site.check import require_board

    firmware = require_board(file, toml_reader.read(file).config) if file else builds.to_flash([])
    chosen, program = flashing.choose(tool, option_bytes=protect or unprotect)
    runs = flashing.steps(chosen, probe, protect=protect, unprotect=unprotect)
    if unprotect:
        print(flashing.UNPROTECTING)
        if not yes:
            terminal.require_consent("Go on?")
    elif protect and not file and not yes:
        print(flashing.OWNERLESS)
        terminal.require_consent("Is the board blank?")
    flashing.write(firmware, update_keys.owner(file.parent) if file else None, program, runs)
    kept = "It is blank" if unprotect else "Any key and configuration have stayed"
    terminal.say(f"Flashed. {kept}; a blank board is claimed with `ferrule enroll`.")
    if protect:
        print(flashing.PROTECTED)


@app.command()
def enroll(
    file: ConfigFile,
    port: Annotated[
        str, typer.Option(metavar="DEVICE", help="Its serial port, such as /dev/ttyACM0.")
    ],
    timeout: Timeout = TIMEOUT,
) -> None:
    """Claim a blank board: it makes its own key, and takes this file."""
    from ferrule.manage.enroll import run
    from ferrule.site import display

    display.changed(run(file, port, timeout))


@app.command()
def sign(
    directory: Folder,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The image.", readable=False)
    ],
    version: Annotated[
        str | None, typer.Option(metavar="X.Y.Z", help="By default this release's.")
    ] = None,
    security_counter: Annotated[
        int | None,
        typer.Option(metavar="N", help="By default the version gives it.", min=0, max=2**32 - 1),
    ] = None,
    replace_key: Annotated[
        bool, typer.Option("--replace-key", help="First let the spare replace the update key.")
    ] = False,
) -> None:
    """Sign the firmware with a site's update key."""
    from ferrule.site.signing import run

    run(directory, output, version, security_counter, replace_key=replace_key)


@app.command()
def update(
    path: FileOrFolder,
    image: Annotated[
        Path, typer.Argument(metavar="IMAGE", help="From `ferrule sign`.", readable=False)
    ],
    send_only: Annotated[
        bool, typer.Option("--send-only", help="Leave the restart to a later run.")
    ] = False,
    port: Annotated[
        str | None, typer.Option(metavar="DEVICE", help="Use this serial port, not the network.")
    ] = None,
    yes: Yes = False,
    key: Key = None,
    host: Host = None,
    timeout: Timeout = 5 * TIMEOUT,  # an emulated board takes seconds to check an image
) -> None:
    """Install signed firmware on boards, one at a time."""
    from ferrule.manage.update import run

    run(path, image, access(key, host, timeout), port, send_only=send_only, yes=yes)
