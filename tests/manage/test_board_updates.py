"""An emulated board starts through its loader, takes firmware, and goes back by itself."""

from contextlib import contextmanager
from itertools import pairwise

import pytest

from ferrule.board import signed_image
from ferrule.board.commissioning import Owner
from ferrule.config import keys
from ferrule.errors import Failure
from ferrule.manage import update
from ferrule.manage.channel import Refused, Request
from ferrule.testbed import MS, SECOND, Port, make_pair
from tests.support import updates
from tests.support.boards import BoardRig, board, carriers, cyclic_frame, data_of
from tests.support.desk import Desk, Serial, managed

KEY = keys.generate()


def powered_on():
    a, b = make_pair()
    owner = Owner(keys.public_bytes(KEY), None)
    boards = board(managed(a), loader=True, owner=owner), board(b, name="b", loader=True)
    return BoardRig(*boards), managed(a)


@contextmanager
def running():
    rig, gateway = powered_on()
    with rig:
        rig.run_until_secured()
        yield rig, Desk(rig, gateway)


class Streaming(Desk):
    """Keeps a frame a millisecond going from the first board to the second."""

    sent, due = 0, None

    def arrivals(self):
        self.stream(200)
        return super().arrivals()

    def stream(self, ahead_ms):
        self.due = self.due or self.rig.now_ns
        while self.due < self.rig.now_ns + ahead_ms * MS:
            self.board.send(Port.PLANT, cyclic_frame(self.sent), self.due)
            self.sent, self.due = self.sent + 1, self.due + MS


def test_from_power_on_to_the_first_secured_frame():
    rig, _ = powered_on()
    with rig:
        a, b = rig.gateways
        for number in range(200, 310):
            a.send(Port.PLANT, cyclic_frame(number), number * MS)
        rig.run(310 * MS)
        print(f"the first frame is through after {b.plant_out[0].time_ns / MS:.0f} ms")
        assert b.plant_out[0].time_ns <= 300 * MS
        assert len(carriers(data_of(a.network_out))) == len(b.plant_out)


@pytest.mark.full
def test_an_update_under_a_stream_with_an_image_that_imgtool_signed_alone(tmp_path):
    (tmp_path / "key").write_bytes(keys.to_pem(KEY))
    (tmp_path / "code.bin").write_bytes(updates.code())
    files = (tmp_path / name for name in ("key", "code.bin", "image.bin"))
    image = signed_image.parse(updates.sign_with_imgtool(*files, "9.1.0"))
    with running() as (rig, plain):
        desk, (a, b) = Streaming(rig, plain.gateway), rig.gateways
        before, progress = desk.status()["configuration"], []

        def interrupt(done):
            if done > 50_000:
                raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt):
            update.send(desk, image, interrupt)
        desk.close()
        update.send(desk, image, progress.append)
        rig.run(201 * MS)
        assert progress[0] > 50_000 and desk.sent > 4000
        assert data_of(b.plant_out) == [cyclic_frame(number) for number in range(desk.sent)]

        desk.due = None
        update.activate(desk, image, 30)
        desk.stream(6000)
        rig.run(6 * SECOND)
        pause = max(after.time_ns - one.time_ns for one, after in pairwise(b.plant_out))
        print(f"{desk.sent} frames, and a pause of {pause / SECOND:.2f} s")
        assert SECOND < pause <= update.pause_seconds(image) * SECOND <= 5 * SECOND
        assert b.plant_out[-1].time_ns > rig.now_ns - 10 * MS
        update.confirm(plain, image)
        a.power_cycle()
        rig.await_line(a, "peer b secured", 3)
        plain.close()
        status = plain.status()
        assert (status["version"], status["configuration"]) == ("9.1.0", before)
        with pytest.raises(Refused, match="too old"):
            update.send(plain, signed_image.sign(updates.code()[:2000], KEY, "9.0.9"), print)


@pytest.mark.full
@pytest.mark.parametrize("code", [updates.code_that_hangs, updates.code_that_secures_no_link])
def test_a_broken_image_is_reverted_unattended(code):
    image = signed_image.sign(code(), KEY, "9.1.0")
    with running() as (rig, desk):
        before = desk.status()
        update.send(desk, image, lambda _: None)
        update.activate(desk, image, 2)
        if code is updates.code_that_secures_no_link:
            rig.await_line(desk.board, "link network up", 2)
            desk.close()
            assert b"not all the links" in desk.exchange(bytes([Request.CONFIRM_IMAGE]) + image.id)
        rig.run_until(lambda: desk.board.console.count("secured") == 2, "its return", 20 * SECOND)
        desk.close()
        after = desk.status()
        assert all(after[key] == before[key] for key in ("version", "configuration"))
        assert any("9.1.0 was not confirmed" in text for text in desk.log())
        with pytest.raises(Failure, match="is back on"):
            update.confirm(desk, image)
        rig.assert_both_ways_work()


@pytest.mark.full
def test_the_serial_port_takes_the_owners_images_and_no_other():
    """The start of the code has its description, so the board judges it as it would the whole."""
    with running() as (rig, _):
        start = updates.code()[:1024]
        for code, key, words in [
            (start, keys.generate(), "a key that this board does not have"),
            (start.replace(b"nucleo", b"others"), KEY, "for another board"),
            (start, KEY, "lacks a suite"),
        ]:
            with pytest.raises(Refused, match=words):
                update.send(Serial(rig), signed_image.sign(code, key, "9.0.0"), lambda _: None)
        rig.assert_both_ways_work()


@pytest.mark.full
def test_a_whole_update_through_the_serial_port():
    image = signed_image.sign(updates.code(), KEY, "9.1.0")
    with running() as (rig, desk):
        serial, start = Serial(rig), rig.now_ns
        update.send(serial, image, lambda _: None)
        print(f"sending took {(rig.now_ns - start) / SECOND:.0f} s")
        update.activate(serial, image, 30)
        rig.run_until(lambda: desk.board.console.count("secured") == 2, "its start", 10 * SECOND)
        update.confirm(serial, image)
        assert update.ask_state(serial).has_settled_on(image)
        assert desk.status()["version"] == "9.1.0"
        rig.assert_both_ways_work()
