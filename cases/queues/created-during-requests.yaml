about: Queues are created with scratch while others ask for theirs, and the pool serves one at a time.
tier: quick
# Without it, ROCr asks for zero bytes when it creates a queue.
env: {HSA_NO_SCRATCH_RECLAIM: 1}
steps:
  - create-stream: {stream: a, frame: 0}
  - create-stream: {stream: b, frame: 0}
  - create-stream: {stream: c, frame: 0}
  - create-stream: {stream: d, frame: 0}
  - create-stream: {stream: e, frame: 0}
  - create-stream: {stream: f, frame: 0}
  - create-stream: {stream: g, frame: 0}
  - create-stream: {stream: h, frame: 0}
  # No queue has scratch to release, which ROCr would do without the pool's lock.
  - spawn:
    steps:
      - {launch: {frame: 16, block: 1, stream: a}, expect: primary}
      - {launch: {frame: 16, block: 1, stream: b}, expect: primary}
      - {launch: {frame: 16, block: 1, stream: c}, expect: primary}
      - {launch: {frame: 16, block: 1, stream: d}, expect: primary}
      - {launch: {frame: 16, block: 1, stream: e}, expect: primary}
      - {launch: {frame: 16, block: 1, stream: f}, expect: primary}
      - {launch: {frame: 16, block: 1, stream: g}, expect: primary}
      - {launch: {frame: 16, block: 1, stream: h}, expect: primary}
  - await: request
  - create-stream: {stream: new-a, frame: 16}
  - create-stream: {stream: new-b, frame: 16}
  - create-stream: {stream: new-c, frame: 16}
  - create-stream: {stream: new-d, frame: 16}
  - create-stream: {stream: new-e, frame: 16}
  - create-stream: {stream: new-f, frame: 16}
  - create-stream: {stream: new-g, frame: 16}
  - create-stream: {stream: new-h, frame: 16}
