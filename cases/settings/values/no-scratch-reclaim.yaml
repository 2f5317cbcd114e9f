about: HSA_NO_SCRATCH_RECLAIM at zero, ordinary and out-of-range values changes paths, never data.
tier: comprehensive
matrix: {value: [0, 1, 2]}
env: {HSA_NO_SCRATCH_RECLAIM: $value}
steps:
  - launch: {frame: 64, grid: all-slots}
  - launch: {frame: 512, grid: cus}
  - launch: {frame: 4KiB, grid: cus, touch: edges}
  - launch: {frame: 64, grid: cus}
