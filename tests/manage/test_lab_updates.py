"""`ferrule sign` and `ferrule update` on a board in a live lab, with the command line only."""

import pytest

from tests.support import updates
from tests.support.managed_lab import Cycles, Lab, Site

pytestmark = [pytest.mark.usefixtures("namespaces"), pytest.mark.full]
PATIENT = "--timeout", "60"


def test_an_update_is_sent_under_a_stream_and_started_later(tmp_path):
    site, image = Site(tmp_path, "plc", "cell1"), tmp_path / "new.bin"
    with Lab(site, "cell1") as lab:
        lab.ferrule("sign", site.folder, "-o", image, "--version", "9.1.0")
        with Cycles(lab, "plc", "cell1") as cycles:
            said = lab.ferrule("update", site.folder, image, "--send-only", *PATIENT)
        print(f"{sum(map(len, cycles.sent))} cyclic frames, none lost")
        assert "cell1: has 9.1.0 ready" in said and "plc is a Linux gateway" in said

        declined = lab.ferrule("update", site.file("cell1"), image, *PATIENT, status=1)
        assert "will pause for about 4 s" in declined
        assert lab.remote_status("cell1")["version"] != "9.1.0"
        said = lab.ferrule("update", site.file("cell1"), image, *PATIENT, answer="y\n")
        assert said.endswith("cell1: runs 9.1.0\n")
        status = lab.remote_status("cell1")
        assert (status["version"], status["matches_file"]) == ("9.1.0", True)
        log = lab.ferrule("log", site.folder)
        assert "firmware 9.1.0 confirmed by admin" in log and "-> 9.1.0" in log
        with Cycles(lab, "plc", "cell1") as cycles:
            lab.until(lambda: len(cycles.sent[0]) > 200, "some cycles")

        lab.ferrule("sign", site.folder, "-o", image, "--version", "9.0.0")
        assert "too old" in lab.ferrule("update", site.folder, image, "-y", *PATIENT, status=1)


@pytest.mark.parametrize("code", [updates.code_that_hangs, updates.code_that_secures_no_link])
def test_a_broken_image_is_reverted_and_the_other_gateways_are_left_alone(tmp_path, code):
    site, image = Site(tmp_path, "plc", "cell1"), tmp_path / "new.bin"
    (tmp_path / "code.bin").write_bytes(code())
    updates.sign_with_imgtool(site.folder / "update.key", tmp_path / "code.bin", image, "9.1.0")
    with Lab(site, "cell1") as lab:
        said = lab.ferrule("update", site.folder, image, "--yes", *PATIENT, status=1)
        assert "cell1 is back on" in said and "stopped at cell1, and left alone: plc" in said
        lab.await_log("cell1: peer plc secured", 2)
        assert lab.remote_status("cell1")["matches_file"]
