# SPDX-License-Identifier: MIT
"""What the simulator, a case, the tap and the judge cost, on a simulated GPU."""

import json
from collections.abc import Iterator
from pathlib import Path

from rig import ROOT, Bench, BenchError, Fact, Figure, read_facts, run, seconds_of

MIB = 2**20
FULL_WAVES = 400  # about 400 MB of scratch: far beyond any cache, and all resident at once
USE_ONCE_LAUNCHES = 1000
# Two runs of the same loop can differ by more than the tap adds, so it takes many pairs.
TAP_EFFORT = 15
EVENT_COUNTS = (100_000, 1_000_000)


def measure_sim(bench: Bench) -> Iterator[Figure]:
    times = bench.compare(
        lambda: bench.run_bare(FULL_WAVES, 1, "all"),
        lambda: int(run([bench.build / "bench/native_fill", FULL_WAVES])) / 1e9,
    )
    yield Figure(
        "sim_vs_native", times.ratio, f"{times.subject:.3f} s against {times.yardstick:.3f} s"
    )
    executed = [fact for fact in read_facts(bench.bare_record) if fact["fact"] == "executed"]
    count = max(fact["instructions"] for fact in executed)
    yield Figure("wave_instructions_per_second", count / times.subject, f"{count} on one core")


def measure_case(bench: Bench) -> Iterator[Figure]:
    bench.run_bare(1, 1, "all")  # The first call also runs a case, which is not to be timed.
    times = bench.compare(
        lambda: seconds_of(lambda: bench.run_simulated("one-launch.yaml")),
        lambda: seconds_of(lambda: bench.run_bare(1, 1, "all")),
    )
    yield Figure(
        "case_vs_bare", times.ratio, f"{times.subject:.3f} s against {times.yardstick:.3f} s"
    )


def measure_tap(bench: Bench) -> Iterator[Figure]:
    def microseconds(tap: bool) -> float:
        seconds = bench.run_bare(1, USE_ONCE_LAUNCHES, "edges", tap=tap, traced=True)
        grants = sum(
            fact["fact"] == "event" and fact.get("bytes", 0) > 0 and fact["use_once"]
            for fact in read_facts(bench.bare_record)
        )
        if grants != (USE_ONCE_LAUNCHES if tap else 0):
            raise BenchError(f"{grants} use-once grants were recorded, with the tap {tap}")
        return seconds / USE_ONCE_LAUNCHES * 1e6

    times = bench.compare(lambda: microseconds(True), lambda: microseconds(False), TAP_EFFORT)
    detail = f"{times.subject:.0f} us against {times.yardstick:.0f} us a launch; {times.interval}"
    yield Figure("tap_overhead", times.ratio, detail)


def write_long_record(facts: list[Fact], events: int, path: Path) -> int:
    """Repeats a real record's last launch up to that many events. Returns the launch count."""
    starts = [i for i, fact in enumerate(facts) if fact["fact"] == "launch"]
    end = next(i for i, fact in enumerate(facts) if fact["fact"] == "finished")
    cycle = facts[starts[-1] : end]
    earlier, last = (fact for fact in facts[starts[-2] : end] if fact["fact"] == "packet")
    packets = last["index"] - earlier["index"]
    steps = {"launch": 1, "tag": 1, "index": packets, "read_index": packets, "seq": len(cycle)}
    steps["ns"] = facts[end]["ns"] - cycle[0]["ns"]
    launches: int = events // sum(fact["fact"] == "event" for fact in cycle)

    def shifted(fact: Fact, turns: int) -> str:
        moved = {key: fact[key] + turns * step for key, step in steps.items() if key in fact}
        return json.dumps(fact | moved, separators=(",", ":")) + "\n"

    turns = launches - len(starts)
    with path.open("w", encoding="utf-8") as record:
        record.writelines(shifted(fact, 0) for fact in facts[: starts[-1]])
        for turn in range(turns + 1):
            record.writelines(shifted(fact, turn) for fact in cycle)
        record.writelines(shifted(fact, turns) for fact in facts[end:])
    return launches


def measure_judge(bench: Bench) -> Iterator[Figure]:
    facts = read_facts(bench.run_simulated("use-once-loop.yaml"))
    paths = [bench.folder / f"{events}.jsonl" for events in EVENT_COUNTS]
    launches = [write_long_record(facts, *pair) for pair in zip(EVENT_COUNTS, paths, strict=True)]
    peaks = []

    def judge(which: int) -> float:
        output = run([bench.build / "bench/judge_record", ROOT / "expected", paths[which]])
        nanoseconds, judged, peak = map(int, output.split())
        if judged < launches[which]:
            raise BenchError(f"only {judged} of {launches[which]} launches were judged")
        peaks.append(peak)
        return nanoseconds / 1e9

    times = bench.compare(lambda: judge(1), lambda: judge(0))
    yield Figure(
        "judge_scaling", times.ratio, f"{times.subject:.3f} s against {times.yardstick:.3f} s"
    )
    yield Figure("judge_peak_mib", max(peaks) / MIB, f"{EVENT_COUNTS[1]} events")


def measure_quick(bench: Bench) -> Iterator[Figure]:
    records: list[Path] = []
    seconds = seconds_of(lambda: records.extend(bench.run_cases("--sim", "all", "-j", 2)))
    yield Figure("quick_tier_seconds", seconds, f"{len(records)} runs, two at a time")
