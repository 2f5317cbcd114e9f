# SPDX-License-Identifier: MIT
"""The judge and expected/ on the real runtimes."""

import shutil
from collections.abc import Callable
from pathlib import Path

import pytest
from program import BROKEN, FAILED, SOURCE_ROOT, Scratchcheck

# Measured on a real RX 6800; cases/traces/rx6800.yaml cites the source.
RX6800_BYTES = [17694720, 0, 127795200, 0, 4227072, 17694720, 127795200, 17694720, 8421376]


def test_the_simulated_rx6800_gets_the_real_cards_bytes(scratchcheck: Scratchcheck) -> None:
    (run,) = scratchcheck.run("traces/rx6800", "--sim", "rx6800").runs
    assert [launch["bound_bytes"] for launch in run["launches"]] == RX6800_BYTES


def test_under_rocm_7_its_six_frees_match_too(
    scratchcheck: Scratchcheck, fetched_rocm: Callable[[str], Path]
) -> None:
    outcome = scratchcheck.run("traces/rx6800", "--sim", "rx6800", "--rocm", fetched_rocm("7.2.4"))
    (run,) = outcome.runs
    assert [launch["bound_bytes"] for launch in run["launches"]] == RX6800_BYTES

    facts = outcome.facts(run)
    # The published trace has no free from the destruction of a queue.
    end = next(i for i, fact in enumerate(facts) if fact["fact"] == "finished")
    ends = [fact for fact in facts[:end] if fact["fact"] == "event" and fact["edge"] == "end"]
    frees: dict[int, list[str]] = {event["queue"]: [] for event in ends}
    for event in ends:
        if event["operation"] == "free":
            frees[event["queue"]].append("use-once" if event.get("use_once") else "kept")
    assert list(frees.values()) == [["kept", "kept", "use-once"], ["kept"], ["kept", "use-once"]]


@pytest.fixture
def expected(tmp_path: Path) -> Path:
    """The project's policies, and nothing else."""
    shutil.copytree(SOURCE_ROOT / "expected" / "policy", tmp_path / "expected" / "policy")
    return tmp_path / "expected"


def test_a_changed_default_fails_the_policy_layer_alone(
    scratchcheck: Scratchcheck, expected: Path
) -> None:
    for policy in (expected / "policy").iterdir():
        policy.write_text(policy.read_text().replace("140MiB", "1MiB"))
    run = ("paths/displace", "--sim", "mi210", "--expected", expected, "--reruns", 0)
    (result,) = scratchcheck.run(*run, code=FAILED).runs
    assert {finding["layer"] for finding in result["findings"]} == {"policy"}
    scratchcheck.run(*run, "--policy", "none")


def test_pin_rewrites_the_pins_and_keeps_the_rest(
    scratchcheck: Scratchcheck, expected: Path, tmp_path: Path
) -> None:
    options = ("paths/displace", "--sim", "mi210", "--expected", expected)
    file = expected / "mi210.yaml"
    scratchcheck("pin", *options, "--out", tmp_path / "first")
    assert "source: simulated" in file.read_text()
    assert "paths/displace: [64 primary 13631488, " in file.read_text()

    mine = "\n# Mine.\nskips:\n  - {cases: other, reason: It wedges our card.}\n"
    pinned = "# Notes.\n" + file.read_text() + mine
    file.write_text(pinned.replace("13631488", "4096"))
    assert scratchcheck.run(*options, "--reruns", 0, code=FAILED).symptoms == {"pin-changed"}
    scratchcheck("pin", *options, "--out", tmp_path / "second")
    assert file.read_text() == pinned


def test_a_known_bug_is_xfail_until_known_failures_are_switched_off(
    scratchcheck: Scratchcheck,
) -> None:
    run = ("pressure/two-use-once-streams", "--sim", "mi210", "--reruns", 0)
    assert [result["status"] for result in scratchcheck.run(*run).runs] == ["xfail"]
    outcome = scratchcheck.run(*run, "--no-known-failures", code=FAILED)
    assert outcome.symptoms == {"refused-instead-of-waiting"}


def test_the_quick_tier_suits_a_gpu_far_smaller_than_any_profile(
    scratchcheck: Scratchcheck,
) -> None:
    twelve_cus = "rx7900xtx:simd_count=24:array_count=2:cu_per_simd_array=6:vram_bytes=2GiB"
    runs = scratchcheck.run("--sim", twelve_cus).runs
    assert {run["device"]["cus"] for run in runs} == {12}
    # The chip has no async reclaim, and the release has the bug that the last case would meet.
    others = {run["case"]: run["status"] for run in runs if run["status"] != "pass"}
    skipped = ("reclaim/", "queues/lagging-round-the-ring")
    assert others == {run["case"]: "skip" for run in runs if run["case"].startswith(skipped)}


def test_a_gpu_with_too_little_memory_is_not_blamed_on_the_runtime(
    scratchcheck: Scratchcheck,
) -> None:
    run = ("sequences/primary-then-use-once", "--sim", "mi210:vram_bytes=768MiB")
    assert scratchcheck.run(*run, code=BROKEN).symptoms == {"device-out-of-memory"}


def test_a_reduced_size_is_not_taken_for_what_the_reserve_could_have_served(
    scratchcheck, write_case
):
    case = write_case(
        "reduced",
        """
        about: Too large for the pool and for the reserve, though what it gets would fit the latter.
        limits: {use-once: pool/2}
        steps: [{launch: {frame: largest-frame, grid: all-slots/3, touch: edges}, expect: reduced}]
        """,
    )
    assert scratchcheck.run(case, "--sim", "mi210").symptoms == set()


def test_a_full_pool_that_the_driver_never_sees_may_trim_the_cache(
    scratchcheck, write_case, fetched_rocm
):
    case = write_case(
        "reduced",
        """
        about: The last request is reduced from the whole device's size, and still holds its launch.
        steps:
          - {launch: {frame: pool-frame/7, stream: a, touch: edges}, expect: primary}
          - {launch: {kernel: large, stream: b, touch: edges}, expect: primary}
          - {launch: {kernel: large, stream: c, touch: edges}, expect: primary}
          - {launch: {kernel: large, stream: d, touch: edges}, expect: use-once}
        """,
    )
    assert (
        scratchcheck.run(case, "--sim", "mi300x", "--rocm", fetched_rocm("7.2.4")).symptoms == set()
    )
