about: Queues can be created while a change of the async limit waits for a running kernel.
poison-heap: true
limits: {use-once: 1GiB}
env: {HSA_ENABLE_SCRATCH_ALT: 0}
sim: {firmware: 1000}
steps:
  - launch: {frame: 0}
  - launch: {frame: 0, stream: later}
  - {launch: {frame: 256, grid: cus, wait: started, hold-ms: 1500}, expect: primary}
  - spawn:
    steps:
      - set-async-limit: 16MiB
  # Gives the change time to start waiting.
  - launch: {frame: 0, stream: later, hold-ms: 100}
  # Enough queues of their own to make the runtime's list of them move.
  - create-stream: {stream: a, cus: cus}
  - create-stream: {stream: b, cus: cus}
  - create-stream: {stream: c, cus: cus}
