# SPDX-License-Identifier: MIT
"""`explain` on what HIP and ROCr print, as people paste it into a bug report."""

import gzip
import re
import subprocess
import textwrap

import pytest
from clients import ABORTED, MIB, Tracer, stencil
from program import BAD_INPUT, SOURCE_ROOT, Json, Scratchcheck

LOG = (SOURCE_ROOT / "tests/fuzz/seeds/clues/abort.log").read_text()
ABORT_LINE = next(line for line in LOG.splitlines() if "Aborting" in line)
NEEDED = 3411279872
# The launch that is refused is neither the first nor the last.
SCRIPT = f"launch=32,1 sync fill={32 * MIB} launch=4000,4000 launch=160,1 sync"


def explain(scratchcheck: Scratchcheck, text: str, *options: str) -> Json:
    (scratchcheck.folder / "pasted.txt").write_text(text)
    answer: Json = scratchcheck("explain", "pasted.txt", "--json", *options).json()
    return answer["explanations"][0]


def worst(answer: Json) -> tuple[object, ...]:
    keys = "cause", "kernel", "frame", "needed_bytes", "inferred"
    return tuple(answer["causes"][0][key] for key in keys)


@pytest.mark.parametrize("release", ["6.0.2", "6.1.0", "6.3.3", "6.4.3", "7.2.4"])
def test_each_releases_log_gives_the_answer_of_its_trace(scratchcheck, fetched_rocm, release):
    trace = Tracer(scratchcheck).hip(
        SCRIPT, "--rocm", fetched_rocm(release), env={"AMD_LOG_LEVEL": "5"}, code=None
    )
    answer = explain(scratchcheck, trace.outcome.stderr)
    # Whether it is certain depends on what else was logged before the abort.
    assert worst(answer)[:-1] == ("vram-exhausted", stencil(4000), 16016, NEEDED)
    assert worst(answer)[:-1] == worst(trace.explanation)[:-1]
    assert answer["causes"][0]["free_bytes"] == trace.worst["free_bytes"] // MIB * MIB
    assert any("--gpu" in note for note in answer["notes"])
    # The last remedy, a smaller grid, depends on the free bytes that the log rounds.
    [remedies] = explain(scratchcheck, trace.outcome.stderr, "--policy", release)["plan"]
    assert remedies[:-1] == trace.explanation["plan"][0][:-1]


def test_the_dump_of_rocm_7_needs_no_log_level(scratchcheck, fetched_rocm):
    trace = Tracer(scratchcheck).hip(SCRIPT, "--rocm", fetched_rocm("7.2.4"), code=None)
    answer = explain(scratchcheck, trace.outcome.stderr + trace.outcome.stdout, "--gpu", "mi210")
    assert worst(answer) == ("vram-exhausted", stencil(4000), 16016, NEEDED, False)


def test_a_logged_memory_fault_comes_first(scratchcheck):
    env = {"AMD_LOG_LEVEL": "5"}
    trace = Tracer(scratchcheck).hip("launch=wild,1,0x1000 sync", env=env, code=ABORTED)
    answer = explain(scratchcheck, trace.outcome.stderr, "--gpu", "mi210")
    fault = answer["incidents"][0]
    assert (fault["incident"], fault["address"]) == ("memory-fault", 0x1000)
    assert "wild(unsigned int), which has no scratch" in fault["text"]
    assert answer["conclusion"] == "unknown"


def each_line(form: str) -> str:
    return "".join(form.format(line) + "\n" for line in LOG.splitlines())


PASTES = {
    "quoted": f"It dies with\n> {ABORT_LINE[60:170]}\nLog:\n```\n{each_line('> {}')}```\nThanks",
    "prefixed": each_line("2026-03-01T10:00:00.1Z 12: [1,0]<stderr>:{}"),
    "coloured": each_line("\x1b[1;31m{}\x1b[0m"),
    "half-coloured": each_line("[31m{}[0m"),
    "from a web page": LOG.replace(" ", "\u00a0").replace("\n", "\r\n"),
    "wrapped": "\n".join(textwrap.fill(line, 100) for line in LOG.splitlines()),
    "without prefixes": re.sub(r"(?m)^.* us: +", "", LOG),
    "with its start lost": LOG[LOG.index("ShaderName : _Z7stencilILj4000") :],
}


@pytest.mark.parametrize("form", PASTES)
def test_how_a_log_was_pasted_makes_no_difference(scratchcheck, form):
    answer = explain(scratchcheck, PASTES[form], "--gpu", "mi210")
    assert worst(answer) == ("vram-exhausted", stencil(4000), 16016, NEEDED, False)
    assert answer["causes"][0]["free_bytes"] == 59 * MIB


def test_a_line_that_is_cut_anywhere_gives_no_wrong_figure(scratchcheck, tmp_path):
    lines = LOG.splitlines()
    for number, line in enumerate(lines):
        if "16016" in line or line == ABORT_LINE:
            for length in range(len(line)):
                cut = [*lines[:number], line[:length], *lines[number + 1 :]]
                (tmp_path / f"{number}-{length}.log").write_text("\n".join(cut))
    answers = scratchcheck("explain", tmp_path, "--gpu", "mi210", "--json").json()["explanations"]
    for answer in answers:
        assert answer["conclusion"] != "not-scratch"
        assert {kernel["frame"] for kernel in answer["kernels"]} <= {144, 656, 16016}
        assert {each.get("free_bytes") for each in answer["incidents"]} <= {None, 59 * MIB}
        assert {each["kernel"] for each in answer["causes"] if not each["inferred"]} <= {
            stencil(4000)
        }


@pytest.mark.parametrize(
    ("text", "conclusion", "mentions"),
    [
        (
            ABORT_LINE,
            "scratch-failure",
            ["59 MB", "probably scratch", "not known", "AMD_LOG_LEVEL"],
        ),
        (ABORT_LINE.replace("59 MB", "60000 MB"), "unknown", ["too many registers"]),
        (
            ABORT_LINE + " [host: n1, GPU index: 0, kernel: fill(float (&) [4])]",
            "scratch-failure",
            ["The launch was of fill(float (&) [4]), whose frame is not known"],
        ),
        (re.sub(r".*HWq.*\n", "", LOG), "scratch-failure", [f"after the launch of {stencil(160)}"]),
        (
            "Callback: Queue 0x7f00 aborting with error : HSA_STATUS_ERROR_EXCEPTION: An HSAIL",
            "unknown",
            ["stopped with an error: HSA_STATUS_ERROR_EXCEPTION."],
        ),
        (
            "Queue at 0x7f00 inactivated due to async error:\n\tHSA_STATUS_ERROR_OUT_OF_RESOURCES",
            "unknown",
            ["for lack of resources"],
        ),
        (
            "HW Exception by GPU node-1 (Agent handle: 0x1) reason :GPU Hang",
            "unknown",
            ["GPU Hang"],
        ),
    ],
)
def test_an_abort_without_a_packet_gets_what_can_be_said(scratchcheck, text, conclusion, mentions):
    answer = explain(scratchcheck, text)
    assert (answer["conclusion"], answer["causes"]) == (conclusion, [])
    for mention in mentions:
        assert mention in answer["incidents"][0]["text"]


def test_without_a_gpu_the_answer_asks_for_one(scratchcheck):
    answer = explain(scratchcheck, re.sub(r".*Gfx Major.*\n", "", LOG))
    assert (answer["conclusion"], answer["plan"]) == ("scratch-failure", [])
    assert any("--gpu" in note for note in answer["notes"])


def test_settings_that_a_log_lacks_can_be_given(scratchcheck):
    log = LOG.replace(ABORT_LINE, "")
    assert explain(scratchcheck, log)["conclusion"] == "scratch-slowdown"
    retained = explain(scratchcheck, log, "--env", "HSA_NO_SCRATCH_RECLAIM=1")
    assert (retained["conclusion"], retained["causes"]) == ("unknown", [])


def test_a_case_from_a_log_is_refused_in_the_same_way(scratchcheck):
    explain(scratchcheck, LOG, "--case", "replay.yaml")
    [run] = scratchcheck.run("replay.yaml", "--sim", "mi210").runs
    assert [row["path"] for row in run["launches"]] == ["primary", "refused"]


@pytest.mark.parametrize(
    ("contents", "look"),
    [
        (b"", "an empty file"),
        (b"\x7fELF\2\1\1\0", "compiled code"),
        (gzip.compress(LOG.encode(), mtime=0), "a compressed file"),
        (b"\x89PNG\r\n", "a picture"),
        (LOG.encode("utf-16"), "not UTF-8 text: save it as UTF-8"),
        (b"a.hip:3:1: remark: ScratchSize [bytes/lane]: 16\n", "'scratchcheck predict' reads"),
        (b"Dispatch_Id,Counter_Name\n", "give them to --counters"),
        (b":3:rocvirtual.cpp :3058: 1 us: ShaderName : add\n", "too low a level"),
        (
            b"hsa api call failure\nCall returned HSA_STATUS_ERROR_OUT_OF_RESOURCES",
            "not of a queue",
        ),
        (b"It crashes.\n", "text with no abort"),
    ],
)
def test_other_input_is_told_what_it_looks_like(scratchcheck, tmp_path, contents, look):
    (tmp_path / "input").write_bytes(contents)
    message = scratchcheck("explain", "input", code=BAD_INPUT).stderr
    assert look in message
    assert "explain takes a record" in message


def test_a_log_or_a_record_can_come_through_a_pipe(scratchcheck):
    record = (SOURCE_ROOT / "tests/fixtures/format-1/trace.jsonl").read_text()
    for text, cause in (LOG, "vram-exhausted"), (record, "limit-crossed"):
        command = [scratchcheck.path, "explain", "/dev/stdin"]
        done = subprocess.run(
            command, input=text, text=True, capture_output=True, timeout=60, check=True
        )
        assert cause in done.stdout


def test_a_log_over_the_limit_is_refused_unread(scratchcheck, tmp_path):
    with (tmp_path / "huge.log").open("wb") as log:
        log.truncate(513 * MIB)
    assert "limit of 512 MiB" in scratchcheck("explain", "huge.log", code=BAD_INPUT).stderr
