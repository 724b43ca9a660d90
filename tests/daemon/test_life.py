"""Starting, reloading and stopping; links that come and go; privileges."""

import dataclasses
import os
import resource
import signal
import socket
import struct
import threading
from pathlib import Path

import pytest
from elftools.elf.elffile import ELFFile

from ferrule import paths
from ferrule.config import keys, model, toml_reader
from ferrule.daemon.process import Daemon
from ferrule.manage import status_socket
from tests.support.command import ferrule
from tests.support.daemons import (
    PATIENCE,
    Box,
    alive,
    become_ordinary_user,
    cyclic,
    frame,
    own_warnings,
    process_status,
    shell,
    until,
)

CAP_DAC_READ_SEARCH, CAP_NET_ADMIN, CAP_IPC_LOCK = 1 << 2, 1 << 12, 1 << 14


@pytest.mark.parametrize("how", ["SIGTERM", "SIGINT", "Ctrl-C"])
def test_a_stop_leaves_everything_as_it_was(line, how):
    show = (
        "ip -details link | grep -o -E '<.*> mtu [0-9]+|promiscuity [0-9]+'; tc qdisc show dev net"
    )
    before = shell(line.a.space, f"ip link set plant down; {show}")
    line.a.start()
    during = shell(line.a.space, show)
    assert during.count("promiscuity 0") == 1 and during.count("LOWER_UP") == 2
    pids = line.a.daemon_pids()
    if how == "Ctrl-C":
        os.killpg(line.a.process.pid, signal.SIGINT)
    else:
        line.a.process.send_signal(getattr(signal, how))
    assert line.a.process.wait(PATIENCE) == 0
    assert line.a.log().endswith("stopped\n")
    assert not any(map(alive, pids))
    assert shell(line.a.space, show) == before
    assert status_socket.folders(line.a.file) == []


def test_reloads_and_rekeys_under_traffic_lose_no_frame(line):
    for box in line.boxes.values():
        box.file.write_text(box.file.read_text().replace("rekey_seconds", "# rekey_seconds"))
        box.edit(top="rekey_seconds = 1")
    line.start()

    def reload_often():
        for _ in range(20):
            line.a.reload()
            line.b.reload()

    reloader = threading.Thread(target=reload_often)
    reloader.start()
    count = 0
    while reloader.is_alive() or line.a.status()["peers"][0]["handshakes"] < 3:
        for side in "ab":
            frames = [cyclic(side, count + n) for n in range(8)]
            frames += [frame(side, count + n, 1514) for n in range(8)]
            assert sorted(line.carry(side, frames)) == sorted(frames)
        count += 16
        assert count < 1_000_000
    for box in line.boxes.values():
        status = box.status()
        assert (status["reloads"], status["peers"][0]["sent"]) == (20, count)
        assert box.drops() == {}
        assert " down" not in box.log()


def test_a_reload_applies_a_rule_and_a_bad_one_changes_nothing(line):
    line.start()
    line.a.edit(end='[[rule]]\nname = "no-arp"\naction = "drop"\nclass = "arp"')
    line.a.reload()
    good = line.a.file.read_text()
    for count, (text, words) in enumerate(
        [("sweets = 1\n" + good, "sweets"), ("= not TOML", "a.toml:1"), (None, "cannot read")], 1
    ):
        line.a.file.write_text(text) if text else line.a.file.unlink()
        line.a.process.send_signal(signal.SIGHUP)
        line.a.await_log("error: the reload failed, so the old configuration runs on", count)
        line.ports["a"].send(frame("a", head=b"\x08\x06"))
        line.assert_carries()
        status = line.a.status()
        assert words in status["reload_error"] and words in line.a.log()
        assert status["rules"] == [{"name": "no-arp", "action": "drop", "hits": count}]
    assert "WARNING: the reload failed" in ferrule("status", line.a.file).stdout
    line.a.file.write_text(good)
    line.a.reload()
    assert own_warnings(line.a.status()) == []


@pytest.mark.full
def test_ports_from_the_file_and_reloads_that_they_forbid(line):
    plain = line.a.file.read_text()
    assert line.a.refusal(ports=("--plant", "plant"))[1].startswith("error: name the network port")
    line.a.edit(top='plant = "plant0"')
    assert "a.toml:1: plant: " in line.a.refusal(ports=("--network", "net"))[1]
    line.a.start()
    assert line.a.stop() == 0
    line.a.file.write_text(plain)
    shell(line.a.space, "ip link set net mtu 1000")
    line.a.edit(top='plant = "plant"\nnetwork = "net"\nmtu = 1000')
    line.a.start(ports=())
    for top, words in [
        ('plant = "plant"\nnetwork = "net"\nmtu = 1001', "net has an MTU of 1000"),
        ('plant = "net"\nnetwork = "plant"\nmtu = 1000', "takes a restart"),
    ]:
        line.a.file.write_text(f"{top}\n{plain}")
        line.a.process.send_signal(signal.SIGHUP)
        line.a.await_log(words)
    assert line.a.status()["reloads"] == 0


def test_links_go_down_and_come_back(line):
    line.start()
    shell(line.cells["b"], "ip link set eth down")
    until(lambda: not line.b.status()["plant"]["link"])
    line.ports["a"].send(frame("a"))
    until(lambda: line.b.drops() == {"link_down": 1})
    shell(line.cells["b"], "ip link set eth up")
    line.b.await_log("plant link plant up")
    line.reopen("b")
    line.assert_carries()

    shell(line.a.space, "ip link set net down")
    line.a.await_log("peer b down")
    assert "network link net down" in line.b.log()
    assert line.a.status()["plant"]["link"]
    shell(line.a.space, "ip link set net up")
    line.await_secured()
    line.assert_carries()


def test_the_plant_link_follows_the_network_link(line):
    def carrier():
        return "LOWER_UP" in shell(line.cells["a"], "ip link show eth")

    line.a.edit(top="follow_link = true")
    line.start()
    shell(line.b.space, "ip link set net down")
    until(lambda: not carrier())
    shell(line.b.space, "ip link set net up")
    until(lambda: line.a.status()["plant"]["link"] and line.b.status()["network"]["link"])
    until(lambda: "state UP" in shell(line.cells["a"], "ip link show eth"))
    line.await_secured()
    line.assert_carries()

    shell(line.b.space, "ip link set net down")
    until(lambda: not carrier())
    line.a.file.write_text(line.a.file.read_text().replace("follow_link = true", ""))
    line.a.reload()
    until(carrier)


def test_an_interface_that_vanishes_ends_the_gateway(line):
    line.a.start()
    shell(line.a.space, "ip link delete plant")
    assert line.a.process.wait(PATIENCE) == 1
    assert "error: the plant interface plant has gone" in line.a.log()
    assert "mtu 1500" in shell(line.a.space, "ip link show net")


def test_a_file_or_a_port_serves_one_gateway(line, tmp_path):
    line.start()
    again = Box(line.b.space, line.folder / ".." / "site" / "a.toml", tmp_path / "again.log")
    status, message = again.refusal()
    assert status == 1 and "is already running" in message

    copy = line.folder / "copy.toml"
    copy.write_text(line.a.file.read_text())
    rival = Box(line.a.space, copy, tmp_path / "rival.log")
    assert rival.refusal() == (1, "error: plant is already a port of another gateway")
    assert rival.refusal(ports=("--plant", "net", "--network", "net"))[0] == 2
    assert "bpf" in shell(line.a.space, "tc filter show dev plant ingress")
    line.assert_carries()


def test_an_ordinary_user_is_told_what_it_takes(line):
    def enter():
        line.a.space.enter()
        become_ordinary_user()

    result = ferrule("run", line.a.file, "--plant", "plant", "--network", "net", preexec_fn=enter)
    assert result.returncode == 1
    assert result.stderr.startswith("error: plant: a gateway needs CAP_NET_ADMIN and CAP_NET_RAW")


def test_each_process_has_only_what_it_needs(running):
    run = running.a.process.pid
    monitor, forwarder = running.a.daemon_pids()
    secret = keys.private_bytes(toml_reader.load(running.a.file).key)
    unlimited = resource.prlimit(forwarder, resource.RLIMIT_MEMLOCK)[0] == resource.RLIM_INFINITY
    needs = {
        run: CAP_DAC_READ_SEARCH,
        monitor: CAP_NET_ADMIN,
        forwarder: CAP_IPC_LOCK * (not unlimited),
    }
    for pid, allowed in needs.items():
        for thread in os.listdir(f"/proc/{pid}/task"):
            status = process_status(pid, thread)
            assert int(status["CapPrm"], 16) == allowed
            assert status["NoNewPrivs"] == "1"
            assert pid != forwarder or status["Seccomp"] == "2"
        command = Path(f"/proc/{pid}/cmdline").read_bytes()
        assert secret not in command and secret.hex().encode() not in command
    assert "Max core file size        0 " in Path(f"/proc/{forwarder}/limits").read_text()

    others = {int(thread) for thread in os.listdir(f"/proc/{forwarder}/task")} - {forwarder}
    assert [os.sched_getscheduler(thread) for thread in others] == [os.SCHED_BATCH] * 2
    nice = os.getpriority(os.PRIO_PROCESS, forwarder)
    assert all(os.getpriority(os.PRIO_PROCESS, thread) == min(nice + 5, 19) for thread in others)


def test_the_program_is_hardened_and_needs_only_libc():
    with paths.daemon_program().open("rb") as stream:
        elf = ELFFile(stream)
        segments = {segment["p_type"]: segment["p_flags"] for segment in elf.iter_segments()}
        tags = list(elf.get_section_by_name(".dynamic").iter_tags())
        imports = {symbol.name for symbol in elf.get_section_by_name(".dynsym").iter_symbols()}
        assert elf["e_type"] == "ET_DYN"
    assert "PT_GNU_RELRO" in segments and not segments["PT_GNU_STACK"] & 1
    assert any(tag["d_tag"] == "DT_FLAGS" and tag["d_val"] & 8 for tag in tags)  # BIND_NOW
    assert {"__stack_chk_fail", "__vsnprintf_chk"} <= imports
    needed = [tag.needed for tag in tags if tag["d_tag"] == "DT_NEEDED"]
    assert all(name.startswith(("libc.", "libpthread.", "ld-")) for name in needed)


def test_systemd_is_told_when_the_gateway_is_ready(line, tmp_path):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(str(tmp_path / "notify"))
        manager.settimeout(PATIENCE)
        line.a.launch(environment={"NOTIFY_SOCKET": str(tmp_path / "notify")})
        assert manager.recv(99) == b"READY=1"
    assert line.a.status()["name"] == "a"


def test_the_key_log(line, tmp_path):
    assert line.a.refusal("--keylog", tmp_path / "missing" / "keys")[0] == 2
    assert "other than a key log" in line.a.refusal("--keylog", line.folder / "a.key")[1]
    log = tmp_path / "keys.log"
    log.write_text("0200000000000001 0 earlier 00\n")
    line.a.launch("--keylog", log)
    line.b.launch("--keylog", "/dev/full")
    line.await_secured()
    earlier, *lines = log.read_text().splitlines()
    assert "earlier" in earlier and log.stat().st_mode & 0o777 == 0o600
    assert {(len(sci), suite, len(key)) for sci, _, suite, key in map(str.split, lines)} == {
        (16, "aes128-gcm", 32)
    }
    assert line.a.status()["warnings"][0].startswith("KEY LOG is on")
    line.b.await_log("cannot write the key log: No space left on device")
    line.assert_carries()


def test_a_daemon_whose_aes_is_damaged_does_not_start(line, tmp_path):
    program = bytearray(paths.daemon_program().read_bytes())
    table = program.index(struct.pack("=II", 0xC66363A5, 0xF87C7C84))  # LibTomCrypt's TE0
    program[table : table + 1024] = bytes(1024)
    (tmp_path / "ferruled").write_bytes(program)
    (tmp_path / "ferruled").chmod(0o700)
    status, message = line.a.refusal(environment={"DAEMON_BUILD": str(tmp_path)})
    assert status == 1 and "the self-test of" in message


def test_a_reload_to_256_peers_keeps_the_link_that_was_there(line):
    hub = toml_reader.load(line.a.file)
    others = [model.as_peer(f'"cell{n}"', keys.generate(), ["aes128-gcm"]) for n in range(255)]
    larger = dataclasses.replace(hub.config, peers=(*others, *hub.config.peers))
    line.b.start()
    with Daemon("plant", "net", popen=line.a.space.popen) as daemon:
        daemon.configure(hub)
        until(lambda: daemon.status()["peers"][0]["state"] == "secured")
        line.b.await_log("peer a secured")
        line.assert_carries()
        daemon.configure(dataclasses.replace(hub, config=larger))
        line.assert_carries()
        peers = daemon.status()["peers"]
    assert [peer["name"] for peer in peers] == [peer.name for peer in larger.peers]
    assert (peers[-1]["handshakes"], peers[-1]["sent"]) == (1, 2)
