about: A refusal stops its own queue, gives back what that held, and harms no other.
tier: quick
env: {HSA_NO_SCRATCH_THREAD_LIMITER: 1, HSA_MAX_QUEUES: 2, HSA_ENABLE_SCRATCH_ALT: 0}
limits: {use-once: pool/16}
steps:
  - create-stream: {stream: a, frame: 0}
  - create-stream: {stream: b, frame: 0}
  - create-stream: {stream: c, frame: 0}
  - {launch: {frame: 64, grid: cus, stream: c}, expect: primary}
  - {launch: {frame: 32, grid: 2, stream: a}, expect: primary}
  - {launch: {frame: largest-frame+4, touch: edges, stream: a}, expect: refused}
  # It would fit with fewer waves.
  - launch: {frame: pool-frame*9/4, grid: all-slots/2, block: 256, touch: edges, stream: b}
    expect: refused
  - destroy-stream: a
  - destroy-stream: b
  - {launch: {frame: 64, grid: cus, stream: c}, expect: reused}
  - cycle-queue: {frame: 131056}
  - {launch: {frame: smallest-use-once, grid: 2, touch: edges, stream: c}, expect: use-once}
