about: HSA_ENABLE_SCRATCH_ALT at zero, ordinary and out-of-range values changes paths, never data.
tier: comprehensive
matrix: {value: [0, 1, 2]}
env: {HSA_ENABLE_SCRATCH_ALT: $value}
sim: {firmware: 1000}
limits: {use-once: 1GiB}
steps:
  - launch: {frame: 64, grid: all-slots}
  - launch: {frame: 512, grid: cus}
  - launch: {frame: 4KiB, grid: cus, touch: edges}
  - launch: {frame: 64, grid: cus}
