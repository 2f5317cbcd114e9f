about: Lowering the async limit takes scratch from an idle queue, and raising it allows it again.
limits: {use-once: 1GiB}
env: {HSA_ENABLE_SCRATCH_ALT: 0}
# Firmware on which every release that has async reclaim turns it on.
sim: {firmware: 1000}
steps:
  - {launch: {frame: 256, grid: cus}, expect: primary}
  - set-async-limit: 512MiB
  - {launch: {frame: 256, grid: cus}, expect: reused}
  - measure: {min-reclaims: 1}
    steps:
      - set-async-limit: 16MiB
  - {launch: {frame: 256, grid: cus}, expect: use-once}
  - set-async-limit: 1GiB
  - {launch: {frame: 256, grid: cus}, expect: primary}
