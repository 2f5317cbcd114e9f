# SPDX-License-Identifier: MIT
"""What the worker promises about the runtime it loads and the steps it carries out."""

import shlex
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest
from program import BROKEN, FAILED, NOTHING_RAN, ONE_LAUNCH, RunOutcome, Scratchcheck

WriteCase = Callable[[str, str], Path]


def facts_of(outcome: RunOutcome, *kinds: str) -> list[dict[str, Any]]:
    return [fact for fact in outcome.facts(outcome.runs[0]) if fact["fact"] in kinds]


def test_another_rocr_in_the_way_is_broken(scratchcheck: Scratchcheck, tmp_path: Path) -> None:
    chosen = Path(
        scratchcheck("devices", "--sim", "mi210", "--json").json()["libraries"]["hsa"]["path"]
    )
    (tmp_path / "intruder.so").write_bytes(chosen.read_bytes())
    script = 'LD_PRELOAD="$LD_PRELOAD:./intruder.so" LD_LIBRARY_PATH="$LD_LIBRARY_PATH:$0" "$@"'
    launcher = shlex.join(["sh", "-c", script, str(chosen.parent)])
    outcome = scratchcheck("devices", "--sim", "mi210", "--launcher", launcher, code=BROKEN)
    assert "intruder.so instead of" in outcome.stderr


def test_a_held_kernel_outlasts_other_launches_and_delays_settling(
    scratchcheck: Scratchcheck, write_case: WriteCase
) -> None:
    case = write_case(
        "held",
        """
        about: One stream finishes while another's kernel is held.
        steps:
          - launch: {frame: 64, grid: 1, stream: quick}
          - launch: {frame: 64, grid: 1, stream: held, hold-ms: 2000, wait: started}
          - launch: {frame: 64, grid: 1, stream: quick}
        """,
    )
    outcome = scratchcheck.run(case, "--sim", "mi210")
    order = [fact.get("launch", "settled") for fact in facts_of(outcome, "result", "settled")]
    assert order == [1, "settled", 3, 2, "settled"]


def test_each_replay_of_a_graph_is_checked(
    scratchcheck: Scratchcheck, write_case: WriteCase
) -> None:
    case = write_case(
        "graph",
        """
        about: A graph runs twice.
        steps:
          - capture: pair
            steps:
              - launch: {frame: 64, grid: 2, results: device}
              - launch: {kernel: medium, grid: 3}
          - replay: pair
          - replay: pair
        """,
    )
    outcome = scratchcheck.run(case, "--sim", "rx7900xtx")
    assert [fact["tag"] for fact in facts_of(outcome, "launch")] == [1, 2, 1, 2]
    checked = [fact["words_checked"] for fact in facts_of(outcome, "result")]
    assert checked == [2 * 64 * 16, 3 * 64 * 175] * 2


def test_a_spoilt_copy_names_the_byte(scratchcheck: Scratchcheck, write_case: WriteCase) -> None:
    case = write_case("copy", "about: Copies.\nsteps:\n  - copy: 4099\n")
    outcome = scratchcheck.run(case, "--sim", "mi210", "--inject", "flip-bit", code=FAILED)
    (finding,) = outcome.runs[0]["findings"]
    assert finding["symptom"] == "copy-corrupted"
    assert "byte 2049 of 4099" in finding["message"]


def test_free_memory_that_cannot_be_had_is_a_finding(
    scratchcheck: Scratchcheck, write_case: WriteCase
) -> None:
    case = write_case(
        "fill", "about: Fills VRAM.\nsteps:\n  - fill-memory: {buffer: all, leave: 0}\n"
    )
    # HIP then refuses any allocation of 2 MiB, whatever it reports as free.
    capped = {"GPU_SINGLE_ALLOC_PERCENT": "1"}
    outcome = scratchcheck.run(case, "--sim", "mi210:vram_bytes=128MiB", env=capped, code=FAILED)
    assert outcome.symptoms == {"free-memory-overstated"}


def test_a_gpu_without_cooperative_queues_skips_their_launches(scratchcheck: Scratchcheck) -> None:
    outcome = scratchcheck.run("queues/cooperative", "--sim", "mi210:num_gws=0", code=NOTHING_RAN)
    assert "needs a GPU with cooperative queues" in outcome.runs[0]["reason"]


def test_a_peer_is_a_gpu_that_can_run_the_kernels(scratchcheck: Scratchcheck) -> None:
    with_integrated = "rx7900xtx+rx6800:gfx_target_version=100103:device_id=5118"
    case = ("queues/two-gpus", "--agent", "0", "--sim")
    alone = scratchcheck.run(*case, with_integrated, code=NOTHING_RAN)
    assert "needs a second GPU" in alone.runs[0]["reason"]

    outcome = scratchcheck.run(*case, f"{with_integrated}+mi210+rx7900xtx")
    assert {fact["agent"] for fact in facts_of(outcome, "launch")} == {0, 3}


@pytest.mark.parametrize(("card", "lanes_per_cu"), [("mi210", 32 * 64), ("rx7900xtx", 32 * 32)])
def test_a_cu_mask_counts_cus_on_every_chip(
    scratchcheck: Scratchcheck, write_case: WriteCase, card: str, lanes_per_cu: int
) -> None:
    case = write_case(
        "masked",
        """
        about: More waves than the masked CUs hold.
        steps:
          - create-stream: {stream: masked, cus: 4}
          - launch: {frame: 0, grid: 600, stream: masked}
        """,
    )
    (result,) = facts_of(scratchcheck.run(case, "--sim", card), "result")
    assert result["overlap"] == 4 * lanes_per_cu


def test_a_runtime_that_cannot_load_its_own_targets_code_is_at_fault(
    scratchcheck: Scratchcheck, write_case: WriteCase, fetched_rocm: Callable[[str], Path]
) -> None:
    # The pool is then too small for the reserve, so the queue that uploads code cannot be made.
    case = write_case("tiny-pool", ONE_LAUNCH + "env: {HSA_SCRATCH_MEM: 1}")
    options = ("--sim", "mi210", "--rocm", fetched_rocm("6.3.3"), "--reruns", "0")
    (finding,) = scratchcheck.run(case, *options, code=FAILED).runs[0]["findings"]
    assert "hipModuleLoadData failed" in finding["message"]


def test_a_held_launch_that_a_bare_queue_refuses_fails_without_a_hang(
    scratchcheck: Scratchcheck, write_case: WriteCase
) -> None:
    text = """
        about: Its kernel never comes.
        steps:
          - create-stream: {stream: bare, frame: 0}
          - launch: {frame: largest-frame+4, touch: edges, stream: bare}
            expect: use-once
            steps: [launch: small]
    """
    run = (write_case("refused", text), "--sim", "mi210", "--reruns", 0)
    assert scratchcheck.run(*run, code=FAILED).symptoms == {"unexpected-refusal"}
