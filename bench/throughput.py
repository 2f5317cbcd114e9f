# SPDX-License-Identifier: MIT
"""How busy the suite keeps a GPU: the kernels, a run of launches, and stress."""

import statistics
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from rig import ROOT, SIMULATED_GPU, Bench, BenchError, Fact, Figure, Word, Worker, read_facts, run

# Each keeps an H100 busy for about half a second.
SUSTAINED_LAUNCHES = {"small": 20000, "medium": 4000, "large": 200}
SUSTAINED_CASE = """about: The GPU runs one launch after another, and each is checked.
steps:
  - launch: &full {{kernel: {kernel}, grid: all-slots, block: 256, results: device}}
  - repeat: {times}
    steps:
      - {{launch: *full, wait: no}}
"""
# Enough for streams to reach their full length.
STRESS_CASES = 24
STRESS_ON_HARDWARE = ("--duration", "20s", "--weight", 100)


def measure_gpu(bench: Bench) -> Iterator[Figure]:
    cases = [ROOT / "bench" / name for name in ("bandwidth.yaml", "device-copy.yaml")]
    records = [read_facts(record) for record in bench.run_cases(*cases)]
    first_gpu = [facts for facts in records if facts[0]["agent"] == records[0][0]["agent"]]
    facts, yardstick = sorted(first_gpu, key=lambda record: str(record[0]["case"]))
    results = [fact for fact in facts if fact["fact"] == "result"]
    copies = [fact for fact in yardstick if fact["fact"] == "copied"]
    # Each byte is written once and read once, and a byte per nanosecond is 1 GB/s.
    kernel = statistics.median(2 * 4 * fact["words_checked"] / fact["run_ns"] for fact in results)
    copy = statistics.median(2 * fact["bytes"] / fact["device_copy_ns"] for fact in copies)
    yield Figure("kernel_vs_copy", kernel / copy, f"{kernel:.0f} GB/s against {copy:.0f} GB/s")
    checking = sum(fact["check_ns"] for fact in results) / 1e6
    whole = (facts[-1]["ns"] - facts[0]["ns"]) / 1e6
    running = sum(fact["run_ns"] for fact in results) / 1e6
    detail = f"{checking:.1f} ms of {whole:.0f} ms, {running:.0f} ms of them in kernels"
    yield Figure("host_check_share", checking / whole, detail)


def results_in(record: Path) -> list[Fact]:
    """Of the first process, if there were several."""
    results = [fact for fact in read_facts(record) if fact["fact"] == "result"]
    return [fact for fact in results if fact["pid"] == results[0]["pid"]]


def bare_seconds(bench: Bench, worker: Worker, launches: int) -> float:
    """For that many launches of the worker's plan, from the end of the first."""
    program = bench.build / "bench/bare_plan"
    command: list[Word] = [*worker.loader, program, worker.folder / "plan.json", launches]
    return int(run(command, worker.environment(bench.bare_record))) / 1e9


def checked_seconds(bench: Bench, case: Path) -> float:
    results = results_in(bench.run_cases(case)[0])
    return float(results[-1]["ns"] - results[0]["ns"]) / 1e9


def measure_sustained(bench: Bench) -> Iterator[Figure]:
    for kernel, launches in SUSTAINED_LAUNCHES.items():
        case = bench.folder / f"{kernel}.yaml"
        case.write_text(SUSTAINED_CASE.format(kernel=kernel, times=launches))
        worker = bench.workers_of(partial(bench.run_cases, case))[0]
        times = bench.compare(
            partial(bare_seconds, bench, worker, launches + 1),
            partial(checked_seconds, bench, case),
        )
        bare, checked = (seconds / launches * 1e6 for seconds in (times.subject, times.yardstick))
        detail = f"{checked:.1f} us a launch against {bare:.1f} us"
        yield Figure(f"sustained_vs_bare_{kernel}", times.ratio, detail)


def stress_rate(bench: Bench, *arguments: Word) -> float:
    """Launches a second on the first GPU, with all that starting, generating and judging take."""
    summary, _ = bench.scratchcheck("stress", "--no-shrink", *arguments)
    return float(summary["gpus"][0]["launches"] / summary["seconds"])


def measure_hardware_stress(bench: Bench) -> Iterator[Figure]:
    rate = stress_rate(bench, *STRESS_ON_HARDWARE)
    yield Figure("stress_launches_per_second", rate, " ".join(map(str, STRESS_ON_HARDWARE)))


def bare_rate(bench: Bench, workers: list[Worker]) -> float:
    """Without start-up or loading. A case that meets a bug of the runtime here is left out."""
    launches, seconds = 0, 0.0
    for worker in workers:
        count = len(results_in(worker.folder / "record.jsonl"))
        try:
            seconds += bare_seconds(bench, worker, count)
            launches += count - 1
        except BenchError:
            continue
    if not launches:
        raise BenchError("bare_plan ran none of the generated cases")
    return launches / seconds


def measure_stress(bench: Bench) -> Iterator[Figure]:
    search = ("--sim", SIMULATED_GPU, "--max-cases", STRESS_CASES, "--duration", "10m")
    workers = bench.workers_of(partial(stress_rate, bench, *search))
    one_worker, bare = stress_rate(bench, *search, "-j", 1), bare_rate(bench, workers)
    detail = f"{one_worker:.0f} launches a second against {bare:.0f}"
    yield Figure("stress_vs_bare", one_worker / bare, detail)
    yield Figure(
        "simulated_stress_launches_per_second",
        stress_rate(bench, *search, "-j", 2),
        "two workers",
    )
