about: An HSA queue can be created with a private size when there is no scratch reserve.
env: {HSA_SCRATCH_SINGLE_LIMIT: 0}
steps:
  - {launch: {frame: 0}, expect: none}
  - cycle-queue: {frame: 64}
