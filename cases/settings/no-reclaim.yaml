about: HSA_NO_SCRATCH_RECLAIM=1 retains a frame over the limit, which ends the churn.
reference: https://github.com/AMD-AGI/Primus/pull/32
env: {HSA_NO_SCRATCH_RECLAIM: 1}
limits: {use-once: 1MiB}
steps:
  - {launch: {frame: 512, grid: cus}, expect: primary}
  - {launch: {frame: 512, grid: cus}, expect: reused}
