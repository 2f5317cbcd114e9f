about: HSA_NO_SCRATCH_THREAD_LIMITER=1 refuses a launch rather than lower its occupancy.
env: {HSA_NO_SCRATCH_THREAD_LIMITER: 1}
limits: {use-once: 64MiB}
steps:
  - {launch: {frame: 0}, expect: none}
  - fill-memory: {leave: slots*229376}
  - {launch: {frame: 32KiB, grid: all-slots, touch: edges}, expect: refused}
