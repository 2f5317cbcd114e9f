about: A reclaim passes over a queue that was refused its first scratch.
needs: {async-reclaim: true}
env: {HSA_NO_SCRATCH_THREAD_LIMITER: 1, HSA_MAX_QUEUES: 2, HSA_ENABLE_SCRATCH_ALT: 0}
sim: {firmware: 1000}
timeout-seconds: 10
steps:
  - create-stream: {stream: refused, frame: 0}
  - launch: {frame: pool-frame*9/4, grid: all-slots/2, block: 256, touch: edges, stream: refused}
    expect: refused
  - overallocate
  - launch: {frame: 64, grid: cus}
