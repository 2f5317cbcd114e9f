# SPDX-License-Identifier: MIT
"""Runs the programs that the benchmark times, and compares them."""

import json
import math
import os
import shlex
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
DEADLINE_SECONDS = 900
NOTHING_RAN = 77
SIMULATED_GPU, CODE_OBJECT = "mi210", "gfx90a.wave64.co"

# Links keep the plan and the record, which stress deletes.
KEEP_WORKER = """
kept=$(mktemp -d "$0/XXXXXX"); env -0 >"$kept/env"; printf "%s\\0" "$@" >"$kept/argv"
[ ! -e "$TMPDIR/plan.json" ] || ln "$TMPDIR/plan.json" "$TMPDIR/record.jsonl" "$kept"
exec "$@"
"""

Fact = dict[str, Any]
Word = str | int | Path


@dataclass(frozen=True)
class Figure:
    key: str
    value: float
    detail: str


class BenchError(Exception):
    def __init__(self, message: str, code: int | None = None) -> None:
        super().__init__(message)
        self.code = code


def run(command: Sequence[Word], env: Mapping[str, str] | None = None) -> str:
    words = [str(word) for word in command]
    try:
        done = subprocess.run(
            words, env=env, capture_output=True, text=True, timeout=DEADLINE_SECONDS, check=False
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise BenchError(str(error)) from error
    if done.returncode:
        message = f"{shlex.join(words)} exited {done.returncode}:\n{done.stdout}{done.stderr}"
        raise BenchError(message, done.returncode)
    return done.stdout


def seconds_of(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def read_facts(record: Path) -> list[Fact]:
    return [json.loads(line) for line in record.read_text(encoding="utf-8").splitlines()]


@dataclass(frozen=True)
class Comparison:
    ratios: Sequence[float]
    subject: float
    yardstick: float

    @property
    def ratio(self) -> float:
        return statistics.median(self.ratios)

    @property
    def interval(self) -> str:
        """Where the true median lies, with 95% confidence, by the sign test."""
        ordered, count = sorted(self.ratios), len(self.ratios)
        left_out = max(0, math.floor((count - 1.96 * math.sqrt(count) - 1) / 2))
        return f"{ordered[left_out]:.2f} to {ordered[-1 - left_out]:.2f}"


@dataclass(frozen=True)
class Worker:
    """How one was started, as a launcher sees it, and the files that it had."""

    folder: Path

    @property
    def loader(self) -> list[str]:
        argv = (self.folder / "argv").read_text().split("\0")
        return argv[: next(i for i, word in enumerate(argv) if word.endswith("-worker"))]

    def environment(self, record: Path, *, tap: bool = False) -> dict[str, str]:
        env = dict(
            pair.split("=", 1) for pair in (self.folder / "env").read_text().split("\0")[:-1]
        )
        preloads = [
            name for name in env.get("LD_PRELOAD", "").split(":") if tap or "-tap." not in name
        ]
        record.parent.mkdir(exist_ok=True)
        record.unlink(missing_ok=True)
        return env | {
            "LD_PRELOAD": ":".join(preloads),
            "SCRATCHCHECK_RECORD": str(record),
            "TMPDIR": str(self.folder),
        }


@dataclass
class Bench:
    build: Path
    rocm: str | None
    rounds: int
    folder: Path

    def compare(
        self, subject: Callable[[], float], yardstick: Callable[[], float], effort: int = 1
    ) -> Comparison:
        """Medians over rounds that run the two in turn, so that drift affects both alike."""
        pairs = [(subject(), yardstick()) for _ in range(self.rounds * effort)]
        return Comparison(
            [first / second for first, second in pairs],
            statistics.median(first for first, _ in pairs),
            statistics.median(second for _, second in pairs),
        )

    def scratchcheck(
        self, *arguments: Word, env: Mapping[str, str] | None = None
    ) -> tuple[Fact, Path]:
        """Runs a command into a new folder, and returns its JSON and that folder."""
        out = Path(tempfile.mkdtemp(dir=self.folder))
        rocm = ["--rocm", self.rocm] if self.rocm else []
        command: list[Word] = [self.build / "bin/scratchcheck", *arguments, "--json", "--out", out]
        return json.loads(run([*command, *rocm], {**os.environ, **(env or {})})), out

    def run_cases(self, *arguments: Word, env: Mapping[str, str] | None = None) -> list[Path]:
        """Returns the records."""
        results, out = self.scratchcheck("run", *arguments, env=env)
        return [out / case["record"] for case in results["runs"] if case.get("record")]

    def run_simulated(self, case: str, *arguments: Word) -> Path:
        # Both sides of a comparison then compile HIP's copy kernels afresh.
        no_cache = {"AMD_COMGR_CACHE": "0"}
        path = ROOT / "bench" / case
        return self.run_cases("--sim", SIMULATED_GPU, path, *arguments, env=no_cache)[0]

    def workers_of(self, action: Callable[[str], object]) -> list[Worker]:
        """Those that carry out a case while the action runs, given the option that shows them."""
        kept = Path(tempfile.mkdtemp(dir=self.folder))
        action("--launcher=" + shlex.join(["sh", "-c", KEEP_WORKER, str(kept)]))
        return [Worker(plan.parent) for plan in sorted(kept.glob("*/plan.json"))]

    @cached_property
    def simulated_worker(self) -> Worker:
        return self.workers_of(lambda option: self.run_simulated("one-launch.yaml", option))[0]

    @property
    def bare_record(self) -> Path:
        return self.folder / "bare" / "trace.jsonl"

    def run_bare(
        self, groups: int, launches: int, touch: str, *, tap: bool = False, traced: bool = False
    ) -> float:
        """Seconds that the launches of bench/bare_launch.c took, on the simulated GPU."""
        env = self.simulated_worker.environment(self.bare_record, tap=tap)
        if touch == "all":
            env["SCRATCHCHECK_SIM_COUNTERS"] = "1"
        code = self.build / "share/scratchcheck/kernels" / CODE_OBJECT
        command: list[Word] = [
            *self.simulated_worker.loader,
            self.build / "bench/bare_launch",
            code,
            groups,
            launches,
            touch,
        ]
        if not traced:
            return int(run(command, env)) / 1e9
        # Only a record that scratchcheck has opened is written through a mapping.
        trace: list[Word] = [
            self.build / "bin/scratchcheck",
            "trace",
            "--out",
            self.bare_record.parent,
        ]
        assignments = [f"{name}={value}" for name, value in env.items()]
        return int(run([*trace, "--", "env", "-i", *assignments, *command])) / 1e9
