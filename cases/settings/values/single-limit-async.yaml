about: HSA_SCRATCH_SINGLE_LIMIT_ASYNC at zero, ordinary and out-of-range values changes paths, never data.
tier: comprehensive
matrix: {value: [0, 268435456, 1099511627776]}
env: {HSA_SCRATCH_SINGLE_LIMIT_ASYNC: $value}
sim: {firmware: 1000}
steps:
  - launch: {frame: 64, grid: all-slots}
  - launch: {frame: 512, grid: cus}
  - launch: {frame: 4KiB, grid: cus, touch: edges}
  - launch: {frame: 64, grid: cus}
