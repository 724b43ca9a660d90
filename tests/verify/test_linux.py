"""Daemons in namespaces: the harness's own, and a bench whose interfaces it is given."""

import signal
import subprocess

import pytest

from ferrule.testbed import links
from tests.support.command import COMMAND
from tests.support.daemons import (
    PATIENCE,
    Line,
    alive,
    become_ordinary_user,
    children,
    grandchildren,
    shell,
    until,
)
from tests.verify.command import NAMES, verify

pytestmark = pytest.mark.usefixtures("namespaces")

SAMPLE = ["tamper-icv", "replay-spliced", "handshake-response-doubled", "flood-overrun"]
SAMPLE += ["delay-stale", "delay-cyclic", "station-looped", "station-stolen", "station-moved"]
SAMPLE += ["switch-no-flooding", "switch-trunk", "switch-link-local"]
BENCH = ["--between", "eth", "plant-b", "--cable", "net-a", "net-b"]


@pytest.mark.full
def test_a_sample_as_an_ordinary_user_with_a_padding_suite(tmp_path):
    arguments = "--target", "linux", "--suite", "aes128-cbc+umac64"
    run = verify(tmp_path, *arguments, only=SAMPLE, preexec_fn=become_ordinary_user)
    run.assert_passed(SAMPLE)
    assert run.results["tamper-icv"]["counters"] == {"bad_icv": 64}


@pytest.mark.full
def test_every_scenario(tmp_path):
    verify(tmp_path, "--target", "linux").assert_passed(NAMES)


@pytest.mark.full(but=["9"])
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_run_leaves_no_process(tmp_path, number):
    command = [COMMAND, "verify", "--target", "linux", "--only", "delay", "--out", tmp_path / "out"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as run:
        until(lambda: len(grandchildren(run.pid)) == 2)
        started = children(run.pid) + grandchildren(run.pid)
        run.send_signal(number)
        assert run.wait(PATIENCE) != 0
        until(lambda: not any(map(alive, started)))
        assert "Traceback" not in run.stderr.read()


@pytest.fixture
def bench(tmp_path):
    """Two gateways of `ferrule run`, whose four cables all end in one namespace."""
    with Line(tmp_path) as line:
        home = line.bring_cells_together("plant-b")
        shell(line.a.space, "ip link del net")
        for side, box in line.boxes.items():
            links.cable(home, f"net-{side}", box.space, "net")
        line.verify = lambda *arguments, only=(): verify(
            tmp_path / "out", *arguments, only=only, preexec_fn=home.enter
        )
        yield line


def start(bench):
    for box in bench.boxes.values():
        box.start()


@pytest.mark.full
def test_a_bench_is_driven_through_named_interfaces(bench):
    start(bench)
    names = ["tamper-sci", "replay-at-once", "handshake-init-lost"]
    run = bench.verify(*BENCH, only=[*names, "reset"])
    run.assert_passed(names)
    assert "Not run here: 10" in run.stdout and run.results["tamper-sci"]["counters"] is None
    assert bench.b.status()["drops"]["not_for_us"] == 64


@pytest.mark.full
def test_a_bench_whose_rule_lets_clear_frames_in_fails(bench):
    bench.b.edit(end='[[rule]]\nname = "open"\naction = "bypass"\nclass = "dcp"')
    start(bench)
    run = bench.verify(*BENCH, only=["inject"])
    assert run.status == 1
    assert run.results["inject-cyclic"]["passed"] and not run.results["inject-dcp-set"]["passed"]


@pytest.mark.full
def test_an_interface_that_the_bench_lacks(bench):
    run = bench.verify(*BENCH[:-1], "net-c")
    assert run.status == 2 and "there is no interface net-c" in run.stderr
    assert not run.out.exists()
