about: With async reclaim on, a frame that is use-once without it is retained by default.
reference: https://github.com/ROCm/rccl/pull/1867
needs: {async-reclaim: true}
env: {HSA_ENABLE_SCRATCH_ALT: 0}
sim: {firmware: 1000}
steps:
  - {launch: {frame: 1024, grid: cus}, expect: primary}
