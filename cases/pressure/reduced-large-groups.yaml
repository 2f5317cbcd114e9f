about: Occupancy is lowered by whole groups when each has many waves.
reference: https://github.com/ROCm/ROCR-Runtime/commit/bd63e504
limits: {use-once: 64MiB}
steps:
  - {launch: {frame: 0}, expect: none}
  - fill-memory: {leave: pool/3}
  - {launch: {frame: pool-frame/2, grid: all-slots, block: 512, touch: edges}, expect: reduced}
