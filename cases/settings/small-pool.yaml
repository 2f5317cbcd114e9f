about: A small HSA_SCRATCH_MEM shrinks the pool, and with it the share that queues may retain.
env: {HSA_SCRATCH_MEM: 16}
steps:
  - {launch: {frame: largest-primary, grid: 2, touch: edges}, expect: primary}
  - {launch: {frame: smallest-use-once, grid: 2, touch: edges}, expect: use-once}
