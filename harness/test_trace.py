# SPDX-License-Identifier: MIT
"""`trace` and the tap, on programs that know nothing of them."""

import re
import shlex
import shutil
import signal
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from clients import Tracer, stencil
from program import BAD_INPUT, BROKEN, DEADLINE_SECONDS, Scratchcheck
from releases import RELEASES

MIXED = "launch=32,4,0,2 launch=256,100 launch=32,4 sync"
MIXED_PATHS = ["primary", "reused", "use-once", "primary"]
# The version of AMD's extensions and the step of their table, as each release's headers have them.
INTERFACES = {
    "6.0.2": (0, 0, 0),
    "6.1.0": (1, 4, 1),
    "6.3.3": (1, 6, 4),
    "6.4.3": (1, 7, 5),
    "7.2.4": (1, 15, 8),
}


@pytest.fixture
def tracer(scratchcheck: Scratchcheck) -> Tracer:
    return Tracer(scratchcheck)


def test_output_and_exit_status_pass_through(tracer):
    trace = tracer.program(["sh", "-c", 'echo "$1"; echo aside >&2; exit 7', "sh", "a b"], code=7)
    assert trace.outcome.stdout == "a b\n"
    assert trace.outcome.stderr.startswith("aside\n")
    assert "--sim" in trace.outcome.stderr
    assert trace.explanation["conclusion"] == "unknown"
    assert trace.facts[-1]["exit_code"] == 7


def test_a_missing_gpu_can_be_required(tracer):
    tracer.program(["true"], "--require-gpu", code=BROKEN)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "name the program"),
        (["no-such-program"], "no such executable"),
        (["--skip-kernels", "true"], "need --sim"),
        (["--sim", "mi210,mi300x", "true"], "one machine"),
        (["--sim", "mi201", "true"], "did you mean"),
    ],
)
def test_a_mistake_is_named_before_anything_is_written(scratchcheck, arguments, cause):
    assert cause in scratchcheck("trace", *arguments, code=BAD_INPUT).stderr
    assert not list(scratchcheck.folder.iterdir())


def test_a_wrapper_script_works_under_a_runtime_with_its_own_loader(
    scratchcheck, tracer, fetched_rocm
):
    script = scratchcheck.folder / "wrapper script"
    script.write_text('#!/bin/sh\necho "once: $1" | cat; shift\n"$@" && exec env A=1 "$@"\n')
    script.chmod(0o755)
    rocm = fetched_rocm("6.4.3")
    command = [script, "a b", *tracer.hip_command("launch=256,4 sync")]
    trace = tracer.program(command, "--sim", "mi210", "--rocm", rocm)
    assert trace.outcome.stdout.count("once: a b") == 1
    loaded = [fact["path"] for fact in trace.facts if fact.get("library") == "hsa"]
    assert len(loaded) == 2 and all(Path(path).is_relative_to(rocm.resolve()) for path in loaded)


def test_a_program_with_a_run_path_into_such_a_runtime_starts(scratchcheck, fetched_rocm):
    rocm = fetched_rocm("6.4.3")
    if not shutil.which("cc"):
        pytest.skip("needs a C compiler on the PATH")
    command = ["cc", "-x", "c", "-", f"-Wl,--disable-new-dtags,-rpath,{rocm}/lib"]
    source = "int main(void) { return 3; }"
    subprocess.run(
        command,
        input=source,
        text=True,
        cwd=scratchcheck.folder,
        check=True,
        timeout=DEADLINE_SECONDS,
    )
    scratchcheck("trace", "--sim", "mi210", "--rocm", rocm, "./a.out", code=3)


def test_an_earlier_trace_is_kept(scratchcheck):
    scratchcheck("trace", "true")
    scratchcheck("trace", "false", code=1)
    folder = scratchcheck.folder / "scratchcheck-trace"
    assert '"command":"true"' in (folder / "trace.jsonl.1").read_text()
    assert "false, exited with 1" in scratchcheck("explain", folder).stdout


def test_the_timeout_ends_the_program_and_what_it_started(tracer):
    command = ["sh", "-c", "sleep 600 & echo $!; wait"]
    trace = tracer.program(command, "--timeout", "1s", code=124)
    assert trace.facts[-1]["timed_out"]
    assert not Path("/proc", trace.outcome.stdout.strip()).exists()


def test_a_signal_reaches_the_program_and_the_record_is_closed(scratchcheck):
    command = [scratchcheck.path, "trace", "sh", "-c", "echo up; exec sleep 600"]
    with subprocess.Popen(command, cwd=scratchcheck.folder, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"up\n"
        process.terminate()
        assert process.wait(timeout=60) == 128 + signal.SIGTERM
    assert "ended by signal 15" in scratchcheck("explain", "scratchcheck-trace").stdout


@pytest.mark.parametrize("release", RELEASES)
def test_every_release_is_traced(tracer, fetched_rocm, release):
    prefix = fetched_rocm(release)
    trace = tracer.hip(MIXED, "--rocm", prefix, "--dispatches")
    [runtime] = [fact for fact in trace.facts if fact["fact"] == "runtime"]
    assert Path(runtime["path"]).samefile(prefix / "lib" / "libhsa-runtime64.so.1")
    interface = (runtime["interface_major"], runtime["interface_minor"], runtime["table_step"])
    assert interface == INTERFACES.get(release, interface)
    assert re.fullmatch(re.escape(runtime["version"]) + r"-[\w.-]+", runtime["build"])
    assert trace.paths == (["unobserved"] * 4 if release == "6.0.2" else MIXED_PATHS)
    assert all("end_ns" in row for row in trace.dispatches)
    assert (trace.worst["cause"], trace.worst["kernel"]) == ("limit-crossed", stencil(256))
    assert trace.worst["inferred"] == (release == "6.0.2")


def test_a_forked_child_is_recorded_apart(tracer):
    trace = tracer.hip("fork load launch=32,4 sync fork=exit launch=32,4 sync")
    assert trace.paths == ["primary", "reused"] * 2
    assert len({row["pid"] for row in trace.dispatches}) == 2


def test_programs_that_a_script_starts_are_recorded(tracer, fetched_rocm):
    client = shlex.join(map(str, tracer.hip_command("launch=256,4 sync")))
    script = f"cd /; {client} & HSA_NO_SCRATCH_RECLAIM=1 {client}; wait"
    trace = tracer.program(["sh", "-c", script], "--sim", "mi210", "--rocm", fetched_rocm("6.3.3"))
    settings = {gpu["pid"]: gpu["settings"] for gpu in trace.explanation["gpus"]}
    assert {row["path"]: settings[row["pid"]] for row in trace.dispatches} == {
        "use-once": {},
        "primary": {"HSA_NO_SCRATCH_RECLAIM": "1"},
    }


@pytest.mark.parametrize("options", [[], ["--dispatches"]])
def test_threads_that_ring_one_queue_lose_no_packet(tracer, options):
    trace = tracer.hsa(*options, threads=6, launches=100)
    rows = trace.dispatches[:-1]
    assert [row["index"] for row in rows] == list(range(600))
    assert Counter(row["grid"][0] for row in rows) == dict.fromkeys(range(1, 7), 100)
    assert trace.paths[0] == "primary"
    assert set(trace.paths[1:]) == {"reused"}
    if options:
        launched = re.findall(r"thread (\d+) launched (\d+)", trace.outcome.stdout)
        recorded = {(str(row["thread"]), str(row["grid"][0])) for row in rows}
        assert recorded == set(launched)
        assert all("complete_ns" in row for row in trace.dispatches)


def test_the_call_that_can_undo_a_use_once_bit_is_recorded(tracer):
    facts = tracer.hip(MIXED).facts
    queues = [fact["queue"] for fact in facts if fact["fact"] == "queue-created"]
    calls = [(fact["queue"], fact["edge"]) for fact in facts if fact["fact"] == "queue-profiling"]
    assert calls
    assert calls == [(queue, edge) for queue in queues for edge in ("start", "end")]
    assert not any("still_use_once" in fact for fact in facts)


def test_a_runtime_that_is_started_again_is_tapped_again(tracer):
    trace = tracer.hsa("--dispatches", threads=1, launches=1, sessions=2)
    assert trace.paths == ["primary", "reused"] * 2
    assert len(trace.explanation["gpus"]) == 2


@pytest.mark.parametrize("intercepts", [False, True])
def test_another_tool_still_gets_its_events(tracer, intercepts):
    env = {"HSA_TOOLS_LIB": f'"{tracer.clients / "libother-tool.so"}"'}
    trace = tracer.hip(MIXED, env={**env, "OTHER_TOOL_INTERCEPTS": "1"} if intercepts else env)
    seen = re.findall(r"other tool: (\d+) bytes", trace.outcome.stderr)
    assert trace.paths == MIXED_PATHS
    assert seen == [str(row["bound_bytes"]) for row in trace.dispatches if row["bound_bytes"]]
    queues = [fact for fact in trace.facts if fact["fact"] == "queue-created"]
    assert {queue["intercepted"] for queue in queues} == {intercepts}


def test_skipping_kernels_shows_the_allocator_of_a_program_that_is_not_modelled(tracer):
    partial = tracer.hip("launch=exotic,4,0,2 launch=32,1 sync", code=BROKEN)
    [incident] = partial.explanation["incidents"]
    assert incident["text"].endswith("that it cannot run: exotic(unsigned int).")

    skipped = tracer.hip("launch=exotic,4 sync", "--skip-kernels")
    assert skipped.paths == ["use-once"]
    assert skipped.explanation["kernels_skipped"]
    assert "KERNELS SKIPPED" in skipped.outcome.stderr
    assert "Kernels were skipped" in tracer.scratchcheck("explain", skipped.folder).stdout


@pytest.mark.parametrize(("gpu", "waves_per_group"), [("mi210", 3), ("rx7900xtx", 5)])
def test_stopping_and_restarting_collection_keeps_each_exact_count(tracer, gpu, waves_per_group):
    # The first launch sleeps, so that the others are in flight when collection changes.
    script = (
        "launch=32,1,100000 add=64,40 stop add=16,10 start=waves add=33,11 start=wavez "
        "add=48,10 start=valu-instructions add=64,40 start= add=16,10 stop check"
    )
    trace = tracer.hip(script, "--counters", gpu=gpu)
    assert trace.outcome.stdout.splitlines() == [
        *["stop: 0", "start: 0", "start: 2", "start: 0", "start: 0", "stop: 0"],
        "6 sums are right",
    ]
    adds = trace.dispatches[1:]
    assert all(row["kernel"].startswith("vector_add(unsigned int*") for row in adds)
    assert [row["grid"][:2] for row in adds] == [[4, 4], [1, 1], [3, 2], [3, 1], [4, 4], [1, 1]]
    groups = [16, None, 6, 3, None, None]
    assert [row.get("waves") for row in adds] == [n and n * waves_per_group for n in groups]
    instructions = [row.get("valu_instructions") for row in adds]
    assert instructions == [instructions[0], None, None, None, instructions[0], None]
    assert instructions[0] % adds[0]["waves"] == 0 < instructions[0]

    assert ["complete_ns" in row for row in adds] == [True, False, True, True, True, True]
    for row in adds[:1] + adds[2:]:
        assert row["submit_ns"] <= row["begin_ns"] <= row["end_ns"] <= row["complete_ns"]
        assert row["thread"] == row["pid"]


def test_collection_calls_are_harmless_in_a_program_that_is_not_traced(tracer):
    done = subprocess.run([tracer.clients / "hip-client", "stop"], capture_output=True, check=True)
    assert done.stdout == b"stop: 1\n"


def test_run_records_the_same_and_its_folder_can_be_explained(scratchcheck, write_case):
    case = write_case("two", "about: Two.\nsteps: [{launch: {frame: 64, grid: 3, block: 128}}]")
    out = scratchcheck.run(case, "--sim", "mi210", "--counters").out
    [explanation] = scratchcheck("explain", out, "--json", "--dispatches").json()["explanations"]
    [row] = [row for row in explanation["dispatches"] if row["frame"]]
    assert (row["path"], row["waves"]) == ("primary", 6)
    assert row["begin_ns"] <= row["end_ns"]
