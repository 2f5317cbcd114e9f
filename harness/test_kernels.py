# SPDX-License-Identifier: MIT
"""Each kernel's own checks, on a buffer-addressed and an architected GPU."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest
from program import FAILED, RunOutcome, Scratchcheck

pytestmark = pytest.mark.parametrize("gpu", ["mi210", "rx7900xtx"])

WriteCase = Callable[[str, str], Path]
# A 3-D grid of partial waves.
SHAPE = "grid: [2, 3, 2], block: [5, 3, 5]"
LANES = 12 * 75
# Each launch, with the words in its frame and how many of those it checks.
LAUNCHES = [
    ("kernel: small", 2, 2),
    ("kernel: medium, results: device", 175, 175),
    ("kernel: large, touch: edges", 4000, 32),
    ("kernel: twin", 64, 64),
    ("frame: 4", 1, 1),
    ("frame: 268", 67, 67),
    ("frame: 70000, touch: edges", 17500, 32),
    ("kernel: call", 256, 256),
    ("kernel: spill", 96, 96),
    ("kernel: generic", 256, 256),
    ("kernel: byte", 256, 256),
    ("kernel: short", 256, 256),
    ("kernel: vector", 256, 256),
    ("kernel: divergent", 256, 256),
    ("kernel: recursion, depth: 1", 32, 32),
]


def case_text(*launches: str) -> str:
    return "about: A test.\nsteps:\n" + "".join(f"  - launch: {{{text}}}\n" for text in launches)


def results(outcome: RunOutcome) -> list[dict[str, Any]]:
    return [fact for fact in outcome.facts(outcome.runs[0]) if fact["fact"] == "result"]


def test_every_kernel_finds_a_flipped_bit_and_nothing_else(
    scratchcheck: Scratchcheck, write_case: WriteCase, gpu: str
) -> None:
    case = write_case("all", case_text(*(f"{launch}, {SHAPE}" for launch, _, _ in LAUNCHES)))
    outcome = scratchcheck.run(case, "--sim", gpu, "--inject", "flip-bit", code=FAILED)

    for result, (launch, words, checked) in zip(results(outcome), LAUNCHES, strict=True):
        counts = [result[key] for key in ("bad_lanes", "missing_lanes", "repeated_lanes")]
        assert counts == [1, 0, 0], launch
        assert (result["lane"], result["word"]) == (LANES // 2, words - 1), launch
        assert result["expected"] ^ result["observed"] == 1, launch
        assert result["words_checked"] == LANES * checked, launch
        assert result["overlap"] == LANES, launch
        assert "owner_lane" not in result, launch


def test_overwritten_data_names_its_owner(
    scratchcheck: Scratchcheck, write_case: WriteCase, gpu: str
) -> None:
    case = write_case("overlap", case_text("kernel: twin, grid: 256"))
    fault = ("--inject", "overlap-slots", "--no-guards")
    (result,) = results(scratchcheck.run(case, "--sim", gpu, *fault, code=FAILED))

    assert result["owner_launch"] == result["launch"]
    assert result["owner_lane"] != result["lane"]
    # Whole waves share a slot, so the owner has the same place in another wave.
    assert (result["owner_lane"] - result["lane"]) % 32 == 0
    assert result["owner_word"] == result["word"]
