# SPDX-License-Identifier: MIT
"""Reports that the device reduces, and launches that are checked while later ones run."""

from collections.abc import Callable
from pathlib import Path

import pytest
from program import FAILED, Scratchcheck

WriteCase = Callable[[str, str], Path]

ON_DEVICE = """
    about: The device reduces the reports of more lanes than the host samples.
    steps:
      - launch: {kernel: medium, grid: 40, results: device}
    """


def test_sound_reports_are_never_copied(scratchcheck: Scratchcheck, write_case: WriteCase) -> None:
    outcome = scratchcheck.run(write_case("reduced", ON_DEVICE), "--sim", "mi210")
    facts = outcome.facts(outcome.runs[0])
    assert [fact for fact in facts if fact["fact"] == "packet"][-1].get("tag") == 1
    [result] = [fact for fact in facts if fact["fact"] == "result"]
    assert result["words_checked"] == 40 * 64 * 175


@pytest.mark.parametrize(
    ("fault", "symptom", "key", "lanes"),
    [
        ("flip-bit", "wrong-data", "bad_lanes", 1),
        ("skip-wave", "lane-not-run", "missing_lanes", 64),
        ("repeat-group", "lane-ran-twice", "repeated_lanes", 64),
    ],
)
def test_any_doubt_is_settled_by_every_report(
    scratchcheck: Scratchcheck,
    write_case: WriteCase,
    fault: str,
    symptom: str,
    key: str,
    lanes: int,
) -> None:
    case = write_case("reduced", ON_DEVICE)
    outcome = scratchcheck.run(
        case, "--sim", "mi210", "--inject", fault, "--reruns", 0, code=FAILED
    )
    assert outcome.symptoms == {symptom}
    assert [fact[key] for fact in outcome.facts(outcome.runs[0]) if key in fact] == [lanes]


def test_a_bound_on_waves_sees_every_lane(
    scratchcheck: Scratchcheck, write_case: WriteCase
) -> None:
    case = write_case(
        "overlap",
        """
        about: A sample would miss the last lane to hold its frame.
        steps:
          - measure: {min-waves-at-once: 1}
            steps:
              - launch: {frame: 64, grid: 100, results: device, hold-ms: 300}
        """,
    )
    outcome = scratchcheck.run(case, "--sim", "mi210")
    assert [fact["overlap"] for fact in outcome.facts(outcome.runs[0]) if "overlap" in fact] == [
        6400
    ]


def test_a_batch_is_checked_while_the_next_is_in_flight(
    scratchcheck: Scratchcheck, write_case: WriteCase
) -> None:
    case = write_case(
        "sustained",
        """
        about: Many launches, of which none is waited for.
        steps:
          - repeat: 2000
            steps:
              - launch: {kernel: small, wait: no, results: device}
        """,
    )
    outcome = scratchcheck.run(case, "--sim", "mi210")
    in_flight, counts = 0, []
    for fact in outcome.facts(outcome.runs[0]):
        if fact["fact"] == "launch":
            counts.append(in_flight := in_flight + 1)
        in_flight -= fact["fact"] == "result"
    assert (len(counts), in_flight) == (2000, 0)
    assert min(counts[1024:]) > 512 and max(counts) == 1024


def test_batches_close_again_after_a_held_launch_is_refused(
    scratchcheck: Scratchcheck, write_case: WriteCase
) -> None:
    case = write_case(
        "refused",
        """
        about: The steps of the first launch never run.
        steps:
          - create-stream: {stream: bare, frame: 0}
          - launch: {frame: largest-frame+4, touch: edges, stream: bare}
            expect: use-once
            steps: [launch: small]
          - repeat: 1100
            steps:
              - launch: {kernel: small, wait: no, results: device}
        """,
    )
    outcome = scratchcheck.run(case, "--sim", "mi210", "--reruns", 0, code=FAILED)
    kinds = [fact["fact"] for fact in outcome.facts(outcome.runs[0])]
    assert kinds[: kinds.index("result")].count("launch") == 1 + 1024


def test_no_batch_is_waited_for_behind_a_held_kernel(
    scratchcheck: Scratchcheck, write_case: WriteCase
) -> None:
    case = write_case(
        "behind",
        """
        about: Streams share the queue of a kernel that is held until their launches are all made.
        limits: {hardware-queues: 1}
        steps:
          - launch: {kernel: small, stream: other}
          - launch: {kernel: small, stream: held}
            steps:
              - repeat: 1100
                steps:
                  - launch: {kernel: small, wait: no, stream: other}
        """,
    )
    outcome = scratchcheck.run(case, "--sim", "mi210")
    assert sum(fact["fact"] == "result" for fact in outcome.facts(outcome.runs[0])) == 1102
