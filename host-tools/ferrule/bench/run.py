"""A benchmark from the choice of cases to the figures."""

import sys
import threading
import time
import zlib
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, CancelledError, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from pathlib import Path

from ferrule import files
from ferrule.bench import build, cases, emulator, log, peers, processor, uart, weigh
from ferrule.bench.build import Image
from ferrule.bench.cases import Plan
from ferrule.bench.chips import CHIPS, OPTS, Chip
from ferrule.bench.results import Basis, Case, Measurement, Run, Target
from ferrule.errors import BadInput, Failure

_PROGRESS_S = 5


@dataclass(frozen=True, kw_only=True)
class Options:
    cpus: Sequence[str] = tuple(CHIPS)
    opts: Sequence[str] = OPTS
    only: Sequence[str] = ()
    peers: bool = False
    wait_states: int | None = None
    nanojoules_per_cycle: float | None = None
    images: Path | None = None
    """The folder for each image's .elf and .bin."""

    def chip(self, cpu: str) -> Chip:
        chip = CHIPS[cpu]
        if chip.timing and self.wait_states is not None:
            chip = replace(chip, timing=replace(chip.timing, wait_states=self.wait_states))
        if self.nanojoules_per_cycle is not None:
            chip = replace(chip, nanojoules_per_cycle=self.nanojoules_per_cycle)
        return chip

    def plans(self, chip: Chip) -> list[Plan]:
        ours = cases.select(chip, self.only)
        plans = list(cases.with_peers(ours)) if self.peers else ours
        if self.peers and plans == ours:
            have = sorted({name for each in peers.LIBRARIES.values() for name in each.algorithms})
            raise BadInput(f"--peers: the other libraries are run only for {', '.join(have)}")
        return plans


class _Progress:
    """Lines on standard error, for several threads. It is also how they learn to give up."""

    def __init__(self) -> None:
        self.cancelled = threading.Event()
        self._last = 0.0

    def say(self, line: str) -> None:
        self._last = time.monotonic()
        sys.stderr.write("".join(c for c in line if c.isprintable()) + "\n")

    def tick(self, line: str) -> None:
        if self.cancelled.is_set():
            raise CancelledError
        if time.monotonic() - self._last >= _PROGRESS_S:
            self.say(line)


def _basis(plan: Plan, chip: Chip, on_board: bool) -> Basis:
    if on_board:
        return "measured"
    if plan.hardware or not chip.timing:
        return "counted"
    return "sampled" if plan.kind == "public-key" else "estimated"


def _case(
    plan: Plan, entry: log.Entry, weight: weigh.Weight, counts: Iterator[int], basis: Basis
) -> Case:
    return Case(
        algorithm=plan.algorithm,
        kind=plan.kind,
        implementation=plan.implementation,
        hardware=plan.hardware,
        flash=weight.flash,
        flash_by_file=dict(weight.flash_by_file.most_common()),
        static_ram=weight.static_ram,
        context=entry.context,
        stack=entry.stack,
        heap=entry.heap,
        measurements=tuple(
            Measurement(
                operation, size, next(counts), None if basis == "counted" else cycles, basis
            )
            for operation, size, cycles in entry.times
        ),
    )


def _steps(printed: log.Log) -> list[tuple[str, int]]:
    return [time[:2] for entry in printed.entries for time in entry.times]


def _target(image: Image, progress: _Progress, board: log.Log | None = None) -> Target:
    """With a board's log, the emulator adds only the instructions."""
    chip = image.chip
    numbers = {plan.algorithm: number for number, plan in enumerate(image.plans, 1)}

    def tick(algorithm: str) -> None:
        if algorithm in numbers:
            progress.tick(
                f"{image.name}: {algorithm}, case {numbers[algorithm]} of {len(image.plans)}"
            )

    weights = weigh.weigh(image)
    progress.say(f"{image.name}: running in the emulator")
    emulation = emulator.run(image, tick)
    emulated = log.parse(emulation.lines, image.name)
    if board and _steps(board) != _steps(emulated):
        raise BadInput("the log has other operations than its image")
    counts = iter(emulation.instructions)
    return Target(
        cpu=chip.cpu,
        opt=image.opt,
        chip=chip.name,
        clock_hz=chip.clock_hz,
        wait_states=chip.timing.wait_states if chip.timing and not board else None,
        nanojoules_per_cycle=chip.nanojoules_per_cycle,
        cases=tuple(
            _case(plan, entry, weights[plan.name], counts, _basis(plan, chip, bool(board)))
            for plan, entry in zip(image.plans, (board or emulated).entries, strict=True)
        ),
    )


def _images(
    chosen: Sequence[tuple[Chip, Sequence[Plan]]], options: Options, progress: _Progress
) -> list[Image]:
    build.require_tools()
    if any(plan.is_peer for _, plans in chosen for plan in plans):
        build.fetch_peers()
    progress.say("host: building, and running the self-tests")
    answers = build.answers(list({p.name: p for _, plans in chosen for p in plans}.values()))
    processor.library()
    images = []
    for chip, plans in chosen:
        for opt in options.opts:
            progress.say(f"{chip.cpu}-{opt}: building")
            images.append(build.image(chip, opt, plans, answers))
    return images


def emulate(options: Options) -> Run:
    chips = map(options.chip, options.cpus)
    return emulate_cases([(chip, options.plans(chip)) for chip in chips], options)


def emulate_cases(chosen: Sequence[tuple[Chip, Sequence[Plan]]], options: Options) -> Run:
    progress = _Progress()
    images = _images(chosen, options, progress)
    if options.images:
        for image in images:
            files.replace(options.images / f"{image.name}.elf", image.elf)
            files.replace(options.images / f"{image.name}.bin", image.flash)
    with ThreadPoolExecutor(build.cores()) as pool:
        futures = [pool.submit(_target, image, progress) for image in images]
        try:
            for future in wait(futures, return_when=FIRST_EXCEPTION).done:
                future.result()
        finally:
            progress.cancelled.set()
    return Run(build.toolchain(), tuple(future.result() for future in futures))


def from_board(source: Path, options: Options) -> Run:
    """The log tells which image the board has. That is built again, and must come out the same."""
    progress = _Progress()
    build.require_tools()
    printed = uart.read(source, progress.say)
    chip = options.chip(printed.cpu)
    stale = f"{source}: the board's image is not the one that these sources and tools build"
    try:
        plans = cases.named(chip, (entry.name for entry in printed.entries))
    except KeyError:
        raise Failure(stale) from None
    [image] = _images([(chip, plans)], replace(options, opts=[printed.opt]), progress)
    if zlib.crc32(image.flash) != printed.image_crc:
        raise Failure(f"{stale}; flash a new {image.name}.bin")
    return Run(build.toolchain(), (_target(image, progress, printed),))
