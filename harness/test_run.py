# SPDX-License-Identifier: MIT
"""The run command, on the real runtime and a simulated GPU."""

import os
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path
from xml.etree import ElementTree

import pytest
from program import BAD_INPUT, BROKEN, FAILED, NOTHING_RAN, ONE_LAUNCH, Scratchcheck

WriteCase = Callable[[str, str], Path]


def test_a_case_passes_on_each_gpu_with_the_runtimes_own_events(
    scratchcheck: Scratchcheck, tmp_path: Path
) -> None:
    inherited = {"HSA_SCRATCH_SINGLE_LIMIT": "0", "SCRATCHCHECK_INJECT": "flip-bit"}
    outcome = scratchcheck.run("paths/displace", "--sim", "mi210,rx7900xtx", "-v", env=inherited)

    assert outcome.results["format"] == 1
    assert outcome.results["complete"]
    assert outcome.results["cleared"] == ["HSA_SCRATCH_SINGLE_LIMIT=0"]
    assert "HSA_SCRATCH_SINGLE_LIMIT=0" in outcome.stdout
    assert [run["gpu"] for run in outcome.runs] == ["mi210", "rx7900xtx"]
    for run in outcome.runs:
        assert (run["status"], run["simulated"], run["settings"]) == ("pass", True, [])
        assert {launch["path"] for launch in run["launches"]} == {"primary", "reused", "use-once"}
        assert Path(run["runtime"]["hsa"]["path"]).is_file()
        facts = outcome.facts(run)
        assert (facts[0]["fact"], facts[-1]["fact"]) == ("header", "end")
        granted = [fact["bytes"] for fact in facts if fact["fact"] == "event" and fact.get("bytes")]
        bound = [launch["bound_bytes"] for launch in run["launches"] if launch["bound_bytes"]]
        assert granted == bound
        assert max(sample["bytes"] for sample in run["held"]) == max(bound)
        assert f"{bound[0]} bytes" in outcome.stdout
        assert f"  {run['gpu']}: primary " in outcome.stdout
    suite = ElementTree.parse(outcome.out / "junit.xml").getroot()[0]
    assert (suite.get("tests"), suite.get("failures"), len(suite)) == ("2", "0", 2)
    assert list(tmp_path.iterdir()) == [outcome.out]


def test_a_failure_shows_both_values_and_a_command_that_reruns_it(
    scratchcheck: Scratchcheck, write_case: WriteCase, tmp_path: Path
) -> None:
    case = write_case("it's <é> & $(so) on", ONE_LAUNCH)
    outcome = scratchcheck.run(
        *(case, "--sim", "mi210", "--inject", "flip-bit", "--keep-env"),
        env={"HSA_SCRATCH_SINGLE_LIMIT": "0", "HSA_XNACK": "0"},
        code=FAILED,
    )

    (run,) = outcome.runs
    finding = run["findings"][0]
    assert run["settings"] == ["HSA_SCRATCH_SINGLE_LIMIT=0"]
    assert "HSA_XNACK=0" in run["rerun"]
    assert (finding["layer"], finding["symptom"]) == ("data", "wrong-data")
    for text in (finding["expected"], finding["observed"], run["rerun"]):
        assert text in outcome.stdout
    testcase = ElementTree.parse(outcome.out / "junit.xml").getroot()[0][0]
    assert (testcase.get("name"), testcase[0].tag) == (case.stem, "failure")

    again = subprocess.run(run["rerun"], shell=True, cwd=tmp_path, capture_output=True, text=True)
    assert again.returncode == FAILED
    assert finding["message"] in again.stdout
    assert "use-once" in again.stdout
    assert (tmp_path / "scratchcheck-results/results.json").exists()


@pytest.mark.skipif(os.path.exists("/dev/kfd"), reason="this machine has a GPU")
def test_without_a_gpu_it_says_how_to_simulate(scratchcheck: Scratchcheck) -> None:
    outcome = scratchcheck.run(code=NOTHING_RAN, env={"SCRATCHCHECK_REQUIRE_GPU": "0"})
    assert "--sim" in outcome.stderr
    assert outcome.runs == []
    scratchcheck.run("--require-gpu", code=BROKEN)


def test_a_skip_has_a_reason_and_is_no_pass(
    scratchcheck: Scratchcheck, write_case: WriteCase
) -> None:
    case = write_case("skips", ONE_LAUNCH + "needs: {async-reclaim: true}")
    outcome = scratchcheck.run(case, "--sim", "mi210", code=NOTHING_RAN)
    assert outcome.runs[0]["status"] == "skip"
    assert "async reclaim" in outcome.runs[0]["reason"]

    required = (case, "--sim", "mi210", "--require-gpu")
    scratchcheck.run(*required, code=BROKEN)
    scratchcheck.run(*required, "--part-of", "mi210", code=NOTHING_RAN)


def test_a_gpu_that_the_runtime_does_not_know_is_a_skip(
    scratchcheck: Scratchcheck, fetched_rocm: Callable[[str], Path]
) -> None:
    rocm = fetched_rocm("6.3.3")
    outcome = scratchcheck.run(
        "paths/displace", "--sim", "mi350x", "--rocm", rocm, code=NOTHING_RAN
    )
    assert "does not know gfx950" in outcome.runs[0]["reason"]


def test_ctest_chooses_the_agent_and_a_lone_library_is_the_one_loaded(
    scratchcheck: Scratchcheck, write_case: WriteCase, tmp_path: Path
) -> None:
    arguments = (write_case("one", ONE_LAUNCH), "--sim", "mi210+rx7900xtx")
    resource = {"CTEST_RESOURCE_GROUP_0_GPUS": "id:1,slots:1"}
    (first,) = scratchcheck.run(*arguments, env=resource).runs
    assert (first["gpu"], first["agent"], first["device"]["target"]) == ("rx7900xtx", 1, "gfx1100")
    scratchcheck.run(*arguments, "--agent", "2", code=BAD_INPUT)

    # Its dependencies go along, since a copy no longer finds them through its run path.
    installed = Path(first["runtime"]["hsa"]["path"])
    lone = tmp_path / "fresh build" / "libhsa-runtime64.so.1"
    lone.parent.mkdir()
    shutil.copy(installed, lone)
    for pattern in ("libdrm*", "libelf*", "libnuma*"):
        for library in installed.parent.glob(pattern):
            (lone.parent / library.name).symlink_to(library)
    (second,) = scratchcheck.run(*arguments, "--agent", "0", "--rocm", lone.parent).runs
    assert second["runtime"]["hsa"]["path"] == str(lone.resolve())
    assert second["runtime"]["hip"] == first["runtime"]["hip"]


@pytest.mark.skipif(os.path.exists("/dev/kfd"), reason="this machine has a GPU")
def test_without_sim_whatever_answers_is_treated_as_hardware(
    scratchcheck: Scratchcheck,
    write_case: WriteCase,
    write_launcher: Callable[[str], str],
    build_dir: Path,
    tmp_path: Path,
) -> None:
    # The supervisor cannot tell a card from an emulator that a launcher brings along.
    (tmp_path / "sim.so").symlink_to(build_dir / "lib/scratchcheck/preload/libscratchcheck-sim.so")
    launcher = write_launcher(f"""
        export LD_PRELOAD="./sim.so:$LD_PRELOAD" SCRATCHCHECK_SIM=mi210
        export SCRATCHCHECK_SIM_GPUS="{build_dir}/share/scratchcheck/gpus"
    """)
    plain = write_case("plain", ONE_LAUNCH)
    rough = write_case("rough", ONE_LAUNCH + "disruptive: true")
    careful = scratchcheck.run(
        plain, rough, "--launcher", launcher, env={"SCRATCHCHECK_DISRUPTIVE": "0"}
    )
    assert [(run["gpu"], run["simulated"], run["status"]) for run in careful.runs] == [
        ("gfx90a", False, "pass"),
        ("gfx90a", False, "skip"),
    ]
    assert "--disruptive" in careful.runs[1]["reason"]

    allowed = scratchcheck.run(plain, rough, "--launcher", launcher, "--disruptive", "-j2")
    first, second = map(allowed.facts, allowed.runs)
    assert first[-1]["ns"] < second[0]["ns"]

    measures = write_case(
        "weighs",
        """
        about: Free memory stays as it is.
        steps:
          - measure: {max-memory-growth: 1GiB}
            steps: [{launch: {frame: 0}}]
        """,
    )
    measured = scratchcheck.run(plain, measures, "--launcher", launcher, "-j2")
    first, second = map(measured.facts, measured.runs)
    assert first[-1]["ns"] < second[0]["ns"]
