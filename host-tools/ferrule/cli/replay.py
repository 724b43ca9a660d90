"""Commands to list the suites, and to try one on traffic."""

from pathlib import Path
from typing import Annotated

import typer

from ferrule.cli.app import BoardName, Json, Results, SuiteName, app, linux_command, settled
from ferrule.config import suites as catalogue


@app.command()
def suites(
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="[WORD...]", help="Only suites with these in their name or tier."),
    ] = None,
    as_json: Json = False,
) -> None:
    """List the cipher suites, with tier, overhead and security level.

    The level is that of the suite's own keys and tag. The handshake caps every link at 128 bits.
    """
    from ferrule.site import display

    display.suites(catalogue.matching(words or []), as_json=as_json)


@linux_command
def replay(
    capture: Annotated[
        Path | None,
        typer.Argument(
            metavar="CAPTURE",
            help="pcap or pcapng, gzipped or not. Without it, PROFINET traffic is generated.",
            readable=False,
        ),
    ] = None,
    target: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="stm32 (emulated boards, the default) or linux."),
    ] = None,
    board: BoardName = None,
    suite: SuiteName = None,
    site: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="Use this site's gateways and rules, and list the flows that they drop.",
            readable=False,
            callback=settled,
        ),
    ] = None,
    between: Annotated[
        tuple[str, str] | None,
        typer.Option(
            metavar="IF_A IF_B",
            help="Use gateways that already run, whose plant ports are cabled to these interfaces.",
        ),
    ] = None,
    hold_back: Annotated[
        bool,
        typer.Option(
            "--hold-back", help="Slow down where the boards would overflow, to test content only."
        ),
    ] = False,
    out: Results = Path("ferrule-replay"),
) -> None:
    """Send a capture through two gateways, or through a site, and report on it."""
    if site:
        from ferrule.errors import BadInput
        from ferrule.replay.site.run import replay as through_site

        if not capture or suite or between:
            raise BadInput("--site needs a CAPTURE, and goes with neither --suite nor --between")
        raise typer.Exit(0 if through_site(capture, site, target, board, out) else 1)

    from ferrule.replay import display, outputs, run

    report = run.replay(capture, target, suite, out, between, board_name=board, hold_back=hold_back)
    display.replayed(report, out / outputs.HTML)
    if not report.passed:
        raise typer.Exit(1)
