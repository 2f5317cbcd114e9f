# SPDX-License-Identifier: MIT
"""Input that is far too large is refused quickly, and without the memory to hold it."""

import re
import resource
import subprocess
from pathlib import Path

import pytest
from program import BAD_INPUT, BROKEN, ONE_LAUNCH, Outcome, Scratchcheck

MEMORY_CAP_BYTES = 250 << 20
CPU_CAP_SECONDS = 5
DEADLINE_SECONDS = 120

THOUSAND = range(1, 1001)
MATRIX = f"about: x\nmatrix: {{n: {list(THOUSAND)}}}\n"
TAGS = "".join(f"%TAG !t{n}! x\n" for n in range(100_000)) + "---\n" + ONE_LAUNCH
ALIASES = "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(20))
VARIABLES = "".join(f"  HSA_SCRATCH_{n}: $n\n" for n in THOUSAND)


def apply_caps() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP_BYTES, MEMORY_CAP_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_CAP_SECONDS, CPU_CAP_SECONDS))


def capped(scratchcheck: Scratchcheck, arguments: str) -> Outcome:
    if re.search(rb"__[at]san_init", scratchcheck.path.read_bytes()):
        pytest.skip("a sanitizer reserves more address space than the cap")
    done = subprocess.run(
        [scratchcheck.path, *arguments.split()],
        cwd=scratchcheck.folder,
        preexec_fn=apply_caps,
        capture_output=True,
        text=True,
        timeout=DEADLINE_SECONDS,
        check=False,
    )
    return Outcome(done.returncode, done.stdout, done.stderr)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("list huge", "limit of 4 MiB"),
        ("list /dev/zero", "limit of 4 MiB"),
        ("predict --frame 4 --gpu ./huge", "limit of 65536 bytes"),
        ("report huge", "limit of 256 MiB"),
        ("explain huge", "limit of 512 MiB"),
    ],
)
def test_a_huge_file(
    scratchcheck: Scratchcheck, tmp_path: Path, arguments: str, message: str
) -> None:
    with (tmp_path / "huge").open("wb") as sparse:
        sparse.truncate(3 << 30)
    outcome = capped(scratchcheck, arguments)
    assert (outcome.code, message in outcome.stderr) == (BAD_INPUT, True), outcome.stderr


@pytest.mark.parametrize(
    ("text", "encoding", "message"),
    [
        ("a: " + "[" * 1_000_000, "utf-8", "1: nested deeper"),
        (ALIASES, "utf-8", "with aliases written out"),
        (TAGS, "utf-8", "1: YAML tags are not used"),
        (TAGS, "utf-16", "YAML tags are not used"),
        (MATRIX + "steps:\n" + "- copy: $n\n" * 99, "utf-8", "more steps than the limit"),
        (MATRIX + "steps: [sync]\nenv:\n" + VARIABLES, "utf-8", "4: env: more keys than the limit"),
    ],
    ids=["nesting", "aliases", "tags", "wide-tags", "steps", "variables"],
)
def test_a_small_case_that_would_explode(
    scratchcheck: Scratchcheck, tmp_path: Path, text: str, encoding: str, message: str
) -> None:
    (tmp_path / "case.yaml").write_text(text, encoding=encoding)
    outcome = capped(scratchcheck, "list case.yaml")
    assert (outcome.code, message in outcome.stderr) == (BAD_INPUT, True), outcome.stderr


def test_a_lack_of_memory_is_not_blamed_on_the_file(
    scratchcheck: Scratchcheck, tmp_path: Path
) -> None:
    (tmp_path / "results.json").write_text("[" + "{}," * 3_000_000 + "{}]")
    outcome = capped(scratchcheck, "report results.json")
    assert (outcome.code, outcome.stderr) == (BROKEN, "scratchcheck: out of host memory\n")
