about: HSA_SCRATCH_SINGLE_LIMIT at zero, ordinary and out-of-range values changes paths, never data.
reference: https://github.com/LLNL/RAJAPerf/blob/9af20b3f/scripts/lc-builds/toss4_cray-mpich_amdclang.sh
tier: comprehensive
matrix: {value: [0, 33554432, 4000000000, 1099511627776]}
env: {HSA_SCRATCH_SINGLE_LIMIT: $value}
steps:
  - launch: {frame: 64, grid: all-slots}
  - launch: {frame: 512, grid: cus}
  - launch: {frame: 4KiB, grid: cus, touch: edges}
  - launch: {frame: 64, grid: cus}
