"""Commands for gateways that run, here or on the network."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ferrule.cli.app import ConfigFile, FileOrFolder, Folder, GatewayName, Json, app

if TYPE_CHECKING:
    from ferrule.manage.target import Access

Key = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Your key; by default one in the folder.", readable=False),
]
Host = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Where it is now, if not as the file says.")
]
Timeout = Annotated[
    float,
    typer.Option(metavar="SECONDS", help="How long to wait for an answer.", min=0.1, max=3600),
]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]

TIMEOUT = 3.0  # with the program's start, under 5 s


def access(key: Path | None, host: str | None, timeout: float) -> "Access":
    from ferrule.config import values
    from ferrule.errors import BadInput
    from ferrule.manage.target import Access

    try:
        return Access(key, None if host is None else values.host(host), timeout)
    except ValueError as error:
        raise BadInput(f"--host: {error}") from None


@app.command()
def status(
    path: FileOrFolder,
    as_json: Json = False,
    watch: Annotated[bool, typer.Option("--watch", help="Ask again every second.")] = False,
    key: Key = None,
    host: Host = None,
    timeout: Timeout = TIMEOUT,
) -> None:
    """Show the links, peers and counters of running gateways."""
    from ferrule.manage import survey

    if not survey.show(path, access(key, host, timeout), as_json=as_json, watch=watch):
        raise typer.Exit(1)


@app.command()
def apply(
    path: FileOrFolder,
    yes: Yes = False,
    key: Key = None,
    host: Host = None,
    timeout: Timeout = TIMEOUT,
) -> None:
    """Show how running gateways differ from their files, and change them."""
    from ferrule.manage.apply import run

    run(path, access(key, host, timeout), yes=yes)


@app.command()
def convert(
    directory: Folder,
    name: GatewayName,
    watch: Annotated[
        float, typer.Option(metavar="SECONDS", help="How long to look for drops.", min=1, max=86400)
    ] = 10,
    force: Annotated[
        bool, typer.Option("--force", help="Without checking drops and pins.")
    ] = False,
    yes: Yes = False,
    key: Key = None,
    timeout: Timeout = TIMEOUT,
) -> None:
    """Take a gateway's links out of monitor mode, unless that would drop frames."""
    from ferrule.manage.convert import run

    run(directory, name, access(key, None, timeout), watch, force=force, yes=yes)


@app.command()
def pin(
    directory: Folder,
    name: GatewayName,
    addresses: Annotated[
        list[str] | None,
        typer.Argument(metavar="[ADDRESS...]", help="By default, those that it has learned."),
    ] = None,
    replace: Annotated[
        list[str] | None,
        typer.Option(metavar="ADDRESS", help="Of the device that was taken out. Repeatable."),
    ] = None,
    move: Annotated[
        bool, typer.Option("--move", help="Take them from the gateway that they are pinned to.")
    ] = False,
    yes: Yes = False,
    key: Key = None,
    timeout: Timeout = TIMEOUT,
) -> None:
    """Pin stations to a gateway, or swap a replaced device's address, and apply that."""
    from ferrule.manage.pin import run

    way = access(key, None, timeout)
    run(directory, name, addresses or [], replace or [], way, move=move, yes=yes)


@app.command()
def log(
    path: FileOrFolder,
    as_json: Json = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Wait for more.")] = False,
    key: Key = None,
    host: Host = None,
    timeout: Timeout = TIMEOUT,
) -> None:
    """Show the events of gateways, and a site's history, as one timeline."""
    from ferrule.errors import BadInput
    from ferrule.manage.log_view import show

    if as_json and as_csv:
        raise BadInput("give --json or --csv, not both")
    form = "json" if as_json else "csv" if as_csv else "text"
    if not show(path, access(key, host, timeout), form, follow=follow):
        raise typer.Exit(1)


@app.command()
def dashboard(
    directory: Folder,
    listen: Annotated[
        str, typer.Option(metavar="[ADDRESS:]PORT", help="Where to serve it.")
    ] = "127.0.0.1:9746",
    key: Key = None,
    timeout: Timeout = TIMEOUT,
) -> None:
    """Serve a live page of a whole site. It changes nothing."""
    from ferrule.dashboard.server import run

    run(directory, listen, access(key, None, timeout))


@app.command()
def metrics(
    path: FileOrFolder,
    listen: Annotated[
        str | None, typer.Option(metavar="[ADDRESS:]PORT", help="Serve them over HTTP.")
    ] = None,
    key: Key = None,
    host: Host = None,
    timeout: Timeout = TIMEOUT,
) -> None:
    """Give the status of gateways to Prometheus."""
    from ferrule.manage.metrics import run
    from ferrule.manage.survey import Survey

    with Survey(path, access(key, host, timeout)) as survey:
        run(survey, listen)


@app.command()
def rekey(
    path: FileOrFolder,
    peer: Annotated[str | None, typer.Argument(metavar="[PEER]", help="Only this link.")] = None,
    key: Key = None,
    host: Host = None,
    timeout: Timeout = TIMEOUT,
) -> None:
    """Have gateways agree on new traffic keys now."""
    from ferrule.manage import actions, target

    way = access(key, host, timeout)
    if path.is_dir():
        actions.rekey_all(path, peer, way)
    else:
        with target.connect(path, way) as channel:
            actions.show_rekeyed(actions.rekey(channel, peer))


@app.command("open")
def open_rule(
    file: ConfigFile,
    rule: Annotated[str, typer.Argument(metavar="RULE", help="One with closed = true.")],
    duration: Annotated[
        str, typer.Option("--for", metavar="TIME", help="Such as 30min or 2h; 0 closes it.")
    ],
    key: Key = None,
    host: Host = None,
    timeout: Timeout = TIMEOUT,
) -> None:
    """Open a rule for maintenance. It closes by itself, and at a restart."""
    from ferrule import terminal
    from ferrule.manage import actions, target

    seconds = actions.seconds_to_open(duration)
    with target.connect(file, access(key, host, timeout)) as channel:
        actions.open_rule(channel, rule, seconds)
        state = f"open for {duration.strip()}" if seconds else "closed"
        terminal.say(f"{channel.name}: the rule {rule} is {state}")


@app.command()
def reboot(
    file: ConfigFile, key: Key = None, host: Host = None, timeout: Timeout = TIMEOUT
) -> None:
    """Restart a gateway. Its traffic stops meanwhile."""
    from ferrule import terminal
    from ferrule.manage import actions, target

    with target.connect(file, access(key, host, timeout)) as channel:
        actions.reboot(channel)
        terminal.say(f"{channel.name}: restarted")


@app.command()
def rotate(
    directory: Folder,
    name: Annotated[str, typer.Argument(metavar="NAME", help="A gateway or an administrator.")],
    key: Key = None,
    timeout: Timeout = TIMEOUT,
) -> None:
    """Replace a gateway's or an administrator's key, while the line runs."""
    from ferrule.manage.rotate import run

    run(directory, name, access(key, None, timeout))
