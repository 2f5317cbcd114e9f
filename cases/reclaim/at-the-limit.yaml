about: Scratch of exactly the async limit is retained and kept, and one byte less of limit takes it.
limits: {use-once: 1GiB}
env: {HSA_ENABLE_SCRATCH_ALT: 0}
sim: {firmware: 1000}
steps:
  - set-async-limit: slots*16384
  - {launch: {frame: 256, grid: cus, wave: 64}, expect: primary}
  - set-async-limit: slots*16384
  - {launch: {frame: 256, grid: cus, wave: 64}, expect: reused}
  - measure: {min-reclaims: 1}
    steps:
      - set-async-limit: slots*16384-1
  - {launch: {frame: 256, grid: cus, wave: 64}, expect: use-once}
