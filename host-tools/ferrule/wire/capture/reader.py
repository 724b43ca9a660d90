"""From a user's file to whole Ethernet frames, or to one line that says why not."""

import gzip
import hashlib
import io
import math
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn

from ferrule import files
from ferrule.errors import BadInput
from ferrule.wire import ethernet
from ferrule.wire.capture import pcap, pcapng
from ferrule.wire.capture.records import ETHERNET, CutOff, Damaged, Packet, Record, Stream

_GZIP = b"\x1f\x8b"
_OTHER_PACKINGS = {
    b"PK\x03\x04": "zip",
    b"\x28\xb5\x2f\xfd": "zstd",
    b"\x04\x22\x4d\x18": "lz4",
    b"\xfd7zX": "xz",
    b"BZh": "bzip2",
    b"7z\xbc\xaf": "7z",
}
_PROGRESS_FRAMES = 4096
_SPLIT = "cut it into parts with `editcap -c 100000`"
_COOKED = "Linux cooked; capture on one interface, not on 'any'"
_LINK_TYPES = {
    0: "BSD loopback",
    101: "raw IP",
    105: "IEEE 802.11",
    113: _COOKED,
    127: "IEEE 802.11 with radiotap",
    228: "raw IPv4",
    240: "netANALYZER; convert it with `editcap -L -C 4 -T ether`",
    276: _COOKED,
}


@dataclass
class Capture:
    packets: list[Packet] = field(default_factory=list)
    records: int = 0  # all of the file's, those left out included
    fcs_stripped: int = 0
    bad_length: list[int] = field(default_factory=list)  # frame numbers
    not_ethernet: dict[int, int] = field(default_factory=dict)  # link type by frame number
    cut_off: bool = False
    sha256: str | None = None  # of the file, unless it is a pipe

    def warnings(self) -> list[str]:
        notes = []
        if self.cut_off:
            notes.append(f"the capture is cut off (truncated) after frame {self.records:,}")
        if self.bad_length:
            notes.append(
                f"dropped for an impossible length: {_frames(self.bad_length)}; Ethernet has 14 to "
                "1514 bytes, or 1518 with a tag, and longer frames usually come from offloading"
            )
        if self.not_ethernet:
            notes.append(f"left out as not Ethernet: {_frames(list(self.not_ethernet))}")
        return notes


def read(path: Path, frames_max: float = math.inf, bytes_max: float = math.inf) -> Capture:
    """Read pcap or pcapng, gzipped or not, whatever the file is called."""
    capture = Capture()
    capture.packets += scan(path, capture, frames_max, bytes_max)
    if path.is_file():
        with path.open("rb") as stream:
            capture.sha256 = hashlib.file_digest(stream, "sha256").hexdigest()
    return capture


def scan(
    path: Path,
    capture: Capture,
    frames_max: float = math.inf,
    bytes_max: float = math.inf,
    progress: Callable[[int], None] | None = None,
) -> Iterator[Packet]:
    """Gives one frame after another, and keeps none: `capture` gets only the counts. `progress` is
    told now and then how many bytes of the file have been read."""
    size, has_packets = 0, False
    try:
        with path.open("rb") as stream:
            for record in _records(stream):
                size += len(record.data)
                if capture.records >= frames_max:
                    raise BadInput(f"has more than {frames_max:,} frames; {_SPLIT}")
                if size > bytes_max:
                    raise BadInput(f"has more than {bytes_max / 2**20:g} MB of frames; {_SPLIT}")
                if progress and capture.records % _PROGRESS_FRAMES == 0 and stream.seekable():
                    progress(stream.tell())
                if packet := _packet_of(capture, record):
                    has_packets = True
                    yield packet
        if not has_packets:
            _explain_emptiness(capture)
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None
    except (CutOff, EOFError):
        if not has_packets:
            raise BadInput(f"{path}: cut off (truncated) before its first whole frame") from None
        capture.cut_off = True
    except (Damaged, gzip.BadGzipFile, zlib.error) as error:
        where = f"after frame {capture.records:,}" if capture.records else "at its start"
        raise BadInput(f"{path}: damaged {where}: {error}") from None
    except OSError as error:
        raise files.problem(path, "read it", error) from None


def _records(file: io.BufferedReader) -> Iterator[Record]:
    stream: Stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP) else file
    magic = stream.read(4)
    if not magic:
        raise BadInput("the file is empty")
    if magic in pcap.MAGICS:
        return pcap.records(magic, stream)
    if magic == pcapng.MAGIC:
        return pcapng.records(stream)
    for start, packing in _OTHER_PACKINGS.items():
        if magic.startswith(start):
            raise BadInput(f"packed with {packing}; unpack it first (only gzip is read directly)")
    raise BadInput("not a pcap or pcapng capture; save it as one of those")


def _packet_of(capture: Capture, record: Record) -> Packet | None:
    capture.records += 1
    number = capture.records
    if record.link_type != ETHERNET:
        capture.not_ethernet[number] = record.link_type
        return None
    frame = _without_fcs(record)
    # What is too long even as stored is dropped anyway, so its missing end is no loss.
    if len(frame) < record.original_size - _fcs_size(record) and len(frame) <= ethernet.TAGGED_MAX:
        raise BadInput(
            f"snapped: frame {number:,} has only {len(record.data)} of its {record.original_size} "
            "bytes; capture again without a snap length (tcpdump -s 0)"
        )
    if not ethernet.has_possible_length(frame):
        capture.bad_length.append(number)
        return None
    capture.fcs_stripped += len(frame) < len(record.data)
    return Packet(number, record.time_ns, frame)


def _fcs_size(record: Record) -> int:
    return record.fcs_size or (ethernet.FCS_SIZE if ethernet.ends_in_fcs(record.data) else 0)


def _without_fcs(record: Record) -> bytes:
    # A snap length may have taken some of a declared FCS already.
    size = max(len(record.data), record.original_size) - _fcs_size(record)
    return record.data[: max(size, 0)]


def _explain_emptiness(capture: Capture) -> NoReturn:
    if capture.bad_length:
        raise BadInput("no frame has a possible length (14 to 1514 bytes, or 1518 with a tag)")
    for link_type in capture.not_ethernet.values():
        name = f" ({_LINK_TYPES[link_type]})" if link_type in _LINK_TYPES else ""
        raise BadInput(f"not Ethernet: the link type is {link_type}{name}")
    raise BadInput("the capture is empty: it has a header but no frames")


def _frames(numbers: list[int]) -> str:
    if len(numbers) == 1:
        return f"frame {numbers[0]}"
    listed = ", ".join(map(str, numbers[:5])) + (", ..." if len(numbers) > 5 else "")
    return f"{len(numbers):,} frames ({listed})"
