# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Installs conda-forge packages with whichever conda tool the machine has.

conda_advice="install micromamba, mamba or conda"

conda_tool() {
    local tool
    for tool in micromamba mamba conda "${MAMBA_EXE:-}" "${CONDA_EXE:-}"; do
        command -v "$tool" && return
    done
    return 1
}

# conda_install PREFIX SPEC...
conda_install() {
    local prefix=$1 tool
    shift
    tool=$(conda_tool) || die "$conda_advice, to get $* from conda-forge"
    # An empty history makes the folder an environment, so one command both starts and resumes.
    mkdir -p "$prefix/conda-meta"
    touch "$prefix/conda-meta/history"
    quietly "$tool" install --yes --quiet --prefix "$prefix" \
        --override-channels --channel conda-forge "$@" ||
        die "${tool##*/} could not install $*; run this again to resume"
}
