about: HSA_SCRATCH_MEM at zero, ordinary and out-of-range values changes paths, never data.
tier: comprehensive
matrix: {value: [0, 64, 2000000000]}
env: {HSA_SCRATCH_MEM: $value}
steps:
  - launch: {frame: 64, grid: all-slots}
  - launch: {frame: 512, grid: cus}
  - launch: {frame: 4KiB, grid: cus, touch: edges}
  - launch: {frame: 64, grid: cus}
