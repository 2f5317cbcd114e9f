# SPDX-License-Identifier: MIT
"""hipMemset and hipMemcpy move the right bytes, by the runtime's own kernels or by SDMA."""

import pytest

ALL_RIGHT = "126 fills and copies are right"


@pytest.mark.parametrize(
    ("gpu", "sdma"),
    [("mi210", "1"), ("mi300x", "0"), ("rx6800:bar=small", "0"), ("rx7900xtx:bar=small", "1")],
)
def test_every_direction_moves_the_right_bytes(scratchcheck, build_dir, gpu, sdma):
    client = build_dir / "tests" / "copy-client"
    outcome = scratchcheck("trace", "--sim", gpu, "--", client, env={"HSA_ENABLE_SDMA": sdma})
    assert ALL_RIGHT in outcome.stdout


@pytest.mark.parametrize("release", ["6.0.2", "6.1.0", "6.4.3", "7.2.4"])
def test_so_do_the_kernels_of_each_release(scratchcheck, build_dir, fetched_rocm, release):
    client = build_dir / "tests" / "copy-client"
    outcome = scratchcheck(
        "trace", "--sim", "rx7900xtx", "--rocm", fetched_rocm(release), "--", client
    )
    assert ALL_RIGHT in outcome.stdout
