# SPDX-License-Identifier: MIT
"""`explain`: each cause is provoked in the real runtime, and its remedy is then tried there."""

import json
import re

import pytest
from clients import ABORTED, MIB, Trace, Tracer, advised, stencil
from program import BAD_INPUT, SOURCE_ROOT, Scratchcheck

FIXTURES = SOURCE_ROOT / "tests" / "fixtures" / "format-1"
RECORD = FIXTURES / "trace.jsonl"

CHURN = "launch=32,4 launch=256,100,0,3 launch=32,4 sync"
FOUR_QUEUES = " ".join(f"stream={n} launch=160,4 sync" for n in range(1, 5)) + " launch=160,4 sync"
# The first launch sleeps in its share of the pool while the second asks for its own.
TWO_AT_ONCE = (
    "stream=1 launch=32,1 stream=2 launch=32,1 sync "
    "launch=4000,16,200000 stream=1 launch=4000,16 sync"
)
SMALL_POOL = {
    "HSA_MAX_QUEUES": "1",
    "HSA_SCRATCH_MEM": "128",
    "HSA_SCRATCH_SINGLE_LIMIT": "1048576",
}


@pytest.fixture
def tracer(scratchcheck: Scratchcheck) -> Tracer:
    return Tracer(scratchcheck)


def bytes_kept(trace: Trace) -> int:
    """What the simulated GPU saw in the queues' registers when the program ended."""
    bindings = [fact for fact in trace.facts if fact["fact"] == "binding"]
    granted = {fact["address"]: fact for fact in bindings if fact["change"] == "granted"}
    return sum(fact["bytes"] for fact in granted.values() if not fact["use_once"])


@pytest.mark.parametrize(
    ("gpu", "script", "env", "cause", "words", "variable"),
    [
        ("mi210", CHURN, {}, "limit-crossed", 256, "HSA_SCRATCH_SINGLE_LIMIT"),
        ("mi210", "launch=4000,8,0,3 sync", {}, "limit-crossed", 4000, "HSA_NO_SCRATCH_RECLAIM"),
        ("mi210", FOUR_QUEUES, {}, "pool-share", 160, "HSA_NO_SCRATCH_RECLAIM"),
        ("rx7900xtx", CHURN, {"HSA_SCRATCH_MEM": "16"}, "pool-share", 256, "HSA_SCRATCH_MEM"),
    ],
)
def test_use_once_kernels_are_named_and_the_advice_does_what_it_says(
    tracer, gpu, script, env, cause, words, variable
):
    before = tracer.hip(script, gpu=gpu, env=env)
    assert before.explanation["conclusion"] == "scratch-slowdown"
    assert [found for found in before.causes if found[0] != "displaced"] == [
        (cause, stencil(words))
    ]
    remedy = before.worst["remedies"][0]
    assert list(remedy["env"]) == [variable]

    after = tracer.hip(script, gpu=gpu, env=advised(remedy, env))
    assert set(after.paths) == {"primary", "reused"}
    assert after.paths.count("primary") == remedy["allocations"]
    assert f"({bytes_kept(after)} bytes) retained" in remedy["text"]
    assert after.explanation["summary"].startswith("Scratch is not the cause")


def test_the_advised_limit_is_exact_and_the_displaced_kernel_is_told_by_whom(tracer):
    trace = tracer.hip(CHURN)
    displaced = trace.explanation["causes"][1]
    assert (displaced["cause"], displaced["kernel"]) == ("displaced", stencil(32))
    assert displaced["displaced_by"] == stencil(256)

    [(name, value)] = trace.worst["remedies"][0]["env"].items()
    assert "use-once" in tracer.hip(CHURN, env={name: str(int(value) - 1)}).paths


def test_with_async_reclaim_the_advice_names_its_limit(tracer, fetched_rocm):
    options = ["--rocm", fetched_rocm("6.4.3")]
    env = {"HSA_SCRATCH_SINGLE_LIMIT_ASYNC": "200MiB"}
    before = tracer.hip("launch=256,8,0,2 sync", *options, gpu="mi300x", env=env)
    assert any("200MiB" in note for note in before.explanation["notes"])
    remedy = before.worst["remedies"][0]
    assert list(remedy["env"]) == list(env)
    after = tracer.hip("launch=256,8,0,2 sync", *options, gpu="mi300x", env=advised(remedy))
    assert after.paths == ["primary", "reused"]


def test_an_abort_for_lack_of_memory_gets_the_kernel_and_both_byte_counts(tracer):
    script = "launch=32,1 sync fill={leave} launch=4000,{groups} sync"
    # The runtime has no way to run 200 groups on fewer waves than there are CUs.
    trace = tracer.hip(script.format(leave=32 * MIB, groups=200), code=ABORTED)
    assert trace.explanation["conclusion"] == "scratch-failure"
    cause = trace.worst
    assert (cause["cause"], cause["kernel"]) == ("vram-exhausted", stencil(4000))
    [attempt] = [fact for fact in trace.facts if fact.get("failed")]
    assert cause["needed_bytes"] == attempt["bytes"]
    assert 32 * MIB <= cause["free_bytes"] < cause["needed_bytes"]
    text = " ".join(tracer.scratchcheck("explain", trace.folder).stdout.split())
    for part in stencil(4000), f"({cause['needed_bytes']} bytes)", f"({cause['free_bytes']} bytes)":
        assert part in text

    tracer.scratchcheck("explain", trace.folder, "--case", "replay.yaml")
    [replay] = tracer.scratchcheck.run("replay.yaml", "--sim", "mi210").runs
    assert [row["path"] for row in replay["launches"]] == trace.paths == ["primary", "refused"]

    leave, reserve, split = cause["remedies"]
    groups = re.search(r"at most (\d+) work-groups", split["text"])[1]
    for retry in (
        tracer.hip(script.format(leave=leave["vram_bytes"], groups=200)),
        tracer.hip(script.format(leave=32 * MIB, groups=200), env=advised(reserve)),
        tracer.hip(script.format(leave=32 * MIB, groups=groups)),
    ):
        assert retry.paths[-1] == "use-once"


def test_a_cut_in_occupancy_is_told_from_a_full_grant(tracer):
    trace = tracer.hip(f"launch=32,1 sync fill={300 * MIB} launch=4000,1000 sync", "--skip-kernels")
    assert trace.paths[-1] == "reduced"
    assert trace.causes == [("occupancy-cut", stencil(4000))]
    assert "instead of 1000" in trace.worst["text"]
    assert trace.dispatches[-1]["bound_bytes"] <= trace.worst["free_bytes"]


def test_two_queues_that_exhaust_the_pool_get_a_way_out(tracer):
    trace = tracer.hip(TWO_AT_ONCE, env=SMALL_POOL, code=ABORTED)
    assert trace.causes[0] == ("pool-exhausted", stencil(4000))
    assert trace.worst["free_bytes"] > trace.worst["needed_bytes"]
    full_pool = trace.worst["remedies"][0]
    assert full_pool["env"] == {"HSA_SCRATCH_MEM": None, "HSA_MAX_QUEUES": None}
    assert (
        tracer.hip(TWO_AT_ONCE, env=advised(full_pool, SMALL_POOL)).paths[-2:] == ["use-once"] * 2
    )


def test_a_stack_that_is_too_small_is_named_with_a_limit_to_try(tracer):
    trace = tracer.hip("launch=recurse,1,12 sync", code=ABORTED)
    assert trace.causes[0] == ("stack-too-small", "recurse(unsigned int)")
    assert "request-unanswered" not in dict(trace.causes)
    limit = re.search(r"hipLimitStackSize, (\d+)", trace.worst["remedies"][0]["text"])[1]
    after = tracer.hip(f"stack={limit} launch=recurse,1,12 sync")
    assert "stack-too-small" not in dict(after.causes)
    assert after.dispatches[0]["bound_bytes"] == trace.worst["remedies"][0]["vram_bytes"]


def test_a_stack_is_never_advised_down(tracer):
    script = "stack=2048 launch=recurse,4,8,3 sync"
    trace = tracer.hip(script)
    [[remedy]] = trace.explanation["plan"]
    assert set(tracer.hip(script, env=advised(remedy)).paths) == {"primary", "reused"}


def test_no_setting_is_advised_that_cannot_serve_all_queues(tracer):
    streams = [f"stream={n} launch=256,4,0,5 launch=4000,4,0,5" for n in range(1, 5)]
    trace = tracer.hip(" ".join([*streams, "sync"]), "--skip-kernels")
    [[remedy]] = trace.explanation["plan"]
    assert (remedy["env"], remedy["frame"]) == ({}, 624)
    assert all(cause["remedies"] == [remedy] for cause in trace.explanation["causes"])


def test_a_memory_fault_comes_first_with_its_place(tracer):
    trace = tracer.hip("launch=32,1 sync launch=wild,1,0x1000 sync", code=ABORTED)
    fault = trace.explanation["incidents"][0]
    assert (fault["incident"], fault["address"], fault["place"]) == ("memory-fault", 0x1000, "far")
    assert fault["kernel"] == "wild(unsigned int)"
    assert trace.explanation["conclusion"] == "unknown"
    assert trace.explanation["summary"].startswith("The GPU had a memory fault at 0x1000")
    text = tracer.scratchcheck("explain", trace.folder).stdout
    assert text.index("memory-fault") < text.index("stencil")


def test_only_the_whole_of_a_trace_clears_scratch(tracer, tmp_path):
    trace = tracer.hip("launch=32,4,0,2 sync")
    assert trace.explanation["conclusion"] == "not-scratch"
    skipped = tracer.hip("launch=32,4,0,2 sync", "--skip-kernels")
    assert skipped.explanation["conclusion"] == "unknown"
    (tmp_path / "cut").mkdir()
    lines = [json.dumps(fact) + "\n" for fact in trace.facts]
    for count in range(1, len(lines)):
        (tmp_path / "cut" / f"{count}.jsonl").write_text("".join(lines[:count]))
    answers = tracer.scratchcheck("explain", "cut", "--json").json()["explanations"]
    assert len(answers) == len(lines) - 1
    assert {(each["conclusion"], each["incidents"][0]["incident"]) for each in answers} == {
        ("unknown", "cut-off")
    }


def test_a_failure_that_scratch_had_no_part_in_is_said_to_be_so(tracer):
    trace = tracer.hip("launch=32,4,0,5 sync exit=3", code=3)
    assert trace.explanation["conclusion"] == "not-scratch"
    assert not trace.causes


@pytest.mark.parametrize(
    ("gpu", "script", "env"),
    [
        (
            "mi210",
            "launch=32,4 " + "launch=256,9000 launch=32,4,0,2 " * 3 + "sync " + FOUR_QUEUES,
            {},
        ),
        ("rx7900xtx", CHURN + " launch=4000,3 sync", {"HSA_SCRATCH_SINGLE_LIMIT": "50000000"}),
    ],
)
def test_a_replayed_case_takes_the_same_paths_and_sizes(tracer, scratchcheck, gpu, script, env):
    trace = tracer.hip(script, "--skip-kernels", gpu=gpu, env=env)
    scratchcheck("explain", trace.folder, "--case", "replay.yaml")
    case = (scratchcheck.folder / "replay.yaml").read_text()
    assert "stencil" not in case
    assert "repeat" in case

    [run] = scratchcheck.run("replay.yaml", "--sim", gpu).runs
    assert run["status"] == "pass"
    assert [(row["frame"], row["path"], row["bound_bytes"]) for row in run["launches"]] == [
        (row["frame"], row["path"], row["bound_bytes"]) for row in trace.dispatches
    ]


def test_the_perfetto_timeline_has_each_kernel_request_and_total(scratchcheck):
    answer = scratchcheck("explain", RECORD, "--perfetto", "out.json", "--json", "--dispatches")
    dispatches = answer.json()["explanations"][0]["dispatches"]
    events = json.loads((scratchcheck.folder / "out.json").read_text())["traceEvents"]
    tracks = {
        event["tid"]: event["args"]["name"] for event in events if event["name"] == "thread_name"
    }
    slices = [event for event in events if event["ph"] == "X"]

    kernels = [event for event in slices if tracks[event["tid"]].endswith("kernels")]
    assert [event["name"] for event in kernels] == [row["kernel"] for row in dispatches]
    assert kernels[0]["dur"] == (dispatches[0]["end_ns"] - dispatches[0]["begin_ns"]) / 1000
    grants = [row["bound_bytes"] for row in dispatches if row["bound_bytes"]]
    assert [event["args"]["bytes"] for event in slices if event["name"] == "alloc"] == grants
    held = [event["args"]["bytes"] for event in events if event["ph"] == "C"]
    assert held == [grants[0], grants[1], 0, grants[2], 0]


def test_scratch_that_a_queue_is_created_with_is_held_for_its_life(scratchcheck):
    gpu = {"target": "gfx90a", "cus": 104, "engines": 8, "slots_per_cu": 32, "wave": 64}
    initial = {"initial": True, "tmpring_size": 1, "descriptor": [0, 0, MIB, 0]}
    facts = [
        {"fact": "header", "format": 1, "origin": "trace"},
        {"fact": "runtime", "library": "hsa", "version": "1.18.0", "has_events": True},
        {"fact": "agent", "agent": 0, **gpu},
        {"fact": "queue-created", "queue": 1, "agent": 0, "frame": 64, "ns": 3000},
        {"fact": "queue-scratch", "queue": 1, **initial},
        {"fact": "queue-destroyed", "queue": 1, "edge": "end", "ns": 7000},
        {"fact": "end"},
    ]
    (scratchcheck.folder / "in.jsonl").write_text("".join(f"{json.dumps(f)}\n" for f in facts))
    scratchcheck("explain", "in.jsonl", "--perfetto", "out.json")
    events = json.loads((scratchcheck.folder / "out.json").read_text())["traceEvents"]
    held = [(event["ts"], event["args"]["bytes"]) for event in events if event["ph"] == "C"]
    assert held == [(3, MIB), (7, 0)]


def test_a_format_1_trace_is_still_explained(scratchcheck):
    text = scratchcheck("explain", RECORD).stdout
    assert "HSA_SCRATCH_SINGLE_LIMIT=221511680" in text
    assert "simulated" in text


def test_a_cut_off_record_is_explained_and_a_corrupt_one_is_located(scratchcheck, tmp_path):
    whole = RECORD.read_bytes()
    (tmp_path / "cut.jsonl").write_bytes(whole[:-30])
    assert "cut off" in scratchcheck("explain", "cut.jsonl").stdout

    lines = whole.splitlines(keepends=True)
    (tmp_path / "bad.jsonl").write_bytes(
        b"".join([*lines[:3], lines[3][:20] + b"\0\n", *lines[4:]])
    )
    outcome = scratchcheck("explain", tmp_path, code=BAD_INPUT)
    assert "bad.jsonl:4: the line " in outcome.stderr
    assert "cut.jsonl" in outcome.stdout


def test_a_results_folder_is_explained_without_its_journal_and_earlier_runs(scratchcheck, tmp_path):
    for name in "records/now.JSONL", "earlier/1/records/before.jsonl":
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_bytes(RECORD.read_bytes())
    (tmp_path / "results.json").write_text("{}")
    (tmp_path / "journal.jsonl").write_text("{}\n")

    def files(folder):
        return [
            each["file"]
            for each in scratchcheck("explain", folder, "--json").json()["explanations"]
        ]

    assert files(".") == ["./records/now.JSONL"]
    assert files("earlier") == ["earlier/1/records/before.jsonl"]


def test_scratch_is_not_cleared_when_its_events_were_not_understood(scratchcheck, tmp_path):
    (tmp_path / "newer.jsonl").write_text(RECORD.read_text().replace('"event"', '"newer"'))
    [answer] = scratchcheck("explain", "newer.jsonl", "--json").json()["explanations"]
    assert answer["conclusion"] == "unknown"


def test_a_kernel_name_stays_text(scratchcheck, tmp_path):
    name = json.dumps('\x1b[2J"%s')[1:-1]
    (tmp_path / "odd.jsonl").write_text(RECORD.read_text().replace("_Z7stencilILj256EEvj", name))
    assert (
        "\x1b"
        not in scratchcheck("explain", "odd.jsonl", "--dispatches", "--perfetto", "out").stdout
    )
    events = json.loads((tmp_path / "out").read_text())["traceEvents"]
    assert '\x1b[2J"%s' in {event["name"] for event in events}


def test_a_programs_arguments_stay_out_of_every_answer_and_export(scratchcheck, tmp_path):
    header, *facts = RECORD.read_text().splitlines()
    secret = json.dumps({**json.loads(header), "command": "env KEY=hunter2 ./app --token hunter2"})
    (tmp_path / "secret.jsonl").write_text("\n".join([secret, *facts, ""]))
    for form in [], ["--json"]:
        exports = ["--dispatches", "--perfetto", "out.json", "--case", "out.yaml"]
        outcome = scratchcheck("explain", "secret.jsonl", *exports, *form)
        assert "hip-client" in outcome.stdout
        written = [(tmp_path / name).read_text() for name in ("out.json", "out.yaml")]
        assert not any("hunter2" in text for text in (outcome.stdout, outcome.stderr, *written))


def test_an_export_never_replaces_the_record(scratchcheck, tmp_path):
    (tmp_path / "only.jsonl").write_bytes(RECORD.read_bytes())
    scratchcheck("explain", "only.jsonl", "--perfetto", "./only.jsonl", code=BAD_INPUT)
    assert (tmp_path / "only.jsonl").read_bytes() == RECORD.read_bytes()


@pytest.mark.parametrize("name", ["scratch.csv", "scratch.json", "scratch-without-sizes.csv"])
def test_a_rocprofv3_trace_is_summed_up_with_what_it_cannot_tell(scratchcheck, name):
    path = SOURCE_ROOT / "tests" / "fuzz" / "seeds" / "clues" / name
    [answer] = scratchcheck("explain", path, "--json").json()["explanations"]
    sizes = {} if "without" in name else {"bound_bytes": 30670848}
    counts = {"retained": 2, "use_once": 1, "alternate": 0, "displaced": 1, "frees": 2}
    assert answer["queues"] == [
        {"agent_id": "Agent 2", "queue": 1, **counts, "reclaims": 0, "stall_ns": 920000, **sizes}
    ]
    text = scratchcheck("explain", path).stdout
    assert "cannot tell which kernel" in text
    assert ("no sizes" in text) == (not sizes)


@pytest.mark.parametrize("name", ["counters.csv", "counters.json"])
def test_counters_of_rocprofv3_join_the_dispatches_of_a_record(scratchcheck, name):
    path = SOURCE_ROOT / "tests" / "fuzz" / "seeds" / "rocprof_counters" / name
    [answer] = scratchcheck("explain", RECORD, "--counters", path, "--json").json()["explanations"]
    counters = [(row.get("waves"), row.get("valu_instructions")) for row in answer["dispatches"]]
    assert counters == [(4, 8), (4, 9), (100, None), (None, None)]
