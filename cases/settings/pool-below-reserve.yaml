about: A scratch pool that is too small for the reserve still serves a small frame.
env: {HSA_SCRATCH_MEM: 1, HSA_MAX_QUEUES: 64, HSA_SCRATCH_SINGLE_LIMIT: 67108864}
steps:
  - launch: {frame: 16, grid: 2}
