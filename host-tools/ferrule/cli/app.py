"""The application, and the arguments that its commands share."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from ferrule.config.suites import DEFAULT
from ferrule.errors import Failure

app = typer.Typer(
    help="Ferrule, an inline security gateway for PROFINET.",
    epilog="Exit status: 0 for success, 1 for a failed check or operation, 2 for bad input.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def linux_command(function: Callable[..., None]) -> Callable[..., None]:
    """Registers a command. Elsewhere it says so, whatever its arguments are."""
    if sys.platform == "linux":
        return app.command()(function)
    name = function.__name__

    @app.command(
        name,
        help=f"Needs Linux. {function.__doc__}",
        context_settings={"allow_extra_args": True, "ignore_unknown_options": True},
    )
    def refuse() -> None:
        raise Failure(f"`ferrule {name}` needs Linux")

    return function


def settled(path: Path | None) -> Path | None:
    """Finishes or undoes what an interrupted command has left in the path's folder."""
    if path:
        from ferrule.site import transaction

        transaction.settle(path if path.is_dir() else path.parent)
    return path


def site_path(metavar: str, text: str) -> Any:
    # Our own readers say why a path cannot be used, in one line.
    return typer.Argument(metavar=metavar, help=text, readable=False, callback=settled)


ConfigFile = Annotated[Path, site_path("DIR/NAME.toml", "A configuration.")]
Folder = Annotated[Path, site_path("DIR", "A folder from `ferrule init`.")]
FileOrFolder = Annotated[Path, site_path("DIR[/NAME.toml]", "One gateway, or all of them.")]
GatewayName = Annotated[str, typer.Argument(metavar="NAME", help="The gateway.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Results = Annotated[Path, typer.Option(metavar="DIR", help="Where the results go.", readable=False)]
BoardName = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="parallel (the reference board, the default) or spi."),
]
SuiteName = Annotated[
    str | None, typer.Option(metavar="NAME", help=f"One of `ferrule suites`; {DEFAULT} if none.")
]


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib import metadata

        print(f"ferrule {metadata.version('ferrule')}")
        raise typer.Exit


@app.callback()
def _options(
    _version: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_print_version, is_eager=True),
    ] = False,
) -> None:
    pass
