# SPDX-License-Identifier: MIT
"""A short seeded round of `stress`, and proof that it finds and shrinks a fault."""

import contextlib
import json
import os
import pty
import re
import shlex
import subprocess
from pathlib import Path

from program import BAD_INPUT, FAILED, PASSED, Argument, Json, Scratchcheck

# Long enough that only --max-cases or --max-failures ends the search.
NO_HURRY = ("--duration", "9m")


def stress(scratchcheck: Scratchcheck, *arguments: Argument, code: int = PASSED) -> list[Json]:
    """Each GPU's summary."""
    summary = scratchcheck("stress", "--out", "out", "--json", *arguments, code=code).json()
    assert summary == json.loads((scratchcheck.folder / "out/stress.json").read_text())
    assert summary["complete"]
    return list(summary["gpus"])


def test_a_seeded_round_finds_nothing_new_and_keeps_no_record(
    scratchcheck: Scratchcheck, tmp_path: Path
) -> None:
    gpus = stress(scratchcheck, "--sim", "mi210,rx7900xtx", "--max-cases", 3, *NO_HURRY)
    assert [(gpu["gpu"], gpu["simulated"], gpu["cases"]) for gpu in gpus] == [
        ("mi210", True, 3),
        ("rx7900xtx", True, 3),
    ]
    for gpu in gpus:
        assert all(failure["known"] for failure in gpu["failures"])
        assert gpu["bytes_verified"] > gpu["launches"] > 100
        reached = {transition["to"] for transition in gpu["coverage"]["transitions"]}
        assert reached >= {"primary", "reused", "use-once"}
    assert not list(tmp_path.glob("out/stress-records/*/stress-*"))


def test_a_fault_is_shrunk_to_a_case_that_reruns(scratchcheck: Scratchcheck) -> None:
    # This seed shrinks to a plain frame. Wrong data from a named kernel gets no reproducer.
    fault = ("--sim", "mi210", "--inject", "flip-bit", "-j", 1, "--seed", 3)
    [gpu] = stress(scratchcheck, *fault, "--max-failures", 1, *NO_HURRY, code=FAILED)
    [failure] = [failure for failure in gpu["failures"] if failure["symptom"] == "wrong-data"]
    assert (failure["layer"], failure["known"]) == ("data", None)
    assert failure["minimal"] and failure["steps"] == 1 < failure["original_steps"]
    assert failure["reproductions"] == failure["attempts"] == 10
    assert Path(failure["record"]).is_file()
    program = scratchcheck.folder / failure["reproducer"]
    assert program.read_text().count("    launch({") == 1
    assert "injected, flip-bit" in program.with_suffix(".md").read_text()

    words = shlex.split(failure["rerun"])
    again = (*words[words.index("run") + 1 :], "--reruns", 0)
    rerun = scratchcheck.run(*again, out=scratchcheck.folder / "out", code=FAILED)
    assert rerun.symptoms == {"wrong-data"}
    assert Path(failure["record"]).is_file()

    stress(scratchcheck, "--sim", "mi210", "--max-cases", 1)
    assert rerun.symptoms == {"wrong-data"} and (rerun.out / rerun.runs[0]["record"]).is_file()


def test_a_soak_judges_its_rounds_and_drops_them(
    scratchcheck: Scratchcheck, tmp_path: Path
) -> None:
    [gpu] = stress(scratchcheck, "--sim", "rx7900xtx", "--soak", "--duration", "2s")
    assert gpu["rounds"] >= 1 and gpu["launches"] > gpu["rounds"]
    assert gpu["growth"]["device_bytes"][0] > 0 and gpu["growth"]["host_bytes"][0] > 0
    assert not list(tmp_path.glob("out/stress-records/*/soak*"))


def test_a_soak_stops_at_a_failure_and_keeps_its_rounds(scratchcheck: Scratchcheck) -> None:
    soak = ("--sim", "mi210", "--soak", "--inject", "flip-bit")
    [gpu] = stress(scratchcheck, *soak, *NO_HURRY, code=FAILED)
    failure = gpu["failures"][0]
    assert failure["symptom"] == "wrong-data"
    facts = [json.loads(line) for line in Path(failure["record"]).read_text().splitlines()]
    assert facts[0]["fact"] == "header" and any(fact.get("bad_lanes") for fact in facts)
    scratchcheck("list", failure["case"])


def test_options_of_the_search_are_refused_in_a_soak(scratchcheck: Scratchcheck) -> None:
    outcome = scratchcheck("stress", "--soak", "--max-cases", 1, code=BAD_INPUT)
    assert "do not apply" in outcome.stderr


def test_a_second_search_in_the_folder_keeps_what_the_first_found(
    scratchcheck: Scratchcheck, tmp_path: Path
) -> None:
    fault = ("--sim", "mi210", "--inject", "flip-bit", "--max-cases", 1, "--no-shrink")
    first, second = (stress(scratchcheck, *fault, code=FAILED)[0]["failures"][0] for _ in range(2))
    paths = {tmp_path / failure[key] for failure in (first, second) for key in ("case", "record")}
    assert len(paths) == 4 and all(path.is_file() for path in paths)
    assert (
        json.loads((tmp_path / "out/stress.json.1").read_text())["gpus"][0]["failures"][0] == first
    )


def test_every_gpu_gets_a_case_however_short_the_time(scratchcheck: Scratchcheck) -> None:
    gpus = stress(scratchcheck, "--sim", "mi210,rx7900xtx", "--duration", "1ms", "-j", 1)
    assert [gpu["cases"] for gpu in gpus] == [1, 1]


def test_a_worker_is_hung_once_its_record_stands_still(scratchcheck: Scratchcheck) -> None:
    fault = ("--sim", "mi210", "--inject", "lose-completion", "--max-cases", 1, "--no-shrink")
    [gpu] = stress(scratchcheck, *fault, "--timeout", "2s", code=FAILED)
    [failure] = [failure for failure in gpu["failures"] if not failure["known"]]
    assert failure["symptom"] == "hang"
    # A rerun gives --timeout to the whole stream, so that has a deadline of its own.
    assert "--timeout=" not in failure["rerun"]
    assert "timeout-seconds" in (scratchcheck.folder / failure["case"]).read_text()


def test_a_terminal_shows_progress_rate_and_time_left(scratchcheck: Scratchcheck) -> None:
    reader, terminal = pty.openpty()
    command = [scratchcheck.path, "stress", "--sim", "mi210", "--max-cases", "1", *NO_HURRY]
    environment = {**os.environ, "TERM": "xterm"}
    with subprocess.Popen(command, cwd=scratchcheck.folder, stderr=terminal, env=environment):
        os.close(terminal)
        text = b""
        with contextlib.suppress(OSError):  # which is how a terminal ends
            while part := os.read(reader, 4096):
                text += part
    os.close(reader)
    assert re.search(rb"\[ +\d+%\] 0:0\d:\d\d left, [1-9]\d+ launches \([1-9]\d*/s\), 0 new", text)
