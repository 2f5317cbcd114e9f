about: The async limit takes any size from 0 to the pool's, and one that is rejected changes nothing.
limits: {use-once: 1GiB}
env: {HSA_ENABLE_SCRATCH_ALT: 0}
sim: {firmware: 1000}
steps:
  - set-async-limit: 0
  - {launch: {frame: 16, grid: cus}, expect: use-once}
  - set-async-limit: {bytes: pool+1, may-fail: true}
  - {launch: {frame: 16, grid: cus}, expect: use-once}
  - set-async-limit: pool
  - {launch: {frame: 256, grid: cus}, expect: primary}
  # Its low 32 bits are one page.
  - set-async-limit: {bytes: 4294971392, may-fail: true}
  - {launch: {frame: 256, grid: cus}, expect: reused}
