"""The test programs in C. Each is named by its source's path in tests/gateway."""

from ferrule import paths

_FOLDER = paths.root() / "tests/gateway"
PROGRAMS = sorted(
    str(each.relative_to(_FOLDER).with_suffix("")) for each in _FOLDER.rglob("test_*.c")
)
PROGRAMS.remove("test_suites")  # which takes the suites as arguments


def assert_all_passed(name, result):
    output = result.stdout + result.stderr
    assert result.returncode == 0, output
    assert output.count("[       OK ]") == (_FOLDER / f"{name}.c").read_text().count("\nTEST(")
