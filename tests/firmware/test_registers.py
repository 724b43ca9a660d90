"""The register header, the pins and the memory map agree with stm32-metapac's description."""

import re
import subprocess

import pytest

from ferrule import paths
from tests.firmware import metapac

CHIP = paths.root() / "firmware" / "chip"
BOARDS = CHIP.with_name("boards")
HEADER = (CHIP / "registers.h").read_text()
GUARD = "FRL_REGISTERS_H"


def definitions(header):
    found = re.findall(r"^\s*#\s*define\s+(\S+)[ \t]*(.*)$", header, re.MULTILINE)
    return [(name, text) for name, text in found if name != GUARD]


def expected_texts(peripheral, chip):
    """Every definition that the header could make for a peripheral, with numbers as integers."""
    expected = {f"{peripheral}_BASE": ("", metapac.peripherals(chip)[peripheral]["address"])}
    for register, (offset, fields) in metapac.registers(peripheral, chip).items():
        name = f"{peripheral}_{register}"
        kind = "BYTE_REGISTER" if register.endswith("DR8") else "REGISTER"
        expected[name] = (f"{kind}({peripheral}_BASE + )", offset)
        for field, (position, width, choices) in fields.items():
            bit = ("BIT()", position) if width == 1 else ("FIELD(, )", position, width)
            expected[f"{name}_{field}"] = bit
            for choice, value in choices.items():
                expected[f"{name}_{field}_{choice}"] = ("CHOICE(, )", position, value)
    return expected


def shape(text):
    number = r"\b(0x[0-9A-F]+|\d+)U?\b"
    return (re.sub(number, "", text), *(int(digits, 0) for digits in re.findall(number, text)))


def disagreements(header, chip=metapac.CHIP):
    interrupts = metapac.interrupts()
    expected = {f"IRQ_{name}": ("", number) for name, number in interrupts.items()}
    expected["IRQ_COUNT"] = ("", max(interrupts.values()) + 1)
    for peripheral in re.findall(r"#define (\w+)_BASE", header):
        expected |= expected_texts(peripheral, chip)
    return [name for name, text in definitions(header) if shape(text) != expected.get(name)]


def test_every_definition_is_in_the_chips_description():
    assert len(definitions(HEADER)) > 200
    assert disagreements(HEADER) == []


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("RNG_BASE", "0x48021C00U"),
        ("RNG_DR", "REGISTER(RNG_BASE + 0x0C)"),
        ("RNG_DR", "REGISTER(CRYP_BASE + 0x08)"),
        ("RNG_CR_IE", "BIT(4)"),
        ("CRYP_CR_NPBLB", "FIELD(20, 3)"),
        ("RCC_CFGR_SW_PLL1_P", "CHOICE(0, 2)"),
        ("IRQ_ETH", "62"),
        ("RNG_CR_INVENTED", "BIT(9)"),
    ],
)
def test_a_wrong_or_unknown_definition_is_found(name, text):
    assert disagreements(f"{HEADER}\n#define {name} {text}\n") == [name]


@pytest.mark.parametrize("chip", ["stm32f103ze", "stm32f407vg"])
def test_the_benchmarks_other_chips(chip):
    header = (CHIP.parent / "bench" / chip[:-2] / "registers.h").read_text()
    assert len(definitions(header)) > 25
    assert disagreements(header, chip) == []


def test_the_benchmarks_core_registers_are_those_of_cmsis(tmp_path):
    source = tmp_path / "same.c"
    source.write_text("""
        #include "firmware/bench/image/registers.h"
        #include "firmware/chip/cpu.h"
        #define SAME(ours, theirs) _Static_assert((ours) == (theirs), #ours)
        SAME(&CORE_VTOR, &SCB->VTOR);
        SAME(&CORE_DEMCR, &CoreDebug->DEMCR);
        SAME(&CORE_DWT_CTRL, &DWT->CTRL);
        SAME(&CORE_DWT_CYCCNT, &DWT->CYCCNT);
        SAME(CORE_DEMCR_TRCENA, CoreDebug_DEMCR_TRCENA_Msk);
        SAME(CORE_DWT_CTRL_CYCCNTENA, DWT_CTRL_CYCCNTENA_Msk);
    """)
    folders = [f"-I{paths.root()}", f"-I{paths.dependency('cmsis')}/CMSIS/Core/Include"]
    compiler = ["arm-none-eabi-gcc", "-mcpu=cortex-m7", "-fsyntax-only"]
    subprocess.run([*compiler, *folders, source], check=True)


def test_no_register_is_defined_elsewhere():
    sources = (paths.root() / "firmware").rglob("*.[ch]")
    defining = {path.name for path in sources if "REGISTER(" in path.read_text()}
    assert defining == {"bits.h", "registers.h"}


def test_each_pin_has_the_function_that_its_signal_needs():
    source = "".join(path.read_text() for path in BOARDS.rglob("*.c"))
    rows = re.findall(r"\{FRL_PIN\('(\w)', (\d+)\), (\d+), \w+\}, +/\* (\w+) (\w+) \*/", source)
    assert len(rows) == source.count("{FRL_PIN(") > 0
    for port, number, function, peripheral, signal in rows:
        pin = {"pin": f"P{port}{number}", "signal": signal, "af": int(function)}
        assert pin in metapac.peripherals()[peripheral]["pins"]


def test_ports_and_their_clock_bits_are_evenly_spaced():
    bases = [metapac.peripherals()[f"GPIO{port}"]["address"] for port in "ABCDEFG"]
    assert bases == list(range(bases[0], bases[-1] + 1, bases[1] - bases[0]))
    enables = metapac.registers("RCC")["AHB4ENR"][1]
    assert [enables[f"GPIO{port}EN"][0] for port in "ABCDEFG"] == list(range(7))


def test_the_linker_script_uses_memories_that_exist():
    script = (BOARDS / "flash_map.ld").read_text() + (CHIP / "stm32h753.ld").read_text()
    regions = re.findall(r"(\w+) \(\w+\) +: ORIGIN = (\w+), LENGTH = (\d+)K", script)
    assert len(regions) == script.count("ORIGIN =") > 0
    backed = {
        address
        for memory in metapac.memories().values()
        for address in range(memory["address"], memory["address"] + memory["size"], 1024)
    }
    for name, origin, kilobytes in regions:
        start = int(origin, 0)
        assert set(range(start, start + int(kilobytes) * 1024, 1024)) <= backed
        if memory := metapac.memories().get(
            {"LOADER": "BANK_1", "INCOMING": "BANK_2"}.get(name, name)
        ):
            assert start == memory["address"]
        else:
            assert name == "IMAGE" or (start >> 24, start % (128 * 1024)) == (0x08, 0)  # a sector
