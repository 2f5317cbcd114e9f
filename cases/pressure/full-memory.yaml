about: As device memory runs out, the cache is emptied, occupancy falls, and the reserve is used.
tier: quick
env: {HSA_ENABLE_SCRATCH_ALT: 0}
limits: {use-once: slots*8192}
steps:
  - create-stream: {stream: a, frame: 0}
  - create-stream: {stream: b, frame: 0}
  - create-stream: {stream: c, frame: 0}
  - {launch: {frame: 64, grid: 2, stream: a}, expect: primary}
  - &once {launch: {frame: smallest-use-once, grid: 2, touch: edges, stream: b}, expect: use-once}
  - overallocate
  - {launch: {frame: 96, grid: 2, stream: a}, expect: primary}
  - fill-memory: {leave: slots*180000}
  - {launch: {frame: 16KiB, grid: all-slots/2, block: 256, touch: edges, stream: c},
            expect: reduced}
  - fill-memory: {buffer: rest, leave: 0}
  - {launch: {frame: largest-primary, grid: 2, stream: b}, expect: primary}
  - *once
  - {launch: {frame: 64KiB, grid: all-slots/2, block: 256, touch: edges, stream: c}, expect: refused}
  - free: rest
  - free: fill
  - launch: {frame: smallest-use-once, grid: engines, touch: edges, stream: a}
    expect: use-once
    steps: [destroy-stream: a]
  - *once
