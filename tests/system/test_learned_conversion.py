"""`ferrule convert` on a running line of learned gateways."""

import pytest

from tests.support import lines
from tests.support.command import ferrule
from tests.support.daemons import own_warnings
from tests.support.lab import Site, frame, station
from tests.support.managed_lab import Lab

PLC, ONE, TWO = lines.CONTROLLER, lines.device(0), lines.device(1)
EXTRA, STRANGER = station(8), station(9)


def convert(lab, name, senders, *options, status=0):
    """While each sender's frame is sent again and again."""
    words = "convert", "site", name, "--watch=1", f"--timeout={lab.patience}", *options
    process = lab.start_ferrule(*words)

    def send():
        for tap, data in senders:
            tap.send(data)
        return process.poll() is not None

    lab.until(send, "the conversion")
    said = process.stdout.read() + process.stderr.read()
    assert process.returncode == status, said
    return said


@pytest.mark.full
@pytest.mark.parametrize("boards", [[], ["one"]], ids=["linux", "stm32"])
def test_each_cell_takes_one_command_which_refuses_while_frames_would_be_dropped(tmp_path, boards):
    capture = lines.write(tmp_path / "line.pcap", lines.Line(64, 4000).timed(2))
    cells = [f"--cell={n}={a.hex(':')}" for n, a in (("plc", PLC), ("one", ONE), ("two", TWO))]
    options = "--ip=192.168.0.101/24", "--monitor"
    ferrule("learn", tmp_path / "site", capture, *cells, *options, check=True)
    site = Site.existing(tmp_path / "site")
    with Lab(site, *boards) as lab:
        lab.patience = 20 if boards else 2
        plc, one, two, outside, cable = map(lab.tap, ("plc", "one", "two", "@open", "@switch"))
        io = [(plc, lines.cyclic(n, 0, 64, True)) for n in (0, 1)]
        io += [(tap, lines.cyclic(n, 0, 64, False)) for n, tap in enumerate((one, two))]
        noise = (outside, frame(b"\xff" * 6, STRANGER))
        before = site.file("one").read_text()

        said = convert(lab, "one", [*io, (plc, frame(ONE, PLC))], status=1)
        assert "by the rule everything-else" in said
        assert "would have dropped" in convert(
            lab, "one", [*io, (outside, frame(ONE, STRANGER))], status=1
        )
        said = convert(
            lab, "one", [*io, (one, lines.cyclic(0, 0, 64, False).replace(ONE, EXTRA))], status=1
        )
        assert f"plc would refuse {EXTRA.hex(':')}" in said and "ferrule pin site one" in said
        assert site.file("one").read_text() == before

        assert "nothing was changed" in lab.ferrule("pin", "site", "one", answer="n\n", status=1)
        assert EXTRA.hex(":") not in site.file("plc").read_text()
        lab.ferrule("pin", "site", "one", "--yes")
        lab.ferrule("add", "site", "laptop", "--peer=one", "--read-only")  # which never runs
        assert "one: its links are protected" in convert(lab, "one", [*io, noise], "--yes")
        assert lab.status("plc")["monitor"] and lab.peer("plc", "two")["in_clear"]
        assert not lab.peer("plc", "one")["in_clear"]
        assert "protected already" in convert(lab, "one", io)

        convert(lab, "two", [*io, (plc, frame(TWO, PLC))], "--force")
        assert own_warnings(lab.status("plc")) == own_warnings(lab.status("two")) == []
        for number, cell in enumerate((one, two)):
            lab.carry(plc, cell, secret := lines.cyclic(number, 99, 64, True))
            assert secret not in cable.received
    assert not any("monitor = true" in site.file(n).read_text() for n in ("plc", "one", "two"))
