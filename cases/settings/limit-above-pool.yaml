about: A limit above the size of the pool leaves small frames retained, and may reserve all of it.
tier: quick
env: {HSA_SCRATCH_SINGLE_LIMIT: 1103806595072, HSA_ENABLE_SCRATCH_ALT: 0}
steps:
  - create-stream: {stream: a, frame: 0}
  - launch: {frame: 64, grid: cus, stream: a}
  - launch: {frame: 1024, grid: cus, touch: edges, stream: a}
  - launch: {frame: smallest-use-once, grid: 2, touch: edges, stream: a}
