about: Frames, groups and grids that do not divide evenly are rounded up, as far as the largest frame.
tier: quick
# The first two say what holds anyway.
env: {HSA_NO_SCRATCH_RECLAIM: 0, HSA_ENABLE_SCRATCH_ASYNC_RECLAIM: 1, HSA_ENABLE_SCRATCH_ALT: 0}
limits: {use-once: slots*16384}
steps:
  - create-stream: {stream: a, frame: 0}
  - {launch: {frame: 4, grid: 1, stream: a}, expect: primary}
  - {launch: {frame: granule*5+4, grid: cus, stream: a}, expect: primary}
  - {launch: {frame: granule*6, grid: cus, stream: a}, expect: reused}
  - {launch: {frame: largest-primary, grid: 2, stream: a}, expect: primary}
  - {launch: &once {frame: smallest-use-once, touch: edges, stream: a}, expect: use-once}
  - {launch: *once, block: 1, expect: use-once}
  - {launch: *once, grid: engine-minimum+1, block: 1, expect: use-once}
  - {launch: *once, grid: engines*16+1, block: 1, expect: use-once}
  - {launch: *once, grid: engines*2, block: 100, expect: use-once}
  - {launch: *once, grid: engines*3, block: 100, expect: use-once}
  - {launch: *once, grid: engines*2-1, block: 257, expect: use-once}
  - {launch: *once, block: 1024, expect: use-once}
  - {launch: *once, grid: engines*9, expect: use-once}
  - {launch: *once, grid: engines*13, expect: use-once}
  - {launch: *once, grid: cus-1, expect: use-once}
  - {launch: *once, grid: cus, expect: use-once}
  - {launch: *once, grid: cus*3+5, expect: use-once}
  - {launch: *once, grid: all-slots+1, block: 256, expect: use-once}
  - {launch: *once, grid: [3, 2, 4], block: [5, 5, 3], expect: use-once}
  - {launch: *once, grid: [5, 4, 3], block: [6, 5, 4], last-block: [1, 1, 1], expect: use-once}
  - {launch: *once, grid: engine-minimum+1, last-block: 1, expect: use-once}
  # Requests then come from all round the ring.
  - repeat: 60
    steps:
      - {launch: *once, block: 1, wait: no, expect: use-once}
      - {launch: {frame: 0, block: 2, stream: a, wait: no}, expect: none}
  - {launch: {frame: largest-frame, grid: 2, touch: edges, stream: a}, expect: use-once}
