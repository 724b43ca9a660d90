"""report.html: one file that needs nothing else, and runs no script."""

from ferrule.config import suites
from ferrule.manage.status import HARMLESS_DROPS
from ferrule.replay import display
from ferrule.replay.matching import Result
from ferrule.replay.plan import IDLE_GAP_NS
from ferrule.replay.summary import Report, Run
from ferrule.testbed import MS
from ferrule.wire import ethernet

_ROWS_MAX = 50


def render(run: Run, report: Report) -> str:
    # These take a second to load, which a mistyped argument should not have to wait for.
    from ferrule.replay import plots
    from ferrule.report import templates

    environment = templates.environment("ferrule.replay")
    environment.filters.update(classify=ethernet.classify)
    return environment.get_template("report.html.j2").render(
        report=report,
        verdict=display.verdict(report),
        headline=display.headline(report),
        harmless=HARMLESS_DROPS,
        suite=suites.find(report.suite) if report.suite else None,
        faults=[fate for fate in run.fates if fate.result is not Result.DELIVERED],
        plots=plots.draw(run) if report.delivered else None,
        colours=plots.COLOURS,
        idle_gap_ms=IDLE_GAP_NS // MS,
        rows_max=_ROWS_MAX,
    )
