about: Lowering the async limit leaves a running use-once kernel its scratch.
limits: {use-once: slots*8192}
env: {HSA_ENABLE_SCRATCH_ALT: 0}
sim: {firmware: 1000}
timeout-seconds: 10
steps:
  - {launch: {frame: 512, grid: cus, wait: started, hold-ms: 200}, expect: use-once}
  - set-async-limit: 1MiB
  - launch: {frame: 512, grid: cus, stream: other}
  - sync
  - {launch: {frame: 512, grid: cus}, expect: use-once}
