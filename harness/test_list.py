# SPDX-License-Identifier: MIT
"""Selecting cases, and what `list` says about good and bad ones."""

from collections.abc import Callable
from pathlib import Path

import pytest
from program import BAD_INPUT, ONE_LAUNCH, Argument, Scratchcheck

WriteCase = Callable[[str, str], Path]


def names(scratchcheck: Scratchcheck, *arguments: Argument) -> list[str]:
    return [case["name"] for case in scratchcheck("list", "--json", *arguments).json()["cases"]]


def test_every_case_makes_a_promise_of_one_sentence(scratchcheck: Scratchcheck) -> None:
    outcome = scratchcheck("list", "--json")
    assert outcome.stderr == ""
    assert len(outcome.json()["cases"]) > 100
    for case in outcome.json()["cases"]:
        assert case["about"].endswith(".") and ". " not in case["about"], case["name"]
        assert case["reference"] is None or case["reference"].startswith("https://")


def test_each_tier_includes_those_before_it(scratchcheck: Scratchcheck) -> None:
    quick, standard, comprehensive, full = (
        set(names(scratchcheck, "--tier", tier))
        for tier in ("quick", "standard", "comprehensive", "full")
    )
    assert set() < quick < standard < comprehensive < full


def test_selectors(scratchcheck: Scratchcheck) -> None:
    cells = ["boundaries/granule@wave=32", "boundaries/granule@wave=64"]
    assert names(scratchcheck, "Boundaries/Granule", "--tier", "quick") == cells
    assert names(scratchcheck, cells[1], "*/granule@*") == [cells[1], cells[0]]
    assert names(scratchcheck, "churn/") == ["churn/retained", "churn/use-once"]
    assert names(scratchcheck, "paths/d*", "--tier", "quick") == ["paths/displace"]


@pytest.mark.parametrize(
    ("selector", "message"),
    [
        ("paths/displase", "did you mean 'paths/displace'?"),
        ("granule", "did you mean 'boundaries/granule'?"),
        ("displase", "did you mean 'paths/displace'?"),
        ("presure", "did you mean 'pressure'?"),
        ("paths/displace.yaml", "did you mean 'paths/displace'?"),
        ("missing.yaml", "missing.yaml: No such file"),
        ("churn", "has no case in the quick tier"),
    ],
)
def test_a_selector_that_gives_nothing_is_an_error(
    scratchcheck: Scratchcheck, selector: str, message: str
) -> None:
    assert message in scratchcheck("list", selector, "--tier", "quick", code=BAD_INPUT).stderr


def test_own_folders_and_files(scratchcheck: Scratchcheck, tmp_path: Path) -> None:
    folder = tmp_path / "mes essais é"
    (folder / "deep").mkdir(parents=True)
    for name in ("deep/one.yaml", "one.YML", "notes.txt"):
        (folder / name).write_text(ONE_LAUNCH)
    assert names(scratchcheck, folder, folder / "one.YML") == ["deep/one", "one"]
    clash = scratchcheck("list", folder / "one.YML", folder / "deep/one.yaml", code=BAD_INPUT)
    assert "would both be called 'one'" in clash.stderr


def test_a_case_of_the_catalogue_keeps_its_name_when_given_by_path(
    scratchcheck: Scratchcheck, build_dir: Path
) -> None:
    area = build_dir / "share/scratchcheck/cases/churn"
    assert names(scratchcheck, area, area / "retained.yaml") == names(scratchcheck, "churn")


def test_a_matrix_warns_once_for_each_mistake(
    scratchcheck: Scratchcheck, write_case: WriteCase
) -> None:
    text = "about: x\nmatrix: {n: [1, 2]}\nenv: {HSA_SCRATCH_MEM: 1k}\nsteps: [copy: $n]\n"
    assert scratchcheck("list", write_case("twice", text)).stderr.count("warning") == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("about: x\nsteps: [{launch: small, expect: ','}]", "2: expect: ',' names no path"),
        (ONE_LAUNCH + "needs:\n  cus: 4\n  target: mi210", "5: target: 'mi210' is not a target"),
    ],
)
def test_a_mistake_gets_its_own_line(
    scratchcheck: Scratchcheck, write_case: WriteCase, text: str, message: str
) -> None:
    assert message in scratchcheck("list", write_case("wrong", text), code=BAD_INPUT).stderr


def test_a_file_name_stays_text(scratchcheck: Scratchcheck, write_case: WriteCase) -> None:
    case = write_case("\033[2J\udce9", ONE_LAUNCH)
    assert "\033" not in scratchcheck("list", case).stdout
    assert names(scratchcheck, case) == ["\033[2J\ufffd"]


def test_a_size_in_env_is_passed_with_a_warning(
    scratchcheck: Scratchcheck, write_case: WriteCase
) -> None:
    case = write_case("sized", ONE_LAUNCH + "env: {HSA_SCRATCH_SINGLE_LIMIT: 64MiB}\n")
    outcome = scratchcheck.run(case, "--sim", "mi210")
    assert f"{case}:3: warning: the runtime reads HSA_SCRATCH_SINGLE_LIMIT=64MiB as 64" in (
        outcome.stderr
    )
    assert outcome.runs[0]["launches"][0]["path"] == "use-once"


def test_a_case_as_windows_saves_it_gives_the_same_launches(
    scratchcheck: Scratchcheck, write_case: WriteCase, tmp_path: Path
) -> None:
    clean = write_case(
        "clean", "about: x\nsteps: [{launch: {frame: 16384, grid: engines+1}, expect: use-once}]\n"
    )
    saved = tmp_path / "saved.yaml"
    saved.write_bytes(
        b"\xef\xbb\xbfAbout: x \r\n\t\r\nSTEPS:\r\n"
        b"  - Launch: {Frame: 16 KiB, grid: Engines + 1}\t\r\n    Expect: USO\r\n\r\n"
    )
    first, second = (
        [(launch["frame"], launch["path"], launch["bound_bytes"]) for launch in run["launches"]]
        for run in scratchcheck.run(clean, saved, "--sim", "mi210").runs
    )
    assert first == second == [(16384, "use-once", 16 << 20)]
