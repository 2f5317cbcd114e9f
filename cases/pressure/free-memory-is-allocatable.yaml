about: All memory that is reported free can be allocated, cached scratch included.
reference: https://github.com/ROCm/ROCR-Runtime/commit/3477fbc6
steps:
  - {launch: {frame: smallest-use-once, grid: all-slots, touch: edges}, expect: use-once}
  - fill-memory: {leave: 0}
  - free: fill
  - {launch: {frame: smallest-use-once, grid: cus, touch: edges}, expect: use-once}
