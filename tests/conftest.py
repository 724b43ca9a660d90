"""What every test folder shares: the real captures, the `full` marker and strict mode."""

import os
import signal
from pathlib import Path

import pytest


def pytest_addoption(parser):
    parser.addoption("--captures", metavar="DIR", help="folder of real PROFINET captures")
    parser.addoption("--full", action="store_true", help="also run the exhaustive tests")


def pytest_configure(config):
    # A script's background job ignores SIGINT, and the programs that tests interrupt would too.
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    folder = config.getoption("--captures")
    if folder is not None and not Path(folder).is_dir():
        raise pytest.UsageError(f"the captures folder {folder} does not exist")


@pytest.fixture(scope="session", autouse=True)
def state_home(tmp_path_factory):
    """So that no gateway leaves a state file on the machine."""
    os.environ["XDG_STATE_HOME"] = str(tmp_path_factory.mktemp("state"))


@pytest.fixture(scope="session")
def captures(pytestconfig):
    """The folder of real captures, which are not ours to ship."""
    folder = pytestconfig.getoption("--captures")
    if folder is None:
        pytest.skip("needs real captures: make test CAPTURES=folder")
    return (pytestconfig.invocation_params.dir / folder).resolve()


def pytest_collection_modifyitems(config, items):
    """Exhaustive tests are deselected, not skipped, so that strict mode has no exception."""
    for item in items:
        if item.path.parent.name in ("daemon", "lab", "system"):
            item.fixturenames.insert(0, "namespaces")
    if not config.getoption("--full"):
        config.hook.pytest_deselected(items=[item for item in items if _is_full(item)])
        items[:] = [item for item in items if not _is_full(item)]


def _is_full(item):
    """`full(but=[ID, ...])` leaves those cases of a test in the quick run."""
    case = item.name.partition("[")[2].removesuffix("]")
    return any(case not in mark.kwargs.get("but", ()) for mark in item.iter_markers("full"))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return _fail_if_skipped((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return _fail_if_skipped((yield))


def _fail_if_skipped(report):
    """Under FERRULE_STRICT=1, a test that did not run (or was expected to fail) has failed."""
    if report.skipped and os.environ.get("FERRULE_STRICT") == "1":
        # pytest does not count a failure that is still marked as expected.
        expected_failure = vars(report).pop("wasxfail", None)
        reason = report.longrepr[-1] if expected_failure is None else f"xfail: {expected_failure}"
        report.outcome = "failed"
        report.longrepr = f"FERRULE_STRICT=1 allows no skipped test. {reason}"
    return report
