# Packs the suite once, runs that package on simulated and real GPUs, and merges the results.
name: Gate

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

env:
  SCRATCHCHECK_CTEST_OUT: ${{ github.workspace }}/results

jobs:
  package:
    runs-on: ubuntu-22.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - name: Build and pack
        run: |
          scripts/setup
          cmake --preset default -DBUILD_TESTING=OFF
          cmake --build build --parallel "$(nproc)" --target package
      - uses: actions/upload-artifact@v4
        with:
          name: package
          path: build/scratchcheck-*.tar.gz

  simulated:
    needs: package
    runs-on: ubuntu-22.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        rocm: [6.0.2, 6.1.0, 6.3.3]
        shard: [1, 2, 3]
    env:
      SCRATCHCHECK_CTEST_GPUS: all
      SCRATCHCHECK_ROCM: ${{ github.workspace }}/.toolchain/rocm-${{ matrix.rocm }}
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: scripts/fetch-runtime ${{ matrix.rocm }}
      - uses: actions/download-artifact@v4
        with:
          name: package
      - run: mkdir suite && tar -xf scratchcheck-*.tar.gz -C suite --strip-components 1
      - run: >-
          ctest --test-dir suite -L quick --no-tests=error --output-on-failure
          --parallel "$(nproc)" --tests-information ${{ matrix.shard }},,3
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: results-${{ matrix.rocm }}-${{ matrix.shard }}
          path: results

  # Set the repository variable HAS_GPU_RUNNER to true once a runner with these labels exists.
  # Pull requests never reach it, since they would run a stranger's code on it.
  hardware:
    needs: package
    if: vars.HAS_GPU_RUNNER == 'true' && github.event_name != 'pull_request'
    runs-on: [self-hosted, linux, amdgpu]
    timeout-minutes: 60
    env:
      SCRATCHCHECK_CTEST_GPUS: hardware
      SCRATCHCHECK_REQUIRE_GPU: "1"
    steps:
      - run: rm -rf suite results scratchcheck-*.tar.gz
      - uses: actions/download-artifact@v4
        with:
          name: package
      - run: mkdir suite && tar -xf scratchcheck-*.tar.gz -C suite --strip-components 1
      - run: suite/generate_resource_spec suite/gpus.json
      - run: >-
          ctest --test-dir suite -L standard --no-tests=error --output-on-failure
          --parallel "$(nproc)" --resource-spec-file "$PWD/suite/gpus.json"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: results-hardware
          path: results

  report:
    needs: [simulated, hardware]
    if: ${{ !cancelled() }}
    runs-on: ubuntu-22.04
    timeout-minutes: 10
    steps:
      - uses: actions/download-artifact@v4
      - run: mkdir suite && tar -xf package/*.tar.gz -C suite --strip-components 1
      - run: suite/bin/scratchcheck report results-* --markdown report.md --html report.html
      - if: ${{ !cancelled() }}
        run: cat report.md >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: report
          path: report.html
