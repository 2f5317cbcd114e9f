about: Queues can be destroyed while a change of the async limit waits for a running kernel.
poison-heap: true
limits: {use-once: 1GiB}
env: {HSA_ENABLE_SCRATCH_ALT: 0}
sim: {firmware: 1000}
steps:
  - launch: {frame: 0}
  - create-stream: {stream: a, frame: 0}
  - launch: {frame: 256, grid: cus, hold-ms: 300, hold-from: reclaim}
    expect: primary
    steps:
      - spawn:
        steps:
          - set-async-limit: 16MiB
      - await: reclaim
      - destroy-stream: a
