# SPDX-License-Identifier: MIT
"""predict: on the files that people have."""

import gzip
import re
import struct
import subprocess
from pathlib import Path

import pytest
from kernel_files import bundle, compress, kpack, msgpack, offload_image, predict, remarks
from program import BAD_INPUT, DEADLINE_SECONDS, Json, Scratchcheck

DECLARATIONS = """
struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);
"""
FRAME = "volatile int words[WORDS]; words[out[0]] = 1; out[1] = words[out[2]];"
SOURCES = {
    "few.hip": DECLARATIONS
    + f"__attribute__((global)) void few(int *out) {{ {FRAME.replace('WORDS', '16')} }}",
    "many.hip": DECLARATIONS
    + f"__attribute__((global)) void many(int *out) {{ {FRAME.replace('WORDS', '1000')} }}"
    + "__attribute__((device, noinline)) int deep(int *p)"
    + "{ return *p ? deep(p + 1) ^ deep(p + 2) : 1; }"
    + "__attribute__((global)) void recurse(int *out) { *out = deep(out); }",
    "region.c": "void f(int *out) {\n#pragma omp target map(out[0:3])\n"
    + f"{{ {FRAME.replace('WORDS', '300')} }} }}",
}
LINK = ["-shared", "-nostdlib", "-fuse-ld=lld"]
BOTH_GPUS = ["--gpu", "mi210,rx7900xtx"]


class Compiler:
    def __init__(self, clang: Path, folder: Path) -> None:
        self.clang = clang
        self.folder = folder

    def tool(self, name: str, *arguments: str | Path) -> str:
        """Runs one that comes with this clang, and gives what it said."""
        program = self.clang.resolve().with_name(name) if name != "clang" else self.clang
        if not program.exists():
            pytest.skip(f"this clang has no {name}")
        done = subprocess.run(
            [program, *arguments],
            cwd=self.folder,
            capture_output=True,
            encoding="utf-8",
            timeout=DEADLINE_SECONDS,
        )
        if "unable to execute command" in done.stderr:
            pytest.skip("this clang lacks a tool for offloading")
        assert done.returncode == 0, done.stderr
        return done.stderr

    def __call__(self, *arguments: str | Path, targets: str = "gfx90a,gfx1100") -> str:
        options = ["-nogpuinc", "-nogpulib", "-no-hip-rt", "-O2", "-fPIC", "-Qunused-arguments"]
        return self.tool("clang", *options, f"--offload-arch={targets}", *arguments)


@pytest.fixture(scope="module")
def clang(build_dir: Path, tmp_path_factory: pytest.TempPathFactory) -> Compiler:
    cache = build_dir / "CMakeCache.txt"
    found = cache.exists() and re.search(
        r"SCRATCHCHECK_DEVICE_COMPILER:\w+=(.+)", cache.read_text()
    )
    if not found:
        pytest.skip("an installed tree has no compiler")
    compiler = Compiler(Path(found[1]), tmp_path_factory.mktemp("built"))
    for name, text in SOURCES.items():
        (compiler.folder / name).write_text(text)
    return compiler


@pytest.fixture(scope="module")
def build_log(clang: Compiler) -> str:
    """In colour, and for two targets. It leaves few.o, many.o and app.so."""
    options = ["-Rpass-analysis=kernel-resource-usage", "-fcolor-diagnostics"]
    log = clang("-c", *options, "few.hip", "many.hip")
    clang.tool("clang", *LINK, "few.o", "many.o", "-o", "app.so")
    return log


@pytest.fixture
def library(clang: Compiler, build_log: str) -> Path:
    return clang.folder / "app.so"


def without_files(launches: list[Json]) -> list[Json]:
    return [launch | {"file": None} for launch in launches]


def same_answer(scratchcheck: Scratchcheck, left: Path, right: str | Path) -> bool:
    answers = [without_files(predict(scratchcheck, *BOTH_GPUS, path)) for path in (left, right)]
    return answers[0] == answers[1]


def test_it_reads_a_library_that_clang_built(scratchcheck, clang, library):
    launches = predict(scratchcheck, *BOTH_GPUS, library)
    assert [(each["gpu"], each["kernel"], each["wave"], each["path"]) for each in launches] == [
        ("mi210", "few(int*)", 64, "primary"),
        ("mi210", "many(int*)", 64, "use-once"),
        ("mi210", "recurse(int*)", 64, "use-once"),
        ("rx7900xtx", "few(int*)", 32, "primary"),
        ("rx7900xtx", "many(int*)", 32, "use-once"),
        ("rx7900xtx", "recurse(int*)", 32, "primary"),
    ]
    assert 4000 <= launches[1]["frame"] <= 4016
    assert launches[2]["dynamic_stack"]
    missing = scratchcheck("predict", "--gpu", "mi300x", library, code=BAD_INPUT)
    assert "no code for gfx942, only for gfx1100, gfx90a" in missing.stderr
    assert (
        "has its own" in scratchcheck("predict", *BOTH_GPUS, "--wave", 64, library, code=2).stderr
    )

    clang(*LINK, "--offload-compress", "few.hip", "many.hip", "-o", "packed.so")
    assert same_answer(scratchcheck, library, clang.folder / "packed.so")


def test_a_static_archive_is_its_members(scratchcheck, clang, library, tmp_path):
    archive = tmp_path / "lib.a"
    clang.tool("llvm-ar", "rc", archive, "few.o", "region.c", "many.o")
    assert same_answer(scratchcheck, library, archive)

    whole = archive.read_bytes()
    for length in len(whole) - 100, whole.index(b"many.o/") + 20:
        archive.write_bytes(whole[:length])
        outcome = scratchcheck("predict", *BOTH_GPUS, archive, code=BAD_INPUT)
        assert "cut off or corrupt" in outcome.stderr


def test_a_folder_is_its_binaries_once_each(scratchcheck, clang, library, tmp_path):
    folder = tmp_path / "my build"
    (folder / "deep").mkdir(parents=True)
    (folder / "deep" / "few.o").write_bytes((clang.folder / "few.o").read_bytes())
    (folder / "libapp.so.1").symlink_to(library)
    (folder / "libapp.so").symlink_to("libapp.so.1")
    (folder / "dangling").symlink_to("nowhere")
    (folder / "loop").symlink_to(".")
    (folder / "host-only").symlink_to("/bin/sh")
    (folder / "notes.txt").write_text(remarks({"not_a_binary": 64}))
    (folder / "empty").touch()
    assert same_answer(scratchcheck, library, folder)
    files = [launch["file"] for launch in predict(scratchcheck, "--gpu", "mi210", "my build")]
    assert files == ["my build/deep/few.o", "my build/libapp.so", "my build/libapp.so"]

    (folder / "cut.so").write_bytes(library.read_bytes()[:5000])
    assert "cut.so: " in scratchcheck("predict", *BOTH_GPUS, folder, code=BAD_INPUT).stderr
    (tmp_path / "bare").mkdir()
    assert "no binary in this" in scratchcheck("predict", *BOTH_GPUS, "bare", code=BAD_INPUT).stderr


def test_bitcode_is_named_and_fails_a_check(scratchcheck, clang, library, tmp_path):
    clang("-c", "-fgpu-rdc", "few.hip", "-o", tmp_path / "rdc.o", targets="gfx90a")
    alone = scratchcheck("predict", "--gpu", "mi210", "rdc.o", code=BAD_INPUT)
    assert "rdc.o: its device code is bitcode" in alone.stderr

    (tmp_path / "app.so").symlink_to(library)
    assert "warning: ./rdc.o" in scratchcheck("predict", "--gpu", "mi210", ".").stderr
    check = scratchcheck("predict", "--gpu", "mi210", "--fail-on", "refused", ".", code=BAD_INPUT)
    assert "not every kernel can be checked" in check.stderr


def test_it_reads_an_openmp_library(scratchcheck, clang):
    clang("-fopenmp", "-c", "region.c")
    unresolved = ["-Xoffload-linker", "--unresolved-symbols=ignore-all"]
    clang("-fopenmp", *LINK, *unresolved, "region.o", "-o", "region.so")
    launches = predict(scratchcheck, *BOTH_GPUS, clang.folder / "region.so")
    assert [(launch["target"], launch["wave"]) for launch in launches] == [
        ("gfx90a", 64),
        ("gfx1100", 32),
    ]
    assert all("_f_l2" in each["symbol"] and each["fixed_frame"] >= 1200 for each in launches)
    unlinked = scratchcheck("predict", *BOTH_GPUS, clang.folder / "region.o", code=BAD_INPUT)
    assert "give the linked program" in unlinked.stderr


def test_a_library_is_followed_into_its_kpack_archives(scratchcheck, clang, code, tmp_path):
    root = tmp_path / "rocm [10]"
    for folder in "lib", ".kpack":
        (root / folder).mkdir(parents=True)
    paths = ["../.kpack/blas_@GFXARCH@.kpack"]
    (tmp_path / "ref").write_bytes(
        msgpack({"kpack_search_paths": paths, "kernel_name": "lib/a.so"})
    )
    (tmp_path / "a.s").write_text(
        f'.section .hip_fatbin,"a",@nobits\n.zero 64\n'
        f'.section .rocm_kpack_ref\n.incbin "{tmp_path}/ref"'
    )
    clang.tool("clang", "-c", tmp_path / "a.s", "-o", root / "lib" / "a.so")
    question = ["predict", "--gpu", "mi210", root / "lib" / "a.so"]
    assert "moved to ../.kpack/blas_" in scratchcheck(*question, code=BAD_INPUT).stderr

    unread = b"of another library or target"
    (root / ".kpack" / "blas_gfx1100.kpack").write_bytes(kpack({"lib/a.so#0": {"gfx1100": unread}}))
    assert "only for gfx1100" in scratchcheck(*question, code=BAD_INPUT).stderr
    contents = {"lib/a.so#0": {"gfx90a:xnack-": code}, "lib/a.so.2#0": {"gfx90a": unread}}
    (root / ".kpack" / "blas_gfx90a.kpack").write_bytes(kpack(contents))
    (tmp_path / "a.co").write_bytes(code)
    answers = [predict(scratchcheck, "--gpu", "mi210", path) for path in (question[-1], "a.co")]
    assert without_files(answers[0]) == without_files(answers[1]) != []


def plain(log: str) -> str:
    return re.sub("\x1b\\[[0-9;]*m", "", log)


def prefixed(log: str) -> str:
    lines = log.splitlines()
    return "".join(f"> #12 08:15:{n % 60:02}.{n}Z {line}\r\n" for n, line in enumerate(lines))


PASTES = {
    "in colour": lambda log: log,
    "plain": plain,
    "escapes lost": lambda log: log.replace("\x1b", ""),
    "escapes spelled": lambda log: log.replace("\x1b", "^["),
    "quoted from a build tool": prefixed,
    "in a report": lambda log: (
        f"\ufeffMy Function Name: Åsa\n```\n{plain(log).rstrip()}```\nThanks"
    ),
    "from the linker": lambda log: re.sub(r"(\S+) remark: ", r"remark: \1 ", plain(log)),
}


@pytest.mark.parametrize("paste", PASTES)
def test_remarks_give_the_answer_of_the_binary(scratchcheck, build_log, library, tmp_path, paste):
    (tmp_path / "log").write_text(PASTES[paste](build_log), encoding="utf-8", newline="")
    assert same_answer(scratchcheck, library, "log")
    assert not scratchcheck("predict", *BOTH_GPUS, "log").stderr


def test_remarks_can_be_piped_and_are_not_taken_for_another_family(scratchcheck, clang):
    log = clang(
        "-c",
        "-Rpass-analysis=kernel-resource-usage",
        "few.hip",
        "-o",
        "/dev/null",
        targets="gfx90a",
    )
    for gpu, code, text in ("mi210", 0, "few(int*)"), ("rx6800", BAD_INPUT, "not for gfx1030"):
        done = subprocess.run(
            [scratchcheck.path, "predict", "--gpu", gpu, "-"],
            input=log,
            capture_output=True,
            text=True,
            timeout=DEADLINE_SECONDS,
        )
        assert done.returncode == code
        assert text in done.stdout + done.stderr


def test_parallel_compilers_are_told_apart_by_their_source(scratchcheck, tmp_path):
    def interleaved(other_place: str) -> None:
        logs = remarks({"a": 64}), remarks({"b": 4000}, at=other_place)
        pairs = zip(*(log.splitlines(keepends=True) for log in logs), strict=True)
        (tmp_path / "log").write_text("".join(line for pair in pairs for line in pair))

    interleaved("other.hip:9:1")
    launches = predict(scratchcheck, "--gpu", "mi210", "log")
    assert [(launch["symbol"], launch["frame"]) for launch in launches] == [("a", 64), ("b", 4000)]
    interleaved("k.hip:9:1")
    outcome = scratchcheck("predict", "--gpu", "mi210", "log", code=BAD_INPUT)
    assert "log: line 2: the remarks from line 1 on lack a line, or are mixed" in outcome.stderr


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (remarks({"whole": 64, "cut": 16016}).split("016")[0], "line 4: this kernel has no Scr"),
        (remarks({"cut": 16016, "whole": 64}).split("\n", 1)[1], "line 1: the line with this"),
        (remarks({"whole": 64, "cut": 7}).replace(": 7 ", ": 16+max(f.size) "), "a plain number"),
        (remarks({"whole": 64}).rsplit("k.hip", 1)[0], "Dynamic Stack is missing"),
    ],
)
def test_remarks_cut_short_give_what_is_whole_and_fail_a_check(
    scratchcheck, tmp_path, text, warning
):
    (tmp_path / "log").write_text(text)
    outcome = scratchcheck("predict", "--json", "--gpu", "mi210", "log")
    assert [(each["symbol"], each["frame"]) for each in outcome.json()["launches"]] == [
        ("whole", 64)
    ]
    assert warning in outcome.stderr
    scratchcheck("predict", "--gpu", "mi210", "--fail-on", "refused", "log", code=BAD_INPUT)


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (
            gzip.compress(b"a log", mtime=0),
            "looks like a gzip file: unpack it. predict reads programs",
        ),
        (b"PK\x03\x04", "a zip file or a wheel"),
        (b"BC\xc0\xde", "LLVM bitcode"),
        (b"SQLite format 3\0", "for 'scratchcheck explain'"),
        (b"name" + bytes(253) + b"ustar", "a tar file"),
        (bytes(64), "binary data of an unknown kind"),
        (b"__global__ void kernel() {}", "source code"),
        (b"[2/9] Building HIP object\n", "text with no kernel in it. predict reads"),
        (remarks({"k": 64}).encode("utf-16"), "save it as UTF-8"),
        (b'{"format": 1, "policy": "6.3", "launches": [{"symbol": nul', "line 1: "),
    ],
)
def test_other_input_is_told_what_it_looks_like(scratchcheck, tmp_path, contents, message):
    (tmp_path / "other").write_bytes(contents)
    assert message in scratchcheck("predict", "--gpu", "mi210", "other", code=BAD_INPUT).stderr


def test_input_past_a_limit_is_refused(scratchcheck, tmp_path):
    for head, limit in (
        (b"text " * 1000, "256 MiB"),
        (b"KPAK" + struct.pack("<IQ", 1, 16), "16 MiB"),
    ):
        with (tmp_path / "huge").open("wb") as sparse:
            sparse.write(head)
            sparse.truncate(1 << 30)
        assert limit in scratchcheck("predict", "--gpu", "mi210", "huge", code=BAD_INPUT).stderr


@pytest.fixture
def code(build_dir: Path) -> bytes:
    return (build_dir / "share" / "scratchcheck" / "kernels" / "gfx90a.wave64.co").read_bytes()


def test_every_container_gives_the_same_kernels(
    scratchcheck: Scratchcheck, tmp_path: Path, code: bytes
) -> None:
    packed = [compress(bundle(code), version) for version in (2, 3)]
    answers = []
    packed += [kpack({"lib/a.so#0": {"gfx90a": code}}, compressed=on) for on in (True, False)]
    packed.append(offload_image([b"PTX for another maker's GPU", code]))
    for contents in (code, bundle(code), *packed, packed[0] + bytes(99) + bundle(code)):
        (tmp_path / "input").write_bytes(contents)
        answers.append(predict(scratchcheck, "--gpu", "gfx90a", "--stack", "2KiB", "input"))
    assert all(answer == answers[0] for answer in answers)
    assert {launch["frame"] for launch in answers[0] if launch["dynamic_stack"]} == {2048}


def test_a_compressed_bundle_of_version_1_is_refused_by_name(
    scratchcheck: Scratchcheck, tmp_path: Path, code: bytes
) -> None:
    (tmp_path / "old").write_bytes(compress(bundle(code), 1))
    outcome = scratchcheck("predict", "--gpu", "mi210", "old", code=BAD_INPUT)
    assert "old: a compressed bundle is of version 1; only versions 2 and 3" in outcome.stderr


def test_a_gate_does_not_pass_a_file_without_kernels(
    scratchcheck: Scratchcheck, tmp_path: Path, code: bytes
) -> None:
    (tmp_path / "full.co").write_bytes(code)
    (tmp_path / "empty.co").write_bytes(code.replace(b".kd\0", b".xx\0"))
    assert predict(scratchcheck, "--gpu", "mi210", "empty.co") == []
    for gpus in "mi210", "all":
        gate = ("predict", "--gpu", gpus, "--fail-on", "refused", "full.co")
        scratchcheck(*gate)
        outcome = scratchcheck(*gate, "empty.co", code=BAD_INPUT)
        assert "empty.co: it has no kernel" in outcome.stderr


def test_a_damaged_binary_gets_an_error_that_names_it(
    scratchcheck: Scratchcheck, tmp_path: Path, code: bytes
) -> None:
    packed = compress(bundle(code), 2)
    others = kpack({"a#0": {"gfx90a": code}}), offload_image([code])
    damaged = [
        whole[:length]
        for whole in (code, bundle(code), packed, Path("/bin/sh").read_bytes(), *others)
        for length in (0, 6, 30, 60, len(whole) // 2, len(whole) - 1)
    ]
    damaged.append(packed[:100] + bytes(100) + packed[200:])
    damaged.append(b"CCOB" + struct.pack("<HHQQQ", 3, 1, 64, 1 << 60, 0))
    damaged.append(b"KPAK" + struct.pack("<IQ", 1, 16) + b"\x91" * 100_000)
    damaged.append(
        others[0].replace(b"\xfd\xa0" + struct.pack("<I", len(code)), b"\xfd\xa0" + bytes(4))
    )
    for contents in damaged:
        (tmp_path / "damaged").write_bytes(contents)
        outcome = scratchcheck("predict", "--gpu", "mi210", "damaged", code=BAD_INPUT)
        assert outcome.stderr.startswith("scratchcheck: damaged: ")


@pytest.mark.parametrize("triple", ["amdgcn-amd-amdhsa-unknown", "amdgpu9.0a-amd-amdhsa-unknown"])
def test_a_bundle_may_spell_its_triple_in_a_newer_way(
    scratchcheck: Scratchcheck, build_dir: Path, tmp_path: Path, triple: str
) -> None:
    code = (build_dir / "tests/clients/gfx90a.co").read_bytes()
    (tmp_path / "old.hipfb").write_bytes(bundle(code))
    (tmp_path / "new.hipfb").write_bytes(bundle(code, f"hip-{triple}-gfx90a".encode()))
    old, new = (predict(scratchcheck, "--gpu", "mi210", f"{name}.hipfb") for name in ("old", "new"))
    assert [each["frame"] for each in new] == [each["frame"] for each in old] != []
