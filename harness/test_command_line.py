# SPDX-License-Identifier: MIT
"""What every command has in common: help, mistakes and colour."""

import os
import pty
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from program import BAD_INPUT, BROKEN, SOURCE_ROOT, Scratchcheck

COMMANDS = sorted(path.stem for path in SOURCE_ROOT.glob("driver/commands/*.c"))
RESULTS = SOURCE_ROOT / "tests/fixtures/format-1/results.json"


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_is_listed_and_has_help_with_an_example(
    scratchcheck: Scratchcheck, command: str
) -> None:
    assert f"\n  {command} " in scratchcheck("--help").stdout
    text = scratchcheck(command, "--help").stdout
    assert text.startswith(f"Usage: scratchcheck {command} ")
    examples = re.split(r"\nExamples?:\n", text)[1].splitlines()
    assert examples
    for example in examples:
        words = shlex.split(example)
        start = words.index("scratchcheck") + 1
        end = words.index("--") if "--" in words else len(words)
        # A mistake in an option before --help is still reported.
        assert scratchcheck(*words[start:end], "--help").stdout == text


def test_version(scratchcheck: Scratchcheck) -> None:
    assert re.fullmatch(r"scratchcheck \d+\.\d+\.\d+\n", scratchcheck("--version").stdout)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Usage: scratchcheck COMMAND"),
        (["rnu"], "did you mean 'run'?"),
        (["run", "--reepat", "2"], "did you mean '--repeat'?"),
        (["run", "--output", "x"], "did you mean '--out'?"),
        (["run", "--gpu", "mi210"], "did you mean '--sim'?"),
        (["predict", "--sim", "mi210"], "did you mean '--gpu'?"),
        (["--sim", "mi210", "run"], "name the command first"),
        (["run", "--sim", "mi21O"], "did you mean 'mi210'?"),
        (["run", "paths/displase"], "did you mean 'paths/displace'?"),
        (["run", "--sim", "mi210", "--inject", "flip-bot"], "did you mean 'flip-bit'?"),
        (["run", "--inject", "overlap-slots"], "needs --sim"),
        (["run", "--rocm", "nowhere"], "nowhere: no such folder"),
        (["run", "--rocm", "."], "holds no libhsa-runtime64.so"),
        (["run", "--rocm", "1.2.3"], "scripts/fetch-runtime 1.2.3"),
        (["run", "--launcher", "valgrind 'x"], "a quote is not closed"),
        (["compare", "one"], "two results folders"),
        (["report", "x", "--json", "--markdown", "-"], "go to the same place"),
        (["report", str(RESULTS), "--html", "absent/r.html"], "absent/r.html: cannot write"),
        (["explain", "x", "--perfetto", "y", "--case", "y"], "name the same file"),
        (["stress", "--soak", "--no-shrink", "--rocm", "nowhere"], "do not apply"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(
    scratchcheck: Scratchcheck, tmp_path: Path, arguments: list[str], message: str
) -> None:
    assert message in scratchcheck(*arguments, code=BAD_INPUT).stderr
    assert list(tmp_path.iterdir()) == []


def test_lost_output_is_an_error(scratchcheck: Scratchcheck) -> None:
    with open("/dev/full", "w") as full:
        assert subprocess.run([scratchcheck.path, "--version"], stdout=full).returncode == BROKEN


@pytest.mark.parametrize(("no_color", "is_coloured"), [("", True), ("1", False)])
def test_a_terminal_gets_colour_unless_no_color_is_set(
    scratchcheck: Scratchcheck, no_color: str, is_coloured: bool
) -> None:
    reader, terminal = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": no_color}
    with subprocess.Popen([scratchcheck.path, "report", RESULTS], stdout=terminal, env=environment):
        os.close(terminal)
        text = b""
        while b" fail" not in text:
            text += os.read(reader, 1)
    os.close(reader)
    assert (b"\033[" in text) == is_coloured
