about: A queue that is created while the async limit changes goes by the new limit.
limits: {use-once: 1GiB}
env: {HSA_ENABLE_SCRATCH_ALT: 0}
sim: {firmware: 1000}
steps:
  - launch: {frame: 0}
  - spawn: {threads: 3}
    steps:
      - launch: {frame: 0, hold-ms: 20}
      - launch: {frame: 256, grid: cus}
  - launch: {frame: 0}
  - set-async-limit: 1MiB
