# SPDX-License-Identifier: MIT
"""ROCm in the shapes that TheRock ships, made from a fetched release, and under WSL."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from program import BAD_INPUT, DEADLINE_SECONDS, FAILED

OWN_LIBRARY = re.compile(r"lib(amdhip64|hsa-runtime64|amd_comgr)\.so(.*)")
CASE = "paths/displace"


@pytest.fixture
def release(fetched_rocm) -> Path:
    return fetched_rocm("6.3.3")


def lay_out(release: Path, prefix: Path, *, with_links: bool) -> Path:
    """A wheel has each library under its soname alone. What they need stays where it is."""
    (prefix / "lib").mkdir(parents=True)
    for source in (release / "lib").glob("*.so*"):
        own = OWN_LIBRARY.fullmatch(source.name)
        if not own:
            (prefix / "lib" / source.name).symlink_to(source)
        elif with_links or re.fullmatch(r"\.\d+", own[2]):
            shutil.copy(source, prefix / "lib", follow_symlinks=not with_links)
    return prefix.resolve()


@pytest.fixture
def environment(release, tmp_path) -> Path:
    """A Python environment with the runtime wheel alone, for which `rocm-sdk path` fails."""
    folder = tmp_path / "my énv"
    lay_out(release, folder / "lib/python3.12/site-packages/_rocm_sdk_core", with_links=False)
    add_tool(folder / "bin", "echo 'ERROR: Could not load the rocm[devel] package' >&2; exit 1")
    return folder.resolve()


@pytest.fixture
def tarball(release, tmp_path) -> Path:
    return lay_out(release, tmp_path / "therock-dist", with_links=True)


def add_tool(folder: Path, script: str) -> None:
    folder.mkdir()
    (folder / "rocm-sdk").write_text(f"#!/bin/sh\n{script}\n", encoding="utf-8")
    (folder / "rocm-sdk").chmod(0o755)


def activated(folder: Path) -> dict[str, str]:
    return {"PATH": f"{folder}:{os.environ['PATH']}", "ROCM_PATH": "", "SCRATCHCHECK_ROCM": ""}


def assert_passed_under(prefix: Path, runs: list[dict]) -> None:
    runs = [run for run in runs if run["status"] != "skip"]
    assert {run["status"] for run in runs} == {"pass"}
    loaded = [Path(run["runtime"][name]["path"]) for run in runs for name in ("hsa", "hip")]
    assert all(path.is_relative_to(prefix) for path in loaded)


def test_the_active_python_environment_runs_the_quick_tier(scratchcheck, environment):
    outcome = scratchcheck.run("--sim", "mi210", env=activated(environment / "bin"))
    assert_passed_under(environment, outcome.runs)
    assert "warning" not in outcome.stderr


def test_an_unpacked_tarball_runs_the_quick_tier(scratchcheck, tarball):
    assert_passed_under(tarball, scratchcheck.run("--sim", "mi210", "--rocm", tarball).runs)


def test_an_environment_can_be_named(scratchcheck, environment):
    outcome = scratchcheck.run(CASE, "--sim", "mi210", "--rocm", environment)
    assert_passed_under(environment, outcome.runs)

    shutil.rmtree(environment / "lib")
    outcome = scratchcheck.run(CASE, "--sim", "mi210", "--rocm", environment, code=BAD_INPUT)
    assert "holds no libhsa-runtime64.so" in outcome.stderr


def test_a_shim_of_rocm_sdk_is_asked_but_rocm_path_comes_first(
    scratchcheck, tarball, release, tmp_path
):
    add_tool(tmp_path / "shims", f"echo '{tarball}'")
    env = activated(tmp_path / "shims")
    assert_passed_under(tarball, scratchcheck.run(CASE, "--sim", "mi210", env=env).runs)
    env["ROCM_PATH"] = str(release)
    assert_passed_under(release.resolve(), scratchcheck.run(CASE, "--sim", "mi210", env=env).runs)


def test_a_broken_environment_is_passed_over_aloud(scratchcheck, tmp_path):
    add_tool(tmp_path / "shims", "echo 'No module named rocm_sdk' >&2; exit 1")
    outcome = scratchcheck.run(CASE, "--sim", "mi210", env=activated(tmp_path / "shims"))
    assert re.search("warning: not using .*rocm-sdk: .*No module named rocm_sdk", outcome.stderr)


@pytest.mark.skipif(not shutil.which("ctest"), reason="ctest is not on the PATH")
def test_the_therock_component_tests_the_prefix_that_holds_it(build_dir, tarball):
    if not (build_dir / "CMakeCache.txt").exists():
        pytest.skip("--build-dir is an installed tree")

    def call(*command, **env) -> subprocess.CompletedProcess[str]:
        ours = ("SCRATCHCHECK_CTEST_", "SCRATCHCHECK_ROCM", "SCRATCHCHECK_REQUIRE_GPU")
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(ours)}
        return subprocess.run(
            command, env=inherited | env, capture_output=True, text=True, timeout=DEADLINE_SECONDS
        )

    installed = call("cmake", "--install", build_dir, "--component", "therock", "--prefix", tarball)
    assert installed.returncode == 0, installed.stderr
    assert sorted(path.name for path in tarball.iterdir()) == ["bin", "lib"]
    component = tarball / "bin" / "scratchcheck"
    assert os.access(component / "generate_resource_spec", os.X_OK)

    ctest = ["ctest", "--test-dir", component, "-L", "^quick$", "-R", CASE, "--no-tests=error"]
    done = call(*ctest, SCRATCHCHECK_CTEST_GPUS="mi210")
    assert done.returncode == 0, done.stdout + done.stderr
    [results] = component.glob("scratchcheck-results/**/results.json")
    assert_passed_under(tarball, json.loads(results.read_text(encoding="utf-8"))["runs"])

    without_gpu = call(*ctest, ROCR_VISIBLE_DEVICES="")
    assert without_gpu.returncode != 0
    assert "SCRATCHCHECK_REQUIRE_GPU is set" in without_gpu.stderr


def test_under_wsl_the_data_is_judged_and_the_rest_is_said_not_to_be(
    scratchcheck, build_dir, write_launcher, tmp_path
):
    """The runtime and its GPU are the usual ones. Only the sign of WSL is added."""
    windows = build_dir / "tests" / "clients" / "libdxcore.so"
    if not windows.exists():
        pytest.skip("--build-dir is an installed tree")
    launcher = write_launcher(f"LD_PRELOAD=$LD_PRELOAD:{shutil.copy(windows, tmp_path)}")
    wsl = ["--sim", "mi210", "--launcher", launcher]

    outcome = scratchcheck.run(CASE, "queues/request-ids", *wsl)
    runs = {run["case"]: run for run in outcome.runs}
    assert runs[CASE]["status"] == "pass"
    assert {launch["path"] for launch in runs[CASE]["launches"]} == {"unobserved"}
    assert "scratch events" in runs["queues/request-ids"]["reason"]
    assert "under WSL" in outcome.stdout and "were not judged" in outcome.stdout

    corrupted = scratchcheck.run("kernels/neighbours", *wsl, "--inject", "flip-bit", code=FAILED)
    assert corrupted.symptoms == {"wrong-data"}
