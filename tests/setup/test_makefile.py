"""The real Makefile, in a tree where set-up, build rules and tools only say how they were run."""

import os
import shutil
import subprocess

import pytest

from ferrule.paths import root

FAKES = {
    "host-tools/setup/setup.sh": """
        printf 'tools: %s\\nextras: %s\\ndeps: %s\\n' "$@"
        mkdir -p .deps/lwip && touch .deps/lwip/init.c
    """,
    "firmware/build.mk": "SOURCES := $(wildcard $(LWIP_DIR)/*.c)\n"
    "firmware: ; echo sources: $(SOURCES)\n.PHONY: firmware\n",
    "firmware/bench/build.mk": "",
    "gateway/engine.mk": "",
    "gateway/ip/ip.mk": "",
    "tests/algorithms/build.mk": "",
    "host-tools/setup/deb/build.mk": "deb: ;\n",
    "tests/debian/build.mk": "",
    "tests/proof.mk": "",
    "tests/lint/build.mk": "lint: ;\n",
    "tests/daemon/build.mk": "",
    "tests/system/build.mk": "",
    "gateway/linux/build.mk": "daemon daemon-sanitized: ;\n",
    "tests/gateway/build.mk": "c-tests: ;\n",
    ".venv/bin/ferrule": "#!/bin/sh\nprintf 'arguments:'; printf ' [%s]' \"$@\"; echo\n",
}
FAKES[".venv/bin/python"] = FAKES[".venv/bin/ferrule"]


@pytest.fixture
def make(tmp_path):
    for name, text in FAKES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
        (tmp_path / name).chmod(0o755)
    for name in ("Makefile", "host-tools/setup/setup.mk"):
        shutil.copy(root() / name, tmp_path / name)

    def run(*arguments):
        """The output's "key: value" lines, and "error" if make failed."""
        result = subprocess.run(
            ["make", *arguments],
            cwd=tmp_path,
            env={"PATH": os.environ["PATH"]},
            capture_output=True,
            text=True,
        )
        lines = dict(line.split(": ", 1) for line in result.stdout.splitlines() if ": " in line)
        return lines | ({"error": result.stderr} if result.returncode else {})

    return run


def test_build_rules_see_sources_that_the_same_run_fetched(make):
    assert make("firmware")["sources"] == ".deps/lwip/init.c"


def test_the_demo_installs_nothing_for_tests_or_lint(make):
    output = make("demo")
    assert output["tools"] == "arm-none-eabi-gcc cargo dpkg-source newlib npm"
    assert output["extras"] == "bench"
    assert output["deps"] == "cmsis freertos libtomcrypt libtommath lwip renode"
    assert output["arguments"] == "[replay] [--out] [build/demo]"


@pytest.mark.parametrize("name", ["line 3.pcap", "it's $HOME; (1) #2 *.pcap", "-x.pcap"])
def test_any_capture_name_arrives_as_it_is(make, name):
    assert make("demo", f"CAPTURE={name}")["arguments"].endswith(f" [--] [{name}]")
    assert make("test", f"CAPTURES={name}")["arguments"].endswith(f" [--captures={name}]")


def test_only_test_full_asks_for_the_exhaustive_tests(make):
    assert "[--full]" not in make("test")["arguments"]
    assert "[--full]" in make("test-full")["arguments"]


def test_an_overridden_folder_is_not_fetched_and_needs_no_client(make, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/tasks.c").touch()
    output = make("firmware", "FREERTOS_DIR=mine")
    assert output["deps"] == "cmsis libtomcrypt libtommath lwip"
    assert "cargo" not in output["tools"]


@pytest.mark.parametrize(
    ("folder", "cause"), [("nowhere", "does not hold tasks.c"), ("my rtos", "has a space")]
)
def test_a_bad_override_stops_before_anything_is_installed(make, folder, cause):
    output = make("firmware", f"FREERTOS_DIR={folder}")
    assert list(output) == ["error"]
    assert "FREERTOS_DIR" in output["error"]
    assert cause in output["error"]


def test_a_package_needs_only_its_own_cross_compiler(make):
    tools = make("deb", "ARCH=armhf")["tools"].split()
    assert [tool for tool in tools if "gcc" in tool] == ["gcc", "gcc-for-armhf"]


@pytest.mark.parametrize("name", ["aarch64", "", "arm64 armhf"])
def test_an_unknown_architecture_stops_before_anything_is_installed(make, name):
    output = make("deb", f"ARCH={name}")
    assert list(output) == ["error"]
    assert "choose amd64, arm64 or armhf" in output["error"]


@pytest.mark.parametrize("arguments", [["help"], ["clean"], ["tset"], ["--dry-run", "demo"]])
def test_these_install_nothing(make, tmp_path, arguments):
    output = make(*arguments)
    assert ("error" in output) == (arguments == ["tset"])
    assert not (tmp_path / ".deps").exists()
