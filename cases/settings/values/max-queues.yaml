about: HSA_MAX_QUEUES at zero, ordinary and out-of-range values changes paths, never data.
tier: comprehensive
matrix: {value: [0, 8, 100000]}
env: {HSA_MAX_QUEUES: $value}
steps:
  - launch: {frame: 64, grid: all-slots}
  - launch: {frame: 512, grid: cus}
  - launch: {frame: 4KiB, grid: cus, touch: edges}
  - launch: {frame: 64, grid: cus}
